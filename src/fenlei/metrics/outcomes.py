"""Each row's true labels beside its answers. All that differs between single-label and multi-label data is here."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self
from zlib import crc32

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys, scramble
from fenlei.core.sparse import Sparse
from fenlei.metrics.confusion import Confusion, Counts, Matrix, Pair
from fenlei.metrics.intervals import quotient
from fenlei.metrics.weights import RowWeights, taken, total


class Entries(NamedTuple):
    """The labels on one side, and whether the other side has them too."""

    rows: Ints
    labels: Ints
    shared: Bools


class Sides(NamedTuple):
    truths: Entries
    answers: Entries


def label_matrix(lists: Sequence[Collection[str]], numbering: dict[str, int]) -> Sparse:
    """Rows x labels. A new label joins `numbering`."""
    codes = [[numbering.setdefault(name, len(numbering)) for name in labels] for labels in lists]
    return Sparse.from_lists(codes, len(numbering))


@dataclass(frozen=True, eq=False)
class Outcomes(ABC):
    names: tuple[str, ...]
    truths: Sparse
    answers: Sparse
    weights: RowWeights | None = None

    multilabel: ClassVar[bool]
    main_measure: ClassVar[str]  # what methods are ranked by
    main_test: ClassVar[str]  # and how a difference in it is tested

    @classmethod
    def of(cls, names: Sequence[str], truths: Sparse, answers: Sparse) -> Self:
        """From matrices that were made while the labels were still being numbered."""
        truths, answers = (replace(side, width=len(names)).packed() for side in (truths, answers))
        return cls(tuple(names), truths, answers)

    @staticmethod
    def stack(parts: Sequence["Outcomes"]) -> "Outcomes":
        """Of parts without weights. The first part's labels keep their codes."""
        numbering: dict[str, int] = {}
        truths, answers = [], []
        for part in parts:
            codes = np.array([numbering.setdefault(name, len(numbering)) for name in part.names], np.int32)
            truths.append(replace(part.truths, indices=codes[part.truths.indices]))
            answers.append(replace(part.answers, indices=codes[part.answers.indices]))
        return parts[0].of(list(numbering), Sparse.stack(truths), Sparse.stack(answers))

    def __len__(self) -> int:
        return len(self.truths)

    def take(self, rows: Array) -> Self:
        truths, answers = self.truths.take(rows).packed(), self.answers.take(rows).packed()
        return replace(self, truths=truths, answers=answers, weights=taken(self.weights, rows))

    @property
    def sampling_weights(self) -> Floats | None:
        return self.weights.sampling if self.weights else None

    @cached_property
    def sides(self) -> Sides:
        return Sides(self._entries(self.truths, self.answers), self._entries(self.answers, self.truths))

    @cached_property
    def row_f1(self) -> Floats:
        """No label, rightly so, is a full match."""
        truths, sizes = self.sides.truths, self.truths.lengths + self.answers.lengths
        hits = np.bincount(truths.rows[truths.shared], minlength=len(self))
        return np.where(sizes > 0, 2 * hits / np.maximum(sizes, 1), 1)

    @property
    def exact(self) -> Bools:
        return self.row_f1 == 1

    def keys(self) -> Keys:
        """Rows with the same truths, answers and sampling weight have the same key, however the labels are numbered."""
        hashes = np.array([crc32(name.encode()) << 32 | crc32(name.encode()[::-1]) for name in self.names], np.uint64)
        keys = np.zeros(len(self), np.uint64)
        for seed, side in enumerate(self.sides):
            np.add.at(keys, side.rows, scramble(hashes, seed)[side.labels])
        if self.sampling_weights is not None:
            keys += scramble(self.sampling_weights.view(np.uint64))
        return keys

    def mistake_codes(self) -> Ints:
        """Rows x 2: the first missed label and the first false one, or -1."""
        firsts = np.full((2, len(self)), -1)
        for first, side in zip(firsts, self.sides, strict=True):
            rows, places = np.unique(side.rows[~side.shared], return_index=True)
            first[rows] = side.labels[~side.shared][places]
        return firsts.T

    def mistakes(self) -> list[Pair]:
        names = [*self.names, None]
        return [(names[missed], names[false]) for missed, false in self.mistake_codes().tolist()]

    def confusion(self) -> Confusion:
        names = [None, *self.names]  # so a label's place is its code + 1
        rows, truths, answers = self._cells()
        keys = (truths.astype(np.int64) + 1) * len(names) + answers + 1
        cells = {divmod(key, len(names)): size for key, size in _value_counts(keys, taken(self.weights, rows))}
        alone = self.truths.lengths < 2
        lone_labels = _value_counts(self.truths.first()[alone], taken(self.weights, alone))
        return Confusion(
            cells=Counter({(names[truth], names[answer]): size for (truth, answer), size in cells.items()}),
            alone=Counter({names[code + 1]: size for code, size in lone_labels}),
            rows=total(np.ones(len(self), int), self.weights),
            exact=total(self.exact, self.weights),
            row_f1=total(self.row_f1, self.weights),
        )

    def squared_counts(self) -> Counts | None:
        """With each sampling weight squared, if there are any: intervals need these."""
        if self.weights is None or self.weights.sampling is None:
            return None
        return replace(self, weights=replace(self.weights, sampling=self.weights.squares)).confusion().counts()

    def counts(self, draws: Array) -> Counts:
        """The counts of each resample, from resamples x rows of how often each row is drawn."""
        truths, answers = self.sides
        if self.weights:
            draws = self.weights.scaled(draws)
        shape = len(draws), len(self.names)

        def by_label(side: Entries, which: Bools) -> Floats:
            places = np.arange(shape[0])[:, None] * shape[1] + side.labels[which]
            return np.bincount(places.ravel(), draws[:, side.rows[which]].ravel(), np.prod(shape)).reshape(shape)

        return Counts(
            tp=by_label(truths, truths.shared),
            fp=by_label(answers, ~answers.shared),
            fn=by_label(truths, ~truths.shared),
            rows=draws.sum(axis=1),
            exact=(draws * self.exact).sum(axis=1),
            row_f1=(draws * self.row_f1).sum(axis=1),
        )

    @abstractmethod
    def overall(self, counts: Counts, beta: float) -> dict[str, Floats]:
        """The measures over all classes, by name."""

    @abstractmethod
    def same_as_accuracy(self, counts: Counts) -> Collection[str]:
        """The measures that are the share of rows wholly right, and so need no bootstrap."""

    def bootstrap_rows(self, confusion: Confusion) -> tuple["Outcomes", Array]:
        """Distinct rows to resample and how many each stands for. These outcomes may be a sample of `confusion`'s."""
        (distinct,), sizes = distinct_rows([self])
        return distinct, sizes

    @abstractmethod
    def matrix(self, confusion: Confusion, rename: Callable[[str], str] = str) -> Matrix | None:
        """The confusion matrix, where there is such a thing."""

    @abstractmethod
    def mistake_sizes(self, confusion: Confusion) -> Counter[Pair]:
        """How many rows have each pair of a truth and an answer. Pairs that are right may be among them."""

    @abstractmethod
    def _entries(self, side: Sparse, other: Sparse) -> Entries: ...

    @abstractmethod
    def _cells(self) -> tuple[Ints, Ints, Ints]:
        """The row, the truth and the answer of each entry in the confusion matrix, with -1 for none."""


class SingleLabelOutcomes(Outcomes):
    multilabel = False
    main_measure = "accuracy"
    main_test = "mcnemar"

    def overall(self, counts: Counts, beta: float) -> dict[str, Floats]:
        measures = counts.averages(beta)
        return measures | {"balanced_accuracy": measures["macro_recall"]} | counts.agreement()

    def same_as_accuracy(self, counts: Counts) -> Collection[str]:
        every_row_is_answered = counts.fp.sum() == counts.fn.sum()
        if every_row_is_answered:
            return {"accuracy", "micro_precision", "micro_recall", "micro_f1", "micro_f_beta", "weighted_recall"}
        return {"accuracy"}

    def bootstrap_rows(self, confusion: Confusion) -> tuple[Outcomes, Array]:
        if self.sampling_weights is not None:
            return super().bootstrap_rows(confusion)
        numbering = {name: code for code, name in enumerate(confusion.names)}
        pairs = sorted(confusion.cells, key=str)
        truths, answers = (
            label_matrix([() if name is None else (name,) for name in side], numbering)
            for side in zip(*pairs, strict=True)
        )
        return self.of(list(numbering), truths, answers), np.array([confusion.cells[pair] for pair in pairs])

    def matrix(self, confusion: Confusion, rename: Callable[[str], str] = str) -> Matrix:
        return confusion.matrix(rename)

    def mistake_sizes(self, confusion: Confusion) -> Counter[Pair]:
        return confusion.cells

    def _entries(self, side: Sparse, other: Sparse) -> Entries:
        rows, labels, _ = side.coordinates()
        return Entries(rows, labels, other.first()[rows] == labels)

    def _cells(self) -> tuple[Ints, Ints, Ints]:
        return np.arange(len(self)), self.truths.first(), self.answers.first()


class MultiLabelOutcomes(Outcomes):
    multilabel = True
    main_measure = "micro_f1"
    main_test = "bootstrap"

    def overall(self, counts: Counts, beta: float) -> dict[str, Floats]:
        measures = counts.averages(beta)
        return measures | {"exact_match": measures["accuracy"], "document_f1": quotient(counts.row_f1, counts.rows)}

    def same_as_accuracy(self, counts: Counts) -> Collection[str]:
        return {"accuracy", "exact_match"}

    def matrix(self, confusion: Confusion, rename: Callable[[str], str] = str) -> None:
        return None

    def mistake_sizes(self, confusion: Confusion) -> Counter[Pair]:
        wrong = self.take(np.flatnonzero(~self.exact))
        if wrong.weights is None:
            return Counter(wrong.mistakes())
        sizes: Counter[Pair] = Counter()
        for pair, weight in zip(wrong.mistakes(), wrong.weights.values.tolist(), strict=True):
            sizes[pair] += weight
        return sizes

    def _entries(self, side: Sparse, other: Sparse) -> Entries:
        (rows, labels, _), (other_rows, other_labels, _) = side.coordinates(), other.coordinates()
        width = len(self.names)
        return Entries(rows, labels, np.isin(rows * width + labels, other_rows * width + other_labels))

    def _cells(self) -> tuple[Ints, Ints, Ints]:
        truths, answers = self.sides
        false_alarms = answers.labels[~answers.shared]
        found_or_missed = np.where(truths.shared, truths.labels, -1)
        return (
            np.append(truths.rows, answers.rows[~answers.shared]),
            np.append(truths.labels, np.full(len(false_alarms), -1)),
            np.append(found_or_missed, false_alarms),
        )


def outcomes_type(multilabel: bool) -> type[Outcomes]:
    return MultiLabelOutcomes if multilabel else SingleLabelOutcomes


def distinct_rows(compared: Sequence[Outcomes]) -> tuple[list[Outcomes], Array]:
    """One of each set of rows that are alike in all of `compared`, and the sets' sizes: far fewer to resample."""
    keys = np.sum([scramble(outcomes.keys(), seed) for seed, outcomes in enumerate(compared)], axis=0)
    _, rows, sizes = np.unique(keys, return_index=True, return_counts=True)
    if weights := compared[0].weights:
        sizes = np.array([size for _, size in _value_counts(keys, RowWeights(weights.counts))])
    return [outcomes.take(rows) for outcomes in compared], sizes


def _value_counts(keys: Array, weights: RowWeights | None) -> list[tuple[int, int]]:
    if weights is None:
        values, sizes = np.unique(keys, return_counts=True)
    else:
        values, places = np.unique(keys, return_inverse=True)
        sizes = np.bincount(places, weights.values).astype(weights.values.dtype)
    return list(zip(values.tolist(), sizes.tolist(), strict=True))
