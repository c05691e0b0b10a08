"""What trees are grown to tell: the class of a row or, where rows have several labels, whether it has each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.kernels.sparse import transpose

MAX_CLASSES_AT_ANY_SIZE = 256
MAX_COUNTS = 50_000_000  # rows x classes
TOO_MANY_CLASSES = Message(
    "{classes:,} classes in {rows:,} rows are too many for a tree, which counts every class at every node. "
    "Check that the label is the right column. Or use --method svm."
)


@dataclass(frozen=True, eq=False)
class Targets:
    labels: Sparse
    one_a_label: bool

    @classmethod
    def of(cls, labels: Sparse, *, multilabel: bool = False) -> "Targets":
        one_a_label = multilabel or bool((labels.lengths != 1).any())
        fits = labels.width <= MAX_CLASSES_AT_ANY_SIZE or len(labels) * labels.width <= MAX_COUNTS
        require(one_a_label or fits, TOO_MANY_CLASSES(classes=labels.width, rows=len(labels)))
        return cls(labels, one_a_label)

    @property
    def classes(self) -> int:
        """Of each target."""
        return 2 if self.one_a_label else self.labels.width

    def __len__(self) -> int:
        return self.labels.width if self.one_a_label else 1

    def __getitem__(self, target: int) -> Ints:
        """Each row's class."""
        if not self.one_a_label:
            return self.labels.first()
        has_label = np.zeros(len(self.labels), np.int32)
        has_label[self._rows_by_label.row(target)[0]] = 1
        return has_label

    def __iter__(self) -> Iterator[Ints]:
        return (self[target] for target in range(len(self)))

    @cached_property
    def _rows_by_label(self) -> Sparse:
        return transpose(self.labels)
