"""From cells to labels."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.cells import distinct, is_list
from fenlei.core.errors import InputError
from fenlei.core.headings import heading
from fenlei.core.records import Records
from fenlei.core.stored import Stored
from fenlei.features.schema.columns import Columns
from fenlei.features.tabular.numbers import read_numbers
from fenlei.taxonomy.taxonomy import Taxonomy

Cell = str | tuple[str, ...]  # as typed, or already a list; "" where a row has not been labelled
SEPARATORS = "|;；,，、"


class ParsedCells(NamedTuple):
    labels: list[tuple[str, ...]]  # of each cell
    faults: dict[int, str]  # why a cell is no class number


def label_cells(records: Records, columns: Columns) -> tuple[Ints, list[Cell]]:
    """Each row's code, and the distinct cells that the codes stand for."""
    found = columns.label_columns(records)
    if len(found) > 1:
        return _from_indicators(records, columns)
    if is_list(found[0]):
        numbering: dict[Cell, int] = {}
        rows = ("" if items is None else _listed(items) for items in found[0].to_pylist())
        return np.array([numbering.setdefault(row, len(numbering)) for row in rows], np.int64), list(numbering)
    codes, texts = distinct(found[0])
    return np.where(codes < 0, len(texts), codes), [*map(_typed, texts), ""]


def _listed(items: Sequence[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (str(item).strip() for item in items if item is not None))))


def _typed(text: str) -> Cell:
    text = text.strip()
    if text == "[]" or (text.startswith('["') and text.endswith('"]')):
        with suppress(ValueError):
            return _listed(json.loads(text))
    return text


def _from_indicators(records: Records, columns: Columns) -> tuple[Ints, list[Cell]]:
    marks = np.empty((len(records), len(columns.label)))
    for at, (name, cells) in enumerate(zip(columns.label, columns.label_columns(records), strict=True)):
        marks[:, at] = read_numbers(cells, partial(records.place, column=name))
    for row, at in np.argwhere((marks != 0) & (marks != 1) & ~np.isnan(marks))[:1]:
        raise InputError(
            f"{records.place(row)}, column {columns.label[at]}: with several label columns, each holds 0 or 1."
        )
    patterns, codes = np.unique(marks == 1, axis=0, return_inverse=True)
    labels: list[Cell] = [tuple(columns.label[at] for at in np.flatnonzero(pattern)) for pattern in patterns]
    return np.where(np.isnan(marks).all(axis=1), len(labels), codes), [*labels, ""]


@dataclass(frozen=True)
class Labelling(Stored, tag="labelling"):
    """How many labels a row has, and how a cell holds several."""

    multilabel: bool = False
    separator: str | None = None
    taxonomy: Taxonomy | None = None

    @classmethod
    def of(cls, cells: Collection[Cell], column: str, separator: str | None, taxonomy: Taxonomy | None) -> "Labelling":
        plural = heading(column) == "labels"
        typed = {cell for cell in cells if isinstance(cell, str)}
        marks = SEPARATORS if plural else SEPARATORS[0]
        if separator is None:
            separator = next((mark for mark in marks if _separates(mark, typed, plural)), None)
        return cls(bool(separator) or len(typed) < len(cells), separator or None, taxonomy)

    def parse(self, cells: Sequence[Cell]) -> ParsedCells:
        parsed = ParsedCells([], {})
        for code, cell in enumerate(cells):
            try:
                parsed.labels.append(self.labels(cell) if cell else ())
            except InputError as error:
                parsed.labels.append(())
                parsed.faults[code] = str(error)
        return parsed

    def class_names(self, classes: Sequence[str]) -> tuple[str, ...]:
        """Each class's name in its scheme; empty if none has one."""
        names = tuple(map(self.taxonomy.name, classes)) if self.taxonomy else ()
        return names if any(names) else ()

    def labels(self, cell: Cell) -> tuple[str, ...]:
        """With one label a row, a cell of class numbers may still hold several; the first is the primary one."""
        if isinstance(cell, str):
            cell = _listed(cell.split(self.separator) if self.separator else [cell])
        return _listed([label for part in cell for label in self.taxonomy.labels(part)]) if self.taxonomy else cell


def _separates(mark: str, cells: set[str], expected: bool) -> bool:
    """A mark separates labels if most of the parts that it makes also stand alone; `a|b` may be one class's name."""
    parts = {part.strip() for cell in cells if mark in cell for part in cell.split(mark)}
    return bool(parts) and (expected or 2 * len(parts & cells) > len(parts))


def lookalikes(classes: Sequence[str]) -> list[list[str]]:
    """Labels that differ only in letter case or width."""
    alike = defaultdict(list)
    for name in classes:
        alike[heading(name)].append(name)
    return [names for names in alike.values() if len(names) > 1]
