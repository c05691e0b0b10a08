"""A random forest on arrays, sparse matrices and data frames."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from fenlei.core.arrays import Array, Floats
from fenlei.methods.ensemble.methods import Forest
from fenlei.methods.ensemble.scorer import ForestScorer
from fenlei.sklearn.table import TableClassifier


class ForestClassifier(TableClassifier):
    """A random forest, the same on any number of threads. NaN and None are missing values.

    In a pandas or Polars frame, columns of strings, booleans or categories are categories and the others are
    numbers; columns are matched by name.

    Args:
        trees: How many trees to grow.
        columns: The share of the columns to try at each node. By default, their square root.
        min_leaf: The fewest rows in a leaf.
        max_depth: The most tests on the way to a leaf.
        terms: Of a sparse matrix, only this many columns are used: those whose presence tells most of the class.
        seed: For the samples of rows and columns.
        class_weight: A weight for each class, or "balanced".

    >>> import pandas as pd
    >>> from fenlei.sklearn import ForestClassifier
    >>> table = pd.read_csv("buys-computer.csv", index_col="RID")
    >>> X, y = table.drop(columns="class_buy_computer"), table["class_buy_computer"]
    >>> ForestClassifier(trees=50).fit(X, y).predict(X.head(3)).tolist()
    ['no', 'no', 'yes']
    """

    scorer_: ForestScorer

    def __init__(
        self,
        trees: int = 100,
        *,
        columns: float | None = None,
        min_leaf: int = 1,
        max_depth: int | None = None,
        terms: int = 1000,
        seed: int = 0,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.trees = trees
        self.columns = columns
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.terms = terms
        self.seed = seed
        self.class_weight = class_weight

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """The classes' shares of the trees' votes."""
        check_is_fitted(self, "scorer_")
        return self.scorer_.probabilities(self._features(X, reset=False))

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share in the right votes of trees for rows that they did not see."""
        return self._importances("forest")

    def _method(self) -> Forest:
        return Forest(**self._options())
