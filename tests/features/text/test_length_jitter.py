import numpy as np

import fenlei
from fenlei.core.cells import Texts
from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.features.text.length_jitter import ONE_ROW_IN, LengthJitter
from fenlei.kernels.terms import LENGTH
from fenlei.sklearn import TextVectorizer


def random_texts(random, sizes, first=0x4E00):
    return ["".join(map(chr, random.integers(first, first + 64, size))) for size in sizes]


def test_some_rows_get_the_length_terms_of_a_text_half_as_long():
    random = np.random.default_rng(0)
    texts = ["", *random_texts(random, 2 * random.integers(4, 20, 200))]
    fitted = TextVectorizer("light").fit(texts, np.arange(len(texts)) % 2)
    vocabulary = fitted.vocabulary_
    is_length = vocabulary.kinds == LENGTH
    whole, _ = vocabulary.count(Texts.of(texts))
    halves, _ = vocabulary.count(Texts.of([text[: len(text) // 2] for text in texts]))
    before, is_halved = whole.dense(), np.arange(len(texts)) % ONE_ROW_IN == 0
    examples = Examples(Features.of_terms(whole), Sparse.empty(len(texts)), np.arange(len(texts)))

    jittered = LengthJitter.where_needed(vocabulary, fitted.weighting_, terms_a_row=40).apply(examples)

    expected = np.where(np.outer(is_halved, is_length), halves.dense(), before)
    assert set(expected[is_halved][:, is_length].sum(axis=1)) >= {0, 4}, "some halves should have unknown lengths"
    np.testing.assert_array_equal(jittered.features.terms.dense(), expected)
    np.testing.assert_array_equal(whole.dense(), before)


def test_clear_words_outweigh_the_length_of_a_text_that_was_cut():
    random = np.random.default_rng(0)
    short, long = random_texts(random, [12] * 400), random_texts(random, [24] * 500, first=0x4E10)
    model = fenlei.train(short + long[:400], ["short"] * 400 + ["long"] * 400)
    answers = model.predict([text[:12] for text in long[400:]]).predicted
    assert list(answers).count("long") > 60  # about 20 without the jitter
