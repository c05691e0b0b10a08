"""The k largest values of each row."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel


@kernel
def best(values: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k largest values in falling order, and their columns. Of equals, the earlier comes first."""
    k = min(k, values.shape[1])
    columns, largest = np.empty((len(values), k), np.int32), np.empty((len(values), k), np.float32)
    if k == 0:
        return columns, largest
    for row in range(len(values)):
        smallest_kept = np.float32(0)
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > smallest_kept or column < k:
                at = min(column, k - 1)
                while at > 0 and largest[row, at - 1] < value:
                    columns[row, at], largest[row, at] = columns[row, at - 1], largest[row, at - 1]
                    at -= 1
                columns[row, at], largest[row, at] = column, value
                smallest_kept = largest[row, min(column, k - 1)]
    return columns, largest
