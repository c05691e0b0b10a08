"""The true labels of a batch, and the rows that have none."""

from dataclasses import dataclass, field

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import DATA_IN_MEMORY, PROBLEM_AT
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.core.summaries import LeftOutRows
from fenlei.features.label_cells import Cell
from fenlei.features.labels import Labelling
from fenlei.formats import Data, paths_in
from fenlei.metrics.outcomes import label_matrix

PLACES = 5
NO_LABELS = Message("{sources}: no row has a true label. Fill in the labels, or check {option}.")
NO_LABELS_AS_AT = Message("{sources}: no row has a true label ({place}). Fill in the labels, or check {option}.")


@dataclass(frozen=True)
class LeftOut:
    """For each reason, how many rows and where the first are, as in a training summary. Batches add with `+`."""

    reasons: dict[str, LeftOutRows] = field(default_factory=dict)

    def __add__(self, other: "LeftOut") -> "LeftOut":
        reasons = dict(self.reasons)
        for reason, added in other.reasons.items():
            known = reasons.get(reason, LeftOutRows(0, []))
            reasons[reason] = LeftOutRows(known.rows + added.rows, (known.first + added.first)[:PLACES])
        return LeftOut(reasons)


def read_labels(
    records: Records, codes: Ints, cells: list[Cell], labelling: Labelling, numbering: dict[str, int]
) -> tuple[Sparse, Bools, LeftOut]:
    """Rows x labels, from `label_cells`; which rows are labelled; and why the others are not."""
    parsed, faults = labelling.parse(cells)
    if not labelling.multilabel:
        parsed = [labels[:1] for labels in parsed]
    blank = np.array([labelling.is_missing(cell) or not (cell or labelling.multilabel) for cell in cells])
    faulty = np.isin(codes, list(faults))
    is_blank, unreadable = blank[codes], np.zeros(len(codes), bool)
    unreadable[list(records.problems)] = True
    unreadable &= is_blank
    reasons = {}
    unusable = {
        "unreadable": unreadable,
        "not a class number": faulty,
        "no label": is_blank & ~faulty & ~unreadable,
    }
    for reason, which in unusable.items():
        if len(rows := np.flatnonzero(which)):
            places = [
                _place(records, row, records.problems[row] if unreadable[row] else faults.get(codes[row]))
                for row in rows[:PLACES].tolist()
            ]
            reasons[reason] = LeftOutRows(len(rows), places)
    return label_matrix(parsed, numbering).take(codes), ~is_blank & ~faulty, LeftOut(reasons)


def require_labelled(rows: int, data: Data, *, left_out: LeftOut, option: str) -> None:
    if rows:
        return
    sources, reasons = listed(paths_in(data)) or DATA_IN_MEMORY, list(left_out.reasons.values())
    if reasons:
        raise InputError(NO_LABELS_AS_AT(sources=sources, place=reasons[0].first[0], option=option))
    raise InputError(NO_LABELS(sources=sources, option=option))


def _place(records: Records, row: int, problem: Message | None) -> Message:
    return PROBLEM_AT(place=records.place(row), problem=problem) if problem else records.place(row)
