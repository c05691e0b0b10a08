"""The term weights, against the formulas of docs/en/methods/methods.md worked out term by term."""

import random
import re
from collections import Counter
from math import hypot, log

import numpy as np
import pytest

import fenlei
from fenlei.core.cells import Texts
from fenlei.core.features import Features
from fenlei.sklearn import TextVectorizer

# The figures are written out here, so that a change to those in the source fails a test.
SCHEMES = {
    "supervised": {"idf": 0.75, "concentration": 0.5, "minor": 0.5, "length": 0, "opening": True},
    "light": {"idf": 0.2, "concentration": 0.4, "minor": 0.6, "length": 0.5, "opening": True}
    | {"repeats": 0.6, "min_concentration": 0.01},
    "tfidf": {"idf": 1, "concentration": 0, "minor": 1, "length": 0, "opening": False},
}
BOOSTED_TERMS = 1000
CHARACTERS = "山川日月水火木金土田人口手足目耳牛羊犬虫禾竹米石雨雪天地上下左右大小多少"
WORDS = ["router", "wifi", "signal", "5g", "!", "?", ","]
CLASS_SIZES = {"甲": 25, "乙": 10, "丙": 4}


def make_corpus(seed):
    """Classes of unequal size, each with characters that it favours. The last text has a count of 300."""
    chance = random.Random(seed)
    texts, labels = [], []
    for label, size in CLASS_SIZES.items():
        tokens = [*CHARACTERS, *WORDS, *chance.sample(CHARACTERS, 4) * 5]
        for length in chance.choices([1, 4, 12, 40], k=size - 1):
            texts.append(" ".join(chance.choices(tokens, k=length)))
        texts.append(" ".join(chance.choices(tokens, k=700)) + " 山" * 300)
        labels += [label] * size
    return texts, labels


def counted(vocabulary, texts):
    """Each text's count of each known term, by column, in the order in which the analyzer meets them."""
    counts, _ = vocabulary.count(Texts.of(texts))
    rows = (counts.row(row) for row in range(len(texts)))
    return [dict(zip(columns.tolist(), values.tolist(), strict=True)) for columns, values in rows]


def kind_factor(term, scheme):
    if term.startswith("(length "):
        return scheme["length"]
    is_piece_or_punctuation = re.search(r"[*!?,]", term)
    return scheme["minor"] if is_piece_or_punctuation else 1


def concentration(column, documents, label_sets):
    sizes = Counter(label for labels in label_sets for label in labels)
    holding = Counter(
        label for counts, labels in zip(documents, label_sets, strict=True) if column in counts for label in labels
    )
    mean_size = sizes.total() / len(sizes)
    smoothed = [holding[label] * mean_size / size + 1 / len(sizes) for label, size in sizes.items()]
    shares = [value / sum(smoothed) for value in smoothed]
    entropy = -sum(share * log(share) for share in shares)
    return max(1 - entropy / log(len(sizes)), 1e-4)


def reference_weights(vocabulary, texts, *, label_sets, scheme):
    documents = counted(vocabulary, texts)
    weights = []
    for column, term in enumerate(vocabulary.terms):
        frequency = sum(column in counts for counts in documents)
        idf = 1 + log((1 + len(texts)) / (1 + frequency))
        concentrated = max(concentration(column, documents, label_sets), scheme.get("min_concentration", 0))
        supervised = concentrated ** scheme["concentration"]
        weights.append(kind_factor(term, scheme) * idf ** scheme["idf"] * supervised)
    return weights


def reference_vector(counts, weights, *, scheme, short=0):
    """Over the columns that have a weight."""
    used = [column for column in counts if weights[column]]
    vector = np.zeros(len(weights))
    for rank, column in enumerate(used):
        vector[column] = (1 + scheme.get("repeats", 1) * log(counts[column])) * weights[column]
        if scheme["opening"] and len(used) > short and rank < BOOSTED_TERMS:
            vector[column] *= 1 + 50 / (50 + rank)
    return vector[np.flatnonzero(weights)] / (hypot(*vector) or 1)


def assert_close(found, expected):
    # Near 0, the concentration is a difference of nearly equal 32-bit numbers.
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-5)


@pytest.mark.parametrize("name", SCHEMES)
@pytest.mark.parametrize(("seed", "min_df"), [(0, 1), (1, 2)])
def test_vectors_follow_the_formula(name, seed, min_df):
    texts, labels = make_corpus(seed)
    vectorizer = TextVectorizer(name, min_df=min_df).fit(texts, labels)
    vocabulary, scheme = vectorizer.vocabulary_, SCHEMES[name]
    weights = reference_weights(vocabulary, texts, label_sets=[[label] for label in labels], scheme=scheme)
    queries = [*texts, *make_corpus(seed + 10)[0], "", "unseen 鑫 山"]
    expected = [reference_vector(counts, weights, scheme=scheme) for counts in counted(vocabulary, queries)]
    assert_close(vectorizer.transform(queries).toarray(), expected)


def test_the_corpus_has_every_kind_of_term():
    terms = TextVectorizer().fit(make_corpus(0)[0]).vocabulary_.terms
    assert {"山", "山山", "router", "*out*", "!", "(length 1)"} <= set(terms)


def test_counts_are_left_as_they_are():
    vectorizer = TextVectorizer("counts").fit(["山山山水!"])
    found = dict(zip(vectorizer.get_feature_names_out(), vectorizer.transform(["山山山水!"]).toarray()[0], strict=True))
    assert found == {"山": 3, "山山": 2, "山水": 1, "水": 1, "水!": 1, "!": 1}


@pytest.mark.parametrize("name", ["light", "supervised"])
def test_a_term_weighs_more_at_the_opening(name):
    vectorizer = TextVectorizer(name).fit(list(CHARACTERS), range(len(CHARACTERS)))  # alike but for their place
    found = dict(zip(vectorizer.get_feature_names_out(), vectorizer.transform([CHARACTERS]).toarray()[0], strict=True))
    assert found[CHARACTERS[0]] / found[CHARACTERS[25]] == pytest.approx(2 / (1 + 50 / 75))


@pytest.mark.parametrize("name", ["light", "supervised"])
def test_a_term_of_one_class_outweighs_an_equally_common_term_of_both(name):
    vectorizer = TextVectorizer(name).fit(["山", "山", "水", "水", "日", "月"], list("甲甲甲乙乙乙"))
    weights = dict(zip(vectorizer.vocabulary_.terms, vectorizer.weighting_.weights, strict=True))
    assert weights["山"] > 4 * weights["水"] > 0


@pytest.mark.parametrize("name", SCHEMES)
@pytest.mark.parametrize("multilabel", [False, True])
def test_a_trained_model_weighs_by_the_formula(name, multilabel):
    """A multi-label model does without the length, and boosts the opening of long texts alone."""
    texts, labels = make_corpus(2)
    texts = [f"{text} {row}" for row, text in enumerate(texts)]  # training would merge equal rows
    label_sets, scheme, short = [[label] for label in labels], SCHEMES[name], 0
    if multilabel:
        label_sets = [[label, "丁"] if row % 3 == 0 else [label] for row, label in enumerate(labels)]
        labels, scheme, short = label_sets, scheme | {"length": 0, "repeats": 1}, 200
    model = fenlei.train(texts, labels, weighting=name)
    vocabulary = model.vectorizer.vocabulary
    weights = reference_weights(vocabulary, texts, label_sets=label_sets, scheme=scheme)
    expected = [reference_vector(counts, weights, scheme=scheme, short=short) for counts in counted(vocabulary, texts)]
    found, _ = model.weighting.apply(Features.of_terms(vocabulary.count(Texts.of(texts))[0]))
    assert_close(found.terms.dense(), expected)
