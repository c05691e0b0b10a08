"""The parts of a report. The terminal and the page each show them in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Row = Sequence[str]


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"  # or lead, warning or aside; an aside explains, and only the page has room for it


class Tile(NamedTuple):
    title: str
    value: str
    remark: str = ""


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Row]
    left: int = 1  # how many columns are set left


@dataclass(frozen=True)
class HeatMap:
    """Rows are true classes, and the first columns are the same classes as answers."""

    corner: str
    truths: Sequence[str]
    answers: Sequence[str]
    cells: Sequence[Sequence[int]]


class Line(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: str = "line"  # or dots, point or guide
    band: Sequence[Sequence[float]] = ()  # each point's interval


class Chart(NamedTuple):
    title: str
    x_title: str
    y_title: str
    lines: Sequence[Line]
    caption: str
    whole: bool = True  # whether the vertical axis runs from 0 to 100%, however little of that is used
    ticks: Sequence[str] = ()  # names for x = 0, 1, 2...; without them, x is a share


@dataclass(frozen=True)
class Charts:
    charts: Sequence[Chart]


class Bar(NamedTuple):
    name: str
    value: float
    interval: Sequence[float]
    text: str
    strong: bool


@dataclass(frozen=True)
class Bars:
    bars: Sequence[Bar]


class MistakeCard(NamedTuple):
    title: str
    size: str
    examples: Sequence[tuple[str, str]]  # what names a row, and its text


@dataclass(frozen=True)
class Mistakes:
    mistakes: Sequence[MistakeCard]


Block = Text | Tiles | Table | HeatMap | Charts | Bars | Mistakes


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    brief: bool = True  # whether the terminal shows it too


class Report(NamedTuple):
    title: str
    subtitle: str
    language: str
    sections: Sequence[Section]  # the first is the summary
