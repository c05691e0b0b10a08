"""Send rows down finished trees."""

from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, Rows
from fenlei.core.features import Features
from fenlei.kernels.compiler import kernel
from fenlei.kernels.tree_nodes import seek

BLOCK = 256
SMOOTHED, PLAIN = range(2)
STEP = np.dtype([("column", np.int32), ("first", np.int32), ("threshold", np.float64)])  # a column of -1 is a leaf


class Cells(NamedTuple):
    """Rows as the tree kernels read them. Columns are numbered through the numbers, categories and terms."""

    numbers: Floats  # flat, so that either layout serves without a copy or a second compilation
    row_step: int
    column_step: int
    categories: Ints
    terms: Rows
    first_category: int
    first_term: int

    @classmethod
    def of(cls, features: Features) -> "Cells":
        numbers, row_step, column_step = flat(features.numbers)
        return cls(
            numbers=numbers,
            row_step=row_step,
            column_step=column_step,
            categories=np.require(features.categories, np.int32, ["C", "W"]),
            terms=features.terms.arrays,
            first_category=features.numbers.shape[1],
            first_term=features.attributes,
        )


def flat(matrix: Floats) -> tuple[Floats, int, int]:
    """The cells, read-only, and the steps from one row and from one column to the next."""
    by_columns = abs(matrix.strides[0]) < abs(matrix.strides[1])
    cells = np.asarray(matrix, np.float64).ravel("F" if by_columns else "C").view()
    cells.flags.writeable = False
    return (cells, 1, len(matrix)) if by_columns else (cells, matrix.shape[1], 1)


class Routes(NamedTuple):
    steps: Array
    widths: Ints  # how many children each node has
    fractions: Floats  # each node's part of its parent's weight
    bounds: Ints  # of each node's codes
    codes: Ints
    targets: Ints  # the child that each code leads to
    many_way: bool  # whether a value with no branch stops at the node; otherwise it counts as missing
    shares: Floats  # (smoothed, plain) x nodes x classes


@kernel
def _through_numbers(steps: Array, cells: Cells, stops: Ints) -> None:
    """Take rows from the roots as far as known numbers lead.

    A block of rows moves a level at a time, with no branch to guess, so the processor waits for many nodes at once.
    """
    numbers, row_step, column_step = cells.numbers, cells.row_step, cells.column_step
    first_category = cells.first_category
    moving = np.empty(BLOCK, np.int32)
    for root in range(stops.shape[1]):
        for start in range(0, len(stops), BLOCK):
            count = BLOCK if start + BLOCK < len(stops) else len(stops) - start
            for at in range(count):
                moving[at], stops[start + at, root] = start + at, root
            while count and first_category:
                kept = 0
                for at in range(count):
                    row = np.uint32(moving[at])
                    node = np.uint32(stops[row, root])
                    step = steps[node]
                    # Branch-free: multiplying by a condition keeps a row where it is, with no jump to mispredict.
                    numeric = (step.column >= 0) & (step.column < first_category)
                    value = numbers[np.uint64(row * row_step + step.column * numeric * column_step)]
                    moves = numeric & (value == value)
                    stops[row, root] = node + moves * (step.first + (value > step.threshold) - node)
                    moving[np.uint32(kept)] = row
                    kept += moves
                count = kept


@kernel
def walk(routes: Routes, cells: Cells, smoothed: bool, terms: Floats, out: Floats, stops: Ints) -> None:
    """Add to `out` (rows x trees x classes) the shares of the nodes where the rows stop.

    A row with a missing value goes down every branch, in parts, and gets the mean of plain shares; `stops` gets
    the node that takes most of it. `terms` is a zero for each term.
    """
    steps, widths, fractions, bounds, codes, targets, many_way, shares = routes
    numbers, row_step, column_step, categories, (starts, ends, indices, values), first_category, first_term = cells
    waiting, parts = np.empty(len(steps), np.int32), np.empty(len(steps), np.float64)
    _through_numbers(steps, cells, stops)
    for row in range(len(out)):
        for entry in range(np.uint64(starts[row]), np.uint64(ends[row])):
            terms[np.uint32(indices[entry])] += values[entry]
        for root in range(out.shape[1]):
            waiting[0], parts[0], count, most = stops[row, root], 1.0, 1, -1.0
            while count:
                count -= 1
                node, part, missing = np.int64(waiting[count]), parts[count], False
                while steps[np.uint64(node)].column >= 0:
                    step = steps[np.uint64(node)]
                    column = step.column
                    if column < first_category:
                        value = numbers[np.uint64(row * row_step + column * column_step)]
                    elif column >= first_term:
                        value = terms[np.uint64(column - first_term)]
                        if value == 0 and step.threshold >= 0:  # nearly always so, which lets the processor run ahead
                            node = np.int64(step.first)
                            continue
                    else:
                        code, stop = categories[row, column - first_category], bounds[node + 1]
                        at = seek(codes, bounds[node], stop, code)
                        if at < stop and codes[at] == code:
                            node = np.int64(targets[at])
                            continue
                        missing = code < 0 or not many_way
                        break
                    if value != value:
                        missing = True
                        break
                    node = np.int64(step.first) + (value > step.threshold)
                if missing:
                    for child in range(steps[node].first, steps[node].first + widths[node]):
                        waiting[count], parts[count] = child, part * fractions[child]
                        count += 1
                    continue
                kind = SMOOTHED if smoothed and part >= 1 else PLAIN
                for label in range(out.shape[2]):
                    out[row, root, label] += part * shares[kind, node, label]
                if part > most:
                    stops[row, root], most = node, part
        for entry in range(np.uint64(starts[row]), np.uint64(ends[row])):
            terms[np.uint32(indices[entry])] = 0
