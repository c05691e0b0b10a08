"""Catalogue records written back with their accepted numbers."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fenlei.core.errors import require
from fenlei.core.messages import Message, listed
from fenlei.core.notes.reading import TOO_SHORT_TO_SHELVE
from fenlei.core.predictions import ACCEPTED, Predictions
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.marc import iso2709_writer, marcxml_writer
from fenlei.formats.marc.entries import Change, Entry
from fenlei.formats.marc.fields import SCHEMES, has_number
from fenlei.formats.marc.suggestions import Suggestion, fields_for

_INPUT_NOT_MARC = Message(
    "MARC is written only from MARC records, and {source} is not MARC or only some rows were asked for. "
    "Write a .csv or .xlsx file."
)
_NOT_CLASS_NUMBERS = Message(
    "This model's labels are not class numbers, so they have no field in MARC. "
    "Write a .csv or .xlsx file. For MARC, train it with --taxonomy clc, ddc or lcc."
)


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> list[Message]:
    """Returns a note on the numbers that were too short to be written."""
    syntax = marcxml_writer if suffix.endswith("xml") else iso2709_writer
    too_short: Counter[str] = Counter()
    with path.open("wb") as file:
        syntax.write(_changes(results, write_options, too_short), file)
    numbers = listed(number for number, _ in too_short.most_common())
    return [TOO_SHORT_TO_SHELVE(count=too_short.total(), numbers=numbers)] if too_short else []


def _changes(results: Results, write_options: WriteOptions, too_short: Counter[str]) -> Iterator[Change]:
    scheme, shelf_numbers = write_options.scheme, write_options.shelf_numbers
    allowed = None if shelf_numbers is None else set(shelf_numbers)
    for records, predictions in results:
        require(
            isinstance(records.original, list) and isinstance(records.original[0], Entry),
            _INPUT_NOT_MARC(source=records.source),
        )
        require(scheme in SCHEMES, _NOT_CLASS_NUMBERS)
        for row, entry in enumerate(records.original):
            needs_number = not entry.problem and not has_number(entry.record, str(scheme))
            suggestions = []
            for suggestion in _accepted(predictions, row) if needs_number else []:
                if allowed is None or suggestion.number in allowed:
                    suggestions.append(suggestion)
                else:
                    too_short[suggestion.number] += 1
            added = fields_for(entry.record, str(scheme), suggestions) if suggestions else []
            yield Change(entry, added, partial(records.place, row))


def _accepted(predictions: Predictions, row: int) -> list[Suggestion]:
    if predictions.status[row] != ACCEPTED:
        return []
    chosen = predictions.chosen[row]
    numbers = [predictions.classes[code] for code in predictions.ranked[row, chosen].tolist()]
    return list(map(Suggestion, numbers, predictions.probabilities[row, chosen].tolist()))
