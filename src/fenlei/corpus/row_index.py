"""Which rows take part, and with which labels."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise, starmap

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys
from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import PROBLEM_AT
from fenlei.core.records import row_ids
from fenlei.core.sentences import sentences
from fenlei.core.summaries import LEFT_OUT_REASONS, LeftOutRows
from fenlei.corpus import class_name_rows
from fenlei.corpus.corrections import apply_corrections
from fenlei.corpus.counting import BatchIndex
from fenlei.features.label_cells import Cell
from fenlei.features.label_matrix import Labels
from fenlei.features.labels import Labelling

SHOWN_PLACES = 3
SHOWN_FAULTS = 20
_LEFT_OUT = Message("Left out, {reason}: {rows} ({first}).")


class RowIndex:
    """All the rows, in the order in which they were read. The last `held_batches` are only to be scored."""

    def __init__(self, batches: Sequence[BatchIndex], held_batches: int) -> None:
        self.batches = batches
        sizes = [len(batch.sizes) for batch in batches]
        self.firsts = np.cumsum([0, *sizes])
        self.held = np.arange(len(self)) >= self.firsts[len(batches) - held_batches]
        self.named = np.repeat([batch.origin.source == class_name_rows.SOURCE for batch in batches], sizes)
        self.used = np.ones(len(self), bool)
        self.representative = np.ones(len(self), bool)
        self.notes: list[Message] = []
        self.left_out: dict[str, LeftOutRows] = {}
        self.codes, self.cells = _merged_label_cells(batches)

    def __len__(self) -> int:
        return int(self.firsts[-1])

    @property
    def sizes(self) -> Ints:
        return np.concatenate([batch.sizes for batch in self.batches])

    @property
    def fingerprints(self) -> Keys:
        return np.concatenate([batch.fingerprints for batch in self.batches])

    @property
    def sketches(self) -> Array:
        return np.concatenate([batch.sketches for batch in self.batches])

    @property
    def weights(self) -> Floats:
        return np.concatenate([np.ones(len(own.sizes)) if own.weights is None else own.weights for own in self.batches])

    def spans(self) -> Iterator[tuple[BatchIndex, slice]]:
        """Each batch with its rows."""
        return zip(self.batches, starmap(slice, pairwise(self.firsts.tolist())), strict=True)

    @property
    def labelled(self) -> Bools:
        return np.array([cell != "" for cell in self.cells])[self.codes]

    @cached_property
    def ids(self) -> list[str]:
        ids: list[str] = []
        for batch in self.batches:
            numbers = range(len(ids) + 1, len(ids) + 1 + len(batch.sizes))
            ids += map(str, row_ids(batch.ids, batch.origin.names, numbers))
        return ids

    def kept(self, number: int) -> list[str]:
        """The cells of one kept column. The rows of a scheme's names have none."""
        by_batch = (batch.kept[number] if batch.kept else [""] * len(batch.sizes) for batch in self.batches)
        return [cell for cells in by_batch for cell in cells]

    def place(self, row: int) -> Message:
        batch = bisect_right(self.firsts, row) - 1
        return self.batches[batch].origin.place(row - int(self.firsts[batch]))

    def leave_out(self, rows: Bools, reason: str, details: Sequence[Message] = ()) -> None:
        found = np.flatnonzero(rows & self.used)
        if len(found):
            places = details or [self.place(row) for row in found[:SHOWN_PLACES].tolist()]
            self.left_out[reason] = LeftOutRows(len(found), list(places[:SHOWN_FAULTS]))
            self.used &= ~rows

    def leave_out_unusable(self, *, needs_terms: bool, needs_labels: bool) -> None:
        problems = {
            int(first) + row: why
            for batch, first in zip(self.batches, self.firsts, strict=False)
            for row, why in batch.origin.problems.items()
        }
        unreadable = np.zeros(len(self), bool)
        unreadable[list(problems)] = True
        details = [
            PROBLEM_AT(place=self.place(row), problem=why) for row, why in islice(problems.items(), SHOWN_FAULTS)
        ]
        self.leave_out(unreadable & ~self.held, "unreadable", details)
        self.leave_out(~self.labelled if needs_labels else ~self.labelled & self.held, "no label")
        replaced, self.representative, notes = apply_corrections(self)
        self.notes += notes
        self.leave_out(replaced, "replaced by a corrected row with the same id")
        self.leave_out(~(self.weights > 0), "no weight")
        if needs_terms:
            self.leave_out((self.sizes == 0) & ~self.held, "no text")

    def read_labels(self, labelling: Labelling, declared: Sequence[str]) -> Labels:
        """Of every row. Those whose label is no class number are left out."""
        parsed, faults = labelling.parse(self.cells)
        faulty = np.isin(self.codes, list(faults)) & self.used
        self.used &= ~(faulty & self.named)
        shown = np.flatnonzero(faulty & ~self.named)[:SHOWN_FAULTS].tolist()
        details = [PROBLEM_AT(place=self.place(row), problem=faults[self.codes[row]]) for row in shown]
        self.leave_out(faulty, "not a class number", details)
        codes = np.where(self.used & self.labelled, self.codes, -1)
        return Labels.of(labelling, parsed, codes, held=self.held, declared=declared)

    def require_two_classes(self, classes: Sequence[str]) -> None:
        if len(classes) >= 2 and (self.used & ~self.held & ~self.named).any():
            return
        sources = listed(dict.fromkeys(batch.origin.source for batch in self.batches))
        if len(classes) == 1:
            cause = Message("{sources}: every usable row has the class {name!r}.", sources=sources, name=classes[0])
        else:
            cause = Message("{sources}: no row can be learned from.", sources=sources)
        left_out = (
            _LEFT_OUT(reason=LEFT_OUT_REASONS[why], rows=rows.rows, first=rows.first[0])
            for why, rows in self.left_out.items()
        )
        remedy = Message("Training needs rows of two classes or more; check --label.")
        raise InputError(sentences(cause, *left_out, remedy))


def _merged_label_cells(batches: Sequence[BatchIndex]) -> tuple[Ints, list[Cell]]:
    """Each row's code, and the distinct cells of all the batches."""
    numbering: dict[Cell, int] = {}
    codes = []
    for batch in batches:
        own = np.array([numbering.setdefault(cell, len(numbering)) for cell in batch.label_cells])
        codes.append(own[batch.label_codes])
    return np.concatenate(codes), list(numbering)
