import json
import math
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import snowballstemmer
from serving import APPLES
from snowballstemmer.english_stemmer import EnglishStemmer

import fenlei
from fenlei.core.errors import InputError
from fenlei.search import build_index, language
from fenlei.search.words import segments
from fenlei.store.loading import load_index, load_model

COMPANY = set("123456")


@pytest.fixture(scope="module")
def apples():
    return build_index(APPLES)


def ids(hits):
    return [hit.id for hit in hits]


def test_marking_the_mac_and_the_iphone_lifts_the_company_above_the_fruit(apples):
    before, after = apples.search("苹果", 12), apples.search("苹果", 12, relevant=["1", "2"])
    assert list(before.query) == ["苹果"]
    assert not COMPANY & set(ids(before)[:6])
    assert set(ids(after)[:6]) == COMPANY
    assert {"苹果", "mac", "iphone", "手机", "电脑", "芯片", "新款"} <= after.query.keys()
    assert not {"果发", "布新", "款手", "机销", "研芯"} & after.query.keys()


def test_irrelevant_marks_alone_push_their_like_down(apples):
    before, after = (ids(apples.search("苹果", 12, irrelevant=marks)) for marks in ([], ["7"]))
    assert after.index("10") > before.index("10")
    assert apples.search("苹果", irrelevant=["7"]).query["果园"] < 0
    assert min(apples.search("苹果", relevant=["1"], irrelevant=["7"]).query.values()) > 0


def test_a_query_is_shown_as_words(apples):
    assert set(apples.search("苹果笔记本电脑").query) == {"苹果", "笔记本", "电脑"}
    assert set(apples.search("手机 销量").query) == {"手机", "销量"}


def test_segments_cover_every_unit_once():
    random = np.random.default_rng(0)
    for size in range(30):
        cohesion = np.append(random.random(size) * (random.random(size) > 0.3), 0)
        cut = segments(cohesion.tolist(), random.integers(1, 9, size + 1).tolist())
        assert [unit for first, last in cut for unit in range(first, last + 1)] == list(range(size + 1))
        assert all(cohesion[first:last].all() for first, last in cut)


class Reference:
    """The documented formulas, on dicts."""

    def __init__(self, texts, k1, b):
        self.counts = [self.count(text) for text in texts]
        lengths = [
            sum(n for term, n in counts.items() if len(term) == 1 and term != ("the",)) for counts in self.counts
        ]
        self.holders = Counter(term for counts in self.counts for term in counts)
        self.total = sum(self.counts, Counter())
        idf = {term: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for term, n in self.holders.items()}
        self.weights = [
            {term: idf[term] * n / (n + k1 * (1 - b + b * length / np.mean(lengths))) for term, n in counts.items()}
            for counts, length in zip(self.counts, lengths, strict=True)
        ]

    def count(self, text):
        counts = Counter()
        for clause in text.lower().split(","):
            units = snowballstemmer.stemmer("english").stemWords(re.findall(r"[a-z]+|\S", clause))
            counts.update((unit,) for unit in units)
            pairs = zip(units, units[1:], strict=False)  # noqa: RUF007
            counts.update((a, b) for a, b in pairs if a.isascii() == b.isascii() and "the" not in (a, b))
        return counts

    def vector(self, values):
        def share(term):
            return (
                0.1
                if term == ("the",)
                else {(1, 1): 1, (1, 0): 0.5, (2, 0): 1, (2, 1): 0.25}[len(term), term[0].isascii()]
            )

        known = {
            t: v * share(t) * math.sqrt(self.total[t] / self.holders[t]) for t, v in values.items() if t in self.total
        }
        return {term: value / math.hypot(*known.values()) for term, value in known.items()}

    def scores(self, query, relevant=(), irrelevant=(), alpha=1, beta=4, gamma=0.25):
        total = Counter({term: alpha * value for term, value in self.vector(self.count(query)).items()})
        for rows, factor in (relevant, beta), (irrelevant, -gamma):
            for row in rows:
                for term, value in self.vector(self.weights[row - 1]).items():
                    total[term] += factor * value / len(rows) / (1 if self.holders[term] > 1 else 2)
        scores = [sum(value * weights.get(term, 0) for term, value in (+total).items()) for weights in self.weights]
        return {str(row): score for row, score in enumerate(scores, 1) if score > 0}


@pytest.mark.parametrize("seed", range(8))
def test_scores_follow_the_formulas(seed, write_jsonl):
    random = np.random.default_rng(seed)
    words = [*"猫狗鱼鸟山水,", " Heat ", " heated ", " model ", " models ", " flow ", " wings ", " the "]
    texts = ["".join(random.choice(words, random.integers(1, 25))) for _ in range(40)]
    k1, b = random.uniform(0.5, 3), random.random()
    files = [write_jsonl(f"{at}.jsonl", text=texts[at : at + 15]) for at in (0, 15, 30)]
    index, reference = build_index(files, k1=k1, b=b), Reference(texts, k1, b)
    for _ in range(5):
        query = "".join(random.choice([*words, " heating ", " winged ", " zebra "], 6)) + "猫"
        query = re.sub(r"(?<=[^ -~]) +", ",", query)
        marks = (random.permutation(40) + 1).tolist()
        for options in {}, {"relevant": marks[:3], "irrelevant": marks[3:5], "alpha": 2, "beta": 1.5, "gamma": 1}:
            hits = index.search(query, 300 if seed % 2 else 40, terms=1000, **options)
            assert {hit.id: hit.score for hit in hits} == pytest.approx(reference.scores(query, **options), rel=1e-4)
            assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_assumed_hits_are_the_first_ones_at_half_weight(apples):
    first = ids(apples.search("芯片", 2))
    assert list(apples.search("芯片", assume_relevant=2)) == list(apples.search("芯片", relevant=first, beta=2))
    assert ids(apples.search("芯片", 1, assume_relevant=1, irrelevant=first[:1])) == first[1:]


def test_the_query_is_cut_to_the_strongest_terms():
    index = build_index(["red blue blue blue green", "blue", "green", "red"])
    assert set(index.search("red", relevant="1", terms=1).query) == {"red", "blue"}
    assert set(index.search("red", relevant="1", terms=0).query) == {"red"}


def test_forms_of_a_word_and_both_scripts_match():
    index = build_index(["Heated models were tested", "电脑软件", "A cold model", "The Who", "养 猫 指南"])
    assert ids(index.search("heating")) == ["1"]
    assert index.search("heating").query == {"heating": 1}
    assert index.search("heating")[0].marks == [(0, 6)]
    assert ids(index.search("電腦")) == ["2"]
    assert ids(index.search("ＣＯＬＤ")) == ["3"]
    assert ids(index.search("the who")) == ["4"]
    assert set(index.search("the who").query) == {"the", "who"}
    assert ids(index.search("猫")) == ["5"]
    assert index.search("zebra 。").to_json() == {"query": {}, "hits": []}


def test_a_snippet_is_the_passage_with_most_of_the_query():
    text = "🍎苹果很甜。" + "今天天气不错。" * 80 + "\n🍎苹果的芯片很快。" + "words and more " * 40
    hit = build_index([text, "别的文章"]).search("苹果 芯片")[0]
    assert hit.text == text
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet) < 170
    assert hit.snippet[:-1].split()[-1] in ("words", "and", "more")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["苹果", "芯片"]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("苹果", {"relevant": ["1", "99"], "irrelevant": ["x"]}, "No document has the id '99', 'x'"),
        ("苹果", {"relevant": ["1"], "irrelevant": [1]}, "both relevant and irrelevant: 1"),
        (" ", {}, "The query is empty"),
        (None, {}, "must be a text"),
        ("苹果", {"top": 0}, "top must be"),
        ("苹果", {"top": "3"}, "top must be a whole number"),
        ("苹果", {"beta": float("nan")}, "beta must be a number"),
    ],
)
def test_bad_searches_say_why(apples, query, options, message):
    with pytest.raises(InputError, match=message):
        apples.search(query, **options)


def test_a_title_is_searched_unless_the_columns_are_named():
    rows = [{"id": "007", "title": "火箭发射", "text": "今天上午顺利完成"}, {"id": "7", "title": "", "text": ""}]
    index = build_index(rows)
    assert ids(index.search("火箭")) == ["007"]
    assert index.summary["notes"] == ["1 with no text, which no query will find: 7"]
    assert not build_index(rows, text="text").search("火箭")
    assert ids(index.search("火箭", relevant="7")) == ["007"]


def test_bad_collections_say_why():
    twins = [{"id": "a", "text": "苹果"}, {"id": "a", "text": "香蕉"}]
    with pytest.raises(InputError, match=r"row 1 and .* row 2 both have the id 'a'.*--ignore id"):
        build_index(twins, id="id")
    assert ids(build_index(twins).search("香蕉")) == ["2"]
    with pytest.raises(InputError, match="no word to index"):
        build_index(["。。。", ""])
    with pytest.raises(InputError, match="no column of text"):
        build_index([{"a": "1.5", "b": "2.5"}, {"a": "1.5", "b": "3.5"}])


def test_a_saved_index_gives_the_same_answers(apples, tmp_path):
    apples.save(tmp_path / "a.index")
    loaded = fenlei.load(tmp_path / "a.index")
    assert loaded.search("苹果", relevant=[1]).to_json() == apples.search("苹果", relevant=[1]).to_json()
    with pytest.raises(InputError, match="is a search index, not a model"):
        load_model(tmp_path / "a.index")
    script = "import sys, fenlei; fenlei.load(sys.argv[1]); sys.exit('fenlei.model' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.index"], check=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda index: replace(index, ids=index.ids[1:]),
        lambda index: replace(index, bounds=index.bounds + 1),
        lambda index: replace(index, bounds=index.bounds[::-1]),
        lambda index: replace(index, content=index.content | 0x80),
        lambda index: replace(index, postings=index.postings.take(slice(1, None))),
        lambda index: replace(index, lexicon=replace(index.lexicon, columns=index.lexicon.columns + 1)),
        lambda index: replace(index, lexicon=replace(index.lexicon, stems="\n" * 9999)),
    ],
)
def test_an_index_whose_parts_do_not_fit_is_refused(apples, tmp_path, damage):
    damage(apples).save(tmp_path / "a.index")
    with pytest.raises(InputError, match="is damaged"):
        load_index(tmp_path / "a.index")


def test_the_commands_index_search_and_save_rows_to_train_on(apples, cli, write_jsonl, tmp_path):
    write_jsonl("pages.jsonl", text=[*APPLES, "\x1b[31m红色苹果"])
    assert "Indexed 13 documents" in cli("index", "pages.jsonl", "-o", "p.index").stdout
    marks = ["--relevant", 1, "--relevant", 2, "--irrelevant", 7, "--irrelevant", 8]
    shown = cli("search", "p.index", "苹果", *marks, "--top", 13, "--save", "m.csv", "--labels", "公司", "水果").stdout
    assert re.search(r"^Query: .*iphone \d", shown)
    assert "[苹果]" in shown
    assert "\x1b" not in shown
    assert fenlei.train(tmp_path / "m.csv").predict([APPLES[2], APPLES[9]]).predicted == ["公司", "水果"]
    assert json.loads(cli("search", "p.index", "香蕉", "--json").stdout)["hits"][0]["id"] == "11"
    assert "'99'" in cli("search", "p.index", "苹果", "--relevant", 99, status=2).stderr


def test_saved_rows_stay_text_in_a_spreadsheet(tmp_path):
    index = build_index(["=1+1 apple", "pear"])
    index.save_marked(tmp_path / "m.csv", ["1"], ["2"])
    assert not re.search(r',"?=', (tmp_path / "m.csv").read_text("utf-8"))
    assert build_index(tmp_path / "m.csv").search("apple")[0].text == "=1+1 apple"
    with pytest.raises(InputError, match="two different labels"):
        index.save_marked(tmp_path / "m.csv", ["1"], labels=("a", "a"))
    with pytest.raises(InputError, match="nothing to save"):
        index.save_marked(tmp_path / "m.csv")


@pytest.mark.parametrize(("name", "peer"), [("cranfield", (0.311, 0.339, 0.302)), ("med", (0.538, 0.616, 0.564))])
def test_precision_on_public_collections(shared, tmp_path, monkeypatch, name, peer):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from harness import Bench
    from suites.search import collection, mean_precisions, ranker

    corpus, queries = collection(Bench(shared, tmp_path, repeats=1), name)
    assert (np.array(mean_precisions(ranker(build_index(corpus)), queries)[:3]) >= peer).all()


def test_the_stems_are_the_same_without_pystemmer(monkeypatch):
    """It has no wheel for Python 3.15, and an index must answer alike wherever it is opened."""
    words = "heating models generously universities skies dying added organization cans élèves 宽 x2".split()  # noqa: SIM905
    compiled = language.stems(words)
    monkeypatch.setattr(language.snowballstemmer, "stemmer", lambda name: EnglishStemmer())
    assert language.stems(words) == compiled
    assert compiled[:2] == ["heat", "model"]


def test_hits_are_found_again_by_their_texts_with_a_row_for_each_copy():
    hits = sorted(build_index(["red apple", "green apple", "red apple", "old apple"]).search("apple"), key=repr)
    documents = [(hit.id, hit.digest) for hit in hits]
    assert build_index(["pear", "plum", "red apple", "green apple", "red apple"]).locate(documents) == [4, 3, 2, None]
    assert build_index(["red apple"]).locate(documents) == [0, None, None, None]
