"""The groups in a pile of texts."""

import json
from collections import Counter

import numpy as np
import pytest
from checkpoints import topical_texts
from news import TOPICS

import fenlei
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.corpus.reading import read_corpus
from fenlei.discovery.groups import find_groups
from fenlei.engine.local import LocalEngine

FILLER = [chr(0x6000 + step) for step in range(60)]


def purity(found, labels):
    """The share of rows that have their group's commonest label."""
    counts = (Counter(labels[int(row) - 1] for row in group["ids"]) for group in found["groups"])
    return sum(max(count.values()) for count in counts) / len(labels)


def topics(sizes, seed=0):
    random = np.random.default_rng(seed)
    labels = np.repeat(range(len(sizes)), sizes).tolist()
    words = [[f"w{topic}x{word}" for word in range(25)] for topic in range(len(sizes))]
    return [" ".join([*random.choice(words[label], 5), *random.choice(FILLER, 1)]) for label in labels], labels


@pytest.mark.parametrize("sizes", [(200, 200), (150,) * 4, (100,) * 9, (300, 200, 100, 100)])
def test_the_number_of_groups_is_found(sizes):
    texts, labels = topics(sizes)
    found = fenlei.discover(texts)
    assert [group["size"] for group in found["groups"]] == pytest.approx(sizes, abs=5)
    assert purity(found, labels) > 0.98


@pytest.mark.parametrize("count", [1, 2, 7, 40])
def test_as_many_groups_as_were_asked_for(count):
    found = fenlei.discover(topics((50, 50, 50))[0], groups=count)
    assert len(found["groups"]) == count
    assert sorted(int(row) for group in found["groups"] for row in group["ids"]) == list(range(1, 151))


def test_key_phrases_are_the_topics_words(news):
    texts, labels = news(600, noise=0)
    found = fenlei.discover(texts, groups=3)
    assert purity(found, labels) > 0.95
    for group in found["groups"]:
        topic = labels[int(group["ids"][0]) - 1]
        assert set(group["terms"][:5]) <= set(TOPICS[topic].split())
        assert len(set(group["examples"]) & set(texts)) == 3


def test_a_long_word_is_given_whole_and_as_it_was_written():
    random = np.random.default_rng(0)
    words = ["房地產開發", "阿富汗", "exchange rate"]
    texts = [f"{''.join(random.choice(FILLER, 2))}{word}{random.choice(FILLER)}" for word in words * 60]
    assert {group["terms"][0] for group in fenlei.discover(texts, groups=3)["groups"]} == set(words)


def test_order_and_copies_do_not_move_the_groups():
    texts, _ = topics((60, 60, 60))
    once, again = fenlei.discover(texts), fenlei.discover([*texts[::-1], *[texts[0]] * 500])
    assert {group["terms"][0] for group in once["groups"]} == {group["terms"][0] for group in again["groups"]}
    assert sum(group["size"] for group in again["groups"]) == 680


def test_rows_beyond_the_searched_ones_join_their_groups(monkeypatch):
    monkeypatch.setattr("fenlei.discovery.clustering.MAX_SEARCHED_ROWS", 300)
    texts, labels = topics((400, 400, 400))
    assert purity(fenlei.discover(texts, groups=3), labels) > 0.98


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [(["只有一行"], []), (["alpha", "beta", "", ""], []), (["同一句话"] * 5, [5]), (["宽带断了", "宽带太慢", ""], [2])],
)
def test_tiny_piles(texts, sizes):
    found = fenlei.discover(texts, groups=1)
    assert [group["size"] for group in found["groups"]] == sizes
    assert found["ungrouped"] == len(texts) - sum(sizes)


def test_an_encoder_groups_texts_that_share_no_words(tiny_encoder):
    texts, labels = topical_texts(120, length=2)
    by_terms, by_meaning = (fenlei.discover(texts, groups=3, encoder=encoder) for encoder in (None, tiny_encoder))
    assert purity(by_terms, labels) < 0.7 < 0.95 < purity(by_meaning, labels)


def test_some_rows_of_a_counted_corpus():
    texts, labels = topics((60, 60, 60))
    options = {"read_options": ReadOptions(), "train_options": TrainOptions()}
    corpus = read_corpus((texts, [None] * 180), LocalEngine(), keep_unlabelled=True, **options)
    positions = corpus.counts.positions
    groups = find_groups(corpus, lambda rows: [texts[at] for at in positions[rows]], rows=positions >= 60, count=2)
    assert sorted(sorted({labels[at] for at in positions[group.rows]}) for group in groups) == [[1], [2]]
    assert all(texts.index(example) in positions[group.rows] for group in groups for example in group.examples)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (["a b", "a c"], {"groups": 0}, "from 1 to 200"),
        (["a b", "a c"], {"groups": 2.5}, "whole number"),
        ([{"x": row, "y": row % 3} for row in range(9)], {}, "no column of text"),
    ],
)
def test_what_cannot_be_grouped_is_refused(data, options, message):
    with pytest.raises(fenlei.InputError, match=message):
        fenlei.discover(data, **options)


def test_the_command_shows_the_classes_that_a_model_lacks(cli, write_jsonl, tmp_path):
    texts, labels = topics((100, 100))
    fenlei.train(texts, labels, precision=0.95).save(tmp_path / "m.fenlei")
    new = write_jsonl("new.jsonl", text=topics((60, 60, 60, 40), seed=1)[0])
    cli("predict", "m.fenlei", new, "--review-only", "-o", "review.csv")
    found = json.loads(cli("discover", "review.csv", "--json").stdout)
    assert found["columns"] == {"text": "text"}
    assert {group["terms"][0][:2] for group in found["groups"][:2]} == {"w2", "w3"}
