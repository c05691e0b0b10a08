"""Find telephone numbers, identity numbers and mail addresses in UTF-8, as people type them.

What is found is part of the model format: a change needs a new `ANALYZER_VERSION`.
"""

import numpy as np

from fenlei.core.arrays import Array, Ints
from fenlei.kernels.compiler import inline, kernel
from fenlei.kernels.terms import decode_point

PHONE_NUMBER, LONG_NUMBER, MAIL_ADDRESS = range(3)

MIN_DIGITS = 7  # a local telephone number; service numbers such as 10086 are shorter
MIN_LONG_DIGITS = 15  # identity cards and bank cards
CHECKED_DIGITS = 17  # a Chinese identity number may have X as its eighteenth digit
MAX_GAP = 3  # characters between two groups of digits, as in "010 - 6234"
MIN_BYTES = 5  # of anything that is found
BLOCK = 32  # bytes that are tested together, in vector instructions

ZERO, NINE, SPACE, DASH, DOT, PLUS, AT, OPEN, CLOSE, X = map(ord, "09 -.+@()x")
LOWER_CASE = 0x20  # the bit that tells a from A
OTHER_FORMS = (0xC2, 0xE2, 0xE3, 0xEF)  # the first bytes of other spaces, dashes and digits
FULL_WIDTH = 0xFEE0  # how far the full-width forms lie from ASCII


def _plain_forms() -> Array:
    """Each code point as it would be typed on an English keyboard."""
    forms = np.arange(0x3001, dtype=np.int32)
    forms[[0xA0, 0x3000, *range(0x2000, 0x2010), *range(0x202A, 0x2030), 0x2060]] = SPACE
    forms[[0x2212, *range(0x2010, 0x2016)]] = DASH
    return forms


_PLAIN_FORMS = _plain_forms()
_IN_LOCAL_PART = np.array([chr(point).isalnum() or chr(point) in "._%+-'" for point in range(0x250)])
_IN_DOMAIN = np.array([chr(point).isalnum() or chr(point) in ".-" for point in range(0x250)])


@kernel
def _read(data: Array, at: int, end: int) -> tuple[int, int]:
    """The plain form of the character at a byte, or 0 at the end; and where the next begins."""
    if at >= end:
        return 0, end
    point, after = decode_point(data, at, end)
    if point < len(_PLAIN_FORMS):
        return _PLAIN_FORMS[point], after
    return point - FULL_WIDTH if 0xFF01 <= point <= 0xFF5E else point, after


@inline
def _read_before(data: Array, start: int, at: int) -> tuple[int, int]:
    """The plain form of the character before a byte, or 0 at the start; and where it begins."""
    if at <= start:
        return 0, start
    before = at - 1
    while before > start and data[before] & 0xC0 == 0x80:
        before -= 1
    return _read(data, before, at)[0], before


@inline
def _is_digit_or_at(byte: int, shift: int) -> bool:
    return ((byte >= ZERO + shift) & (byte <= NINE + shift)) | (byte == AT + shift)


@inline
def _may_begin(data: Array, at: np.uint64) -> bool:
    """Whether a digit or an @ begins at a byte. Branch-free, so that it vectorises."""
    third = data[at + np.uint64(2)]
    full_width = (data[at] == 0xEF) & (data[at + np.uint64(1)] == 0xBC) & _is_digit_or_at(third, 0x60)
    return _is_digit_or_at(data[at], 0) | full_width


@inline
def _next_candidate(data: Array, at: int, end: int) -> int:
    """Where the next digit or @ is, or `end`. Nothing that is sought fits in the last two bytes."""
    while at + BLOCK + 2 <= end:
        found = False
        for offset in range(BLOCK):
            found |= _may_begin(data, np.uint64(at + offset))
        if found:
            break
        at += BLOCK
    while at + 2 < end:
        if _may_begin(data, np.uint64(at)):
            return at
        at += 1
    return end


@inline
def _short_number_end(data: Array, at: int, end: int) -> int:
    """A quick way past most numbers: the end of some ASCII digits that are too few whatever follows, or else `at`."""
    digits = 0
    for stop in range(at, end):
        byte = data[np.uint64(stop)]
        if ZERO <= byte <= NINE:
            digits += 1
        elif byte in OTHER_FORMS:
            return at
        elif byte not in (SPACE, DASH, DOT, OPEN, CLOSE):
            return stop
        if digits == MIN_DIGITS:
            return at
    return end


@kernel
def _group(data: Array, at: int, end: int) -> tuple[int, int, bool]:
    """Of the unbroken digits at a byte: their number, their end, and whether they could be a year."""
    digits = value = 0
    character, after = _read(data, at, end)
    while ZERO <= character <= NINE:
        digits, value, at = digits + 1, value % 1000 * 10 + character - ZERO, after
        character, after = _read(data, at, end)
    return digits, at, digits == 4 and 1900 <= value < 2100


@inline
def _date_end(data: Array, at: int, end: int) -> int:
    """The end of a date or of a span of years that begins at a byte, or else that byte."""
    first, after_first, first_is_year = _group(data, at, end)
    mark, second_start = _read(data, after_first, end)
    if mark != DASH and mark != DOT:
        return at
    second, after_second, second_is_year = _group(data, second_start, end)
    second_mark, third_start = _read(data, after_second, end)
    if second_mark != mark:
        return after_second if first_is_year and second_is_year else at
    third, after_third, third_is_year = _group(data, third_start, end)
    is_date = 0 < second <= 2 and ((first_is_year and 0 < third <= 2) or (first <= 2 and third_is_year))
    return after_third if is_date else at


@inline
def _spaced_number(data: Array, at: int, end: int) -> tuple[int, int, bool]:
    """Of groups with spaces, dashes or brackets between: the digits, the end, and whether a bracket was closed."""
    digits, stop, _ = _group(data, at, end)
    closed = closing = False
    gap, at = 0, stop
    while gap < MAX_GAP:
        character, at = _read(data, at, end)
        if character not in (SPACE, DASH, OPEN, CLOSE):
            break
        gap, closing = gap + 1, closing or character == CLOSE
        more, at, _ = _group(data, at, end)
        if more:
            digits, stop, gap, closed = digits + more, at, 0, closing
    return digits, stop, closed


@inline
def _dotted_number(data: Array, at: int, end: int) -> tuple[int, int]:
    """The digits and the end of three groups or more with dots between. Two are a decimal fraction."""
    digits = groups = 0
    stop, character = at, DOT
    while character == DOT:
        more, at, _ = _group(data, at, end)
        if not more:
            break
        digits, groups, stop = digits + more, groups + 1, at
        character, at = _read(data, at, end)
    return digits if groups > 2 else 0, stop


@inline
def _number(data: Array, start: int, at: int, end: int) -> tuple[int, int, int]:
    """The bounds and the kind of the number at a digit. If it is no long one, the kind is -1."""
    date_end = _date_end(data, at, end)
    if date_end > at:
        return at, date_end, -1
    digits, stop, closed = _spaced_number(data, at, end)
    dotted_digits, dotted_stop = _dotted_number(data, at, end)
    if dotted_digits > digits:
        digits, stop = dotted_digits, dotted_stop
    if digits < MIN_DIGITS:
        return at, _group(data, at, end)[1], -1
    character, after = _read(data, stop, end)
    if digits >= CHECKED_DIGITS and character | LOWER_CASE == X:
        stop = after
    character, before = _read_before(data, start, at)
    if character == PLUS:
        at = before
        character, before = _read_before(data, start, at)
    if closed and character == OPEN:
        at = before
    return at, stop, LONG_NUMBER if digits >= MIN_LONG_DIGITS else PHONE_NUMBER


@inline
def _address(data: Array, start: int, at: int, end: int) -> tuple[int, int, int]:
    """The bounds and the kind of the mail address around an @. If there is none, the kind is -1."""
    first = at
    character, before = _read_before(data, start, first)
    while character < len(_IN_LOCAL_PART) and _IN_LOCAL_PART[character]:
        first = before
        character, before = _read_before(data, start, first)
    domain = stop = _read(data, at, end)[1]
    dotted, letters = False, 0  # the letters in a row, of which a domain's last part has two at least
    character, after = _read(data, domain, end)
    while character < len(_IN_DOMAIN) and _IN_DOMAIN[character]:
        dotted = dotted or character == DOT
        letters = letters + 1 if character > NINE else 0
        if dotted and letters >= 2:
            stop = after
        character, after = _read(data, after, end)
    if first == at or stop == domain:
        return at, domain, -1
    return first, stop, MAIL_ADDRESS


@kernel
def find_personal(data: Array, offsets: Ints) -> Ints:
    """A row for each find, in order: its first byte, its end, and its kind."""
    spans = np.empty(((offsets[-1] - offsets[0]) // MIN_BYTES + 1, 3), np.int64)
    count = row = 0
    at = _next_candidate(data, offsets[0], offsets[-1])
    while at < offsets[-1]:
        while offsets[row + 1] <= at:
            row += 1
        start, end = offsets[row], offsets[row + 1]
        stop = _short_number_end(data, at, end)
        if stop == at:
            if _read(data, at, end)[0] == AT:
                first, stop, kind = _address(data, start, at, end)
            else:
                first, stop, kind = _number(data, start, at, end)
            if kind >= 0:
                while count and spans[count - 1, 1] > first:  # a number that proves to be part of an address
                    count -= 1
                    first = min(first, spans[count, 0])
                spans[count, 0], spans[count, 1], spans[count, 2] = first, stop, kind
                count += 1
        at = _next_candidate(data, max(stop, at + 1), offsets[-1])
    return spans[:count]


@kernel
def overwrite(data: Array, spans: Ints, symbols: Array) -> None:
    """Fill each span with the bytes of its kind's symbol, and then with zeros."""
    for span in range(len(spans)):
        first, stop, kind = spans[span, 0], spans[span, 1], spans[span, 2]
        for offset in range(stop - first):
            data[first + offset] = symbols[kind, offset] if offset < symbols.shape[1] else 0
