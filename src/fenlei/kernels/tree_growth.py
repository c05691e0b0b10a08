"""Grow a subtree. Each child gets its share of the entries, still in order, so nothing is sorted twice."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel
from fenlei.kernels.tree_entries import HALF, ROW, Bins
from fenlei.kernels.tree_nodes import (
    CODE,
    COLUMN,
    COUNTS,
    FIRST,
    THRESHOLD,
    TINY,
    UNKNOWN,
    WIDTH,
    ZERO,
    divide,
    enlarged,
    weight_and_errors,
)
from fenlei.kernels.tree_splits import CUT, END, GAP, GINI, START, Rules, choose, find_splits, two_ways

# A node to grow: its number, its depth, its rows and their weights, how many entries it has, those entries, and as
# much spare room. An entry names its row by its place among the node's rows.
Task = tuple[int, int, Ints, Floats, int, Ints, Ints]


@kernel
def grow(
    task: Task, labels: Ints, lengths: Ints, classes: int, bins: Bins, rules: Rules, job_rows: int
) -> tuple[Floats, Floats, list[Task]]:
    """The nodes, with the task's first; a (node, code) for each value of a two-way category test; and the
    children with `job_rows` rows or more, left for other threads. `lengths` are the rows' numbers of entries.
    """
    nodes, subsets = np.zeros((64, COUNTS + classes), np.float64), np.zeros((64, 2), np.float64)
    found = np.empty((len(bins.gaps), GAP + 1), np.float64)
    used, listed, stack, deferred = ZERO + 1, ZERO, [task], [task]
    deferred.pop()  # Numba learns a list's type from its first item
    while len(stack):
        node, depth, rows, weights, count, entries, spare = stack.pop()
        own_labels, counts = np.empty(len(rows), np.int32), nodes[node, COUNTS:]
        for at in range(len(rows)):
            own_labels[at] = labels[rows[at]]
            counts[own_labels[at]] += weights[at]
        weight, errors = weight_and_errors(counts)
        if errors < TINY or weight < 2 * rules.min_leaf - TINY or depth >= rules.max_depth:
            continue
        candidates = found[: find_splits(entries[:count], own_labels, weights, counts, bins, rules, found)]
        chosen = choose(candidates, entries, bins, rules)
        if chosen < 0:
            continue
        run = entries[int(candidates[chosen, START]) : int(candidates[chosen, END])]
        branches, codes, sides, width = _branches(
            run, candidates[chosen, CUT], own_labels, weights, classes, bins, rules
        )
        nodes, subsets = enlarged(nodes, used + width), enlarged(subsets, listed + len(codes))
        nodes[node, COLUMN], nodes[node, THRESHOLD] = bins.columns[run[0] >> HALF], candidates[chosen, CUT]
        nodes[node, FIRST], nodes[node, WIDTH] = used, width
        for value in range(len(codes)):
            if rules.criterion == GINI:
                subsets[listed, 0], subsets[listed, 1] = used + sides[value], codes[value]
                listed += 1
            else:
                nodes[used + value, CODE] = codes[value]

        bounds, places, rows, weights = divide(rows, weights, branches, np.zeros(width, np.float64), rules.min_fraction)
        rooms, ends = np.zeros(width + 1, np.int64), np.zeros(width, np.int64)
        for branch in range(width):
            ends[branch] = room = rooms[branch]
            for at in range(bounds[branch], bounds[branch + 1]):
                room += lengths[rows[at]]
            rooms[branch + 1] = room
        if rooms[width] > len(spare):
            spare = np.empty(rooms[width], np.int64)
        _partition(entries, candidates, branches, places, ends, spare)
        if rooms[width] > len(entries):
            entries = np.empty(rooms[width], np.int64)
        for turn in range(2 * width):  # a child with most of the rows waits, which keeps the stack short
            branch = turn % width
            low, high, start, stop = bounds[branch], bounds[branch + 1], rooms[branch], rooms[branch + 1]
            has_most_rows, first_pass = 2 * (high - low) > len(rows), turn < width
            if has_most_rows == first_pass:
                own_entries = ends[branch] - start
                child = used + branch, depth + 1, rows[low:high], weights[low:high], own_entries
                queue = deferred if high - low >= job_rows else stack
                queue.append((*child, spare[start:stop], entries[start:stop]))
        used += width
    return nodes[:used], subsets[:listed], deferred


@kernel
def _branches(
    run: Ints, threshold: float, labels: Ints, weights: Floats, classes: int, bins: Bins, rules: Rules
) -> tuple[Ints, Ints, Ints, int]:
    """Each row's branch; of a category, the codes present and the branch of each; and the number of branches."""
    column, branches, known = bins.columns[run[0] >> HALF], np.empty(len(labels), np.int32), len(run)
    for at in range(len(labels)):
        branches[at] = threshold < 0
    while run[known - 1] >> HALF == bins.gaps[column]:
        known -= 1
        branches[run[known] & ROW] = UNKNOWN
    if not rules.nominal[column]:
        for at in range(known):
            branches[run[at] & ROW] = bins.values[run[at] >> HALF] > threshold
        return branches, branches[:0], branches[:0], 2
    codes, value, gini = np.empty(known, np.int32), -1, rules.criterion == GINI
    sides = two_ways(run[:known], labels, weights, classes, rules.min_leaf - TINY)[1] if gini else codes
    for at in range(known):
        if at == 0 or (run[at] ^ run[at - 1]) > ROW:  # a new bin
            value += 1
        codes[value] = bins.values[run[at] >> HALF] - 1
        branches[run[at] & ROW] = sides[value] if gini else value
    return branches, codes[: value + 1], sides, 2 if gini else value + 1


@kernel
def _partition(entries: Ints, candidates: Floats, branches: Ints, places: Ints, ends: Ints, out: Ints) -> None:
    """Write the candidates columns' entries at the end of their branches, naming each row by its new place."""
    for column in range(len(candidates)):
        for at in range(np.uint64(candidates[column, START]), np.uint64(candidates[column, END])):
            row = entries[at] & ROW
            entry, branch = entries[at] - row + places[row], branches[row]
            if branch >= 0:
                out[np.uint64(ends[branch])] = entry
                ends[branch] += 1
                continue
            for other in range(len(ends)):
                out[ends[other]] = entry
                ends[other] += 1
