"""What the columns of a table with no header are, and whether lines that hold a separator are a table at all."""

import re
from collections import Counter
from collections.abc import Collection
from statistics import median

from fenlei.features.schema.samples import are_numerals, column_cells, filled_count, used_width
from fenlei.features.schema.spelling import label_key
from fenlei.formats.layout import Layout, Rows

MIN_ROWS = 5  # fewer cannot show whether a value recurs
MIN_IDS = 20  # fewer different numbers could be classes
LONGEST_LABEL = 24  # bytes, in the median

_JOINS = re.compile(r"[|;；,，、 ]+")
_CODE = re.compile(r"[\w./#-]*\d[\w./#:-]*", re.ASCII)


def headless_layout(rows: Rows, *, ragged: bool, asked: Collection[str], classes: Collection[str]) -> Layout:
    """Columns go by their numbers; but one alone is the text, and two are a label or an id, and a text."""
    widths = Counter(map(used_width, rows))
    if ragged:
        width = max((width for width in widths if width > 1), key=lambda width: (widths[width], width), default=1)
    else:
        width = max(widths)
    names = [str(number) for number in range(1, width + 1)]
    if width > 2 or set(names) & set(asked):
        return Layout(names)
    names = ["text"] if width == 1 else _pair(column_cells(rows, 0), column_cells(rows, 1), classes)
    return Layout(names, roles={name: name for name in names if not name.isdecimal()})


def are_texts(rows: Rows, *, separator: str, is_csv: bool, classes: Collection[str]) -> bool:
    """Whether the lines are whole texts: no piece of them is a label, a number or a code.

    `classes` are those of the model that will read the lines, and in training there are none.
    """
    rows = [row for row in rows if filled_count(row)]
    columns = [cells for place in range(max(map(len, rows), default=0)) if (cells := column_cells(rows, place))]
    if any(_are_classes(cells, classes) for cells in columns):
        return False
    is_pair_to_classify = bool(classes) and len(columns) == 2
    # Beside a text to classify, codes are ids; any that repeat in a .txt file are the ends of sentences.
    only_ids = is_pair_to_classify and not is_csv and separator != "\t"
    if any(_are_codes(cells) and not (only_ids and _recur(cells)) for cells in columns):
        return False
    if separator == "\t":  # a title and a body are both text
        return is_pair_to_classify and len(rows) >= MIN_ROWS and not any(map(_recur, columns))
    # A sentence has a space after its comma, and a program that writes a table seldom does.
    spaced = all(cell.startswith(" ") for row in rows for cell in row[1:] if cell)
    written_as_table = is_csv and not spaced
    if classes:
        return not (written_as_table and any(_recur(cells) and _are_short(cells) for cells in columns))
    is_too_short_to_tell = len(rows) < MIN_ROWS and not spaced
    return not (written_as_table or is_too_short_to_tell or any(map(_recur, columns)))


def _pair(left: list[str], right: list[str], classes: Collection[str]) -> list[str]:
    """The text is the column that holds no classes, is no number, repeats itself less or, failing that, is longer."""

    def textness(cells: list[str]) -> tuple[bool, bool, int]:
        return not _are_classes(cells, classes), not are_numerals(cells), len("".join(set(cells)).encode())

    other, text = sorted([left, right], key=textness)
    if not other or are_numerals(text) or (are_numerals(other) and 2 * len(set(text)) <= len(set(other))):
        return ["1", "2"]
    differ = len(set(other)) == len(other) and not _are_classes(other, classes)
    if differ and len(other) >= MIN_ROWS and all(len(cell.encode()) > LONGEST_LABEL for cell in other):
        return ["1", "2"]  # a title and a body, say
    are_ids = _are_codes(other) if classes else len(other) >= MIN_IDS and "".join(other).isdecimal()
    name = "id" if differ and are_ids else "label"
    return [name, "text"] if text is right else ["text", name]


def _are_classes(cells: list[str], classes: Collection[str]) -> bool:
    """Whether half of the cells name a model's classes, which are given by their keys."""

    def names_classes(cell: str) -> bool:
        return label_key(cell) in classes or all(label_key(part) in classes for part in _JOINS.split(cell))

    return bool(classes) and 2 * sum(names_classes(cell) for cell in cells if len(cell) < 200) >= len(cells)


def _are_codes(cells: list[str]) -> bool:
    return are_numerals(cells) or all(map(_CODE.fullmatch, cells))


def _recur(cells: list[str]) -> bool:
    return 4 * len(set(cells)) <= 3 * len(cells)


def _are_short(cells: list[str]) -> bool:
    return median(len(cell.encode()) for cell in cells) <= LONGEST_LABEL
