"""Where a table's header is and what its columns are called, judged by its first rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from fenlei.core.headings import unique
from fenlei.core.notes.reading import HEADER_OF_TWO_ROWS, REPEATED_HEADING, ROWS_ABOVE_HEADER
from fenlei.core.places import Place
from fenlei.features.schema.samples import are_numerals, column_cells, filled_count, is_numeral, used_width
from fenlei.formats.layout import MAX_TITLE_ROWS, Layout, Rows, count_known, typed_names

LONGEST_NAME = 60  # bytes; a longer cell, with no name beside it that is known, is data
JUDGED_COLUMNS = 500


class Header(NamedTuple):
    first: int  # its row, or else the first row of data
    height: int  # 0 if there is none; 2 if groups stand over their columns' names, or the names come twice


def find_header(rows: Rows, known: set[str], stated: bool | None) -> Header:
    """`known` are headings that mark a header; `stated` is whether the user said that there is one."""
    filled = [at for at, row in enumerate(rows) if filled_count(row)]
    if stated is False:
        return Header(_first_full_row(rows, filled), height=0)
    named = _named_row(rows, filled, known)
    at = _first_full_row(rows, filled) if named is None else named
    for first in range(max(at - 1, 0), min(at + 1, len(rows) - 2)):
        if _is_second_row(rows[first + 1], above=rows[first], below=rows[first + 2 :], known=known):
            return Header(first, height=2)
    is_header = stated or named is not None or _is_header(rows[at], [rows[later] for later in filled if later > at])
    return Header(at, height=1 if is_header else 0)


def headed_layout(rows: Rows, header: Header, *, asked: set[str], where: Place) -> Layout:
    """`asked` are the headings that a model or an option names."""
    start = header.first + header.height
    last, below = list(rows[start - 1]), [row for row in rows[start:] if filled_count(row)]
    if below and all(len(row) == len(last) + 1 and row[0].isdecimal() and row[-1] for row in below):
        last.insert(0, "")  # R writes no heading over its row numbers
    names = last if header.height == 1 else _names_of_two_rows(rows[header.first], last, asked)
    typed = typed_names(names)
    notes = [REPEATED_HEADING(source=where, name=name) for name, count in Counter(typed).items() if count > 1]
    if titles := sum(filled_count(row) > 0 for row in rows[: header.first]):
        notes.append(ROWS_ABOVE_HEADER(source=where, count=titles))
    if header.height == 2:
        notes.append(HEADER_OF_TWO_ROWS(source=where))
    return Layout(
        unique(typed),
        start=start,
        header=last,
        titles=rows[: start - 1],
        notes=tuple(notes[:5]),
        optional=len(names) - used_width(names),
    )


def _named_row(rows: Rows, filled: list[int], known: set[str]) -> int | None:
    """The row with the most known names, unless they are as likely to be values: `review` can be a label."""
    counts = {at: count_known(rows[at], known) for at in filled[:MAX_TITLE_ROWS]}
    full = _first_full_row(rows, filled)
    for at in sorted(filter(counts.get, counts), key=lambda at: (at < full, -counts[at])):
        row = rows[at]
        rivals = [above for above in filled if above < at and filled_count(rows[above]) >= filled_count(row)]
        if counts[at] > 1 and not rivals:
            return at
        if rivals and (counts[at] < 2 or any(map(counts.get, rivals))):
            continue
        names = [cell if count_known([cell], known) else "" for cell in row]
        labels_a_text = counts[at] == 1 and len(row) == 2 and _has_long_cell(row)
        if not (labels_a_text or _recurs(names, [later for later in rows[at + 1 :] if later != row])):
            return at
    return None


def _first_full_row(rows: Rows, filled: list[int]) -> int:
    """The first row that is no title: a title fills one cell, or under half as many as the table's rows do."""
    usual = median(filled_count(rows[at]) for at in filled[len(filled) // 2 :])
    return next((at for at in filled[:MAX_TITLE_ROWS] if filled_count(rows[at]) > usual / 2), filled[0])


def _has_long_cell(row: Sequence[str]) -> bool:
    return any(len(cell.encode()) > LONGEST_NAME for cell in row)


def _recurs(top: Sequence[str], below: Rows) -> bool:
    """Whether a cell of the top row is also a value of its column. Columns may be numbered, as by pandas."""
    words = ((place, cell.strip()) for place, cell in enumerate(top[:JUDGED_COLUMNS]) if cell.strip())
    return any(word in column_cells(below, place) for place, word in words if not is_numeral(word))


def _is_header(top: Sequence[str], below: Rows) -> bool:
    """For a row with no known name. In doubt, a wide table has a header and a narrow one has none."""
    below = [row for row in below if row != top]
    if not below or filled_count(top) < 2 or _recurs(top, below):
        return False
    pairs = [
        (cell.strip(), cells) for at, cell in enumerate(top[:JUDGED_COLUMNS]) if (cells := column_cells(below, at))
    ]
    over_numbers = [cell for cell, cells in pairs if are_numerals(cells[:20])]
    if any(cell[:1].isalpha() and cell.lower() not in ("na", "nan", "null") for cell in over_numbers):
        return True
    if any(map(is_numeral, over_numbers)) or _has_long_cell(top):
        return False
    short = any(2 * len(cell) < median(map(len, cells)) for cell, cells in pairs)
    return len(top) > 2 or (short and any(2 * len(set(cells)) <= len(cells) > 3 for _, cells in pairs))


def _is_second_row(row: Sequence[str], *, above: Sequence[str], below: Rows, known: set[str]) -> bool:
    """Whether a row goes on with the header above it: it names the columns of a group, or names them all again."""
    if filled_count(row) < 2 or row == above or _has_long_cell(row) or any(is_numeral(cell.strip()) for cell in row):
        return False
    pairs = list(zip(map(str.strip, above), map(str.strip, row), strict=False))
    if not filled_count(above) or _recurs(row, below) or _recurs(above, below):
        return False
    names = count_known(row, known)
    if all(bool(upper) == bool(lower) for upper, lower in pairs):
        return names > 1 and count_known(above, known) > 0
    # A cell that is merged over several holds its value in the first, and leaves the others blank.
    has_group = any(lower and not upper for upper, lower in pairs[1:])
    has_tall_cell = any(upper and not lower for upper, lower in pairs)
    if not (has_group and has_tall_cell):
        return False
    columns = [(lower, column_cells(below[:20], at)) for at, (_, lower) in enumerate(pairs[:JUDGED_COLUMNS])]
    if names or any(lower and are_numerals(cells) for lower, cells in columns):
        return True
    # Or else the row has gaps that no row of data has, and a name only where a group stands above it.
    has_unusual_gap = any(not lower and len(cells) == len(below[:20]) for lower, cells in columns)
    only_in_groups = not any(upper and lower and beside for (upper, lower), (beside, _) in pairwise(pairs))
    return has_unusual_gap and only_in_groups and filled_count(above) > 1


def _names_of_two_rows(upper: Sequence[str], lower: Sequence[str], asked: set[str]) -> list[str]:
    """The lower names, with their group's name in front where they repeat."""
    if filled_count(upper) == filled_count(lower) == used_width(lower):  # as in two languages
        return list(max(upper, lower, key=lambda row: count_known(row, asked)))
    width = max(len(upper), len(lower))
    tops, names = ([cell.strip() for cell in row] + [""] * (width - len(row)) for row in (upper, lower))
    counts, group = Counter(names), ""
    for at, (top, name) in enumerate(zip(tops, names, strict=True)):
        group = top or group
        if not name:
            names[at] = top
        elif counts[name] > 1:
            names[at] = f"{group} {name}"
    return names
