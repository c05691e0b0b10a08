"""The training rows, sorted once by every column."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.features import Features
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.sparse import transpose
from fenlei.kernels.tree_entries import HALF, ROW, Bins, collect_filled, count_filled, number_bins
from fenlei.kernels.tree_walk import Cells, flat

ROWS_A_THREAD = 1 << 16
Filled = tuple[Ints, Ints, Floats]  # how many cells each column has, then their rows and values, column by column


@dataclass(frozen=True, eq=False)
class SortedTable:
    """Columns are numbered through the numbers, the categories and the terms. See `kernels.tree_entries`."""

    features: Features
    entries: Ints
    bounds: Ints  # of each column's entries
    lengths: Ints  # how many entries each row has
    bins: Bins

    @classmethod
    def of(cls, features: Features) -> "SortedTable":
        codes = np.where(features.categories < 0, np.nan, features.categories + 1.0)
        parts = [_of_matrix(features.numbers), _of_matrix(codes), _of_terms(features.terms)]
        sizes, entries, values = (_joined(arrays) for arrays in zip(*parts, strict=True))
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        max_bins = len(entries) + len(sizes)
        bins = Bins(
            values=np.empty(max_bins),
            columns=np.empty(max_bins, np.int32),
            positives=np.empty(len(sizes), np.int64),
            gaps=np.empty(len(sizes), np.int64),
        )
        lengths = np.zeros(len(features), np.int32)
        used = number_bins(bounds, values, entries, bins, lengths)
        bins = bins._replace(values=bins.values[:used], columns=bins.columns[:used])
        return cls(features=features, entries=entries, bounds=bounds, lengths=lengths, bins=bins)

    def take(self, rows: Bools | None, columns: Ints | None) -> tuple[Ints, Ints, Ints]:
        """Some rows' numbers; a copy of their entries in some columns, with rows named by place; and `lengths`."""
        entries, lengths = self.entries, self.lengths
        if columns is not None:
            entries = entries[spans(self.bounds[columns], self.bounds[columns + 1] - self.bounds[columns])]
            lengths = np.bincount(entries & ROW, minlength=len(lengths)).astype(np.int32)
        if rows is None:
            return np.arange(len(lengths), dtype=np.int32), entries.copy(), lengths
        entries = entries[rows[entries & ROW]]
        skipped_before = np.cumsum(~rows)[entries & ROW]
        return np.flatnonzero(rows).astype(np.int32), entries - skipped_before, lengths

    def values(self, column: int) -> Floats:
        """The distinct values of a column, in order."""
        gaps = self.bins.gaps
        first_bin = gaps[column - 1] + 1 if column else 0
        listed = self.bins.values[first_bin : gaps[column]]
        has_zeros = self.bounds[column + 1] - self.bounds[column] < len(self.lengths)
        return np.insert(listed, np.searchsorted(listed, 0), 0) if has_zeros else listed

    @cached_property
    def has_missing(self) -> bool:
        lasts = self.entries[self.bounds[1:][np.diff(self.bounds) > 0] - 1]
        return bool(np.isnan(self.bins.values[lasts >> HALF]).any())

    @cached_property
    def cells(self) -> Cells:
        """With each row's terms in order."""
        return Cells.of(replace(self.features, terms=transpose(transpose(self.features.terms))))

    @cached_property
    def logs(self) -> Floats:
        counts = np.arange(len(self.lengths) + 2.0)
        return counts * np.log2(np.maximum(counts, 1))


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Several ranges, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


def _joined(arrays: tuple[Array, ...]) -> Array:
    filled = [array for array in arrays if len(array)]
    return filled[0] if len(filled) == 1 else np.concatenate(arrays)


def _of_matrix(matrix: Floats) -> Filled:
    cells = flat(matrix)
    runs = [run.indices(len(matrix))[:2] for run in slices(len(matrix), ROWS_A_THREAD)]
    counts = np.zeros((len(runs), matrix.shape[1]), np.int64)
    parallel_map(lambda at: count_filled(*cells, *runs[at], counts[at]), range(len(runs)))
    sizes = counts.sum(axis=0)
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    places = bounds[:-1] + np.cumsum(counts, axis=0) - counts
    rows, values = np.empty(bounds[-1], np.int64), np.empty(bounds[-1])
    parallel_map(lambda at: collect_filled(*cells, *runs[at], places[at], rows, values), range(len(runs)))

    def sort(column: slice) -> None:
        if not (values[column][1:] >= values[column][:-1]).all():
            order = _argsort(values[column])
            rows[column], values[column] = rows[column][order], values[column][order]

    columns = [slice(*ends) for ends in pairwise(bounds.tolist())]
    if len(rows) > ROWS_A_THREAD:
        parallel_map(sort, columns)
    else:
        for column in columns:
            sort(column)
    return sizes, rows, values


def _of_terms(terms: Sparse) -> Filled:
    by_term = transpose(terms)
    columns, rows, values = (array[by_term.values != 0] for array in by_term.coordinates())
    order = _argsort(values)
    order = order[_argsort_integers(columns[order])]
    return np.bincount(columns, minlength=terms.width), rows[order].astype(np.int64), values[order].astype(np.float64)


def _argsort(values: Floats) -> Ints:
    """A stable argsort. Values that fit 32 bits are packed with their places: a plain sort is several times faster."""
    with np.errstate(over="ignore"):
        short = np.where(np.isnan(values), np.inf, values).astype(np.float32)
    bits = short.view(np.int32)
    keys = bits ^ (bits >> 31 & 0x7FFFFFFF)  # integers in the order of the floats
    order = _argsort_integers(keys.astype(np.int64))
    if (short == values).all():
        return order
    return order[np.argsort(values[order], kind="stable")]  # nearly in order by now, which this sort makes use of


def _argsort_integers(keys: Ints) -> Ints:
    return np.sort(keys << HALF | np.arange(len(keys))) & ROW
