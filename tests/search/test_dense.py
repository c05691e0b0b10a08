import numpy as np
import pytest
from checkpoints import WORDS, topical_texts

import fenlei

pytest.importorskip("onnxruntime")
TEXTS, TOPICS = topical_texts(60, length=6)
UNSEEN = {topic: " ".join([word for word in words if word not in "".join(TEXTS)][:3]) for topic, words in WORDS.items()}


@pytest.fixture(scope="module")
def index(tiny_encoder):
    return fenlei.index([*TEXTS, " "], encoder=tiny_encoder)


def topics(hits):
    return {TOPICS[int(hit.id) - 1] for hit in hits}


def test_it_finds_documents_that_share_no_term(index):
    assert not fenlei.index(TEXTS).search(UNSEEN["b"])
    hits = index.search(UNSEEN["a"], top=5)
    assert len(hits) == 5 and topics(hits) == {"a"} and hits.to_json()["hits"][0]["snippet"]


def test_the_terms_still_put_an_exact_match_first(index):
    assert [index.search(text[:3])[0].id for text in TEXTS[:9]] == [str(row) for row in range(1, 10)]


def test_blank_texts_match_nothing(index):
    assert "61" not in [hit.id for hit in index.search(UNSEEN["a"], top=61)]
    assert not index.search("?!")


def test_feedback_moves_the_embedding_as_well_as_the_terms(index):
    query = f"{UNSEEN['a']} {UNSEEN['b']}"
    assert topics(index.search(query, top=20, relevant="1", terms=0)) == {"a"}
    assert "a" in topics(index.search(query, top=15))
    assert "a" not in topics(index.search(query, top=15, irrelevant=["1", "4", "7"], gamma=0.8, terms=0))
    assert topics(index.search("", top=20, relevant="3")) == {"c"}
    assert set(index.search(query, relevant="1").query) >= set(TEXTS[0].split())


def test_a_saved_index_answers_alike_from_the_command(index, cli, tmp_path):
    index.save(tmp_path / "index")
    hits = index.search(UNSEEN["c"], assume_relevant=2)
    again = fenlei.load(tmp_path / "index").search(UNSEEN["c"], assume_relevant=2)
    assert hits.rows == again.rows and np.array_equal(hits.scores, again.scores)
    first_hit = cli("search", "index", UNSEEN["c"], "--assume-relevant", 2).stdout.splitlines()[2]
    assert first_hit.split()[0] == hits[0].id
