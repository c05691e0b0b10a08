"""Find the texts in which an accent is a character of its own, as macOS and some PDFs write it."""

import numpy as np

from fenlei.core.arrays import Array, Bools, Ints
from fenlei.kernels.compiler import inline, kernel

ROWS_AT_ONCE = 16  # one short text is too little for vector instructions


@inline
def _ends_a_mark(first: int, second: int, third: int) -> bool:
    """Whether three bytes of UTF-8 end in a combining mark. Branch-free, so that it vectorises."""
    latin = (second == 0xCC) | (second == 0xCD)
    arabic = (second == 0xD9) & (third >= 0x93) & (third <= 0x95)
    hangul = (first == 0xE1) & (second == 0x85)
    kana = (first == 0xE3) & (second == 0x82) & ((third == 0x99) | (third == 0x9A))
    return latin | arabic | hangul | kana


@inline
def _holds_a_mark(data: Array, start: int, end: int) -> bool:
    found = False
    for at in range(np.uint64(start), np.uint64(max(end - 2, 0))):
        found |= _ends_a_mark(data[at], data[at + np.uint64(1)], data[at + np.uint64(2)])
    return found


@kernel
def find_decomposed(data: Array, offsets: Ints, decomposed: Bools) -> bool:
    """Flag the texts that hold a combining mark, and say whether any does."""
    decomposed[:] = False
    for first in range(0, len(decomposed), ROWS_AT_ONCE):
        last = min(first + ROWS_AT_ONCE, len(decomposed))
        if _holds_a_mark(data, offsets[first], offsets[last]):
            for row in range(first, last):
                decomposed[row] = _holds_a_mark(data, offsets[row], offsets[row + 1])
    return bool(decomposed.any())
