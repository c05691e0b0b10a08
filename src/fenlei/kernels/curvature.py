"""Sums over rows in double precision, for Newton's method. Every row has a last column of 1, for the bias."""

import numpy as np

from fenlei.core.arrays import Floats, Ints, Rows
from fenlei.kernels.compiler import kernel


@kernel
def add_rows(rows: Rows, factors: Floats, sums: Floats) -> None:
    """Add each row times its factor."""
    starts, ends, indices, values = rows
    for row in range(len(starts)):
        factor = factors[row]
        if factor != 0:
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                sums[np.uint64(indices[at])] += factor * values[at]
            sums[len(sums) - 1] += factor


@kernel
def add_outer_products(rows: Rows, chosen: Ints, factors: Floats, sums: Floats) -> None:
    """Add to a symmetric matrix the outer products of the chosen rows with themselves, each times its factor.

    Four rows are taken at a time, which makes a quarter of the visits to the sums.
    """
    starts, ends, indices, values = rows
    tile, scales = np.empty((4, len(sums))), np.empty(4)
    for first in range(0, len(chosen), 4):
        tile[:], scales[:] = 0, 0
        for offset in range(min(4, len(chosen) - first)):
            row = chosen[first + offset]
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                tile[offset, np.uint64(indices[at])] = values[at]
            tile[offset, len(sums) - 1], scales[offset] = 1, factors[row]
        for i in range(len(sums)):
            a, b, c, d = scales[0] * tile[0, i], scales[1] * tile[1, i], scales[2] * tile[2, i], scales[3] * tile[3, i]
            if abs(a) + abs(b) + abs(c) + abs(d) > 0:
                for j in range(np.uint64(i + 1)):
                    sums[i, j] += a * tile[0, j] + b * tile[1, j] + c * tile[2, j] + d * tile[3, j]
    for i in range(len(sums)):
        for j in range(i):
            sums[j, i] = sums[i, j]


@kernel
def solve_symmetric(matrix: Floats, vector: Floats) -> None:
    """Overwrite the vector with the solution, by Gaussian elimination. A positive definite matrix needs no pivoting."""
    size = len(vector)
    for i in range(size):
        for j in range(i + 1, size):
            factor = matrix[i, j] / matrix[i, i]
            for k in range(np.uint64(j), np.uint64(size)):
                matrix[j, k] -= factor * matrix[i, k]
            vector[j] -= factor * vector[i]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            vector[i] -= matrix[i, j] * vector[j]
        vector[i] /= matrix[i, i]
