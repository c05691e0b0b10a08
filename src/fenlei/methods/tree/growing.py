"""Grow one tree, handing its large subtrees to threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.engine.threads import thread_count
from fenlei.kernels.tree_growth import Task, grow
from fenlei.kernels.tree_nodes import CODE, FIRST
from fenlei.kernels.tree_splits import GAIN, GAIN_RATIO, GINI, Rules
from fenlei.methods.tree.grown import GrownTree
from fenlei.methods.tree.table import SortedTable

CRITERIA = {"gain": GAIN, "gain-ratio": GAIN_RATIO, "gini": GINI}
MANY_VALUES = 0.3  # for each row: C4.5 leaves a category with more out of the average gain
MAX_FRACTIONAL_ROWS = 2_000_000  # about the most that rows with missing values are cut into, over a whole tree
MAX_MIN_FRACTION = 0.1
MIN_ROW_WEIGHT = 1e-3  # `min_leaf` counts in rows of the least weight, or else of this
MIN_ROWS_A_JOB = 4096
JOBS = 128

Subtree = tuple[Floats, Floats, list[Task]]  # as `kernels.tree_growth.grow` returns it


@dataclass(frozen=True, eq=False)
class Grower:
    table: SortedTable
    labels: Ints
    classes: int
    criterion: str
    min_leaf: int = 1
    max_depth: int | None = None
    columns: Ints | None = None  # the only ones to test
    weights: Floats | None = None  # of the rows, averaging 1

    @cached_property
    def row_weights(self) -> Floats:
        return np.ones(len(self.labels)) if self.weights is None else self.weights

    @cached_property
    def rules(self) -> Rules:
        features, rows = self.table.features, len(self.labels)
        categories = slice(features.numbers.shape[1], features.attributes)
        nominal, many_valued = np.zeros((2, len(self.table.bins.gaps)), bool)
        nominal[categories] = True
        many_valued[categories] = np.array(features.levels) >= MANY_VALUES * rows
        if many_valued.all():  # then the average needs them
            many_valued[:] = False
        return Rules(
            criterion=CRITERIA[self.criterion],
            min_leaf=self.min_leaf * float(self.row_weights.min(initial=1).clip(MIN_ROW_WEIGHT)),
            max_weight=float(self.row_weights.max(initial=1)),
            max_depth=int(self.max_depth or rows),
            min_fraction=min(rows / MAX_FRACTIONAL_ROWS, MAX_MIN_FRACTION),
            nominal=nominal,
            many_valued=many_valued,
            logs=self.table.logs,
        )

    def grow(self, rows: Bools | None = None) -> GrownTree:
        row_numbers, entries, lengths = self.table.take(rows, self.columns)
        job_rows = max(len(row_numbers) // JOBS, MIN_ROWS_A_JOB)
        rules = self.rules

        def grow_subtree(task: Task) -> Subtree:
            as_root = (0, *task[1:])
            return grow(as_root, self.labels, lengths, self.classes, self.table.bins, rules, job_rows)

        weights, spare = self.row_weights[row_numbers], np.empty_like(entries)
        root = (0, 0, row_numbers, weights, len(entries), entries, spare)
        nodes, subsets = _grow_in_threads(grow_subtree, root)
        return GrownTree.ordered(nodes, subsets, many_way=self.criterion != "gini")


def _grow_in_threads(grow_subtree: Callable[[Task], Subtree], root: Task) -> tuple[Floats, Ints]:
    """Nodes and subsets. Subtrees are joined in the order in which they end, which `GrownTree.ordered` undoes."""
    node_tables: list[Floats] = []
    subset_tables: list[Floats] = []
    roots: dict[int, int] = {}  # the row of each subtree's root, by the placeholder that its parent left for it
    used = 0

    def append(placeholder: int, subtree: Subtree) -> Iterator[tuple[int, Task]]:
        """Keep a subtree, and give the placeholders and tasks that it left undone."""
        nonlocal used
        nodes, subsets, deferred = subtree
        offset = roots[placeholder] = used
        used += len(nodes)
        nodes[:, FIRST] += offset
        subsets[:, 0] += offset
        node_tables.append(nodes)
        subset_tables.append(subsets)
        return ((offset + task[0], task) for task in deferred)

    with ThreadPoolExecutor(thread_count()) as pool:
        running = {pool.submit(grow_subtree, task): place for place, task in append(0, grow_subtree(root))}
        while running:
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                for place, task in append(running.pop(done), done.result()):
                    running[pool.submit(grow_subtree, task)] = place
    nodes = np.concatenate(node_tables)
    placeholders, subtree_roots = list(roots), list(roots.values())
    nodes[subtree_roots, CODE] = nodes[placeholders, CODE]
    nodes[placeholders] = nodes[subtree_roots]
    return nodes, np.concatenate(subset_tables).astype(np.int64)
