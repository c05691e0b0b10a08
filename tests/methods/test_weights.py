"""A row of weight n counts as n copies of it."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from fenlei.sklearn import BayesClassifier, KNNClassifier, RocchioClassifier, SVMClassifier


def scores(estimator, X):
    return estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else estimator.decision_function(X)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
@pytest.mark.parametrize(
    "estimator",
    [
        *(BayesClassifier(kind=kind) for kind in ("multinomial", "complement", "bernoulli")),
        RocchioClassifier(),
        SVMClassifier(),
        KNNClassifier(k=500),
    ],
    ids=str,
)
def test_a_weight_is_a_number_of_copies(estimator, form):
    random = np.random.default_rng(0)
    X, y, weights = random.poisson(1, (90, 8)).astype(float), random.integers(0, 3, 90), random.integers(0, 4, 90)
    repeated = scores(estimator.fit(form(X.repeat(weights, axis=0)), y.repeat(weights)), form(X))
    weighted = scores(estimator.fit(form(X), y, sample_weight=weights), form(X))
    unweighted = scores(estimator.fit(form(X), y), form(X))
    assert np.abs(weighted - repeated).max() < np.abs(unweighted - repeated).max() / 20


def test_a_class_weight_multiplies_its_rows_weights():
    random = np.random.default_rng(1)
    X, y, weights = random.normal(size=(200, 4)), random.choice(["a", "b"], 200), random.random(200)
    by_class = SVMClassifier(class_weight={"a": 5}).fit(X, y, sample_weight=weights)
    by_row = SVMClassifier().fit(X, y, sample_weight=np.where(y == "a", 5, 1) * weights)
    np.testing.assert_allclose(by_class.decision_function(X), by_row.decision_function(X))
    assert (by_class.predict(X) == "a").mean() > 0.9
