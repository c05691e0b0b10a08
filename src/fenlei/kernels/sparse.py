"""Sparse matrix arithmetic.

`end += condition` is a branch-free append: the entry is always written, and is overwritten unless the condition holds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys, Rows, scramble
from fenlei.core.sparse import Sparse
from fenlei.kernels.compiler import kernel, reordered
from fenlei.kernels.lanes import prefetch

PREFETCH_DISTANCE = 24
_ODD_FACTORS = scramble(np.arange(32)).astype(np.uint32) | np.uint32(1)


@kernel
def _transpose(rows: Rows, factors: Floats, bounds: Ints, out_indices: Ints, out_values: Floats) -> None:
    starts, ends, indices, values = rows
    for row in range(len(starts)):
        factor, last = factors[row], ends[row] - 1
        for at in range(starts[row], ends[row]):
            prefetch(bounds, indices[np.uint64(min(at + 2 * PREFETCH_DISTANCE, last))] + 1)
            upcoming = bounds[np.uint64(indices[np.uint64(min(at + PREFETCH_DISTANCE, last))] + 1)]
            prefetch(out_indices, upcoming)
            prefetch(out_values, upcoming)
            column = np.uint64(indices[np.uint64(at)] + 1)
            place = np.uint64(bounds[column])
            out_indices[place], out_values[place] = row, factor * values[np.uint64(at)]
            bounds[column] += 1


@kernel
def _count_columns(rows: Rows, counts: Ints) -> None:
    starts, ends, indices, _ = rows
    for row in range(len(starts)):
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            counts[np.uint64(indices[at])] += 1


def column_counts(matrix: Sparse) -> Ints:
    counts = np.zeros(matrix.width, np.int32)
    _count_columns(matrix.arrays, counts)
    return counts


def transpose(matrix: Sparse, factors: Floats | None = None) -> Sparse:
    """Each row of the result is sorted. `factors` scale the matrix's rows on the way, which saves a copy."""
    factors = np.ones(len(matrix), np.float32) if factors is None else factors
    bounds = np.zeros(matrix.width + 2, np.int64)
    np.cumsum(column_counts(matrix), out=bounds[2:])
    indices, values = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float32)
    _transpose(matrix.arrays, factors, bounds, indices, values)
    return Sparse.from_csr(bounds[:-1], indices, values, width=len(matrix))


@kernel
def _product(
    left: Rows, right: Rows, presence: bool, sums: Floats, bounds: Ints, indices: Ints, values: Floats
) -> None:
    left_starts, left_ends, left_columns, left_entries = left
    starts, ends, columns, entries = right
    end = 0
    for row in range(len(left_starts)):
        work = 0
        for link in range(left_starts[row], left_ends[row]):
            work += ends[left_columns[link]] - starts[left_columns[link]]
        dense = 4 * work > len(sums)  # then a scan of all the sums is cheaper than a second visit
        for link in range(left_starts[row], left_ends[row]):
            other, factor = left_columns[link], left_entries[link]
            for at in range(np.uint64(starts[other]), np.uint64(ends[other])):
                sums[np.uint64(columns[at])] += factor if presence else factor * entries[at]
        if dense:
            for column in range(len(sums)):
                indices[end], values[end] = column, sums[column]
                end += sums[column] != 0
                sums[column] = 0
        else:
            for link in range(left_starts[row], left_ends[row]):
                for at in range(starts[left_columns[link]], ends[left_columns[link]]):
                    indices[end], values[end] = columns[at], sums[columns[at]]
                    end += sums[columns[at]] != 0
                    sums[columns[at]] = 0
        bounds[row + 1] = end


def product(left: Sparse, right: Sparse, presence: bool = False) -> Sparse:
    """left @ right. With `presence`, every entry of `right` counts as 1."""
    capacity = min(int(column_counts(left) @ right.lengths), len(left) * right.width) + 1
    arguments = left.arrays, right.arrays, presence, np.zeros(right.width, np.float32)
    return built(_product, arguments, rows=len(left), width=right.width, capacity=capacity)


@kernel
def _add(first: Rows, second: Rows, sums: Floats, bounds: Ints, indices: Ints, values: Floats) -> None:
    end = 0
    for row in range(len(bounds) - 1):
        for starts, ends, columns, entries in (first, second):
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                sums[np.uint64(columns[at])] += entries[at]
        for starts, ends, columns, _ in (first, second):
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                column = np.uint64(columns[at])
                indices[np.uint64(end)], values[np.uint64(end)] = column, sums[column]
                end += sums[column] != 0
                sums[column] = 0
        bounds[row + 1] = end


def add(first: Sparse, second: Sparse) -> Sparse:
    capacity = first.entries + second.entries + 1
    arguments = first.arrays, second.arrays, np.zeros(first.width, np.float32)
    return built(_add, arguments, rows=len(first), width=first.width, capacity=capacity)


def empty_csr(rows: int, capacity: int) -> tuple[Ints, Ints, Floats]:
    """Room for the worst case. Only the part that gets used is ever touched, and so takes memory."""
    return np.zeros(rows + 1, np.int64), np.empty(capacity, np.int32), np.empty(capacity, np.float32)


def built(fill: Callable[..., None], arguments: tuple[Any, ...], rows: int, width: int, capacity: int) -> Sparse:
    """The matrix that `fill` writes to the three CSR arrays that follow its other arguments."""
    bounds, indices, values = empty_csr(rows, capacity)
    fill(*arguments, bounds, indices, values)
    return Sparse.from_csr(bounds, indices[: bounds[-1]], values[: bounds[-1]], width=width)


@kernel
def _renumber(rows: Rows, columns: Ints, end: int, bounds: Ints, out_indices: Ints, out_values: Floats) -> None:
    starts, ends, indices, values = rows
    for row in range(len(starts)):
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            column = columns[np.uint64(indices[at])]
            out_indices[np.uint64(end)], out_values[np.uint64(end)] = column, values[at]
            end += column >= 0
        bounds[row] = end


def renumber(parts: list[tuple[Sparse, Ints]], width: int) -> Sparse:
    """Stack matrices, giving each one's columns their new numbers; -1 drops a column."""
    capacity = sum(matrix.entries for matrix, _ in parts) + 1
    bounds, indices, values = empty_csr(sum(len(matrix) for matrix, _ in parts), capacity)
    row = 0
    for matrix, columns in parts:
        _renumber(matrix.arrays, columns, bounds[row], bounds[row + 1 :], indices, values)
        row += len(matrix)
    return Sparse.from_csr(bounds, indices[: bounds[-1]], values[: bounds[-1]], width=width)


@kernel
def _compress(matrix: Floats, bounds: Ints, indices: Ints, values: Floats) -> None:
    end = 0
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            indices[np.uint64(end)], values[np.uint64(end)] = column, matrix[row, column]
            end += matrix[row, column] != 0
        bounds[row + 1] = end


def compress(matrix: Array) -> Sparse:
    cells = np.require(matrix, np.float32, ["C", "W"])
    return built(_compress, (cells,), rows=len(cells), width=cells.shape[1], capacity=cells.size + 1)


def compact(matrix: Sparse) -> tuple[Sparse, Ints]:
    """Without its empty columns; and the old numbers of those that are left."""
    used = np.flatnonzero(column_counts(matrix) > 0).astype(np.int32)
    columns = np.empty(matrix.width, np.int32)
    columns[used] = np.arange(len(used))
    return renumber([(matrix, columns)], len(used)), used


@kernel
def _squares(rows: Rows, squares: Floats) -> None:
    starts, ends, _, values = rows
    for row in range(len(starts)):
        squares[row] = _sum_of_squares(values[starts[row] : ends[row]])


@reordered
def _sum_of_squares(values: Floats) -> float:
    total = np.float32(0)
    for at in range(len(values)):
        total += values[at] * values[at]
    return float(total)


def squared_lengths(matrix: Sparse) -> Floats:
    squares = np.empty(len(matrix), np.float32)
    _squares(matrix.arrays, squares)
    return squares


def unit_factors(matrix: Sparse) -> Floats:
    """What brings each row to length 1."""
    lengths = np.sqrt(squared_lengths(matrix))
    return 1 / np.where(lengths > 0, lengths, np.float32(1))


def unit_rows(matrix: Sparse) -> Sparse:
    packed = matrix.packed()
    return packed.with_values(packed.values * np.repeat(unit_factors(packed), packed.lengths))


@kernel
def weigh(
    rows: Rows, weights: Floats, logs: Floats, opening: Floats, short: int, repeats: float, values: Floats
) -> None:
    """Write counts as unit vectors.

    `logs[n]` is 1 + `repeats` x ln n, and `opening[i]` the factor of the i-th term of a row longer than `short`.
    """
    starts, ends, indices, counts = rows
    for row in range(len(starts)):
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            count = (
                logs[np.uint64(counts[at])] if counts[at] < len(logs) else np.float32(1 + repeats * np.log(counts[at]))
            )
            values[at] = count * weights[np.uint64(indices[at])]
        vector = values[starts[row] : ends[row]]
        if len(vector) > short:
            for at in range(min(len(vector), len(opening))):
                vector[at] *= opening[at]
        scale = np.float32(1 / np.sqrt(max(_sum_of_squares(vector), 1e-30)))
        for at in range(len(vector)):
            vector[at] *= scale


@kernel
def holds_any(rows: Rows, wanted: Bools, found: Bools) -> None:
    """Write which rows hold one of the wanted columns."""
    starts, ends, indices, _ = rows
    for row in range(len(starts)):
        at = starts[row]
        while at < ends[row] and not wanted[indices[at]]:
            at += 1
        found[row] = at < ends[row]


@kernel
def add_at(indices: Ints, values: Floats, sums: Floats) -> None:
    """As `numpy.bincount` with weights, which first copies both arrays into wider types and holds the GIL."""
    for at in range(len(indices)):
        sums[np.uint64(indices[at])] += values[at]


@kernel
def _sketch(rows: Rows, keys: Array, factors: Array, hashes: Array, sketches: Array) -> None:
    starts, ends, indices, _ = rows
    for row in range(len(starts)):
        size = ends[row] - starts[row]
        for at in range(size):
            hashes[at] = keys[np.uint64(indices[np.uint64(starts[row] + at)])]
        for which in range(len(factors)):
            lowest, factor = np.uint32(0xFFFFFFFF), factors[which]
            for at in range(size):
                lowest = min(lowest, np.uint32(hashes[at] * factor))
            sketches[row, which] = lowest ^ lowest >> 16


def min_hashes(matrix: Sparse, keys: Keys) -> Array:
    """Two rows' sketches agree in about the share of terms that the rows have in common."""
    sketches = np.empty((len(matrix), len(_ODD_FACTORS)), np.uint16)
    hashes = np.empty(matrix.lengths.max(initial=0), np.uint32)
    _sketch(matrix.arrays, (keys >> np.uint64(32)).astype(np.uint32), _ODD_FACTORS, hashes, sketches)
    return sketches
