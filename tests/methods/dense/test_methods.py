import numpy as np
import pytest

from fenlei.core.sparse import Sparse
from fenlei.features.embedding.standardiser import unit_length
from fenlei.methods.dense import ridge
from fenlei.methods.dense.groups import MIN_GROUP, similar_groups
from fenlei.methods.dense.knn import DenseKnn
from fenlei.methods.dense.ridge import KernelRidge
from fenlei.methods.dense.rocchio import DenseRocchio


def clusters(count, width=24, seed=0):
    classes = np.arange(count) % 3
    rows = np.random.default_rng(seed).normal(size=(count, width)) + 3 * np.eye(width)[classes]
    return unit_length(rows).astype(np.float32), Sparse.one_hot(classes, 3)


@pytest.mark.parametrize("count", [24, 300])  # fewer rows than columns, and more
def test_ridge_solves_the_kernel_system_that_it_describes(count, monkeypatch):
    monkeypatch.setattr(ridge, "ROWS_AT_ONCE", 70)
    (rows, labels), (queries, _) = clusters(count), clusters(30, seed=1)
    weights = np.random.default_rng(0).uniform(0.2, 3, count).astype(np.float32)
    scorer, shares = KernelRidge().train(rows, labels, weights), np.average(labels.dense(), axis=0, weights=weights)
    landmarks = scorer.landmarks.astype(float)

    def rest(some, others):
        return np.exp(some @ others.T) - some @ others.T

    def kernel(some, others):
        inverse = np.linalg.inv(rest(landmarks, landmarks) + ridge.JITTER * np.eye(len(landmarks)))
        return some @ others.T + rest(some, landmarks) @ inverse @ rest(landmarks, others)

    noise = ridge.NOISE + np.e - np.diag(kernel(rows, rows))
    dual = np.linalg.solve(kernel(rows, rows) + np.diag(noise / weights), labels.dense() - shares)
    assert scorer.scores(queries.astype(float)) == pytest.approx(kernel(queries, rows) @ dual + shares, abs=2e-3)


def test_rocchio_is_the_cosine_with_a_prototype():
    rows, labels = clusters(30)
    own = labels.first() == 1
    weights = np.linspace(0.5, 2, 30)
    mean, others = (np.average(rows[some], axis=0, weights=weights[some]) for some in (own, ~own))
    prototype = unit_length(16 * mean - 4 * others)
    assert DenseRocchio(16, 4).train(rows, labels, weights).scores(rows)[:, 1] == pytest.approx(
        rows @ prototype, abs=1e-5
    )


def test_knn_adds_the_votes_of_the_nearest_groups():
    rows, labels = clusters(90)
    scorer, groups = DenseKnn(k=8, majority=False).train(rows, labels, np.ones(90)), similar_groups(rows, labels)
    cosines = scorer.means.astype(float) @ rows[0]
    expected = sum(cosines[near] * labels.dense()[groups[near]].mean(axis=0) for near in np.argsort(-cosines)[:2])
    assert scorer.scores(rows[:1].astype(float))[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [12, 13, 50, 203])
def test_a_group_hides_each_row_among_others_of_its_class_even_if_it_is_repeated(count):
    rows, labels = clusters(count)
    repeated = np.r_[np.arange(count), np.zeros(9, int)]
    groups = [repeated[group] for group in similar_groups(rows[repeated], labels.take(repeated))]
    assert sorted(np.concatenate(groups)) == list(range(count))
    assert all(MIN_GROUP <= len(group) < 2 * MIN_GROUP and np.ptp(labels.first()[group]) == 0 for group in groups)
