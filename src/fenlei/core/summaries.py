"""What was read, and what was left out of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fenlei.core.json_values import optional_key
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import IN_SHEET
from fenlei.core.places import Place

if TYPE_CHECKING:
    from fenlei.core.records import Records

SOURCES_SHOWN = 20  # on a terminal

# Scripts read the keys of these two tables in JSON, so those are the same in every language.
LEFT_OUT_REASONS = {
    "unreadable": Message("unreadable"),
    "no label": Message("no label"),
    "no text": Message("no text"),
    "no score": Message("no score"),
    "no weight": Message("no weight"),
    "not a class number": Message("not a class number"),
    "replaced by a corrected row with the same id": Message("replaced by a corrected row with the same id"),
}
COLUMN_ROLES = {
    "text": Message("text"),
    "label": Message("label"),
    "id": Message("id"),
    "weight": Message("weight"),
    "number": Message("number"),
    "category": Message("category"),
    "identifier": Message("identifier"),
    "not an id": Message("not an id"),
    "empty": Message("empty"),
    "ignore": Message("ignored"),
    "unused": Message("unused"),
    "truth": Message("truth"),
    "predicted": Message("predicted"),
    "score": Message("score"),
}


@dataclass(frozen=True)
class SourceSummary:
    source: Place
    rows: int
    encodings: list[str]
    sheet: str | None = optional_key()


@dataclass(frozen=True)
class ColumnsRead:
    """What a model read of one file or sheet."""

    source: Place
    columns: dict[str, str]  # each one's role, under the file's own name for it
    sheet: str | None = optional_key()

    @property
    def message(self) -> Message:
        roles = (Message("{name} ({role})", name=name, role=COLUMN_ROLES[role]) for name, role in self.columns.items())
        source = with_sheet(self.source, self.sheet)
        return Message("Read from {source}: {columns}", source=source, columns=listed(roles, 12))

    def __str__(self) -> str:
        return str(self.message)


@dataclass(frozen=True)
class LabelFormat:
    multilabel: bool
    separators: list[str]  # that join labels in a cell
    levels: bool  # whether the label columns are the levels of a class tree


@dataclass(frozen=True)
class LeftOutRows:
    """The rows that were left out for one reason."""

    rows: int
    first: list[Message]  # where the first few are


@dataclass(frozen=True)
class ReadSummary:
    read: list[SourceSummary]
    columns: dict[str, str]  # what each was taken as
    left_out: dict[str, LeftOutRows]  # by reason
    notes: list[Message]
    formats: dict[str, str] | None = optional_key()  # an example for each column of numbers or dates
    label_format: LabelFormat | None = optional_key()


def with_sheet(source: Place, sheet: str | None) -> Place:
    """A source names its sheet only if the workbook has several."""
    if sheet is None or str(source).endswith(str(IN_SHEET(source="", sheet=sheet))):
        return source
    return IN_SHEET(source=source, sheet=sheet)


def sources_read(batches: Iterable[tuple["Records", int]]) -> tuple[list[SourceSummary], list[Message]]:
    """From batches and their sizes: each source's rows and encodings, and the readers' notes."""
    sources: dict[Place, SourceSummary] = {}
    notes: dict[Message, None] = {}
    for records, rows in batches:
        before = sources.get(records.source) or SourceSummary(records.source, 0, [])
        encodings = list(dict.fromkeys([*before.encodings, *records.encodings]))
        sources[records.source] = SourceSummary(records.source, before.rows + rows, encodings, sheet=records.sheet)
        notes |= dict.fromkeys(records.notes)
    return list(sources.values()), list(notes)
