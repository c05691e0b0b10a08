"""Names for the array types that the packages pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# These say what an array holds to the reader: NumPy's stubs lose track of it in ordinary arithmetic.
Bools = NDArray[Any]
Floats = NDArray[Any]
Ints = NDArray[Any]
Keys = NDArray[Any]  # 64-bit hashes
Rows = tuple[Ints, Ints, Ints, Floats]  # a sparse matrix as kernels take it: starts, ends, indices, values

CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Floats:
    """Float32 zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + CACHE_LINE // 4, np.float32)
    skip = -memory.ctypes.data % CACHE_LINE // 4
    return memory[skip : skip + size].reshape(shape)


def ratio(numerator: Array, denominator: Array | float) -> Floats:
    """The quotient. A denominator of 0 counts as 1, so that 0 / 0 is 0."""
    return np.asarray(numerator / np.where(denominator == 0, 1, denominator))


def sorted_distinct(values: Array) -> Array:
    """As `numpy.unique`, whose hash table is many times slower where most values differ."""
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def narrowed(values: Ints) -> Ints:
    """In the same order and the smallest type. NumPy sorts 16 bits or fewer in linear time."""
    shifted = values - values.min(initial=0)
    return np.asarray(shifted, np.min_scalar_type(shifted.max(initial=0)))


def scramble(values: Array, seed: int = 0) -> Keys:
    """A seeded, well-spread 64-bit hash of each value (SplitMix64's finaliser)."""
    mixed = values.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))
