"""The cells of a table's label columns, as they were typed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.cells import distinct, is_list, text_of
from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.core.records import Records
from fenlei.core.sentences import sentences
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.joining import written_list
from fenlei.features.schema.spelling import MISSING_LABELS, visible
from fenlei.features.tabular.numbers import read_numbers

Cell = str | tuple[str, ...]  # as typed, or already a list; "" where a row has not been labelled

_SEVERAL_COLUMNS = Message("With several label columns, each holds 0 or 1. If they are levels, give --taxonomy path.")
_BLANK_LEVEL = Message("{place}: this level is blank, but the one below it is {level!r}. Fill it in.")
_NESTED_LABEL = Message(
    "{source}: a label cannot be a nested value such as {value}. "
    "Put the classes in a column of their own, and name it with --label."
)
_NESTED = re.compile(r"""\[?\{["'][^"']*["']:|\[\[[\d"']|\[\d+, \d+, ["']""")  # an object, lists in a list, or a span
SLASH = re.compile("[/／]")


def label_cells(records: Records, columns: Columns) -> tuple[Ints, list[Cell]]:
    """Each row's code, and the distinct cells that the codes stand for."""
    found = columns.label_columns(records)
    if len(found) > 1:
        return (_from_levels if columns.levels else _from_indicators)(records, columns)
    if is_list(found[0]):
        numbering: dict[Cell, int] = {}
        rows = ("" if items is None else tuple(map(text_of, items)) for items in found[0].to_pylist())
        codes = np.array([numbering.setdefault(row, len(numbering)) for row in rows], np.int64)
        _refuse_nested((item for cell in numbering for item in cell), records)
        return codes, [cell if isinstance(cell, str) else _listed(cell) for cell in numbering]
    codes, texts = distinct(found[0])
    _refuse_nested(texts, records)
    return np.where(codes < 0, len(texts), codes), [*map(_typed, texts), ""]


def _refuse_nested(labels: Iterable[str], records: Records) -> None:
    """A JSON object or a list of lists, such as an annotation or a span, would make a class of each row."""
    if nested := next(filter(_NESTED.match, labels), None):
        raise InputError(_NESTED_LABEL(source=records.source, value=nested[:60]))


def cell_counts(codes: Ints, cells: Sequence[Cell]) -> Counter[Cell]:
    """How many rows have each cell."""
    counts: Counter[Cell] = Counter()
    for cell, count in zip(cells, np.bincount(codes, minlength=len(cells)).tolist(), strict=True):
        counts[cell] += count
    return +counts


def _listed(items: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (visible(text_of(item)) for item in items))))


def _typed(text: str) -> Cell:
    text = visible(text)
    items = written_list(text)
    return text if items is None else _listed(items)


def _from_indicators(records: Records, columns: Columns) -> tuple[Ints, list[Cell]]:
    marks = np.empty((len(records), len(columns.label)))
    for at, (name, cells) in enumerate(zip(columns.label, columns.label_columns(records), strict=True)):
        try:
            marks[:, at] = read_numbers(cells, partial(records.place, column=name))
        except InputError as error:
            raise InputError(sentences(error.message, _SEVERAL_COLUMNS)) from None
    if len(faulty := np.argwhere((marks != 0) & (marks != 1) & ~np.isnan(marks))):
        row, at = faulty[0]
        cause = Message(
            "{place}: this is {value:g}.", place=records.place(row, columns.label[at]), value=marks[row, at]
        )
        raise InputError(sentences(cause, _SEVERAL_COLUMNS))
    patterns, codes = np.unique(marks == 1, axis=0, return_inverse=True)
    labels: list[Cell] = [tuple(columns.label[at] for at in np.flatnonzero(pattern)) for pattern in patterns]
    return np.where(np.isnan(marks).all(axis=1), len(labels), codes), [*labels, ""]


def _from_levels(records: Records, columns: Columns) -> tuple[Ints, list[Cell]]:
    """A path for each row, which may stop above the lowest level."""
    level_codes, level_texts = zip(*map(distinct, columns.label_columns(records)), strict=True)
    patterns, first_rows, codes = np.unique(np.transpose(level_codes), axis=0, return_index=True, return_inverse=True)
    paths: list[Cell] = []
    for pattern, row in zip(patterns.tolist(), first_rows.tolist(), strict=True):
        typed = [visible(texts[code]) if code >= 0 else "" for code, texts in zip(pattern, level_texts, strict=True)]
        path = ""
        for at, level in enumerate(typed):
            if level and level not in MISSING_LABELS:
                if at and (not typed[at - 1] or typed[at - 1] in MISSING_LABELS):
                    place = records.place(row, columns.label[at - 1])
                    raise InputError(_BLANK_LEVEL(place=place, level=level))
                own = SLASH.sub("∕", level.removeprefix(f"{path}/"))  # a slash within a name starts no level
                path = f"{path}/{own}" if path else own
        paths.append(path)
    return codes, paths
