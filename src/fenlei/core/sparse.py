"""The sparse matrix that carries terms, labels and posting lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Rows
from fenlei.core.stored import Stored, check_array, check_range, require_valid

LONG_ROW = 100  # from here, copying row by row beats indexing entry by entry


@dataclass(frozen=True, eq=False)
class Sparse(Stored, tag="sparse"):
    """Row i is `indices[starts[i]:ends[i]]` with the same slice of `values`.

    Unlike CSR, rows may leave gaps and come in any order, so a fold is a view and not a copy. A row's columns
    are distinct but not sorted: a document's terms stay in order of first appearance.
    """

    starts: Ints  # int64
    ends: Ints  # int64
    indices: Ints  # int32
    values: Floats  # float32
    width: int

    @classmethod
    def from_csr(cls, indptr: Array, indices: Array, values: Array | None = None, width: int = 0) -> "Sparse":
        """Without values, every entry is 1."""
        bounds = np.require(indptr, np.int64, ["C", "W"])
        entries = np.ones(len(indices), np.float32) if values is None else np.require(values, np.float32, ["C", "W"])
        columns = np.require(indices, np.int32, ["C", "W"])
        return cls(starts=bounds[:-1], ends=bounds[1:], indices=columns, values=entries, width=int(width))

    @classmethod
    def from_lengths(cls, lengths: Array, indices: Array, values: Array | None = None, width: int = 0) -> "Sparse":
        bounds = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=bounds[1:])
        return cls.from_csr(bounds, indices, values, width=width)

    @classmethod
    def from_even_rows(cls, indices: Ints, values: Array, width: int) -> "Sparse":
        """From two arrays of rows x entries."""
        rows, entries = indices.shape
        return cls.from_lengths(np.full(rows, entries), indices.ravel(), values.ravel(), width=width)

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]], width: int) -> "Sparse":
        return cls.from_lengths(np.fromiter(map(len, rows), int), np.fromiter(chain(*rows), np.int32), width=width)

    @classmethod
    def empty(cls, rows: int) -> "Sparse":
        return cls.from_csr(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), width=0)

    @classmethod
    def one_hot(cls, codes: Array, width: int) -> "Sparse":
        """A negative code gives an empty row."""
        return cls.from_lengths(codes >= 0, codes[codes >= 0], width=width)

    @classmethod
    def stack(cls, parts: Sequence["Sparse"]) -> "Sparse":
        if len(parts) == 1:
            return parts[0]
        parts = [part.packed() for part in parts]
        return cls.from_lengths(
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.values for part in parts]),
            width=parts[0].width,
        )

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @property
    def entries(self) -> int:
        return int(self.lengths.sum())

    @property
    def arrays(self) -> Rows:
        return self.starts, self.ends, self.indices, self.values

    def row(self, row: int) -> tuple[Ints, Floats]:
        span = slice(self.starts[row], self.ends[row])
        return self.indices[span], self.values[span]

    def take(self, rows: Array | slice) -> "Sparse":
        return replace(self, starts=self.starts[rows], ends=self.ends[rows])

    def packed(self) -> "Sparse":
        """The same rows with no gaps, holding on to no other rows' entries."""
        lengths = self.lengths
        if len(self.indices) == lengths.sum() and np.array_equal(self.starts[1:], self.ends[:-1]):
            return self
        if lengths.sum() > LONG_ROW * len(self):
            spans = list(map(slice, self.starts.tolist(), self.ends.tolist()))
            indices, values = (np.concatenate([array[span] for span in spans]) for array in (self.indices, self.values))
        elif lengths.max(initial=0) <= 1:  # as most labels are
            places = self.starts[lengths > 0]
            indices, values = self.indices[places], self.values[places]
        else:
            places = np.repeat(self.ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
            indices, values = self.indices[places], self.values[places]
        return Sparse.from_lengths(lengths, indices, values, width=self.width)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self if self.entries == len(self.indices) else self.packed())

    def state(self) -> dict[str, Any]:
        packed = self.packed()
        lengths = self.lengths.astype(np.int32)
        return {"lengths": lengths, "indices": packed.indices, "values": packed.values, "width": self.width}

    @classmethod
    def restore(cls, **state: Any) -> "Sparse":
        return cls.from_lengths(**state)

    def coordinates(self) -> tuple[Ints, Ints, Floats]:
        """Each entry's row, column and value."""
        packed = self.packed()
        return np.repeat(np.arange(len(self)), self.lengths), packed.indices, packed.values

    def holds(self, columns: Ints) -> Bools:
        """For a rows x k array of columns, which of them each row has. A negative column is never held."""
        if self.lengths.max(initial=0) <= 1:
            return np.asarray((self.first()[:, None] == columns) & (columns >= 0))
        rows, held, _ = self.coordinates()
        asked = np.arange(len(self))[:, None] * self.width + columns
        return np.isin(asked, rows * self.width + held) & (columns >= 0) & (columns < self.width)

    def with_values(self, values: Array) -> "Sparse":
        floats = values.astype(np.float32, copy=False)
        return Sparse(self.starts, self.ends, self.indices, values=floats, width=self.width)  # quicker than `replace`

    def column_sums(self) -> Floats:
        packed = self.packed()
        return np.bincount(packed.indices, packed.values, self.width)

    def first(self) -> Ints:
        """Each row's first column, or -1: the class codes of rows with one label."""
        filled = self.ends > self.starts
        if filled.all():
            return np.asarray(self.indices[self.starts])
        codes = np.full(len(self), -1, np.int32)
        codes[filled] = self.indices[self.starts[filled]]
        return codes

    def dense(self) -> Floats:
        matrix = np.zeros((len(self), self.width), np.float32)
        rows, columns, values = self.coordinates()
        matrix[rows, columns] = values
        return matrix

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_matrix

        packed = self.packed()
        indptr = np.append(packed.starts, len(packed.indices))
        return csr_matrix((packed.values, packed.indices, indptr), shape=(len(self), self.width), copy=True)

    def check(self) -> None:
        check_array("starts", self.starts, np.int64, None)
        check_array("ends", self.ends, np.int64, len(self))
        check_array("indices", self.indices, np.int32, None)
        check_array("values", self.values, np.float32, len(self.indices))
        self.check_bounds()

    def check_bounds(self) -> None:
        """Kernels check none."""
        require_valid(len(self.values) == len(self.indices), "values")
        check_range("starts", self.starts, low=0, high=len(self.indices) + 1)
        check_range("ends", self.ends, low=0, high=len(self.indices) + 1)
        check_range("indices", self.indices, low=0, high=self.width)
        require_valid((self.lengths >= 0).all(), "ends")
