"""What the estimators for tables share: data frames, missing values and weights."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.utils.validation import check_is_fitted, validate_data

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.cells import is_text
from fenlei.core.errors import require
from fenlei.core.features import Features, Names
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.features.schema.columns import Columns
from fenlei.features.tabular.attributes import Attributes, Categories
from fenlei.formats import memory
from fenlei.sklearn.base import MethodClassifier, require_one_each
from fenlei.sklearn.weights import importances

MAX_MEAN_REPEATS = 4


class TableClassifier(MethodClassifier):
    def _train_on(self, features: Features, labels: Sparse, weights: Floats | None) -> Any:
        """To scikit-learn a whole weight is so many copies of a row, while the methods read only weights' ratios."""
        require_one_each(len(features), labels)
        if weights is None or not _are_repeats(weights, labels.first()):
            return super()._train_on(features, labels, weights)
        rows = np.repeat(np.arange(len(labels)), weights.astype(int))
        return super()._train_on(features.take(rows), labels.take(rows), None)

    def _is_additive(self) -> bool:
        return True

    def _importances(self, method: str) -> Floats:
        """In the order of X's columns."""
        check_is_fitted(self, "scorer_")
        shares = importances(self.scorer_, method)
        if not self.columns_.attributes:
            return shares
        by_name = dict(zip([*self.columns_.numbers, *self.columns_.categories], shares, strict=True))
        return np.array([by_name[name] for name in self.frame_columns_])

    def _names(self) -> Names:
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        return Names(
            classes=list(map(str, self.classes_)),
            terms=unnamed,
            numbers=self.columns_.numbers or unnamed,
            categories=self.columns_.categories,
            values=self.categories_.values,
        )

    def _features(self, X: Any, reset: bool) -> Features:
        if reset:
            self.columns_, self.categories_, self.sparse_ = Columns(), Categories(), issparse(X)
        if hasattr(X, "columns") and (reset or self.columns_.attributes) and not self._is_plain(X):
            return self._of_frame(X, reset)
        require(not self.columns_.categories, Message("This was fitted on a data frame with categories: give it one."))
        if self.sparse_:
            return super()._features(X, reset)
        matrix = self._matrix(X, reset)
        numbers: Array = matrix.toarray() if issparse(matrix) else matrix
        # An infinite value is simply beyond every threshold, but no threshold lies halfway to one.
        require(
            not reset or not np.isinf(numbers).any(), Message("Input X contains infinity. Use NaN for a missing value.")
        )
        return Features.of_table(numbers, np.empty((len(numbers), 0), np.int32))

    def _is_plain(self, frame: Any) -> bool:
        """Whether a pandas frame holds just the fitted numbers, in order, and so can be read as a matrix."""
        only_numbers = bool(self.columns_.numbers) and not self.columns_.categories
        same = only_numbers and tuple(frame.columns) == self.columns_.numbers
        return same and all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in frame.dtypes)

    def _of_frame(self, frame: Any, reset: bool) -> Features:
        records = Records(pa.concat_tables(batch.table for batch in memory.read(frame)), "X")
        if reset:
            validate_data(self, frame, skip_check_array=True)
            require(
                len(records) and self.n_features_in_,
                Message("X has the shape {shape}: nothing to learn from.", shape=frame.shape),
            )
            names = self.frame_columns_ = records.table.column_names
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


def _are_repeats(weights: Floats, classes: Ints) -> bool:
    """Small whole numbers, other than one for each class."""
    by_class = np.zeros(classes.max() + 1)
    by_class[classes] = weights
    small_and_whole = weights.mean() <= MAX_MEAN_REPEATS and not (weights % 1).any()
    return bool(small_and_whole and (weights != by_class[classes]).any())


def _is_nominal(cells: Any) -> bool:
    return bool(is_text(cells) or pa.types.is_dictionary(cells.type) or pa.types.is_boolean(cells.type))
