"""What the estimators share."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fenlei.core.arrays import Array, Floats
from fenlei.core.errors import require
from fenlei.core.features import Examples, Features
from fenlei.core.options import Options
from fenlei.core.protocols import Method
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.engine.threads import slices, spread
from fenlei.kernels.sparse import add

ROWS_A_THREAD = 2048


def constructor_of(options: type[Options], without: tuple[str, ...] = ()) -> Callable[..., None]:
    """An `__init__` whose keywords are a dataclass's fields, as scikit-learn's `get_params` needs it."""
    keywords = [
        Parameter(field.name, Parameter.POSITIONAL_OR_KEYWORD, default=field.default)
        for field in fields(options)
        if field.repr and field.name not in without
    ]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def __init__(self: Any, *arguments: Any, **given: Any) -> None:
        bound = signature.bind(self, *arguments, **given)
        bound.apply_defaults()
        vars(self).update((keyword.name, bound.arguments[keyword.name]) for keyword in keywords)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def to_sparse(matrix: Any) -> Sparse:
    rows = matrix if issparse(matrix) else csr_matrix(matrix)
    return Sparse.from_csr(rows.indptr, rows.indices, rows.data, rows.shape[1])


class MethodClassifier(ClassifierMixin, BaseEstimator):
    """A method behind `fit` and `predict`. A subclass gives `_method`, and may read X in its own way."""

    def _method(self) -> Method:
        raise NotImplementedError

    def _features(self, X: Any, reset: bool) -> Features:
        # No dtype is asked for, since SciPy sorts the caller's matrix to convert it.
        matrix = validate_data(self, X, reset=reset, accept_sparse="csr")
        if issparse(matrix):
            matrix.check_format(full_check=True)  # kernels check no bounds
        with np.errstate(over="ignore"):
            terms = to_sparse(matrix)
        if issparse(matrix) and not (matrix.has_canonical_format and terms.values.all()):
            terms = add(terms, Sparse.empty(len(terms)))  # sums a row's repeated columns, and drops stored zeros
        require(np.isfinite(terms.values).all(), "Input X contains a value too large for float32. Scale it down.")
        return Features.of_terms(terms)

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y)
        check_classification_targets(y)
        features = self._features(X, reset=True)
        require(len(features) == len(y), f"X has {len(features)} samples and y has {len(y)}: inconsistent numbers.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        examples = Examples(features, Sparse.one_hot(codes, len(self.classes_)), np.arange(len(codes)))
        self.scorer_ = self._method().train(LocalShards.of(examples))
        return self

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        features = self._features(X, reset=False)
        runs = slices(len(features), ROWS_A_THREAD)
        return np.vstack(spread(lambda rows: self.scorer_.scores(features.take(rows)).values, runs))

    def predict(self, X: Any) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
