import unicodedata
from dataclasses import replace

import numpy as np
import pytest

import fenlei
from fenlei.core.cells import Texts
from fenlei.features.text.accents import composed


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("word", ["élève", "Việt", "Йод", "ガイド", "학생", "آب"])
@pytest.mark.parametrize("trained_decomposed", [True, False])
def test_a_word_is_one_term_however_its_accents_are_stored(word, trained_decomposed):
    trained, typed = (nfd(word), word) if trained_decomposed else (word, nfd(word))
    assert trained != typed
    model = fenlei.train([trained, "banque"] * 5, ["school", "money"] * 5)
    first, second = model.predict([trained, typed])
    assert (second.predicted, second.confidence) == ("school", first.confidence)


@pytest.mark.parametrize("seed", range(3))
def test_any_rows_are_composed_as_unicode_says(seed):
    random = np.random.default_rng(seed)
    pieces, shares = ["e", "宽", "か", "\u0301", "\u0323", "\u3099", nfd("학")], [0.5, 0.3, 0.18, *[0.005] * 4]
    texts = ["".join(random.choice(pieces, size, p=shares)) for size in random.integers(0, 40, 200)]
    some = Texts.from_arrow(Texts.of(texts).to_arrow()[3:])
    assert composed(some).to_arrow().to_pylist() == [unicodedata.normalize("NFC", text) for text in texts[3:]]


def test_search_finds_and_marks_a_decomposed_word():
    (hit,) = fenlei.index([nfd("Un élève au café ce soir"), "la banque"]).search("café")
    assert [hit.snippet[start:end] for start, end in hit.marks] == [nfd("café")]


def test_a_released_vocabulary_counts_as_it_did():
    vocabulary = fenlei.train(["élève", "banque"] * 5, ["school", "money"] * 5).vectorizer.vocabulary
    for analyzer, known in (2, False), (3, True):
        columns, _ = replace(vocabulary, analyzer=analyzer).count(Texts.of([nfd("élève")]))[0].row(0)
        assert (vocabulary.terms.index("élève") in columns) == known
