"""The k largest values of each row."""

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.kernels.compiler import kernel


@kernel
def best(values: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k largest values in falling order, and their columns. Of equals, the earlier comes first."""
    k = min(k, values.shape[1])
    columns, largest = np.empty((len(values), k), np.int32), np.empty((len(values), k), np.float32)
    for row in range(len(values) if k else 0):
        least = np.float32(0)
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > least or column < k:
                at = min(column, k - 1)
                while at > 0 and largest[row, at - 1] < value:
                    columns[row, at], largest[row, at] = columns[row, at - 1], largest[row, at - 1]
                    at -= 1
                columns[row, at], largest[row, at] = column, value
                least = largest[row, min(column, k - 1)]
    return columns, largest
