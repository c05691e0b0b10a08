from dataclasses import replace

import ensemble_reference as slow
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.sparse import random as sparse_random
from sklearn.utils.estimator_checks import check_estimator

from fenlei.core.errors import InputError
from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.kernels.forest_growth import Rules
from fenlei.methods.ensemble import binning as binning_module
from fenlei.methods.ensemble.bagging import Bagging, BinnedTable
from fenlei.methods.ensemble.binning import Binning
from fenlei.methods.ensemble.columns import DenseColumns
from fenlei.methods.ensemble.forest_fit import fit_forest
from fenlei.methods.ensemble.methods import Forest
from fenlei.sklearn import ForestClassifier
from fenlei.store import container


def random_examples(seed, rows=300, classes=3, levels=(4, 40)):
    """A flag, two numbers with gaps, and categories with gaps."""
    random = np.random.default_rng(seed)
    numbers = np.column_stack([random.random(rows) < 0.3, np.round(random.normal(size=(rows, 2)) * [2, 8])])
    categories = np.array([random.integers(-1, count, size=rows) for count in levels], np.int32).reshape(-1, rows).T
    scores = numbers / numbers.std(axis=0) @ random.normal(size=(3, classes)) + random.normal(size=(rows, classes))
    scores += sum(random.normal(size=(41, classes))[column] for column in categories.T)
    numbers[:, 1:][random.random((rows, 2)) < 0.1] = np.nan
    labels = Sparse.one_hot(scores.argmax(axis=1), classes)
    return Examples(Features.of_table(numbers, categories, levels), labels, np.arange(rows))


def binned(examples):
    binning = Binning.fit(DenseColumns.fit(examples, 10), examples.features)
    return binning, binning.apply(examples.features)


def noisy_table(rows=1500):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"postcode": random.integers(300, size=rows).astype(str), "noise": random.random(rows)}
        | {"flag": random.integers(2, size=rows), "size": random.normal(size=rows)}
    )
    return frame, (2 * frame["flag"] + frame["size"] + random.normal(size=rows) > 1.8).to_numpy()


@pytest.mark.parametrize(("classes", "levels", "min_leaf"), [(2, (3, 5), 1), (4, (), 1), (3, (), 7)])
@pytest.mark.parametrize("seed", range(3))
def test_every_split_is_the_best_that_its_column_has(seed, classes, levels, min_leaf):
    """And, where no category pays for its values, the best of any column."""
    examples = random_examples(seed, classes=classes, levels=levels)
    binning, bins = binned(examples)
    table, columns = BinnedTable.of(bins, binning.category_bins, examples.labels.first()), bins.shape[1]
    rules = Rules(np.array([0, columns, columns]), np.array([columns, 1]), min_leaf, max_depth=1000)
    bagging = Bagging(table, examples.labels.first(), classes=classes, weights=None, rules=rules)
    tree, _ = bagging.grow((seed,))
    draws, labels = bagging.draw(np.random.default_rng((seed,))), bagging.table.labels
    waiting = [(tree.roots[0], np.flatnonzero(draws))]
    while waiting:
        node, rows = waiting.pop()
        best = {}
        for column in range(columns):
            sides = slow.divisions(table.bins[rows, column], binning.category_bins[column] > 0)
            sides = [side for side in sides if min(draws[rows] @ side, draws[rows] @ ~side) >= min_leaf]
            best[column] = min((slow.gini_left(labels[rows], draws[rows], side) for side in sides), default=np.inf)
        counts = np.bincount(labels[rows], draws[rows], classes)
        if node < 0:
            assert np.count_nonzero(counts) == 1 or min(best.values()) == np.inf
            np.testing.assert_allclose(tree.leaves.dense()[~node], counts / counts.sum(), rtol=1e-6)
            continue
        right = np.array([slow.goes_right(tree, node, row) for row in table.bins[rows]])
        wanted = best[tree.splits[node, 0]] if levels else min(best.values())
        assert slow.gini_left(labels[rows], draws[rows], right) == pytest.approx(wanted, abs=1e-6)
        assert tree.left_shares[node] == pytest.approx(draws[rows] @ ~right / counts.sum())
        waiting += [(tree.splits[node, 2], rows[~right]), (tree.splits[node, 3], rows[right])]


def test_votes_are_the_mean_of_the_leaves():
    scorer, _ = fit_forest(random_examples(0), Forest(trees=7, min_leaf=2), validate=False)
    features = random_examples(1, rows=600).features
    expected = slow.leaf_values(scorer.trees, scorer.binning.apply(features)).mean(axis=1)
    np.testing.assert_allclose(scorer.probabilities(features), expected, atol=1e-6)


def test_out_of_bag_scores_come_from_the_trees_that_did_not_see_the_row():
    examples, method = random_examples(0), Forest(trees=5)
    scorer, validation = fit_forest(examples, method, validate=True)
    binning, bins = binned(examples)
    table = BinnedTable.of(bins, binning.category_bins, examples.labels.first())
    bagging = Bagging(table, examples.labels.first(), classes=3, weights=None, rules=None)
    unseen = np.empty((len(examples), 5), bool)
    unseen[table.order] = np.column_stack([bagging.draw(np.random.default_rng((0, 0, tree))) == 0 for tree in range(5)])
    assert sorted(validation.rows) == np.flatnonzero(unseen.any(axis=1)).tolist() != list(range(len(examples)))
    leaves = slow.leaf_values(scorer.trees, scorer.binning.apply(examples.features))
    votes = np.array([leaves[row, unseen[row]].mean(axis=0) for row in validation.rows])
    np.testing.assert_allclose(validation.scores.values, scorer.scores_of(votes).values, atol=1e-5)


@pytest.mark.parametrize("max_edges", [5, 1000])
def test_bins_count_the_edges_below(max_edges, monkeypatch):
    monkeypatch.setattr(binning_module, "MAX_EDGES", max_edges)
    binning, _ = binned(random_examples(0))
    features = random_examples(1, rows=700).features
    bins = binning.apply(features)
    for column, cells in enumerate(features.numbers.T):
        edges = binning.edges[binning.bounds[column] : binning.bounds[column + 1]]
        assert len(edges) <= max_edges
        assert bins[:, column].tolist() == np.where(np.isnan(cells), 0, np.searchsorted(edges, cells) + 1).tolist()
    assert bins[:, 3:].tolist() == (features.categories + 1).tolist()


def test_a_sharp_threshold_is_found_among_many_values():
    X = np.random.default_rng(0).random((40_000, 1))
    near = np.array([[0.3137 - 0.0005], [0.3137 + 0.0005]])
    assert ForestClassifier(5).fit(X, X[:, 0] > 0.3137).predict_proba(near).tolist() == [[1, 0], [0, 1]]


def test_values_that_differ_in_the_last_bit():
    X = np.array([[1.0], [np.nextafter(1, 2)], [1 + 2**-51], [-1e308], [1e308], [5e-324], [0], [np.nan]])
    y = [0, 1, 0, 0, 1, 0, 1, 0]
    assert ForestClassifier(9).fit(X.repeat(20, axis=0), np.repeat(y, 20)).predict(X).tolist() == y


def test_the_same_forest_on_any_threads_and_in_any_row_order(monkeypatch):
    examples, files = random_examples(0, rows=3000), set()
    for threads, rows in ("1", np.arange(3000)), ("3", np.arange(3000)), ("2", np.arange(3000)[::-1]):
        monkeypatch.setenv("FENLEI_THREADS", threads)
        files.add(container.to_bytes(fit_forest(examples.take(rows), Forest(trees=12), validate=False)[0]))
    assert len(files) == 1
    assert container.to_bytes(fit_forest(examples, Forest(trees=12, seed=1), validate=False)[0]) not in files


def test_a_value_that_training_never_saw_joins_the_larger_side():
    frame = pd.DataFrame({"x": [1.0] * 20 + [2.0] * 80, "c": list("a" * 20 + "b" * 80)})
    for column, gap in ("x", np.nan), ("c", None), ("c", "new"):
        for labels in [0] * 20 + [1] * 80, [1] * 20 + [0] * 80:
            forest = ForestClassifier(5).fit(frame[[column]], labels)
            assert forest.predict(pd.DataFrame({column: [gap]})).tolist() == [labels[-1]]


def test_a_category_with_thousands_of_values():
    random = np.random.default_rng(0)
    values = np.where(random.random(30_000) < 0.8, random.integers(500, size=30_000), 500 + np.arange(30_000))
    frame, labels = pd.DataFrame({"v": values.astype(str)}), random.integers(3, size=31_000)[values]
    common = values < 500
    assert ForestClassifier(5).fit(frame, labels).score(frame[common], labels[common]) == 1


def test_importances_ignore_noise_with_many_values():
    frame, labels = noisy_table()
    importances = dict(zip(frame, ForestClassifier(40).fit(frame, labels).feature_importances_, strict=True))
    assert sum(importances.values()) == pytest.approx(1)
    assert min(importances["flag"], importances["size"]) > 0.3
    assert importances["noise"] + importances["postcode"] < 0.06


def test_a_heavy_class_is_found_more_often():
    frame, labels = noisy_table(2000)
    recalls = [
        ForestClassifier(30, class_weight=weight).fit(frame[:1000], labels[:1000]).predict(frame[1000:])[labels[1000:]]
        for weight in (None, {True: 8})
    ]
    assert recalls[1].mean() > recalls[0].mean() + 0.15


def test_light_rows_count_for_little():
    X = np.random.default_rng(0).random((1200, 2))
    truth, wrong = X[:, 0] > 0.5, np.arange(1200) % 3 > 0
    assert ForestClassifier(20).fit(X, truth ^ wrong).score(X, truth) < 0.4
    assert ForestClassifier(20).fit(X, truth ^ wrong, np.where(wrong, 0.001, 1)).score(X, truth) > 0.97


def test_sparse_and_dense_give_one_forest():
    random = np.random.default_rng(0)
    X = random.integers(-3, 6, (400, 12)) * (random.random((400, 12)) < 0.3) / 4
    y = X @ random.normal(size=12) > 0
    dense, sparse = (ForestClassifier(10).fit(form, y) for form in (X, csr_matrix(X)))
    np.testing.assert_array_equal(sparse.predict_proba(csr_matrix(X)), dense.predict_proba(X))
    np.testing.assert_allclose(sparse.feature_importances_, dense.feature_importances_)


def test_of_a_million_terms_the_telling_ones_are_used():
    X = sparse_random(2000, 1_000_000, 2e-5, "csr", rng=np.random.default_rng(0)).tolil()
    y = np.arange(2000) % 2
    X[y == 1, 77] = 1
    forest = ForestClassifier(5, terms=50).fit(X.tocsr(), y)
    assert (forest.feature_importances_.argmax(), forest.score(X.tocsr(), y)) == (77, 1)


def test_check_estimator():
    check_estimator(ForestClassifier(trees=10), on_skip=None)


@pytest.mark.parametrize("field", range(4))
@pytest.mark.parametrize("value", [-(10**6), 10**6])
def test_a_damaged_split_is_refused_or_harmless(field, value, tmp_path):
    examples = random_examples(0)
    scorer, _ = fit_forest(examples, Forest(trees=2), validate=False)
    splits = scorer.trees.splits.copy()
    splits[1, field] = value
    container.write(replace(scorer, trees=replace(scorer.trees, splits=splits)), tmp_path / "forest")
    if (field, value) == (1, 10**6):  # a threshold above every bin
        assert np.isfinite(container.read(tmp_path / "forest").scores(examples.features).values).all()
        return
    with pytest.raises(InputError, match="damaged"):
        container.read(tmp_path / "forest")


def test_a_loop_of_splits_is_refused():
    trees = fit_forest(random_examples(0), Forest(trees=2), validate=False)[0].trees
    trees.splits[1, 2] = 0
    with pytest.raises(InputError, match="'children' is not valid"):
        trees.check()
