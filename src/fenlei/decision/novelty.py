"""Rows that are unlike the training rows. A probability means nothing for them, so they go to review."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.features import Features, Scores
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.kernels import novelty as kernels


@dataclass(frozen=True, eq=False)
class TextNovelty(Stored, tag="text-novelty"):
    """A text is judged by its characters or words, its pairs of them, its punctuation, length and best score."""

    codes: Array  # of each term in the vocabulary: its kind, and how well training knew it
    scales: Floats  # each signal's mean and variances among the validation rows
    cut: float

    def over_cut(self, counts: Features, scores: Scores) -> Floats:
        assert counts.term_totals is not None
        over, values = np.empty(len(scores.values)), np.ascontiguousarray(scores.values, np.float32)
        kernels.novelty_over(counts.terms.arrays, self.codes, counts.term_totals, values, self.scales, self.cut, over)
        return over

    def check(self) -> None:
        check_array("codes", self.codes, np.uint8, None)
        check_array("scales", self.scales, np.float64, 3, kernels.SIGNALS)
        require_valid((self.scales[kernels.BETWEEN] > 0).all() and self.scales[kernels.WITHIN].min() >= 0, "scales")


@dataclass(frozen=True, eq=False)
class TableNovelty(Stored, tag="table-novelty"):
    """A record is unfamiliar if a number lies outside its column's bounds, or if too many cells are unknown."""

    lows: Floats
    highs: Floats
    max_unknown: int  # cells that are missing, or hold a category that training never saw

    def unfamiliar(self, counts: Features) -> Bools:
        outside = ((counts.numbers < self.lows) | (counts.numbers > self.highs)).any(axis=1)
        return np.asarray(outside | (unknown_cells(counts) > self.max_unknown))

    def check(self) -> None:
        for bounds in self.lows, self.highs:
            check_array("bounds", bounds, np.float64, len(self.lows), infinite=True)


@dataclass(frozen=True, eq=False)
class Novelty(Stored, tag="novelty"):
    text: TextNovelty | None
    table: TableNovelty | None

    def of(self, counts: Features, scores: Scores) -> Floats:
        """Each row's novelty. Above 0, it is unfamiliar."""
        novelty = self.text.over_cut(counts, scores) if self.text else np.zeros(len(counts))
        if self.table:
            novelty[self.table.unfamiliar(counts)] = np.inf
        return novelty

    def fits(self, *, terms: int, numbers: int) -> bool:
        return (not self.text or len(self.text.codes) == terms) and (not self.table or len(self.table.lows) == numbers)


def unknown_cells(counts: Features) -> Array:
    return np.asarray(np.isnan(counts.numbers).sum(axis=1) + (counts.categories < 0).sum(axis=1))
