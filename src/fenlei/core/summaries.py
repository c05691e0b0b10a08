"""What was read, and what was left out of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fenlei.core.json_values import optional_key
from fenlei.core.messages import listed

if TYPE_CHECKING:
    from fenlei.core.records import Records

SOURCES_SHOWN = 20  # on a terminal


@dataclass(frozen=True)
class SourceSummary:
    source: str
    rows: int
    encodings: list[str]
    sheet: str | None = optional_key()


@dataclass(frozen=True)
class ColumnsRead:
    """What a model read of one file or sheet."""

    source: str
    columns: dict[str, str]  # each one's role, under the file's own name for it
    sheet: str | None = optional_key()

    def __str__(self) -> str:
        columns = listed((f"{name} ({role})" for name, role in self.columns.items()), 12)
        return f"Read from {with_sheet(self.source, self.sheet)}: {columns}"


@dataclass(frozen=True)
class LabelFormat:
    multilabel: bool
    separators: list[str]  # that join labels in a cell
    levels: bool  # whether the label columns are the levels of a class tree


@dataclass(frozen=True)
class LeftOutRows:
    """The rows that were left out for one reason."""

    rows: int
    first: list[str]  # where the first few are


@dataclass(frozen=True)
class ReadSummary:
    read: list[SourceSummary]
    columns: dict[str, str]  # what each was taken as
    left_out: dict[str, LeftOutRows]  # by reason
    notes: list[str]
    formats: dict[str, str] | None = optional_key()  # an example for each column of numbers or dates
    label_format: LabelFormat | None = optional_key()


def with_sheet(source: str, sheet: str | None) -> str:
    """A source names its sheet only if the workbook has several."""
    return source if sheet is None or source.endswith(f", sheet {sheet}") else f"{source}, sheet {sheet}"


def sources_read(batches: Iterable[tuple["Records", int]]) -> tuple[list[SourceSummary], list[str]]:
    """From batches and their sizes: each source's rows and encodings, and the readers' notes."""
    sources: dict[str, SourceSummary] = {}
    notes: dict[str, None] = {}
    for records, rows in batches:
        before = sources.get(records.source) or SourceSummary(records.source, 0, [])
        encodings = list(dict.fromkeys([*before.encodings, *records.encodings]))
        sources[records.source] = SourceSummary(records.source, before.rows + rows, encodings, sheet=records.sheet)
        notes |= dict.fromkeys(records.notes)
    return list(sources.values()), list(notes)
