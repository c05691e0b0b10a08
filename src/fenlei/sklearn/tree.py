"""ID3, C4.5 and CART on arrays, sparse matrices and data frames."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fenlei.core.arrays import Array, Floats
from fenlei.core.errors import require
from fenlei.core.json_values import Json, to_json
from fenlei.core.messages import Message, listed
from fenlei.engine.threads import parallel_map, slices
from fenlei.methods.registry import method_class
from fenlei.methods.tree.scorer import Trees
from fenlei.sklearn.table import TableClassifier

ALGORITHMS = ("c45", "cart", "id3")
ROWS_A_THREAD = 4096
UNKNOWN_ALGORITHM = Message("algorithm cannot be {algorithm!r}. Choose: {algorithms}.")


class TreeClassifier(TableClassifier):
    """A decision tree. NaN and None are missing values.

    In a pandas or Polars frame, columns of strings, booleans or categories are categories and the others are
    numbers; columns are matched by name. `confidence` and `raising` belong to C4.5 and `alpha` to CART, and ID3
    never prunes. `min_leaf` is 2 for C4.5 and otherwise 1, unless given. `class_weight` is a weight for each class,
    or "balanced".

    >>> import pandas as pd
    >>> from fenlei.sklearn import TreeClassifier
    >>> table = pd.read_csv("buys-computer.csv", index_col="RID")
    >>> X, y = table.drop(columns="class_buy_computer"), table["class_buy_computer"]
    >>> tree = TreeClassifier(algorithm="id3").fit(X, y)
    >>> tree.predict(X.head(3)).tolist()
    ['no', 'no', 'yes']
    >>> tree.describe()["leaves"]
    5
    """

    scorer_: Trees

    def __init__(
        self,
        algorithm: str = "c45",
        prune: bool = True,
        min_leaf: int | None = None,
        max_depth: int | None = None,
        confidence: float = 0.25,
        raising: bool = True,
        alpha: float | None = None,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.prune = prune
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.confidence = confidence
        self.raising = raising
        self.alpha = alpha
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        super().fit(X, y, sample_weight)
        self.scorer_.routes  # noqa: B018 (laid out now, so that the first prediction is as fast as the rest)
        return self

    def predict(self, X: Any) -> Array:
        return self._by_runs(X, lambda shares: self.classes_[shares.argmax(axis=1)])

    def predict_proba(self, X: Any) -> Floats:
        """The classes' shares in each row's leaf."""
        shares = self._by_runs(X, lambda shares: shares.astype(float))
        return shares / shares.sum(axis=1, keepdims=True)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share in the fall of impurity: of the Gini index in CART, and otherwise of entropy."""
        return self._importances(self.algorithm)

    def describe(self) -> Json:
        """The tree as `fenlei show --json` gives it."""
        check_is_fitted(self)
        return dict(to_json(self.scorer_.describe(self._names(), top=0)))

    def _method(self) -> Any:
        require(
            self.algorithm in ALGORITHMS, UNKNOWN_ALGORITHM(algorithm=self.algorithm, algorithms=listed(ALGORITHMS))
        )
        kind, given = method_class(self.algorithm), self.get_params()
        return kind(**{item.name: given[item.name] for item in fields(kind) if given.get(item.name) is not None})

    def _by_runs(self, X: Any, answer: Callable[[Floats], Array]) -> Array:
        check_is_fitted(self, "scorer_")
        features = self._features(X, reset=False)

        def answer_run(rows: slice) -> Array:
            run = features.take(rows)
            # A copy streams the rows into the cache, which costs less than fetching them cell by cell.
            copied = replace(run, numbers=run.numbers.astype(float))
            return answer(self.scorer_.walk(copied, smoothed=False).shares[:, 0])

        return np.concatenate(parallel_map(answer_run, slices(len(features), ROWS_A_THREAD)))
