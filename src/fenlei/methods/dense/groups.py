"""Small groups of like rows of one class. Their means stand in for the rows, so that a model keeps no single row."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.sparse import Sparse
from fenlei.features.embedding.standardiser import unit_length

MIN_GROUP = 4
MAX_COMPARED = 2000  # rows of a class that are compared with each other at once


def similar_groups(rows: Floats, labels: Sparse, size: int = MIN_GROUP) -> list[Ints]:
    """The rows' numbers, largest class first. A class with fewer than twice `size` different rows is one group."""
    distinct = np.array(list({hash(row.tobytes()): number for number, row in enumerate(rows)}.values()))
    classes = labels.first()[distinct]
    order = np.argsort(classes, kind="stable")
    by_class = np.split(distinct[order], np.flatnonzero(np.diff(classes[order])) + 1)
    groups = []
    for members in sorted(by_class, key=len, reverse=True):
        for block in np.array_split(members, max(1, len(members) // MAX_COMPARED)):
            groups += [block[group] for group in _gather(rows[block], size)]
    return groups


def group_means(rows: Floats, groups: list[Ints]) -> Floats:
    """Their directions, in 16 bits."""
    means = np.array([rows[group].mean(axis=0) for group in groups]).reshape(len(groups), rows.shape[1])
    return unit_length(means).astype(np.float16)


def _gather(rows: Floats, size: int) -> list[Ints]:
    """Each row takes its nearest free rows. Outlying rows choose first, or they would be left with strangers."""
    cosines, free = rows @ rows.T, np.ones(len(rows), bool)
    groups: list[Ints] = []
    for row in np.argsort(cosines.sum(axis=1), kind="stable").tolist():
        if free[row] and len(groups) + 1 < len(rows) // size:
            groups.append(np.argpartition(np.where(free, -cosines[row], np.inf), size - 1)[:size])
            free[groups[-1]] = False
    return [*groups, np.flatnonzero(free)]
