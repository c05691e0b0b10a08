"""The one linear scorer, which serves Rocchio, text Bayes and the SVM."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, aligned_zeros
from fenlei.core.errors import require
from fenlei.core.explanations import Description, Explanation, WeightedTerm
from fenlei.core.features import Features, Names, Scores
from fenlei.core.messages import Message
from fenlei.core.method import Scorer
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array, require_valid
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import add_weights, fill, multiply, scatter
from fenlei.kernels.sparse import squared_lengths

MAX_WEIGHTS = 2**30
REASONS = 8


def empty_blocks(classes: int, terms: int) -> Floats:
    require(
        classes * terms <= MAX_WEIGHTS,
        Message(
            "{classes:,} classes with {terms:,} terms are too many for this method. "
            "Use the default method or knn. Or keep fewer terms with --select.",
            classes=classes,
            terms=terms,
        ),
    )
    return aligned_zeros(ceil(classes / LANES), terms + 1, LANES)


def strongest(columns: Ints, weights: Array, names: Names, *, count: int = REASONS) -> list[WeightedTerm]:
    """The terms with the largest positive weights. Columns that share a name are added up."""
    totals: dict[str, float] = {}
    order = np.argsort(-np.abs(weights), kind="stable") if len(weights) < 1000 else np.argsort(-weights)[: 4 * count]
    for column, weight in zip(columns[order].tolist(), weights[order].tolist(), strict=True):
        totals[names.terms[column]] = totals.get(names.terms[column], 0) + weight
    best = sorted(totals.items(), key=lambda item: -item[1])[:count]
    return [WeightedTerm(term, round(weight, 4)) for term, weight in best if weight > 0]


@dataclass(frozen=True, eq=False)
class LinearScorer(Scorer, tag="linear"):
    blocks: Floats  # groups of classes x (terms and then the bias) x LANES
    classes: int
    cosine: bool = False  # whether a row is divided by its length
    half: bool = False  # whether the weights fit in their upper 16 bits

    quick = True

    @classmethod
    def assemble(
        cls, cells: Sparse, bias: Array, floor: Array | None = None, shared: tuple[Array, Array] | None = None
    ) -> "LinearScorer":
        """weight[class, term] = cells[class, term] + floor[class] + shared[0][class] x shared[1][term]"""
        blocks = empty_blocks(len(cells), cells.width)
        by_class, by_term = shared or (np.zeros(len(cells)), np.zeros(cells.width))
        floors, factors = _in_lanes(np.zeros(len(cells)) if floor is None else floor), _in_lanes(by_class)
        for number, block in enumerate(blocks):
            if shared or floor is not None:  # untouched zeros take no memory
                fill(floors[number, 0], factors[number, 0], by_term.astype(np.float32), block.ravel())
            scatter(cells.arrays, number * LANES, block.ravel())
        blocks[:, -1:] = _in_lanes(bias)
        return cls(blocks, len(cells))

    @classmethod
    def weighted_sum(cls, scorers: Iterable[tuple[Any, float | Floats]]) -> "LinearScorer":
        """Of linear scorers, with shares as `Method.combine` takes them. It is rounded, to halve its file.

        The sum is made in the first scorer's weights, since a copy of them would set training's peak of memory.
        """
        total = None
        for scorer, share in scorers:
            shares = np.full(scorer.blocks.shape[1], share, np.float32)
            if total is None:
                total = cls(scorer.blocks, scorer.classes, half=True)
                np.multiply(total.blocks, shares[:, None], out=total.blocks)
            else:
                _add_weights(total.blocks, scorer.blocks, shares)
            del scorer  # before the next one is trained
        assert total
        bits = total.blocks[:, :-1].view(np.uint32)  # keep the upper half of each weight: bfloat16
        bits += 0x8000
        bits &= 0xFFFF0000
        return total

    @property
    def additive(self) -> bool:
        return not self.cosine

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return self.blocks.shape[1] - 1, 0, (), self.classes

    def weights(self, columns: Ints | slice = slice(None, -1)) -> Floats:
        """Terms x classes."""
        return np.hstack([block[columns, : self.classes - at * LANES] for at, block in enumerate(self.blocks)])

    @property
    def bias(self) -> Floats:
        return self.blocks[:, -1].ravel()[: self.classes]

    def scores(self, features: Features) -> Scores:
        values = np.empty((len(features), self.classes), np.float32)
        for number in range(len(self.blocks)):
            multiply(features.terms.arrays, self.blocks[number].ravel(), values, number * LANES)
        if self.cosine:
            values /= np.maximum(np.sqrt(squared_lengths(features.terms)), 1e-30)[:, None]
        return Scores(values)

    def dense_scores(self, matrix: Array) -> Floats:
        """The scores of a dense matrix, which BLAS finds sooner than its rows could be made sparse."""
        matrix = matrix if matrix.dtype == np.float32 else np.asarray(matrix, float)
        with np.errstate(all="ignore"):
            values = matrix @ self.weights().astype(matrix.dtype, copy=False)
            values += self.bias
            if self.cosine:
                lengths = np.sqrt(np.einsum("rc,rc->r", matrix, matrix))
                values /= np.where(np.isinf(lengths), np.nan, np.maximum(lengths, 1e-30))[:, None]
        return values

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        columns, values = row.terms.row(0)
        weights = self.weights(columns)
        leads = weights[:, label] - weights.mean(axis=1)
        return Explanation(terms=strongest(columns, values * leads, names))

    def describe(self, names: Names, top: int) -> Description:
        weights = self.weights()
        mean, columns = weights.mean(axis=1), np.arange(len(weights))
        leads = (strongest(columns, weights[:, label] - mean, names, count=top) for label in range(self.classes))
        return Description(terms=dict(zip(names.classes, leads, strict=False)))

    def state(self) -> dict[str, Any]:
        blocks = _upper_halves(self.blocks) if self.half else self.blocks
        return {"weights": replace(self, blocks=blocks).weights(), "bias": self.bias, "cosine": self.cosine}

    @classmethod
    def restore(cls, **state: Any) -> "LinearScorer":
        weights, bias = state["weights"], state["bias"]
        half = weights.dtype == np.uint16
        check_array("biases", bias, np.float32, None)
        require_valid(weights.shape[1:] == bias.shape and len(bias), "bias")
        blocks = empty_blocks(len(bias), len(weights))
        for number, block in enumerate(_upper_halves(blocks) if half else blocks):
            block[:-1, : len(bias) - number * LANES] = weights[:, number * LANES : (number + 1) * LANES]
        blocks[:, -1:] = _in_lanes(bias)
        require_valid(np.isfinite(blocks).all(), "weights")
        return cls(blocks, len(bias), cosine=state["cosine"], half=bool(half))


def _add_weights(total: Floats, blocks: Floats, shares: Floats) -> None:
    offset = blocks[0, -2, 0]  # taken off every weight, it changes no class's lead and keeps the sums small
    for sums, block in zip(total, blocks, strict=True):
        add_weights(block[:-1].ravel(), offset, shares, sums[:-1].ravel())
    total[:, -1] += blocks[:, -1] * shares[-1]


def _upper_halves(blocks: Floats) -> Array:
    """A view of each weight's upper 16 bits."""
    return blocks.view(np.uint16)[..., 1::2] if np.little_endian else blocks.view(np.uint16)[..., ::2]


def _in_lanes(by_class: Array) -> Floats:
    """A value for each class, shaped to broadcast over blocks."""
    return np.pad(by_class.astype(np.float32), (0, -len(by_class) % LANES)).reshape(-1, 1, LANES)
