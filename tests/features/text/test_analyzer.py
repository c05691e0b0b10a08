import re
from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from fenlei.core.cells import Texts
from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.features.text.selection import SCORES, ClassTable, concentration
from fenlei.features.text.vocabulary import VocabularyBuilder, discover
from fenlei.kernels import sparse
from fenlei.kernels.ranking import best


def built(batches, min_df=1):
    builder = VocabularyBuilder()
    for found in batches:
        builder.add(found)
    return builder.build(min_df)[0]


def counted(texts):
    vocabulary = built([discover(Texts.of(texts))[2]])
    matrix, _ = vocabulary.count(Texts.of(texts))
    return [
        Counter(vocabulary.terms[column] for column in np.repeat(columns, counts.astype(int)))
        for columns, counts in map(matrix.row, range(len(texts)))
    ]


def reference_terms(text):
    units = re.findall(r"[a-z0-9é]+|\S", text.lower())
    is_word = re.compile("[a-z0-9é]").match
    terms = units + [a + " " * bool(is_word(a) or is_word(b)) + b for a, b in pairwise(units)]
    if len(text.encode()) <= 300:
        for word, size in (
            (f" {unit} ", size) for unit in units if is_word(unit) for size in (3, 4) if len(unit) >= size
        ):
            terms += [
                f"*{word[at : at + size]}*".replace("* ", "").replace(" *", "") for at in range(len(word) - size + 1)
            ]
    for bands in (1, 2, 4, 8) if units else ():
        alike = [size for size in range(1, 999) if int(log2(size) * bands) == int(log2(len(units)) * bands)]
        terms.append(f"(length {alike[0]}-{alike[-1]})" if alike[1:] else f"(length {alike[0]})")
    return Counter(terms)


@pytest.mark.parametrize("seed", range(5))
def test_counts_agree_with_a_plain_reference(seed):
    random = np.random.default_rng(seed)
    alphabet = list("宽带网猫股𠀀aAbcdé12  \n。,!😀")
    texts = ["".join(random.choice(alphabet, size)) for size in random.integers(0, 400, 60)]
    assert counted(texts) == [reference_terms(text) for text in texts]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ＩＰＨＯＮＥ１５，好", "iphone15,好"),
        ("寬帶無法上網", "宽带无法上网"),
        ("宽 带\u3000断了", "宽带断了"),
        ("\ufeff宽\u200b带 soft\u00adware\0", "宽带 software"),
        ("ΟΔΟΣ don’t", "οδος don't"),
    ],
)
def test_forms_are_folded(typed, plain):
    first, second = counted([typed, plain])
    assert first == second


def test_any_bytes_are_safe():
    random = np.random.default_rng(0)
    data = np.frombuffer(random.bytes(200_000), np.uint8)
    offsets = np.sort(random.integers(0, len(data), 3000))
    matrix, _, found = discover(Texts(data, offsets))
    matrix.check()
    built([found]).check()


def test_the_vocabulary_grows_past_its_first_table_and_ignores_order():
    texts = ["".join(map(chr, row)) for row in np.random.default_rng(0).integers(0x4E00, 0x4F00, (300, 200))]
    forward, backward = (
        built((discover(Texts.of(rows[at : at + 70]))[2] for at in range(0, 300, 70)), min_df=2)
        for rows in (texts, texts[::-1])
    )
    assert forward.terms == backward.terms
    assert sparse.column_counts(forward.count(Texts.of(texts))[0]).min() == 2


def test_terms_are_located_in_the_raw_text():
    text = "買 iPhone，寬帶"
    vocabulary = built([discover(Texts.of([text]))[2]])
    places = {
        vocabulary.terms[column]: text[first:last] for column, first, last in zip(*vocabulary.locate(text), strict=True)
    }
    assert (places["宽带"], places["买 iphone"], places["iph*"]) == ("寬帶", "買 iPhone", "iPh")


@pytest.mark.parametrize("seed", range(3))
def test_selection_scores_agree_with_references(seed):
    random = np.random.default_rng(seed)
    y = np.append(random.integers(4, size=116), range(4))
    X = random.random((120, 30)) < random.random((4, 30))[y] ** 3
    X[0], X[1] = True, False
    table = ClassTable.of(
        Examples(Features.of_terms(sparse.compress(X * 2.0)), Sparse.one_hot(y, 4), np.arange(120)), True
    )
    sizes = np.bincount(y)

    def gini(labels):
        return 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()

    for term, held in enumerate(X.T):
        cells = np.bincount(y[held], minlength=4)
        gain, spread = mutual_info_score(held, y) / np.log(2), cells * sizes.mean() / sizes + 1 / 4
        spread /= spread.sum()
        expected = {
            "df": held.sum(),
            "chi2": chi2_contingency([cells, sizes - cells], correction=False)[0],
            "gain": gain,
            "gain-ratio": gain / (mutual_info_score(held, held) / np.log(2)),
            "gini": gini(y) - held.mean() * gini(y[held]) - (~held).mean() * gini(y[~held]),
            "mi": np.log2((cells / sizes).max() / held.mean()),
        }
        assert {name: score(table)[term] for name, score in SCORES.items()} == pytest.approx(expected, abs=1e-6)
        assert concentration(table)[term] == pytest.approx(1 + (spread * np.log(spread)).sum() / np.log(4), abs=1e-4)


@pytest.mark.parametrize("density", [0.02, 0.5])
def test_sparse_arithmetic_agrees_with_dense(density):
    random = np.random.default_rng(0)
    a, b, c = (
        random.integers(-2, 3, shape) * (random.random(shape) < density) for shape in ((30, 40), (40, 90), (30, 40))
    )
    rows = random.permutation(30)[:20]
    left = sparse.compress(a).take(rows)
    np.testing.assert_array_equal(sparse.product(left, sparse.compress(b)).dense(), a[rows] @ b)
    np.testing.assert_array_equal(sparse.transpose(left).dense(), a[rows].T)
    np.testing.assert_array_equal(sparse.add(left, sparse.compress(c[:20])).dense(), a[rows] + c[:20])
    np.testing.assert_array_equal(best(b.astype(np.float32), 7)[0], np.argsort(-b, axis=1, kind="stable")[:, :7])
