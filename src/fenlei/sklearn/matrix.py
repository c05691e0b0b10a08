"""Rocchio, kNN, Bayes and the SVM on matrices, which are taken as they are: no weighting, scaling or tuning."""

from typing import Any, Self, cast

import numpy as np
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.features.text.selection import ClassTable
from fenlei.kernels.sparse import transpose
from fenlei.methods.bayes import Bayes
from fenlei.methods.knn import Knn, KnnScorer
from fenlei.methods.rocchio import Rocchio
from fenlei.methods.svm.method import Svm
from fenlei.sklearn.base import MethodClassifier, constructor_of, require_finite, require_one_each, to_sparse
from fenlei.sklearn.weights import HasCoefficients, LinearWeights, linear_weights


class _LinearClassifier(HasCoefficients, MethodClassifier):
    def _linear_weights(self) -> LinearWeights:
        return linear_weights(self.scorer_).as_one_row(factor=0.5)

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X).astype(float)
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores


class _OfClassSums(MethodClassifier):
    """A method that needs only the sum of each class's rows."""

    def _train(self, X: Any, labels: Sparse, weights: Floats | None) -> Any:
        matrix, method = self._checked(self._matrix(X, reset=True)), cast(Bayes | Rocchio, self._method())
        if issparse(matrix) or self._counts_presence():
            return self._train_on(self._terms(matrix, reset=True), labels, weights)
        require_one_each(len(matrix), labels)
        labels = labels if weights is None else labels.with_values(weights)
        sums = to_sparse(transpose(labels).to_scipy() @ matrix)
        require_finite(sums.values)
        return method.of_table(ClassTable(sums, labels.column_sums()))

    def _checked(self, matrix: Any) -> Any:
        return matrix

    def _counts_presence(self) -> bool:
        """Whether it sums the rows that hold a term, and not the term's values."""
        return False


class RocchioClassifier(_LinearClassifier, _OfClassSums):
    """The class whose prototype has the largest cosine.

    >>> X, y = [[3, 0], [2, 1], [0, 2], [1, 4]], ["a", "a", "b", "b"]
    >>> RocchioClassifier().fit(X, y).predict([[5, 1], [0, 3]]).tolist()
    ['a', 'b']
    """

    __init__ = constructor_of(Rocchio, without=("balanced",))
    _measures_lengths = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A class's mean does not depend on its weight, so `class_weight` shifts its score, as a prior would."""
        super().fit(X, y, sample_weight)
        class_weight = self.get_params()["class_weight"]
        self.offsets_ = np.zeros(len(self.classes_), np.float32)
        if class_weight is not None:
            weights = compute_class_weight(class_weight, classes=self.classes_, y=np.ravel(y))
            self.offsets_ += np.log(np.maximum(weights, 1e-30)) / Rocchio().default_logit_scale
        return self

    def _method(self) -> Rocchio:
        return Rocchio(**self._options())

    def _linear_weights(self) -> LinearWeights:
        """The prototypes at length 1. They apply to rows of length 1."""
        return linear_weights(self.scorer_)._replace(intercept=self.offsets_.astype(float)).as_one_row(factor=0.5)

    def _scores(self, X: Any) -> Floats:
        scores = super()._scores(X)
        return scores + self.offsets_ if self.offsets_.any() else scores


class SVMClassifier(_LinearClassifier):
    """A linear SVM for each class against the rest. C is 2 unless given.

    >>> X, y = [[3, 0], [2, 1], [0, 2], [1, 4]], ["a", "a", "b", "b"]
    >>> SVMClassifier(C=1).fit(X, y).predict([[5, 1], [0, 3]]).tolist()
    ['a', 'b']
    """

    __init__ = constructor_of(Svm, without=("blend", "reweight"))

    def _method(self) -> Svm:
        return Svm(**self._options())


class KNNClassifier(MethodClassifier):
    """The exact k nearest rows by cosine or, with `distance="euclidean"`, by Euclidean distance.

    >>> X, y = [[3, 0], [2, 1], [0, 2], [1, 4]], ["a", "a", "b", "b"]
    >>> KNNClassifier(k=2).fit(X, y).predict([[5, 1], [0, 3]]).tolist()
    ['a', 'b']
    """

    __init__ = constructor_of(Knn)
    _measures_lengths = True

    def _method(self) -> Knn:
        return Knn(**self._options())

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the votes."""
        votes = self._scores(X).astype(float)
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def kneighbors(self, X: Any, k: int | None = None) -> tuple[Floats, Ints]:
        """The distances and row numbers of each query's neighbours, nearest first."""
        check_is_fitted(self)
        scorer: Any = self.scorer_
        rows, nearness = scorer.nearest(self._features(X, reset=False), k or scorer.k)
        return 1 - nearness if isinstance(scorer, KnnScorer) else nearness, scorer.kept_rows[rows]


class BayesClassifier(HasCoefficients, _OfClassSums):
    """Naive Bayes on counts or other values of 0 or more.

    >>> X, y = [[3, 0], [2, 1], [0, 2], [1, 4]], ["a", "a", "b", "b"]
    >>> BayesClassifier().fit(X, y).predict([[5, 1], [0, 3]]).tolist()
    ['a', 'b']
    """

    __init__ = constructor_of(Bayes)

    def _method(self) -> Bayes:
        return Bayes(**self._options())

    def _linear_weights(self) -> LinearWeights:
        return linear_weights(self.scorer_).as_one_row()

    def _counts_presence(self) -> bool:
        return self._method().kind == "bernoulli"

    def _checked(self, matrix: Any) -> Any:
        negative = (matrix.data if issparse(matrix) else matrix).min(initial=0) < 0
        require(not negative, Message("Negative values in data passed to BayesClassifier, which takes counts."))
        return matrix

    def predict_proba(self, X: Any) -> Floats:
        return softmax(self._scores(X).astype(float), axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' data are points in a plane, not counts
        return tags
