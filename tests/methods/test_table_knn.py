from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

import fenlei
from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.methods.table_knn import TableKnnScorer


def examples(rows, seed):
    """Numbers of unlike sizes with gaps, a rare flag, a constant, and a category."""
    random = np.random.default_rng(seed)
    numbers = np.column_stack([random.normal(size=(rows, 3)) * [1, 50, 1e4], random.random(rows) < 0.01, np.ones(rows)])
    numbers[random.random(numbers.shape) < 0.02] = np.nan
    features = Features.of_table(numbers, random.integers(-1, 5, (rows, 1), np.int32), (5,))
    return Examples(features, Sparse.one_hot(random.integers(0, 3, rows), 3), np.arange(rows))


def reference_distances(known, queries):
    means, deviations = np.nanmean(known.numbers, axis=0), np.nanstd(known.numbers, axis=0)
    a, b = (
        np.nan_to_num((own.numbers - means) / np.where(deviations, deviations, np.inf)).clip(-8, 8)
        for own in (queries, known)
    )
    return np.sqrt(((a[:, None] - b) ** 2).sum(axis=2) + 2 * (queries.categories != known.categories.T))


def fitted(known, k=7):
    runs = slice(3), slice(3, 3), slice(3, 900), slice(900, None)
    return TableKnnScorer.fit(LocalShards.of(*map(known.take, runs)), k=k, majority=False)


@pytest.mark.parametrize(("rows", "k"), [(3000, 7), (3000, 400), (5, 20)])
def test_it_finds_the_rows_that_comparing_every_pair_finds(rows, k):
    known, queries = examples(rows, 0), examples(300, 1).features
    scorer, expected = fitted(known), reference_distances(known.features, queries)
    places, distances = scorer.nearest(queries, k)
    np.testing.assert_allclose(distances, np.sort(expected)[:, :k], atol=1e-4)
    np.testing.assert_allclose(distances, np.take_along_axis(expected, scorer.rows[places], 1), atol=1e-4)
    assert all(len(set(own)) == min(k, rows) for own in places.tolist())


def test_a_row_does_not_vote_on_itself():
    known = examples(1000, 0)
    validation = fitted(known).leave_one_out(all_rows=True)
    distances = reference_distances(known.features, known.features) + np.diag(np.full(1000, np.inf))
    nearest = np.argsort(distances)[:, :7]
    apart = np.take_along_axis(distances, nearest, 1)
    shares = softmax(-4 * (apart / apart[:, -1:]) ** 2, axis=1)
    votes = np.einsum("rk,rkc->rc", shares, known.labels.dense()[nearest])
    np.testing.assert_allclose(validation.scores.values, votes[validation.rows], atol=1e-3)


def test_many_equal_rows_vote_as_a_fair_sample():
    table = {"colour": ["red"] * 2000 + ["blue"] * 2000, "label": [*"abbbb"] * 400 + [*"aaaab"] * 400}
    model = fenlei.train(table, method="knn")
    assert model.predict([{"colour": "red"}, {"colour": "blue"}]).predicted == ["b", "a"]


@pytest.mark.parametrize("method", ["knn", "rocchio"])
def test_a_saved_model_explains_itself_by_cells_and_neighbours(method, tmp_path):
    table = {"size": [1.5, 2.5, 8.5, 9.5], "colour": ["red", "red", "blue", "blue"], "label": [*"aabb"]}
    fenlei.train(table, method=method, number="size", keep_examples=True).save(tmp_path / "model")
    model = fenlei.load(tmp_path / "model")
    (answer,) = model.predict([{"size": 9.5, "colour": "blue"}], explain=True)
    assert {own["term"] for own in answer.explanation["terms"]} == {"size = 9.5", "colour = blue"}
    nearest, *_ = answer.explanation["neighbours"]
    assert (nearest["id"], nearest["distance"]) == ("4", 0)
    assert {own["term"] for own in model.describe()["terms"]["b"]} == {"size", "colour = blue"}


def test_a_leaf_that_would_overrun_the_search_is_refused():
    tree = fitted(examples(3000, 0)).trees[-1]
    with pytest.raises(fenlei.InputError, match="bounds"):
        replace(tree, bounds=tree.bounds[[0, -1]]).check()
