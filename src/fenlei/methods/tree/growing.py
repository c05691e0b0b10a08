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
CROWDED = 0.3  # values a row
PIECES = 2_000_000  # about the most that rows with gaps are cut into, over a whole tree
COARSEST_GRAIN = 0.1
MIN_ROWS_A_JOB = 4096
JOBS = 128

Grown = tuple[Floats, Floats, list[Task]]


@dataclass(frozen=True, eq=False)
class Grower:
    table: SortedTable
    labels: Ints
    classes: int
    criterion: str
    min_leaf: int = 1
    max_depth: int | None = None
    columns: Ints | None = None  # the only ones to test

    @cached_property
    def rules(self) -> Rules:
        features, rows = self.table.features, len(self.labels)
        categories = slice(features.numbers.shape[1], features.attributes)
        nominal, crowded = np.zeros((2, len(self.table.bins.gaps)), bool)
        nominal[categories], crowded[categories] = True, np.array(features.levels) >= CROWDED * rows
        grain, depth = min(rows / PIECES, COARSEST_GRAIN), int(self.max_depth or rows)
        criterion = CRITERIA[self.criterion]
        return Rules(criterion, float(self.min_leaf), depth, grain, nominal, crowded & ~crowded.all(), self.table.logs)

    def grow(self, rows: Bools | None = None) -> GrownTree:
        numbers, entries, lengths = self.table.take(rows, self.columns)
        large, rules = max(len(numbers) // JOBS, MIN_ROWS_A_JOB), self.rules
        root = (0, 0, numbers, np.ones(len(numbers)), len(entries), entries, np.empty_like(entries))
        return _in_parts(
            lambda task: grow((0, *task[1:]), self.labels, lengths, self.classes, self.table.bins, rules, large),
            root,
            self.criterion != "gini",
        )


def _in_parts(job: Callable[[Task], Grown], root: Task, many_way: bool) -> GrownTree:
    """The parts are joined in the order in which they end; a draft's own order does not depend on that."""
    tables: list[Floats] = []
    subsets: list[Floats] = []
    stubs: dict[int, int] = {}  # the row of each part's root, by the row that its parent left for it
    used = 0

    def keep(stub: int, grown: Grown) -> Iterator[tuple[int, Task]]:
        nonlocal used
        nodes, codes, later = grown
        first, stubs[stub], used = used, used, used + len(nodes)
        nodes[:, FIRST] += first
        codes[:, 0] += first
        tables.append(nodes)
        subsets.append(codes)
        return ((first + task[0], task) for task in later)

    with ThreadPoolExecutor(thread_count()) as pool:
        run_options = {pool.submit(job, task): stub for stub, task in keep(0, job(root))}
        while run_options:
            for done in wait(run_options, return_when=FIRST_COMPLETED).done:
                run_options |= {
                    pool.submit(job, task): stub for stub, task in keep(run_options.pop(done), done.result())
                }
    nodes, roots = np.concatenate(tables), list(stubs.values())
    nodes[roots, CODE] = nodes[list(stubs), CODE]
    nodes[list(stubs)] = nodes[roots]
    return GrownTree.ordered(nodes, np.concatenate(subsets).astype(np.int64), many_way)
