"""C4.5's error-based pruning with subtree raising (Quinlan 1993, chapter 4), without recursion."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel
from fenlei.kernels.tree_nodes import (
    CODE,
    COLUMN,
    COUNTS,
    ESTIMATE,
    FIRST,
    HEIGHT,
    THRESHOLD,
    TINY,
    UNKNOWN,
    WIDTH,
    ZERO,
    divide,
    enlarged,
    seek,
    weight_and_errors,
)
from fenlei.kernels.tree_walk import Cells

LEEWAY = 0.1  # of estimated errors, in favour of the smaller tree
MAX_HEIGHT_TO_REWEIGH = 32


class Pruning(NamedTuple):
    confidence: float
    deviations: float  # of the normal curve, at that confidence
    raising: bool
    has_missing: bool
    min_fraction: float
    labels: Ints
    slots: Ints  # -1 for every code


@kernel
def _estimate(counts: Floats, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, and by the normal curve from one up."""
    size, errors = weight_and_errors(counts)
    if size < TINY:
        return 0.0
    whole = errors if errors > 1 else 1.0
    if whole + 0.5 >= size:
        limit = size if size > whole else whole
    else:
        rate = (whole + 0.5) / size
        margin = z * sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
        limit = size * (rate + z * z / (2 * size) + margin) / (1 + z * z / size)
    if errors >= 1:
        return limit
    return errors * limit + (1 - errors) * size * (1 - confidence ** (1 / size))  # between none and one


@kernel
def _route(nodes: Floats, node: int, rows: Ints, cells: Cells, slots: Ints) -> tuple[Ints, Ints]:
    """Each row's branch, and the codes that have no child yet, whose branches follow the children's."""
    column, first, width = int(nodes[node, COLUMN]), int(nodes[node, FIRST]), int(nodes[node, WIDTH])
    branches, threshold = np.empty(len(rows), np.int32), nodes[node, THRESHOLD]
    if not cells.first_category <= column < cells.first_term:
        starts, ends, indices, values = cells.terms
        term = column - cells.first_term
        for at in range(len(rows)):
            if term < 0:
                value = cells.numbers[rows[at] * cells.row_step + column * cells.column_step]
            else:
                place = seek(indices, starts[rows[at]], ends[rows[at]], term)
                value = values[place] if place < ends[rows[at]] and indices[place] == term else 0.0
            branches[at] = UNKNOWN if value != value else np.int64(value > threshold)
        return branches, branches[:0]
    new_codes, count = np.empty(len(rows), np.int32), 0
    for branch in range(width):
        slots[int(nodes[first + branch, CODE])] = branch
    for at in range(len(rows)):
        code = cells.categories[rows[at], column - cells.first_category]
        if code >= 0 and slots[code] < 0:
            slots[code], new_codes[count] = width + count, code
            count += 1
        branches[at] = slots[code] if code >= 0 else UNKNOWN
    for branch in range(width):
        slots[int(nodes[first + branch, CODE])] = -1
    for at in range(count):
        slots[new_codes[at]] = -1
    return branches, new_codes[:count]


@kernel
def _if_raised(
    nodes: Floats, top: int, rows: Ints, weights: Floats, adding: bool, cells: Cells, settings: Pruning
) -> float:
    """The estimated errors of a subtree given these rows: beside its own if `adding`, or else in their place."""
    total, counts, stack = 0.0, np.zeros(nodes.shape[1] - COUNTS, np.float64), [(top, rows, weights)]
    while len(stack):
        node, rows, weights = stack.pop()
        if not len(rows):
            if adding:
                total += nodes[node, ESTIMATE]
        elif node < 0 or not nodes[node, WIDTH]:
            for label in range(len(counts)):
                counts[label] = nodes[node, COUNTS + label] if adding and node >= 0 else 0.0
            for at in range(len(rows)):
                counts[settings.labels[rows[at]]] += weights[at]
            total += _estimate(counts, settings.confidence, settings.deviations)
        else:
            first, width = int(nodes[node, FIRST]), int(nodes[node, WIDTH])
            branches, new_codes = _route(nodes, node, rows, cells, settings.slots)
            sizes = np.zeros(width + len(new_codes), np.float64)
            if adding and settings.has_missing:
                for branch in range(width):
                    sizes[branch] = weight_and_errors(nodes[first + branch, COUNTS:])[0]
            bounds, _, rows, weights = divide(rows, weights, branches, sizes, settings.min_fraction)
            for branch in range(len(sizes)):
                low, high = bounds[branch], bounds[branch + 1]
                stack.append((first + branch if branch < width else -1, rows[low:high], weights[low:high]))
    return total


@kernel
def prune(nodes: Floats, rows: Ints, weights: Floats, cells: Cells, settings: Pruning) -> Floats:
    """Prune nodes whose ESTIMATE is -1. The rows' terms must be in order.

    A node is visited on the way down, and again, with its largest branch, when its children are pruned.
    """
    used, down = len(nodes), ZERO - 1
    stack = [(ZERO, down, rows, weights, rows, weights)]
    while len(stack):
        node, largest, rows, weights, other_rows, other_weights = stack.pop()
        first, width, counts = int(nodes[node, FIRST]), int(nodes[node, WIDTH]), nodes[node, COUNTS:]
        if largest == down:
            before = weight_and_errors(counts)[0]
            for label in range(len(counts)):
                counts[label] = 0
            for at in range(len(rows)):
                counts[settings.labels[rows[at]]] += weights[at]
            if not width:
                nodes[node, ESTIMATE] = _estimate(counts, settings.confidence, settings.deviations)
            if not width or (nodes[node, ESTIMATE] >= 0 and abs(weight_and_errors(counts)[0] - before) < 1e-9):
                continue
            branches, new_codes = _route(nodes, node, rows, cells, settings.slots)
            if len(new_codes):
                nodes = enlarged(nodes, used + width + len(new_codes))
                for branch in range(width):
                    for field in range(nodes.shape[1]):
                        nodes[used + branch, field] = nodes[first + branch, field]
                for branch in range(len(new_codes)):
                    nodes[used + width + branch, CODE] = new_codes[branch]
                first, width, used = used, width + len(new_codes), used + width + len(new_codes)
                nodes[node, FIRST], nodes[node, WIDTH] = first, width
            sizes, largest = np.zeros(width, np.float64), 0
            bounds, _, parts, part_weights = divide(rows, weights, branches, sizes, settings.min_fraction)
            if len(parts) == len(rows):  # in place, so that a deep tree holds its rows once and not once a level
                for at in range(len(rows)):
                    rows[at], weights[at] = parts[at], part_weights[at]
                parts, part_weights = rows, weights
            for branch in range(width):
                largest = branch if sizes[branch] > sizes[largest] - TINY else largest
            start, skipped = bounds[largest], bounds[largest + 1] - bounds[largest]
            other_rows = np.empty(len(parts) - skipped, np.int32)
            other_weights = np.empty(len(parts) - skipped, np.float64)
            for at in range(len(other_rows)):
                source = at if at < start else at + skipped
                other_rows[at], other_weights[at] = parts[source], part_weights[source]
            stack.append((node, first + largest, rows, weights, other_rows, other_weights))
            for branch in range(width):
                low, high = bounds[branch], bounds[branch + 1]
                stack.append((first + branch, down, parts[low:high], part_weights[low:high], rows, weights))
            continue

        as_leaf = _estimate(counts, settings.confidence, settings.deviations)
        as_tree, as_branch, height = 0.0, np.inf, 0.0
        for child in range(first, first + width):
            as_tree += nodes[child, ESTIMATE]
            height = nodes[child, HEIGHT] if nodes[child, HEIGHT] > height else height
        if settings.raising and nodes[largest, WIDTH]:
            # Further rows change how rows with missing values are shared, so all must then be sent down again.
            # Over a very tall branch that would take cubic time, and the old shares stand.
            adding = not settings.has_missing or height > MAX_HEIGHT_TO_REWEIGH
            sent, sent_weights = (other_rows, other_weights) if adding else (rows, weights)
            as_branch = _if_raised(nodes, largest, sent, sent_weights, adding, cells, settings)
        if as_leaf <= as_tree + LEEWAY + TINY and as_leaf <= as_branch + LEEWAY + TINY:
            nodes[node, WIDTH], nodes[node, HEIGHT], nodes[node, ESTIMATE] = 0, 0, as_leaf
        elif as_branch <= as_tree + LEEWAY + TINY:
            for field in (COLUMN, THRESHOLD, FIRST, WIDTH):
                nodes[node, field] = nodes[largest, field]
            nodes[node, ESTIMATE] = -1
            stack.append((node, down, rows, weights, rows, weights))
        else:
            nodes[node, HEIGHT], nodes[node, ESTIMATE] = height + 1, as_tree
    return nodes[:used]
