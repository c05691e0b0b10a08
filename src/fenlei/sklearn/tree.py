"""ID3, C4.5 and CART on arrays, sparse matrices and data frames."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.utils.validation import check_is_fitted, validate_data

from fenlei.core.arrays import Array, Floats
from fenlei.core.cells import is_text
from fenlei.core.errors import listed, require
from fenlei.core.features import Features, Names
from fenlei.core.json_values import Json, to_json
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.engine.threads import parallel_map, slices
from fenlei.features.schema.columns import Columns
from fenlei.features.tabular.attributes import Attributes, Categories
from fenlei.formats import memory
from fenlei.methods.registry import method_class
from fenlei.methods.tree.scorer import Trees
from fenlei.sklearn.base import MethodClassifier

ALGORITHMS = ("c45", "cart", "id3")
ROWS_A_THREAD = 4096


class TreeClassifier(MethodClassifier):
    """A decision tree. NaN and None are missing values.

    In a pandas or Polars frame, columns of strings, booleans or categories are categories and the others are
    numbers; columns are matched by name. `confidence` and `raising` belong to C4.5 and `alpha` to CART, and ID3
    never prunes. `min_leaf` is 2 for C4.5 and otherwise 1, unless given.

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
    ) -> None:
        self.algorithm = algorithm
        self.prune = prune
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.confidence = confidence
        self.raising = raising
        self.alpha = alpha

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

    def describe(self) -> Json:
        """The tree as `fenlei show --json` gives it."""
        check_is_fitted(self)
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        names = Names(
            classes=list(map(str, self.classes_)),
            terms=unnamed,
            numbers=self.columns_.numbers or unnamed,
            categories=self.columns_.categories,
            values=self.categories_.values,
        )
        return dict(to_json(self.scorer_.describe(names, top=0)))

    def _method(self) -> Any:
        require(self.algorithm in ALGORITHMS, f"algorithm cannot be {self.algorithm!r}. Choose: {listed(ALGORITHMS)}.")
        kind, given = method_class(self.algorithm), self.get_params()
        return kind(**{item.name: given[item.name] for item in fields(kind) if given.get(item.name) is not None})

    def _adds_up(self) -> bool:
        return True

    def _by_runs(self, X: Any, answer: Callable[[Floats], Array]) -> Array:
        check_is_fitted(self, "scorer_")
        features = self._features(X, reset=False)

        def answer_run(rows: slice) -> Array:
            run = features.take(rows)
            # A copy streams the rows into the cache, which costs less than fetching them cell by cell.
            copied = replace(run, numbers=run.numbers.astype(float))
            return answer(self.scorer_.walk(copied, smoothed=False).shares[:, 0])

        return np.concatenate(parallel_map(answer_run, slices(len(features), ROWS_A_THREAD)))

    def _features(self, X: Any, reset: bool) -> Features:
        if reset:
            self.columns_, self.categories_, self.sparse_ = Columns(), Categories(), issparse(X)
        if hasattr(X, "columns") and (reset or self.columns_.attributes) and not self._is_plain(X):
            return self._of_frame(X, reset)
        require(not self.columns_.categories, "This tree was fitted on a data frame with categories: give it one.")
        if self.sparse_:
            return super()._features(X, reset)
        matrix = self._matrix(X, reset)
        numbers: Array = matrix.toarray() if issparse(matrix) else matrix
        # An infinite value is simply beyond every threshold, but no threshold lies halfway to one.
        require(not reset or not np.isinf(numbers).any(), "Input X contains infinity. Use NaN for a missing value.")
        return Features.of_table(numbers, np.empty((len(numbers), 0), np.int32))

    def _is_plain(self, frame: Any) -> bool:
        """Whether a pandas frame holds just the tree's numbers, in order, and so can be read as a matrix."""
        only_numbers = bool(self.columns_.numbers) and not self.columns_.categories
        same = only_numbers and tuple(frame.columns) == self.columns_.numbers
        return same and all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in frame.dtypes)

    def _of_frame(self, frame: Any, reset: bool) -> Features:
        records = Records(pa.concat_tables(batch.table for batch in memory.read(frame)), "X")
        if reset:
            validate_data(self, frame, skip_check_array=True)
            require(len(records) and self.n_features_in_, f"X has the shape {frame.shape}: nothing to learn from.")
            names = records.table.column_names
            nominal = {name for name in names if _is_nominal(records.table[name])}
            numbers = tuple(name for name in names if name not in nominal)
            self.columns_ = Columns(numbers=numbers, categories=tuple(name for name in names if name in nominal))
        cells = Attributes.read(records, self.columns_, ReadOptions())
        if reset:
            self.categories_ = Categories.of([(cells.values, cells.declared)])
        return Features.of_table(cells.numbers, self.categories_.encode(cells), self.categories_.levels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _is_nominal(cells: Any) -> bool:
    return bool(is_text(cells) or pa.types.is_dictionary(cells.type) or pa.types.is_boolean(cells.type))
