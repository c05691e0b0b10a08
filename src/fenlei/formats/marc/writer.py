"""Catalogue records written back with their accepted numbers."""

from collections.abc import Iterator
from pathlib import Path

from fenlei.core.errors import require
from fenlei.core.predictions import ACCEPTED, Predictions
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.marc import iso2709_writer, marcxml_writer
from fenlei.formats.marc.entries import Change, Entry
from fenlei.formats.marc.fields import SCHEMES
from fenlei.formats.marc.suggestions import Suggestion, fields_for


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> None:
    syntax = marcxml_writer if suffix.endswith("xml") else iso2709_writer
    with path.open("wb") as file:
        syntax.write(_changes(results, write_options.scheme), file)


def _changes(results: Results, scheme: str | None) -> Iterator[Change]:
    for records, predictions in results:
        require(
            isinstance(records.original, list) and isinstance(records.original[0], Entry),
            f"MARC is written only from MARC records, and {records.source} is not MARC or only some rows were "
            "asked for. Write a .csv or .xlsx file.",
        )
        require(
            scheme in SCHEMES,
            "This model's labels are not class numbers, so they have no field in MARC. "
            "Train it with --taxonomy clc, ddc or lcc, or write a .csv or .xlsx file.",
        )
        for row, entry in enumerate(records.original):
            suggestions = [] if entry.problem else _accepted(predictions, row)
            added = fields_for(entry.record, str(scheme), suggestions) if suggestions else []
            yield Change(entry, added, records.place(row))


def _accepted(predictions: Predictions, row: int) -> list[Suggestion]:
    if predictions.status[row] != ACCEPTED:
        return []
    chosen = predictions.chosen[row]
    numbers = [predictions.classes[code] for code in predictions.ranked[row, chosen].tolist()]
    return list(map(Suggestion, numbers, predictions.probabilities[row, chosen].tolist()))
