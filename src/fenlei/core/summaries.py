"""What was read, and what was left out of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from fenlei.core.records import Records


@dataclass(frozen=True)
class SourceSummary:
    source: str
    rows: int
    encodings: list[str]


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


def sources_read(batches: Iterable[tuple[Records, int]]) -> tuple[list[SourceSummary], list[str]]:
    """From batches and their sizes: each source's rows and encodings, and the readers' notes."""
    sources: dict[str, SourceSummary] = {}
    notes: dict[str, None] = {}
    for records, rows in batches:
        before = sources.get(records.source) or SourceSummary(records.source, 0, [])
        encodings = list(dict.fromkeys([*before.encodings, *records.encodings]))
        sources[records.source] = SourceSummary(records.source, before.rows + rows, encodings)
        notes |= dict.fromkeys(records.notes)
    return list(sources.values()), list(notes)
