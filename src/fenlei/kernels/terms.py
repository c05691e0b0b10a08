"""From UTF-8 bytes to counted terms.

A unit is one Han character, one word or one mark. Terms are units, pairs of neighbouring units and, in short
texts, pieces of words. Each is known by a 64-bit key whose two lowest bits give its kind. A counted text ends
in a term for each of the `LEVELS` bands that its length lies in. All of this is part of the model format: a
change needs a new `ANALYZER_VERSION`.
"""

from math import frexp

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, Keys, scramble
from fenlei.kernels.compiler import borrowing, inline, kernel
from fenlei.kernels.lanes import prefetch

# A folding table's entry is `folded code point << ROLE_BITS | role`.
SPACE, IGNORED, LETTER, SIGN, MARK = range(5)
ROLE_BITS = 3

UNIT, PAIR, PIECE, PUNCTUATION, LENGTH = range(5)
KIND_MASK = 3

# Level n cuts each doubling of the length into 2^n bands. The keys pass for punctuation, as two bits hold four kinds.
LEVELS = 4
LENGTH_KEYS = scramble(np.arange(LEVELS * 256)).reshape(LEVELS, 256) | np.uint64(PUNCTUATION)

SHORT_TEXT = 300  # bytes; longer texts have words enough to do without pieces
PIECE_SIZES = (3, 4)
MAX_WORD_LENGTH = 40  # the rest of a longer word is passed over
PREFETCH_DISTANCE = 24  # in keys
KEYS_AT_ONCE = 2048  # so that their slots are still in the cache when they are visited again

_ODD = np.uint64(0x9E3779B97F4A7C15)
_KEY_BITS, _HALF = np.uint64(64), np.uint64(32)
_ONE, _TWO = np.uint64(1), np.uint64(2)


@inline
def _mix(state: np.uint64, value: int | np.uint64) -> np.uint64:
    state = (state ^ np.uint64(value)) * _ODD
    return state ^ (state >> _HALF)


@inline
def _key(state: np.uint64, kind: int) -> np.uint64:
    return (state * _ODD) >> _TWO << _TWO | np.uint64(kind)


@inline
def decode_point(data: Array, at: int, end: int) -> tuple[int, int]:
    """The code point at a byte, and where the next begins."""
    lead = int(data[np.uint64(at)])
    if lead < 0x80:
        return lead, at + 1
    if 0xE0 <= lead < 0xF0 and at + 2 < end:
        return (lead & 15) << 12 | (data[np.uint64(at + 1)] & 63) << 6 | data[np.uint64(at + 2)] & 63, at + 3
    if lead < 0xE0 and at + 1 < end:
        return (lead & 31) << 6 | data[at + 1] & 63, at + 2
    if at + 3 < end:
        return (lead & 7) << 18 | (data[at + 1] & 63) << 12 | (data[at + 2] & 63) << 6 | data[at + 3] & 63, at + 4
    return 32, end


@inline
def _encode(point: int, data: Array, at: int) -> int:
    """Write a code point at a byte, and return where the next begins."""
    if point < 0x80:
        data[np.uint64(at)] = point
        return at + 1
    if 0x800 <= point < 0x10000:
        data[np.uint64(at)] = 0xE0 | point >> 12
        data[np.uint64(at + 1)], data[np.uint64(at + 2)] = 0x80 | point >> 6 & 63, 0x80 | point & 63
        return at + 3
    further = 1 + (point >= 0x800) + (point >= 0x10000)
    data[np.uint64(at)] = 0xFF80 >> further | point >> 6 * further
    for step in range(1, further + 1):
        data[np.uint64(at + step)] = 0x80 | point >> 6 * (further - step) & 63
    return at + further + 1


def most_terms(size: int, texts: int) -> int:
    """A bound on the terms, and on the folded characters, of some texts with this many bytes in all."""
    return 2 * size + 2 * min(size, SHORT_TEXT * texts) + (4 + LEVELS) * texts + 1


_most_terms = inline(most_terms)


@inline
def _emit(keys: Keys, spans: Array, found: int, key: np.uint64, first: int, last: int) -> int:
    keys[np.uint64(found)] = key
    spans[np.uint64(2 * found)] = first
    spans[np.uint64(2 * found + 1)] = last
    return found + 1


@inline
def _emit_pieces(folded: Array, first: int, last: int, keys: Keys, spans: Array, found: int) -> int:
    """Letter n-grams of the word folded[first:last], with the spaces on both sides of it."""
    for size in PIECE_SIZES:
        if last - first >= size:
            for start in range(first - 1, last + 2 - size):
                state = _ODD
                for at in range(start, start + size):
                    state = _mix(state, folded[at])
                found = _emit(keys, spans, found, _key(state, PIECE), start, start + size)
    return found


@kernel
def split_terms(
    data: Array, at: int, end: int, table: Array, folded: Array, origins: Array, keys: Keys, spans: Array, slots: Keys
) -> int:
    """Write the keys of the terms in data[at:end] and return their number.

    Term t is spelled folded[spans[2t]:spans[2t + 1]]; folded[i] came from the byte `origins[i]`.
    The slots of pairs, which are seldom in the cache, are fetched meanwhile for the look-up that follows.
    """
    found, size, begin = 0, 1, at
    pieces = end - at <= SHORT_TEXT
    folded[0] = 32
    shift = _KEY_BITS - _slot_bits(slots)
    previous, previous_first, previous_role = _ODD, 0, SPACE
    while at < end:
        origin = at
        point, at = decode_point(data, at, end)
        entry = table[np.uint64(min(point, len(table) - 1))]
        role = entry & 7
        if role <= IGNORED:
            continue
        if role == LETTER and folded[np.uint64(size - 1)] != 32:
            folded[np.uint64(size)] = 32
            size += 1
        first = size
        state = _mix(_ODD, entry >> ROLE_BITS)
        folded[np.uint64(size)], origins[np.uint64(size)] = entry >> ROLE_BITS, origin - begin
        size += 1
        while role == LETTER and at < end:
            point, after = decode_point(data, at, end)
            entry = table[np.uint64(min(point, len(table) - 1))]
            if entry & 7 == LETTER:
                if size - first < MAX_WORD_LENGTH:
                    state = _mix(state, entry >> ROLE_BITS)
                    folded[np.uint64(size)], origins[np.uint64(size)] = entry >> ROLE_BITS, at - begin
                    size += 1
            elif entry & 7 != IGNORED:
                break
            at = after
        last = size
        found = _emit(keys, spans, found, _key(state, PUNCTUATION if role == MARK else UNIT), first, last)
        if previous_role != SPACE:
            kind = PUNCTUATION if role == MARK or previous_role == MARK else PAIR
            found = _emit(keys, spans, found, _key(_mix(previous * _ODD, state), kind), previous_first, last)
            prefetch(slots, keys[np.uint64(found - 1)] >> shift)
        if role == LETTER:
            folded[np.uint64(size)] = 32
            size += 1
            if pieces:
                found = _emit_pieces(folded, first, last, keys, spans, found)
        previous, previous_first, previous_role = state, first, role
    return found


@inline
def _count_kinds(keys: Keys, found: int, totals: Ints) -> None:
    units = pairs = pieces = 0
    for term in range(found):
        kind = np.int64(keys[term]) & KIND_MASK
        units, pairs, pieces = units + (kind == UNIT), pairs + (kind == PAIR), pieces + (kind == PIECE)
    totals[UNIT], totals[PAIR], totals[PIECE] = units, pairs, pieces
    totals[PUNCTUATION] = found - units - pairs - pieces


@inline
def _emit_length(keys: Keys, spans: Array, found: int, units_and_pairs: int) -> int:
    """The bands of a text's length in units. They are spelled as nothing."""
    units = (units_and_pairs + 1) // 2
    if units == 0:
        return found
    for level in range(LEVELS):
        found = _emit(keys, spans, found, LENGTH_KEYS[level, int(np.log2(units) * 2**level)], 0, 0)
    return found


@borrowing
def _slot_bits(slots: Keys) -> np.uint64:
    return np.uint64(frexp(len(slots))[1] - 1)


@borrowing
def _slot_of(key: np.uint64, slots: Keys, bits: np.uint64) -> np.uint64:
    """The slot that holds a key, or the empty one where it belongs.

    The key's upper `bits` choose the first slot to try. A slot holds the key's other bits and then its column plus 1.
    """
    slot, mask = key >> (_KEY_BITS - bits), np.uint64(len(slots) - 1)
    while slots[slot] and slots[slot] ^ key << bits > mask:
        slot = (slot + _ONE) & mask
    return slot


@borrowing
def _look_up(keys: Keys, slots: Keys, known: Keys, size: int, grow: bool, columns: Ints, missed: Ints) -> int:
    """As `find_keys`. `missed` is scratch, and ends up starting with the place in `keys` of each key that joined.

    Most keys are in their first slot. Those are read first, free of branches, so that the reads overlap.
    """
    mask, bits = np.uint64(len(slots) - 1), _slot_bits(slots)
    misses = joined = 0
    for at in range(np.uint64(len(keys))):
        column = (slots[keys[at] >> (_KEY_BITS - bits)] ^ keys[at] << bits) - _ONE
        columns[at], missed[np.uint64(misses)] = column, at
        misses += column >= mask
    for miss in range(misses):
        at = missed[miss]
        key = keys[np.uint64(at)]
        slot = _slot_of(key, slots, bits)
        if grow and not slots[slot]:
            known[np.uint64(size + joined)], missed[np.uint64(joined)] = key, at
            joined += 1
            slots[slot] = key << bits | np.uint64(size + joined)
        columns[np.uint64(at)] = (slots[slot] & mask) - _ONE
    return size + joined


@kernel
def find_keys(keys: Keys, slots: Keys, known: Keys, size: int, grow: bool, columns: Ints) -> int:
    """Write each key's column. A new key gets -1, or with `grow` joins known[:size]; returns the new size.

    `slots` is a hash table, whose size is a power of two above the number of keys.
    """
    missed = np.empty(KEYS_AT_ONCE, np.int32)
    for first in range(0, len(keys), KEYS_AT_ONCE):
        size = _look_up(keys[first : first + KEYS_AT_ONCE], slots, known, size, grow, columns[first:], missed)
    return size


@kernel
def index_keys(known: Keys, slots: Keys) -> None:
    """Fill a hash table with keys that are known already."""
    slots[:] = 0
    bits = _slot_bits(slots)
    for column in range(len(known)):
        prefetch(slots, known[min(column + PREFETCH_DISTANCE, len(known) - 1)] >> (_KEY_BITS - bits))
        slots[_slot_of(known[column], slots, bits)] = known[column] << bits | np.uint64(column + 1)


@borrowing
def _append_counts(columns: Ints, tallies: Ints, indices: Ints, counts: Floats, start: int) -> int:
    """Append one row of counts at `start` and return its end. `tallies` is scratch, with a place for column -1."""
    for column in columns:
        tallies[np.uint64(column + 1)] = 0
    tallies[0], end = 1, start
    for column in columns:
        # Branch-free, since no processor could predict whether the term is new in this row.
        indices[np.uint64(end)] = column
        end += tallies[np.uint64(column + 1)] == 0
        tallies[np.uint64(column + 1)] += 1
    for at in range(np.uint64(start), np.uint64(end)):
        counts[at] = tallies[np.uint64(indices[at] + 1)]
    return end


@kernel
def count_terms(
    data: Array,
    offsets: Ints,
    table: Array,
    slots: Keys,
    known: Keys,
    grow: bool,
    matrix: tuple[Ints, Ints, Floats],
    fingerprints: Keys,
    totals: Ints,
    spelled: Array,
    spelling_bounds: Ints,
) -> int:
    """Write each text's counts to a CSR matrix, with a fingerprint of all its terms. Returns the number of terms.

    `totals` gets each text's number of terms of each kind, known or not.
    With `grow`, `known` starts empty and gains every term that appears, whose spelling is written too.
    """
    bounds, indices, counts = matrix
    rows, max_terms = len(offsets) - 1, 1
    for row in range(rows):
        max_terms = max(max_terms, _most_terms(offsets[row + 1] - offsets[row], 1))
    folded, origins = np.empty(max_terms, np.uint32), np.empty(max_terms, np.int32)
    keys, spans = np.empty(max_terms, np.uint64), np.empty(2 * max_terms, np.int32)
    columns, new_terms = np.empty(max_terms, np.int32), np.empty(max_terms, np.int32)
    size = 0 if grow else len(known)
    letters = 0
    tallies = np.empty(len(known) + 1, np.int32)
    bounds[0], spelling_bounds[0] = 0, 0
    for row in range(rows):
        found = split_terms(data, offsets[row], offsets[row + 1], table, folded, origins, keys, spans, slots)
        fingerprint = np.uint64(0)
        for term in range(found):
            fingerprint += keys[term]
        fingerprints[row] = fingerprint
        _count_kinds(keys, found, totals[row])
        found = _emit_length(keys, spans, found, found - totals[row, PIECE])
        if grow and 2 * (size + found) > len(slots):
            slots = np.empty(2 << frexp(size + found)[1], np.uint64)
            index_keys(known[:size], slots)
        before = size
        size = _look_up(keys[:found], slots, known, size, grow, columns, new_terms)
        for new in range(size - before):
            span = np.uint64(2 * new_terms[new])
            for at in range(np.uint64(spans[span]), np.uint64(spans[span + _ONE])):
                letters = _encode(int(folded[at]), spelled, letters)
            spelled[letters] = ord("\n")
            letters += 1
            spelling_bounds[before + new + 1] = letters
        bounds[row + 1] = _append_counts(columns[:found], tallies, indices, counts, bounds[row])
    return size
