"""Which sheets of a workbook hold the records."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fenlei.core.errors import AmbiguityError, InputError, Question
from fenlei.core.headings import LABEL_NAMES, TEXT_NAMES, heading
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import IN_SHEET
from fenlei.core.notes.reading import SHEETS_CHOSEN
from fenlei.core.places import Place
from fenlei.features.schema.file_names import is_split_name
from fenlei.features.schema.matching import nearest
from fenlei.formats.layout import UNNAMED, ChosenSheet, Layout, Rows, SheetSample

CLEAR_LEAD = 3  # a table with this many times the rows of any other is the data, and the others are lists beside it

_ABOUT = re.compile(
    r".*(说明|說明|须知|封面|目录|示例|样例|字典|对照表|代码表|选项)"
    r"|(read ?me|cover|instructions?|about|contents|legend|codebook|lookups?|(data )?dictionary)( sheet| page)?"
)

_WHICH_TO_LEARN_FROM = Message("{place}: which of the sheets {names} are to be learned from? Name each with --sheet.")
_NO_SUCH_SHEET = Message("{place} has no sheet {name!r}. Give --sheet one of: {names}.")
_WHICH_SHEETS = Message(
    "{place}: which sheets hold the records? These have different columns: {sheets}. "
    "Name each that is to be read with --sheet."
)


class Wanted(NamedTuple):
    """Headings that tell the data from other tables."""

    inputs: set[str]  # that a model or an option names; a sheet needs them all
    label: set[str]  # that a model or an option names
    sheets: set[str]  # that a model was trained on, which are data whatever they are called
    training: bool


class _Table(NamedTuple):
    chosen: ChosenSheet
    name: str
    rows: int
    headings: frozenset[str]


def choose_sheets(
    sheets: Sequence[SheetSample],
    layout_of: Callable[[Rows, Place], Layout],
    *,
    named: Sequence[str],
    wanted: Wanted,
    where: Place,
) -> list[ChosenSheet]:
    """Those that are `named`, or else every visible sheet that holds the same table."""
    filled = [at for at, sheet in enumerate(sheets) if sheet.height and sheet.visible]
    tables = []
    for at in sorted({_number(sheets, name, where) for name in named}) or filled:
        sheet = sheets[at]
        source = IN_SHEET(source=where, sheet=sheet.name) if len(filled) > 1 or named else where
        layout = layout_of(sheet.rows, source)
        if sheet.height > layout.start:
            headings = frozenset(heading(name) for name in layout.names if not name.startswith(UNNAMED))
            tables.append(_Table(ChosenSheet(at, source, layout), sheet.name, sheet.height - layout.start, headings))
    if named or len(filled) < 2 or not tables:
        return [table.chosen for table in tables]
    data = _data(tables, wanted, where)
    if wanted.training and len(data) > 1 and any(is_split_name(table.name) for table in data):
        names = [table.name for table in data]
        raise AmbiguityError(
            _WHICH_TO_LEARN_FROM(place=where, names=listed(names)),
            Question("sheet", names),
        )
    chosen = [table.chosen for table in data]
    if others := [sheets[at].name for at in filled if at not in {sheet.number for sheet in chosen}]:
        read = listed(table.name for table in data)
        note = SHEETS_CHOSEN(source=where, read=read, others=listed(others))
        chosen[0] = chosen[0]._replace(layout=replace(chosen[0].layout, notes=(*chosen[0].layout.notes, note)))
    return chosen


def _number(sheets: Sequence[SheetSample], name: str, where: Place) -> int:
    by_name = [at for at, sheet in enumerate(sheets) if heading(sheet.name) == heading(name)]
    found = by_name or [at for at in range(len(sheets)) if str(at + 1) == name]
    if not found:
        names = [sheet.name for sheet in sheets]
        raise InputError(
            _NO_SUCH_SHEET(place=where, name=name, names=listed(names, 30)),
            Question("sheet", names),
        )
    return found[0]


def _data(tables: list[_Table], wanted: Wanted, where: Place) -> list[_Table]:
    most_rows = max(table.rows for table in tables)
    about = {name for table in tables if _ABOUT.fullmatch(name := heading(table.name))} - wanted.sheets
    tables = [table for table in tables if table.rows == most_rows or heading(table.name) not in about]
    headed = [table for table in tables if table.chosen.layout.header]
    holding = [table for table in headed if wanted.inputs and wanted.inputs <= table.headings]
    if holding and not wanted.training:
        return _unless_renamed(holding, tables, inputs=wanted.inputs, where=where)
    labelled = _having(holding or headed, wanted.label or set(LABEL_NAMES)) if wanted.training else []
    if holding:
        return labelled or holding
    likely = _having(labelled, set(TEXT_NAMES)) or (labelled if wanted.label else []) or tables
    largest = max(likely, key=lambda table: table.rows)
    same = [table for table in likely if _are_alike(table, largest)]
    rivals = [table for table in likely if table not in same and _could_be_instead(table, largest)]
    # A list of the classes has a text and a label too, beside data whose headings are not the usual ones.
    texts, rows = largest.headings.intersection(TEXT_NAMES), sum(table.rows for table in same)
    rivals += [table for table in tables if table.rows > CLEAR_LEAD * rows and not table.headings & texts]
    if rivals:
        raise _which([*same, *rivals], where)
    return same


def _could_be_instead(table: _Table, largest: _Table) -> bool:
    """A summary has no text, and a page of notes has no header."""
    lacks_text = largest.headings.intersection(TEXT_NAMES) and not table.headings.intersection(TEXT_NAMES)
    lacks_header = largest.chosen.layout.header and not table.chosen.layout.header
    return CLEAR_LEAD * table.rows > largest.rows and not (lacks_text or lacks_header)


def _having(tables: list[_Table], headings: set[str]) -> list[_Table]:
    return [table for table in tables if table.headings & headings]


def _are_alike(table: _Table, other: _Table) -> bool:
    """A later month may have gained a column of remarks."""
    if bool(table.chosen.layout.header) != bool(other.chosen.layout.header):
        return False
    telling = {*TEXT_NAMES, *LABEL_NAMES}
    if other.headings.intersection(TEXT_NAMES):
        return table.headings & telling == other.headings & telling
    return table.headings >= other.headings if other.chosen.layout.header else table.headings == other.headings


def _unless_renamed(holding: list[_Table], tables: list[_Table], *, inputs: set[str], where: Place) -> list[_Table]:
    """A sheet of like size whose text has another heading may be one more month, or be the data beside its cover."""
    rows = max(table.rows for table in holding)
    texts = set(TEXT_NAMES) if len(inputs) == 1 or inputs.intersection(TEXT_NAMES) else set()
    rivals = [
        table
        for table in tables
        if table not in holding and CLEAR_LEAD * table.rows > rows
        if table.headings & texts or all(nearest(name, table.headings) for name in inputs - table.headings)
    ]
    if rivals:
        raise _which([*holding, *rivals], where)
    return holding


def _which(tables: list[_Table], where: Place) -> AmbiguityError:
    tables = sorted(tables, key=lambda table: table.chosen.number)
    described = (
        Message("{sheet} ({columns})", sheet=table.name, columns=listed(table.chosen.layout.names, 4))
        for table in tables
    )
    return AmbiguityError(
        _WHICH_SHEETS(place=where, sheets=listed(described)),
        Question("sheet", [table.name for table in tables]),
    )
