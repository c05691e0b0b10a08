"""Which rows take part, and with which labels."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools, Ints
from fenlei.core.errors import InputError, listed
from fenlei.core.sparse import Sparse
from fenlei.corpus import class_name_rows
from fenlei.corpus.counting import Sheet
from fenlei.features.labels import Cell, Labelling


class RowIndex:
    """All the rows, in the order in which they were read. The last `held_sheets` batches are only to be scored."""

    def __init__(self, sheets: Sequence[Sheet], held_sheets: int) -> None:
        self.sheets = sheets
        self.firsts = np.cumsum([0] + [len(sheet.sizes) for sheet in sheets])
        self.held = np.arange(self.firsts[-1]) >= self.firsts[len(sheets) - held_sheets]
        self.named = np.repeat(
            [sheet.origin.source == class_name_rows.SOURCE for sheet in sheets], np.diff(self.firsts)
        )
        self.used = np.ones(len(self.held), bool)
        self.notes: list[str] = []
        self.left_out: dict[str, dict[str, Any]] = {}
        numbering: dict[Cell, int] = {}
        codes = ([numbering.setdefault(cell, len(numbering)) for cell in sheet.label_cells] for sheet in sheets)
        self.codes = np.concatenate(
            [np.array(own)[sheet.label_codes] for own, sheet in zip(codes, sheets, strict=True)]
        )
        self.cells = list(numbering)

    def joined(self, name: str) -> Array:
        return np.concatenate([getattr(sheet, name) for sheet in self.sheets])

    def place(self, row: int) -> str:
        batch = bisect_right(self.firsts, row) - 1
        return self.sheets[batch].origin.place(row - int(self.firsts[batch]))

    @cached_property
    def ids(self) -> list[str]:
        """Own ids, or else the files' relative paths, or else the rows' numbers."""
        spans = zip(self.sheets, self.firsts.tolist(), self.firsts[1:].tolist(), strict=False)
        return [
            str(name)
            for sheet, first, end in spans
            for name in sheet.ids or sheet.origin.names or range(first + 1, end + 1)
        ]

    def leave_out(self, rows: Bools, reason: str, details: Sequence[str] = ()) -> None:
        if len(found := np.flatnonzero(rows & self.used)):
            places = details or [self.place(row) for row in found[:3].tolist()]
            self.left_out[reason] = {"rows": len(found), "first": list(places[:20])}
            self.used &= ~rows

    def leave_out_unusable(self, needs_terms: bool) -> None:
        problems = {
            int(first) + row: why
            for sheet, first in zip(self.sheets, self.firsts, strict=False)
            for row, why in sheet.origin.problems.items()
        }
        unreadable = np.zeros(len(self.used), bool)
        unreadable[list(problems)] = True
        self.leave_out(
            unreadable & ~self.held, "unreadable", [f"{self.place(row)}: {why}" for row, why in problems.items()]
        )
        self.leave_out(np.array([cell == "" for cell in self.cells])[self.codes], "no label")
        self.leave_out(self._replaced(), "replaced by a corrected row with the same id")
        if needs_terms:
            self.leave_out((self.joined("sizes") == 0) & ~self.held, "no text")

    def _replaced(self) -> Bools:
        """Only rows that came back from `predict` replace others: two ordinary files may both count from 1."""
        replaced = np.zeros(len(self.used), bool)
        if not any(sheet.corrected for sheet in self.sheets):
            return replaced
        originals: dict[str, list[int]] = defaultdict(list)
        corrections: dict[str, list[int]] = defaultdict(list)
        for sheet, first in zip(self.sheets, self.firsts.tolist(), strict=False):
            for row, identity in enumerate(sheet.ids or (), first):
                if identity and self.used[row] and not self.held[row]:
                    (corrections if sheet.corrected else originals)[identity].append(row)
        pairs = [(old, rows[-1]) for name, rows in corrections.items() for old in originals[name] + rows[:-1]]
        old, new = np.array(pairs, int).reshape(-1, 2).T
        alike = self._alike(old, new)
        if len(alike) > 1 and alike.mean() < 0.5:  # new data that is numbered from 1 again
            example = self.place(new[~alike][0])
            self.notes.append(f"Corrected rows share ids with quite different rows, so both were kept: {example}.")
            old = old[alike]
        elif shared := [name for name in corrections if len(originals[name]) > 1]:
            raise InputError(
                f"{self.place(corrections[shared[0]][-1])} corrects the id {shared[0]!r}, which several rows have. "
                "Make the ids distinct, or name another column with --id."
            )
        replaced[old] = True
        return replaced

    def _alike(self, some: Ints, others: Ints) -> Bools:
        sketches, fingerprints = self.joined("sketches"), self.joined("fingerprints")
        agreeing = (sketches[some] == sketches[others]).sum(axis=1)
        return (fingerprints[some] == fingerprints[others]) | (agreeing > sketches.shape[1] / 2)

    def label(self, labelling: Labelling, declared: Sequence[str]) -> tuple[list[str], list[str], Sparse]:
        """The classes of the training rows; those that only held rows have; and rows x both."""
        parsed: list[tuple[str, ...]] = []
        faults: dict[int, str] = {}
        for code, cell in enumerate(self.cells):
            try:
                parsed.append(labelling.labels(cell) if cell else ())
            except InputError as error:
                parsed.append(())
                faults[code] = str(error)
        faulty = np.isin(self.codes, list(faults)) & self.used
        details = [
            f"{self.place(row)}: {faults[self.codes[row]]}"
            for row in np.flatnonzero(faulty & ~self.named)[:20].tolist()
        ]
        self.used &= ~(faulty & self.named)
        self.leave_out(faulty, "not a class number", details)

        def names(rows: Bools) -> set[str]:
            return {name for code in np.unique(self.codes[rows]).tolist() for name in parsed[code]}

        classes = sorted(names(self.used & ~self.held) | set(declared))
        unseen = sorted(names(self.used & self.held) - set(classes))
        if len(classes) < 2 or not (self.used & ~self.held & ~self.named).any():
            sources = listed(dict.fromkeys(sheet.origin.source for sheet in self.sheets))
            found = (
                f"every usable row has the class {classes[0]!r}" if len(classes) == 1 else "no row can be learned from"
            )
            reasons = "".join(
                f" Left out, {reason}: {note['rows']} ({note['first'][0]})." for reason, note in self.left_out.items()
            )
            raise InputError(f"{sources}: {found}.{reasons} Training needs rows of two classes or more; check --label.")
        numbering = {name: code for code, name in enumerate(classes + unseen)}
        lists = [[numbering[name] for name in labels if name in numbering] for labels in parsed]
        return classes, unseen, Sparse.from_lists(lists, len(numbering)).take(self.codes)
