"""What a writer of predictions is asked for."""

from collections.abc import Iterable
from dataclasses import dataclass

from fenlei.core.predictions import Predictions
from fenlei.core.records import Records

Results = Iterable[tuple[Records, Predictions]]


@dataclass(frozen=True)
class WriteOptions:
    candidates: bool = False  # whether a table gets a column of candidates; JSON always has them
    names: bool = True  # whether a table gets a column of the classes' names, where the answers have any
    with_input: bool = False  # whether JSON objects also carry the input's columns; tables always do
    scheme: str | None = None  # the kind of class numbers, for catalogue records: clc, ddc or lcc
    shelf_numbers: tuple[str, ...] | None = None  # the only numbers that a catalogue record may gain
    separator: str = "|"  # between several labels in a cell
