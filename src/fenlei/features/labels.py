"""From cells to labels, in the same way for training, evaluation and `metrics`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from fenlei.core.errors import InputError
from fenlei.core.label_types import PARSERS
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.stored import Stored, require_valid
from fenlei.features.label_cells import SLASH, Cell
from fenlei.features.schema.joining import LIST_MARKS, split
from fenlei.features.schema.spelling import EMPTY_LIST, MISSING_LABELS, label_key
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.taxonomy import Taxonomy


class ParsedCells(NamedTuple):
    labels: list[tuple[str, ...]]  # of each cell
    faults: dict[int, Message]  # why a cell is no class number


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
        return [level.strip() for level in SLASH.split(label)] if kind == "path" else [label]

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
