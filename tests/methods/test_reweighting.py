"""The SVM's adaptive ridge, against scikit-learn's SVM on columns that are scaled by hand."""

import numpy as np
from scipy.sparse import random_array
from sklearn.svm import LinearSVC

from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.methods.svm.method import Svm

CLASSES = 18  # more than one block of weights holds


def test_the_weights_solve_the_problem_whose_penalties_follow_the_first_pass():
    random = np.random.default_rng(0)
    matrix = random_array((360, 500), density=0.01, format="csr", rng=random) / 2
    labels = np.arange(360) % CLASSES
    terms = Sparse.from_csr(matrix.indptr, matrix.indices, matrix.data, width=500)
    examples = Examples(Features.of_terms(terms), Sparse.one_hot(labels, CLASSES), np.arange(360))
    shards = LocalShards.of(examples.take(slice(200)), examples.take(slice(200, None)))

    rates = (np.abs(Svm(passes=1).train(shards).weights()).max(axis=1) + 0.3) ** 2
    dense = matrix.toarray()
    scales = np.sqrt(rates * (dense**2).sum() / (dense**2 @ rates).sum())
    reference = LinearSVC(C=2, intercept_scaling=0.5, tol=1e-8).fit(dense * scales, labels)
    expected = (reference.coef_ * scales).T

    np.testing.assert_allclose(
        Svm(reweight=True, tolerance=0, passes=1000).train(shards).weights(), expected, atol=2e-3
    )
    assert np.abs(Svm(tolerance=0).train(shards).weights() - expected).max() > 0.1
