"""The labels of some rows, apart from their features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Array, Bools, Ints
from fenlei.core.sparse import Sparse
from fenlei.features.labels import Labelling


@dataclass(frozen=True, eq=False)
class Labels:
    labelling: Labelling
    classes: tuple[str, ...]  # of the training rows
    unseen: tuple[str, ...]  # classes that only held rows have
    matrix: Sparse  # rows x (classes, then unseen)
    known: Bools  # false where a row has not been labelled; with several labels, a labelled row may have none

    @classmethod
    def of(
        cls,
        labelling: Labelling,
        distinct: Sequence[tuple[str, ...]],
        codes: Ints,
        *,
        held: Bools,
        declared: Iterable[str] = (),
    ) -> "Labels":
        """Row i has the labels `distinct[codes[i]]`, or is unlabelled if its code is -1.

        `declared` are classes even if no row has them.
        """
        known = codes >= 0

        def names(rows: Bools) -> set[str]:
            return {name for code in np.unique(codes[rows]).tolist() for name in distinct[code]}

        classes = sorted(names(known & ~held) | set(declared))
        unseen = sorted(names(known & held) - set(classes))
        numbering = {name: number for number, name in enumerate(classes + unseen)}
        rows = [[numbering[name] for name in labels if name in numbering] for labels in [*distinct, ()]]
        matrix = Sparse.from_lists(rows, len(numbering)).take(codes)
        return cls(labelling, tuple(classes), tuple(unseen), matrix=matrix, known=known)

    def take(self, rows: Array | slice) -> "Labels":
        return replace(self, matrix=self.matrix.take(rows).packed(), known=self.known[rows])

    def of_row(self, row: int) -> tuple[str, ...]:
        names, count = self.matrix.row(row)[0].tolist(), len(self.classes)
        return tuple(self.classes[at] if at < count else self.unseen[at - count] for at in names)

    def without_unseen(self) -> Sparse:
        """Rows x classes."""
        rows, columns, _ = self.matrix.coordinates()
        seen = columns < len(self.classes)
        lengths = np.bincount(rows[seen], minlength=len(self.matrix))
        return Sparse.from_lengths(lengths, columns[seen], width=len(self.classes))
