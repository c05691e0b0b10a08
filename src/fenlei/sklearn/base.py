"""What the estimators share."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix, issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fenlei.core.arrays import Array, Floats
from fenlei.core.errors import InputError, require
from fenlei.core.features import Examples, Features
from fenlei.core.messages import Message
from fenlei.core.method import Method
from fenlei.core.options import Options
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.sparse import add, compress, squared_lengths

ROWS_A_THREAD = 2048
WORTH_THREADS = 500_000  # entries, for a quick scorer


def constructor_of(options: type[Options], without: tuple[str, ...] = ()) -> Callable[..., None]:
    """An `__init__` whose keywords are a dataclass's fields and `class_weight`, as `get_params` needs it."""
    keywords = [
        Parameter(field.name, Parameter.POSITIONAL_OR_KEYWORD, default=field.default)
        for field in fields(options)
        if field.repr and field.name not in without
    ]
    keywords.append(Parameter("class_weight", Parameter.POSITIONAL_OR_KEYWORD, default=None))
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def __init__(self: Any, *arguments: Any, **given: Any) -> None:
        bound = signature.bind(self, *arguments, **given)
        bound.apply_defaults()
        vars(self).update((keyword.name, bound.arguments[keyword.name]) for keyword in keywords)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def to_sparse(matrix: Any) -> Sparse:
    with np.errstate(over="ignore"):
        if issparse(matrix):
            return Sparse.from_csr(matrix.indptr, matrix.indices, matrix.data, width=matrix.shape[1])
        return compress(matrix)


def require_finite(values: Array) -> None:
    require(np.isfinite(values).all(), Message("Input X contains NaN, infinity, or a value too large for float32."))


def row_weights(estimator: Any, y: Any, sample_weight: Any) -> Floats | None:
    """Each row's own weight times that of its class, or None if neither is given."""
    class_weight = getattr(estimator, "class_weight", None)
    if sample_weight is None and class_weight is None:
        return None
    weights = compute_sample_weight(class_weight, y)
    if sample_weight is not None:
        given = np.asarray(sample_weight, float)
        require(
            given.shape in ((), weights.shape),
            Message("sample_weight has the shape {shape}, not {wanted}.", shape=given.shape, wanted=weights.shape),
        )
        weights = weights * given
    require(np.isfinite(weights).all() and weights.min() >= 0, Message("Weights must be numbers, 0 or more."))
    require(weights.any(), Message("Every weight is zero, which leaves nothing to learn from."))
    return weights


def require_one_each(rows: int, labels: Sparse) -> None:
    require(
        rows == len(labels),
        Message("X has {rows} samples and y has {count}: inconsistent numbers.", rows=rows, count=len(labels)),
    )


class MethodClassifier(ClassifierMixin, BaseEstimator):
    """A method behind `fit` and `predict`. A subclass gives `_method`, and may read X in its own way."""

    _measures_lengths = False  # then even the squares must fit in float32

    def _method(self) -> Method:
        raise NotImplementedError

    def _options(self) -> dict[str, Any]:
        """The parameters that are the method's own."""
        return {name: value for name, value in self.get_params().items() if name != "class_weight"}

    def _is_additive(self) -> bool:
        return bool(self.scorer_.additive)

    def _matrix(self, X: Any, reset: bool) -> Any:
        """An array or a CSR matrix, not yet checked to be finite. scikit-learn's checks can outlast a prediction."""
        plain = type(X) in (np.ndarray, csr_matrix, csr_array) and X.ndim == 2 and X.dtype.kind in "fiu" and X.shape[0]
        if plain and not reset and X.shape[1] == self.n_features_in_ and not hasattr(self, "feature_names_in_"):
            return X
        # No dtype is asked for, since SciPy sorts the caller's matrix to convert it.
        return validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=False)

    def _features(self, X: Any, reset: bool) -> Features:
        return self._terms(self._matrix(X, reset), reset)

    def _terms(self, matrix: Any, reset: bool) -> Features:
        terms = to_sparse(matrix)
        if issparse(matrix):
            try:
                terms.check_bounds()
            except InputError:
                raise InputError(Message("An index of the sparse matrix X is out of range.")) from None
            if (reset or not self._is_additive()) and not (matrix.has_canonical_format and terms.values.all()):
                terms = add(terms, Sparse.empty(len(terms)))
        require_finite(squared_lengths(terms) if self._measures_lengths else terms.values)
        return Features.of_terms(terms)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = self._encoded(y)
        weights = row_weights(self, self.classes_[codes], sample_weight)
        self.scorer_ = self._train(X, Sparse.one_hot(codes, len(self.classes_)), weights)
        return self

    def _encoded(self, y: Any) -> tuple[Array, Array]:
        """The sorted classes, and each row's place among them."""
        if isinstance(y, list) and set(map(type, y)) == {str}:  # NumPy's sort of strings can outlast the fit
            numbering = {name: code for code, name in enumerate(sorted(set(y)))}
            return np.array(list(numbering)), np.fromiter(map(numbering.__getitem__, y), int, len(y))
        y = np.asarray(y) if isinstance(y, list) else y
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU" and len(y)):
            y = validate_data(self, y=y)
            check_classification_targets(y)
        return np.unique(y, return_inverse=True)

    def _train(self, X: Any, labels: Sparse, weights: Floats | None) -> Any:
        return self._train_on(self._features(X, reset=True), labels, weights)

    def _train_on(self, features: Features, labels: Sparse, weights: Floats | None) -> Any:
        require_one_each(len(features), labels)
        examples = Examples(features, labels, np.arange(len(labels)), weights=weights)
        if weights is not None:
            examples = examples.take(weights > 0)
        return self._method().train(LocalShards.of(examples))

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "scorer_")
        matrix = self._matrix(X, reset=False)
        scores = None if issparse(matrix) else self.scorer_.dense_scores(matrix)
        if scores is not None:
            require_finite(scores)  # a NaN in X would have reached them
            return scores
        features = self._terms(matrix, reset=False)
        if self.scorer_.quick and len(features.terms.values) < WORTH_THREADS:
            return np.asarray(self.scorer_.scores(features).values)
        runs = slices(len(features), ROWS_A_THREAD)
        return np.vstack(parallel_map(lambda rows: self.scorer_.scores(features.take(rows)).values, runs))

    def predict(self, X: Any) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
