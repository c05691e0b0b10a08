"""Where a table's header is and what its columns are called, judged by its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from fenlei.core.errors import counted, require
from fenlei.core.headings import ID_NAMES, LABEL_NAMES, TEXT_NAMES, heading, unique
from fenlei.core.options import ReadOptions

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 300
MAX_TITLE_ROWS = 30
MAX_COLUMNS = 100_000
LONGEST_NAME = 60  # bytes; a longer cell, with no name beside it that is known, is data

_NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?%?")


@dataclass(frozen=True, eq=False)
class Layout:
    names: list[str]
    start: int = 0  # how many rows come before the data
    header: list[str] | None = None  # as typed
    titles: Rows = ()  # the rows above the header
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    optional: int = 0  # how many columns at the end a row may leave out


def known_names(read_options: ReadOptions, expected: Sequence[str]) -> set[str]:
    """The headings that mark a row as a header. A number stands for a column's place, and marks nothing."""
    names = (*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES, "predicted", *_asked(read_options, expected))
    return {heading(name) for name in names if not name.isdecimal()}


def _asked(read_options: ReadOptions, expected: Sequence[str]) -> tuple[str, ...]:
    given = (
        read_options.text,
        read_options.label,
        read_options.ignore,
        read_options.feature,
        read_options.number,
        read_options.category,
        expected,
    )
    return (*(name for names in given for name in names), *filter(None, [read_options.id]))


def count_known(row: Sequence[str], known: set[str]) -> int:
    return len(known.intersection(heading(cell) for cell in row if len(cell) < 200))


def find_layout(
    rows: Rows, read_options: ReadOptions, expected: Sequence[str], where: str, ragged: bool = False
) -> Layout:
    """`ragged` says that rows differ in length only by mistake, as in a text file."""
    filled = [at for at, row in enumerate(rows) if _filled(row)]
    if not filled:
        return Layout(["text"], len(rows))
    require(max(map(len, rows)) <= MAX_COLUMNS, f"{where} has over {MAX_COLUMNS:,} columns, which is the limit.")
    named = None if read_options.header is False else _named_row(rows, filled, known_names(read_options, expected))
    at = _first_full_row(rows, filled) if named is None else named
    below = [rows[later] for later in filled if later > at]
    if named is None and not (_is_header(rows[at], below) if read_options.header is None else read_options.header):
        return _headless([rows[at], *below], read_options, expected, where, ragged)
    header = list(rows[at])
    if below and all(len(row) == len(header) + 1 and row[0].isdecimal() and row[-1] for row in below):
        header.insert(0, "")  # R writes no heading over its row numbers
    typed = [cell.strip().strip("\ufeff") or f"Unnamed: {place}" for place, cell in enumerate(header)]
    notes = [
        f"{where} has several columns named {name!r}. The later ones are called {name}.1 and so on."
        for name, count in Counter(typed).items()
        if count > 1
    ]
    if titles := filled.index(at):
        notes.append(f"{where}: passed over {counted(titles, 'row')} above the header.")
    return Layout(
        unique(typed), at + 1, header, rows[:at], notes=tuple(notes[:5]), optional=len(header) - _used(header)
    )


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _used(row: Sequence[str]) -> int:
    """A row's length without the blanks at its end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1].strip()), 0)


def _named_row(rows: Rows, filled: list[int], known: set[str]) -> int | None:
    """The row with the most known names, unless they are as likely to be values: `review` can be a label."""
    counts = {at: count_known(rows[at], known) for at in filled[:MAX_TITLE_ROWS]}
    full = _first_full_row(rows, filled)
    for at in sorted(filter(counts.get, counts), key=lambda at: (at < full, -counts[at])):
        row, below = rows[at], [rows[later] for later in filled if later > at and rows[later] != rows[at]]
        rivals = [above for above in filled if above < at and _filled(rows[above]) >= _filled(row)]
        if rivals and (counts[at] < 2 or any(map(counts.get, rivals))):
            continue
        names = [cell if count_known([cell], known) else "" for cell in row]
        labels_a_text = counts[at] == 1 and len(row) == 2 and _has_long_cell(row)
        if not (labels_a_text or _recurs(names, below)) or (counts[at] > 1 and not rivals):
            return at
    return None


def _first_full_row(rows: Rows, filled: list[int]) -> int:
    """The first row that is no title: a title fills one cell, or under half as many as the table's rows do."""
    usual = median(_filled(rows[at]) for at in filled[len(filled) // 2 :])
    return next((at for at in filled[:MAX_TITLE_ROWS] if _filled(rows[at]) > usual / 2), filled[0])


def _column(rows: Rows, place: int) -> list[str]:
    return [cell for row in rows if place < len(row) and (cell := row[place].strip())]


def _has_long_cell(row: Sequence[str]) -> bool:
    return any(len(cell.encode()) > LONGEST_NAME for cell in row)


def _recurs(top: Sequence[str], below: Rows) -> bool:
    """Whether a cell of the top row is also a value of its column. Columns may be numbered, as by pandas."""
    words = ((place, cell.strip()) for place, cell in enumerate(top) if cell and not _NUMBER.fullmatch(cell.strip()))
    return any(word in _column(below, place) for place, word in words)


def _is_header(top: Sequence[str], below: Rows) -> bool:
    """For a row with no known name. In doubt, a wide table has a header and a narrow one has none."""
    if not below or _filled(top) < 2:
        return False
    below = [row for row in below if row != top]
    pairs = [(cell.strip(), cells) for place, cell in enumerate(top[:500]) if (cells := _column(below, place))]
    numeric = [cell for cell, cells in pairs if all(map(_NUMBER.fullmatch, cells[:20]))]
    if _recurs(top[:500], below):
        return False
    if any(cell[:1].isalpha() and cell.lower() not in ("na", "nan", "null") for cell in numeric):
        return True
    if any(map(_NUMBER.fullmatch, numeric)) or _has_long_cell(top):
        return False
    short = any(2 * len(cell) < median(map(len, cells)) for cell, cells in pairs)
    return len(top) > 2 or (short and any(2 * len(set(cells)) <= len(cells) > 3 for _, cells in pairs))


def _headless(rows: Rows, read_options: ReadOptions, expected: Sequence[str], where: str, ragged: bool) -> Layout:
    """Columns go by their numbers; but one alone is the text, and two are a label and a text."""
    widths = Counter(map(_used, rows))
    width = max(widths, key=lambda width: (widths[width] * (width > 1), width)) if ragged else max(widths)
    names, roles = [str(number) for number in range(1, width + 1)], {}
    if width <= 2 and not set(names).intersection(_asked(read_options, expected)):
        names = ["text"] if width == 1 else _pair(_column(rows, 0), _column(rows, 1))
        roles = {name: name for name in names if not name.isdecimal()}
    guessed = read_options.header is None and width > 2
    note = f"{where} seems to have no header, so its columns are called 1 to {width}. If it has one, give --header."
    return Layout(names, roles=roles, notes=(note,) if guessed else ())


def _pair(left: list[str], right: list[str]) -> list[str]:
    """Of two columns, the text is the one that is no number, repeats itself less or, failing that, is longer."""

    def numeric(cells: list[str]) -> bool:
        return all(map(_NUMBER.fullmatch, cells))

    def textness(cells: list[str]) -> tuple[bool, int]:
        return not numeric(cells), sum(len(cell.encode()) for cell in set(cells))

    other, text = sorted([left, right], key=textness)
    if numeric(text) or (numeric(other) and 2 * len(set(text)) <= len(set(other))):
        return ["1", "2"]
    name = "id" if numeric(other) and len(set(other)) == len(other) >= 20 and "".join(other).isdecimal() else "label"
    return [name, "text"] if text is right else ["text", name]
