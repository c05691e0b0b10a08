"""The k largest values of each row."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import borrowing, kernel

RUN = 32  # values that are ruled out together


@borrowing
def _exceeds(values: Floats, row: int, start: int, floor: np.float32) -> bool:
    """Whether any value of a run does. With no early exit, this takes a few vector instructions."""
    found = False
    for offset in range(RUN):
        found |= values[row, np.uint64(start + offset)] > floor
    return found


@kernel
def best(values: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k largest values in falling order, and their columns. Of equals, the earlier comes first."""
    k = min(k, values.shape[1])
    columns, largest = np.empty((len(values), k), np.int32), np.empty((len(values), k), np.float32)
    if k == 0:
        return columns, largest
    for row in range(len(values)):
        smallest_kept = np.float32(0)
        for start in range(0, values.shape[1], RUN):
            if start >= k and start + RUN <= values.shape[1] and not _exceeds(values, row, start, smallest_kept):
                continue
            for column in range(start, min(start + RUN, values.shape[1])):
                value = values[row, column]
                if value > smallest_kept or column < k:
                    at = min(column, k - 1)
                    while at > 0 and largest[row, at - 1] < value:
                        columns[row, at], largest[row, at] = columns[row, at - 1], largest[row, at - 1]
                        at -= 1
                    columns[row, at], largest[row, at] = column, value
                    smallest_kept = largest[row, min(column, k - 1)]
    return columns, largest
