"""The true labels of a batch, the rows that have none, and how to show a row."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.cells import as_text, from_numpy
from fenlei.core.errors import listed, require
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.features.labels import Cell, Labelling
from fenlei.features.schema.columns import Columns, column
from fenlei.formats import Data, paths_in
from fenlei.metrics.intervals import Result
from fenlei.metrics.outcomes import label_matrix

PLACES = 5
EXCERPT = 210  # bytes, which is about as long a line in any script


@dataclass(frozen=True)
class LeftOut:
    """For each reason, how many rows and where the first are, as in a training summary. Batches add with `+`."""

    reasons: dict[str, Result] = field(default_factory=dict)

    def __add__(self, other: "LeftOut") -> "LeftOut":
        reasons = dict(self.reasons)
        for reason, note in other.reasons.items():
            known = reasons.get(reason, {"rows": 0, "first": []})
            reasons[reason] = {"rows": known["rows"] + note["rows"], "first": (known["first"] + note["first"])[:PLACES]}
        return LeftOut(reasons)


def read_labels(
    records: Records, codes: Ints, cells: list[Cell], labelling: Labelling, numbering: dict[str, int]
) -> tuple[Sparse, Bools, LeftOut]:
    """Rows x labels, from `label_cells`; which rows are labelled; and why the others are not."""
    parsed, reasons_of = labelling.parse(cells)
    if not labelling.multilabel:
        parsed = [labels[:1] for labels in parsed]
    faults = {code: f": {why}" for code, why in reasons_of.items()}
    blank = np.array(
        [not labels and (cell == "" or not labelling.multilabel) for cell, labels in zip(cells, parsed, strict=True)]
    )
    faulty = np.isin(codes, list(faults))
    unreadable = np.isin(np.arange(len(codes)), list(records.problems)) & blank[codes]
    reasons = {}
    unusable = {
        "unreadable": unreadable,
        "not a class number": faulty,
        "no label": blank[codes] & ~faulty & ~unreadable,
    }
    for reason, which in unusable.items():
        if len(rows := np.flatnonzero(which)):
            whys = {
                row: f": {records.problems[row]}" if unreadable[row] else faults.get(codes[row], "")
                for row in rows[:PLACES].tolist()
            }
            reasons[reason] = {"rows": len(rows), "first": [records.place(row) + why for row, why in whys.items()]}
    return label_matrix(parsed, numbering).take(codes), ~blank[codes] & ~faulty, LeftOut(reasons)


def require_labelled(rows: int, data: Data, left_out: LeftOut, option: str) -> None:
    first = "".join(f" ({note['first'][0]})" for note in list(left_out.reasons.values())[:1])
    sources = listed(paths_in(data)) or "the data"
    require(rows, f"{sources}: no row has a true label{first}. Fill in the labels, or check {option}.")


def examples_at(batches: Iterable[Records], columns: Columns, wanted: Iterable[int]) -> dict[int, Result]:
    """For rows that are numbered from 0 through all the batches."""
    positions, first = np.unique(np.fromiter(wanted, int)), 0
    found: dict[int, Result] = {}
    for records in batches:
        if len(own := positions[(positions >= first) & (positions < first + len(records))]):
            found.update(zip(own.tolist(), examples(records, columns, own - first), strict=True))
        first += len(records)
    return found


def examples(records: Records, columns: Columns, rows: Ints) -> list[Result]:
    """Each row's id, and the start of its text or else its cells."""
    if not len(rows):
        return []
    ids = columns.ids(records)
    if columns.text:
        texts = columns.texts(records)
        spans = zip(texts.offsets[rows].tolist(), texts.offsets[rows + 1].tolist(), strict=True)
        shown = [
            texts.data[start : min(end, start + 4 * EXCERPT)].tobytes().decode(errors="ignore") for start, end in spans
        ]
    else:
        names = (*columns.categories, *columns.numbers)[:20]
        cells = {name: as_text(column(records, name).take(from_numpy(rows))).to_pylist() for name in names}
        shown = ["; ".join(f"{name} = {cells[name][at] or '?'}" for name in names) for at in range(len(rows))]
    return [{"id": str(ids[row]), "text": _shortened(text)} for row, text in zip(rows.tolist(), shown, strict=True)]


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line.encode()) <= EXCERPT else line.encode()[:EXCERPT].decode(errors="ignore") + "…"
