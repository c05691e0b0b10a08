"""Candidates in a class tree, of which none lies above another."""

import numpy as np

from fenlei.core.arrays import Bools, Ints, Rows
from fenlei.kernels.compiler import kernel


@kernel
def pick_unrelated(classes: Ints, paths: Rows, answerable: Bools, picks: Ints) -> None:
    """Fill each row of `picks` with columns of `classes`, from the left, passing over relatives of earlier picks."""
    starts, ends, nodes, _ = paths
    # The last row in which each node was picked, and in which it lay at or above a pick.
    picked, covered = np.full(len(starts), -1), np.full(len(starts), -1)
    for row in range(len(classes)):
        count = 0
        for column in range(classes.shape[1]):
            label = classes[row, column]
            if count == picks.shape[1] or label < 0 or not answerable[label] or covered[label] == row:
                continue
            free = True
            for at in range(starts[label], ends[label]):
                free &= picked[nodes[at]] != row
            if free:
                picked[label], picks[row, count] = row, column
                count += 1
                for at in range(starts[label], ends[label]):
                    covered[nodes[at]] = row
