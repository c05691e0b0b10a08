"""The table that folds a character's width, case and script, and says what role it plays."""

import sys
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from fenlei.core.arrays import Array, Ints
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.features.text.simplified import simplified_forms
from fenlei.kernels.terms import IGNORED, LETTER, MARK, ROLE_BITS, SIGN, SPACE

SIZE = 0x34000  # past the last Han character; later code points share the last entry
ALPHABETS = [(0x20, 0x3400), (0xA000, 0xAC00), (0xF900, 0x10000), (0x1D400, 0x1D800), (0x1F100, 0x1F300)]
IDEOGRAPHS = [(0x3005, 0x3008), (0x3400, 0xA000), (0xAC00, 0xD7A4), (0x1F300, 0x1FB00), (0x20000, SIZE)]
UNSPACED = [(0xE00, 0xF00), (0x1000, 0x10A0), (0x1780, 0x1800), (0x3040, 0x3130)]  # Thai to Zhuyin
INVISIBLE = [(0, 1), (0xFE00, 0xFE10), (0xFFFC, 0xFFFE), (0x1F3FB, 0x1F400), (SIZE - 1, SIZE)]
PERSONAL_KINDS = [(0xFDD0, 0xFDD3)]  # the symbols that `personal.py` puts in a text
LAST_SPACE = 0x3000
BOX_DRAWING = slice(0x2500, 0x25A0)  # lines and shades, which only lay a text out
ROLES = {"L": LETTER, "N": LETTER, "M": LETTER, "P": MARK, "S": MARK, "Z": SPACE, "C": SPACE}
ROLES |= {"Cf": IGNORED, "So": SIGN, "Sm": SIGN}  # ❤, ★ and √ say as much as a character does


@dataclass(frozen=True, eq=False)
class Folding(Stored, tag="folding"):
    """Runs of code points that move by the same step and share a role. A model carries its own copy."""

    lengths: Ints
    steps: Ints

    @classmethod
    def of(cls, steps: Ints) -> "Folding":
        """From each code point's step and role."""
        firsts = np.flatnonzero(np.diff(steps, prepend=steps[0] - 1))
        return cls(np.diff(firsts, append=len(steps)).astype(np.int32), steps[firsts])

    @cached_property
    def table(self) -> Array:
        return np.repeat(self.steps, self.lengths) + (np.arange(self.lengths.sum(), dtype=np.int32) << ROLE_BITS)

    def check(self) -> None:
        check_array("lengths", self.lengths, np.int32, None)
        check_array("steps", self.steps, np.int32, len(self.lengths))
        check_range("lengths", self.lengths, low=1, high=0x110001)
        require_valid(0 < self.lengths.sum() <= 0x110000, "lengths")
        check_range("table", self.table, low=0, high=0x110000 << ROLE_BITS)


@cache
def standard_folding() -> Folding:
    targets, roles = np.arange(SIZE, dtype=np.int32), np.full(SIZE, SPACE, np.int32)
    roles[0x10000:0x1F000] = LETTER
    points = np.concatenate([np.arange(*span, dtype=np.uint32) for span in ALPHABETS])
    characters = points.tobytes().decode("utf-32-le")
    roles[points] = [ROLES.get(kind) or ROLES[kind[0]] for kind in map(unicodedata.category, characters)]
    roles[:0x80][roles[:0x80] == SIGN] = MARK
    roles[BOX_DRAWING] = MARK
    plain = unicodedata.normalize("NFKC", "\n".join(characters)).lower().split("\n")
    targets[points] = [ord(new if len(new) == 1 else old) for old, new in zip(characters, plain, strict=True)]
    targets[[ord("ς"), ord("İ"), ord("’"), ord("‘")]] = [ord("σ"), ord("i"), ord("'"), ord("'")]
    for first, last in UNSPACED:
        roles[first:last][roles[first:last] == LETTER] = SIGN
    for spans, role in (IDEOGRAPHS, SIGN), (PERSONAL_KINDS, SIGN), (INVISIBLE, IGNORED):
        for first, last in spans:
            roles[first:last] = role
    simplified = simplified_forms()
    targets[list(simplified)] = list(simplified.values())
    while not np.array_equal(targets, further := targets[targets]):
        targets = further
    steps = np.left_shift(targets - np.arange(SIZE, dtype=np.int32), ROLE_BITS) | roles[targets]
    return Folding.of(steps)


@cache
def plain_folding() -> Folding:
    """No character is changed, and each but a space is a letter."""
    roles = np.full(sys.maxunicode + 1, LETTER, np.int32)
    roles[[point for point in range(LAST_SPACE + 1) if chr(point).isspace()]] = SPACE
    roles[0] = IGNORED  # `personal.py` pads its symbols with it
    return Folding.of(roles)
