"""Each row's true labels beside its answers, for one label a row or several."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys, scramble
from fenlei.core.sparse import Sparse
from fenlei.metrics.confusion import Confusion, Counts, Pair


class Entries(NamedTuple):
    """The labels on one side, and whether the other side has them too."""

    rows: Ints
    labels: Ints
    shared: Bools


def label_matrix(lists: Sequence[Collection[str]], numbering: dict[str, int]) -> Sparse:
    """Rows x labels. A new label joins `numbering`."""
    codes = [[numbering.setdefault(name, len(numbering)) for name in labels] for labels in lists]
    return Sparse.from_lists(codes, len(numbering))


@dataclass(frozen=True, eq=False)
class Outcomes:
    names: tuple[str, ...]
    truths: Sparse
    answers: Sparse
    multilabel: bool

    @classmethod
    def of(cls, names: Sequence[str], truths: Sparse, answers: Sparse, multilabel: bool) -> "Outcomes":
        """From matrices that were made while the labels were still being numbered."""
        truths, answers = (replace(side, width=len(names)).packed() for side in (truths, answers))
        return cls(tuple(names), truths, answers, multilabel)

    @classmethod
    def of_cells(cls, confusion: Confusion) -> tuple["Outcomes", Ints]:
        """With one label a row: a row for each cell, and the cells' sizes."""
        numbering = {name: code for code, name in enumerate(confusion.names)}
        pairs = sorted(confusion.cells, key=str)
        truths, answers = (
            label_matrix([() if name is None else (name,) for name in side], numbering)
            for side in zip(*pairs, strict=True)
        )
        return cls.of(list(numbering), truths, answers, False), np.array([confusion.cells[pair] for pair in pairs])

    @classmethod
    def stack(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """The first part's labels keep their codes."""
        numbering: dict[str, int] = {}
        truths, answers = [], []
        for part in parts:
            codes = np.array([numbering.setdefault(name, len(numbering)) for name in part.names], np.int32)
            truths.append(replace(part.truths, indices=codes[part.truths.indices]))
            answers.append(replace(part.answers, indices=codes[part.answers.indices]))
        return cls.of(list(numbering), Sparse.stack(truths), Sparse.stack(answers), parts[0].multilabel)

    def __len__(self) -> int:
        return len(self.truths)

    def take(self, rows: Array) -> "Outcomes":
        return replace(self, truths=self.truths.take(rows).packed(), answers=self.answers.take(rows).packed())

    @cached_property
    def sides(self) -> tuple[Entries, Entries]:
        """The truths, and the answers."""
        (true_rows, truths, _), (given_rows, answers, _) = self.truths.coordinates(), self.answers.coordinates()
        if self.multilabel:
            true_keys, given_keys = true_rows * len(self.names) + truths, given_rows * len(self.names) + answers
            found, right = np.isin(true_keys, given_keys), np.isin(given_keys, true_keys)
        else:
            found, right = self.answers.first()[true_rows] == truths, self.truths.first()[given_rows] == answers
        return Entries(true_rows, truths, found), Entries(given_rows, answers, right)

    @cached_property
    def overlap(self) -> Floats:
        """Each row's own F1. No label, rightly so, is a full match."""
        truths, sizes = self.sides[0], self.truths.lengths + self.answers.lengths
        hits = np.bincount(truths.rows[truths.shared], minlength=len(self))
        return np.where(sizes > 0, 2 * hits / np.maximum(sizes, 1), 1)

    @property
    def exact(self) -> Bools:
        return self.overlap == 1

    def keys(self) -> Keys:
        """Rows with the same truths and answers have the same key, however the labels are numbered."""
        hashes = np.array([crc32(name.encode()) << 32 | crc32(name.encode()[::-1]) for name in self.names], np.uint64)
        keys = np.zeros(len(self), np.uint64)
        for seed, side in enumerate(self.sides):
            np.add.at(keys, side.rows, scramble(hashes, seed)[side.labels])
        return keys

    def mistakes(self) -> list[Pair]:
        """Each row's first missed label and first false one."""
        firsts = np.full((2, len(self)), -1)
        for first, side in zip(firsts, self.sides, strict=True):
            rows, places = np.unique(side.rows[~side.shared], return_index=True)
            first[rows] = side.labels[~side.shared][places]
        names = [*self.names, None]
        return [(names[missed], names[false]) for missed, false in firsts.T.tolist()]

    def confusion(self) -> Confusion:
        names, width = [None, *self.names], len(self.names) + 1
        if self.multilabel:
            truths, answers = self.sides
            codes = truths.labels.astype(np.int64) + 1
            keys = np.concatenate([codes * width + codes * truths.shared, answers.labels[~answers.shared] + 1])
        else:
            keys = (self.truths.first().astype(np.int64) + 1) * width + self.answers.first() + 1
        cells = Counter({(names[key // width], names[key % width]): size for key, size in _tally(keys)})
        alone = Counter({names[code]: size for code, size in _tally(self.truths.first()[self.truths.lengths < 2] + 1)})
        return Confusion(cells, alone, len(self), int(self.exact.sum()), float(self.overlap.sum()))

    def counts(self, weights: Ints) -> Counts:
        """The counts of resamples x rows, where each row is drawn so many times."""
        truths, answers = self.sides
        shape = len(weights), len(self.names)

        def by_label(side: Entries, which: Bools) -> Floats:
            places = np.arange(shape[0])[:, None] * shape[1] + side.labels[which]
            return np.bincount(places.ravel(), weights[:, side.rows[which]].ravel(), np.prod(shape)).reshape(shape)

        tp, fp, fn = (
            by_label(truths, truths.shared),
            by_label(answers, ~answers.shared),
            by_label(truths, ~truths.shared),
        )
        return Counts(tp, fp, fn, *((weights * each).sum(axis=1) for each in (1, self.exact, self.overlap)))


def _tally(keys: Ints) -> list[tuple[int, int]]:
    values, sizes = np.unique(keys, return_counts=True)
    return list(zip(values.tolist(), sizes.tolist(), strict=True))
