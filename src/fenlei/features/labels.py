"""From cells to labels, in the same way for training, evaluation and `metrics`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.cells import distinct, is_list, text_of
from fenlei.core.errors import InputError
from fenlei.core.label_types import PARSERS
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.sentences import sentences
from fenlei.core.stored import Stored, require_valid
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.joining import LIST_MARKS, split, written_list
from fenlei.features.schema.spelling import EMPTY_LIST, MISSING_LABELS, label_key, visible
from fenlei.features.tabular.numbers import read_numbers
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.taxonomy import Taxonomy

Cell = str | tuple[str, ...]  # as typed, or already a list; "" where a row has not been labelled

_SEVERAL_COLUMNS = Message("With several label columns, each holds 0 or 1. If they are levels, give --taxonomy path.")
_NESTED = re.compile(r"""\[?\{["'][^"']*["']:|\[\[[\d"']|\[\d+, \d+, ["']""")  # an object, lists in a list, or a span
_SLASH = re.compile("[/／]")

_BLANK_LEVEL = Message("{place}: this level is blank, but the one below it is {level!r}. Fill it in.")
_NESTED_LABEL = Message(
    "{source}: a label cannot be a nested value such as {value}. "
    "Put the classes in a column of their own, and name it with --label."
)


class ParsedCells(NamedTuple):
    labels: list[tuple[str, ...]]  # of each cell
    faults: dict[int, Message]  # why a cell is no class number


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
                own = _SLASH.sub("∕", level.removeprefix(f"{path}/"))  # a slash within a name starts no level
                path = f"{path}/{own}" if path else own
        paths.append(path)
    return codes, paths


@dataclass(frozen=True)
class Labelling(Stored, tag="labelling"):
    """How many labels a row has, how a cell holds several, and how each is spelled."""

    multilabel: bool = False
    separator: str | None = None
    taxonomy: Taxonomy | None = None
    other_separators: tuple[str, ...] = ()  # where people typed both , and ，
    missing: tuple[str, ...] = MISSING_LABELS  # cells that stand for no label, unless they are among the `known`
    label_type: str = "str"  # in which Python gave the labels, and gets them back
    known: tuple[str, ...] = field(default=(), repr=False)  # the classes, whose spelling other cells take; not stored

    def knowing(self, classes: Sequence[str]) -> "Labelling":
        return replace(self, known=tuple(classes))

    def given(self, read_options: ReadOptions) -> "Labelling":
        """With what a later command adds."""
        if not (read_options.missing_label or (self.multilabel and read_options.label_separator)):
            return self
        separator = read_options.label_separator if self.multilabel else None
        missing = (*self.missing, *read_options.missing_label)
        return replace(self, separator=separator or self.separator, missing=missing)

    @property
    def separators(self) -> tuple[str, ...]:
        return (self.separator, *self.other_separators) if self.separator else ()

    def parts(self, cell: Cell) -> list[str]:
        """A cell's labels as they were typed."""
        if isinstance(cell, str):
            cell = () if self._is_marker(cell) else tuple(split(cell, self.separators))
        return [part for part in cell if not self._is_marker(part)]

    def is_missing(self, cell: Cell) -> bool:
        """Whether the row has not been labelled. An empty list says more: that none of the labels applies."""
        return EMPTY_LIST in self.missing if cell == () else not self.parts(cell)

    def parse(self, cells: Sequence[Cell]) -> ParsedCells:
        parsed = ParsedCells([], {})
        for code, cell in enumerate(cells):
            try:
                parsed.labels.append(self.labels(cell))
            except InputError as error:
                parsed.labels.append(())
                parsed.faults[code] = error.message
        return parsed

    def class_names(self, classes: Sequence[str]) -> tuple[str, ...]:
        """Each class's name in its scheme; empty if none has one."""
        names = tuple(map(self.taxonomy.name, classes)) if self.taxonomy else ()
        return names if any(names) else ()

    def labels(self, cell: Cell) -> tuple[str, ...]:
        """With one label a row, a cell of class numbers may still hold several; the first is the primary one."""
        labels = [label for part in self.parts(cell) for label in self._known_labels(part)]
        if self.taxonomy:
            labels = [label for part in labels for label in self.taxonomy.labels(part)]
        return tuple(dict.fromkeys(labels))

    def names_in(self, label: str) -> list[str]:
        """What is spelled on its own: the label or, in a path, each level. A notation has its own rules."""
        kind = self.taxonomy.kind if self.taxonomy else None
        if kind in CLASS_NUMBERS:
            return []
        return [level.strip() for level in _SLASH.split(label)] if kind == "path" else [label]

    def spelled(self, label: str) -> str:
        """As the known class that it stands for is spelled."""
        names = (
            name if name in self._names else self._by_key.get(label_key(name), name) for name in self.names_in(label)
        )
        return "/".join(names) or label

    def _known_labels(self, part: str) -> list[str]:
        """A later file may join the known labels with another mark than the training file did."""
        label = self.spelled(part)
        if self.multilabel and self._names and label not in self._names:
            pieces = [self.spelled(piece) for piece in split(part, LIST_MARKS)]
            if pieces and all(piece in self._names for piece in pieces):
                return pieces
        return [label]

    def _is_marker(self, label: str) -> bool:
        return label.removesuffix(".0") in self._markers and label not in self._names

    @cached_property
    def _markers(self) -> set[str]:
        return {marker.removesuffix(".0") for marker in self.missing}

    @cached_property
    def _names(self) -> dict[str, None]:
        in_scheme = self.taxonomy.codes if self.taxonomy else ()
        return dict.fromkeys(name for label in (*in_scheme, *self.known) for name in self.names_in(label))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {label_key(name): name for name in reversed(self._names)}

    def state(self) -> dict[str, Any]:
        return {name: part for name, part in super().state().items() if name != "known"}

    def check(self) -> None:
        require_valid(self.label_type in PARSERS, "label_type")
