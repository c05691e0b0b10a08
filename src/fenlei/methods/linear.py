"""The one linear scorer, which serves Rocchio, text Bayes and the SVM."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, aligned_zeros
from fenlei.core.errors import require
from fenlei.core.features import Features, Names, Scores
from fenlei.core.protocols import Scorer
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import multiply, scatter
from fenlei.kernels.sparse import squared_lengths

MAX_WEIGHTS = 2**30
REASONS = 8


def empty_blocks(classes: int, terms: int) -> Floats:
    require(
        classes * terms <= MAX_WEIGHTS,
        f"{classes:,} classes with {terms:,} terms are too many for this method. Use the default, knn, or --select.",
    )
    return aligned_zeros(-(-classes // LANES), terms + 1, LANES)


def strongest(columns: Ints, weights: Array, names: Names, count: int = REASONS) -> list[dict[str, Any]]:
    """The terms with the largest positive weights. Columns that share a name are added up."""
    totals: dict[str, float] = {}
    order = np.argsort(-np.abs(weights), kind="stable") if len(weights) < 1000 else np.argsort(-weights)[: 4 * count]
    for column, weight in zip(columns[order].tolist(), weights[order].tolist(), strict=True):
        totals[names.terms[column]] = totals.get(names.terms[column], 0) + weight
    best = sorted(totals.items(), key=lambda item: -item[1])[:count]
    return [{"term": term, "weight": round(weight, 4)} for term, weight in best if weight > 0]


@dataclass(frozen=True, eq=False)
class LinearScorer(Scorer, tag="linear"):
    blocks: Floats  # groups of classes x (terms and then the bias) x LANES
    classes: int
    cosine: bool = False  # whether a row is divided by its length
    half: bool = False  # whether the weights fit in their upper 16 bits

    @classmethod
    def assemble(
        cls, cells: Sparse, bias: Array, floor: Array | None = None, shared: tuple[Array, Array] | None = None
    ) -> "LinearScorer":
        """weight[class, term] = cells[class, term] + floor[class] + shared[0][class] x shared[1][term]"""
        blocks = empty_blocks(len(cells), cells.width)
        if shared is not None:
            np.multiply(_in_lanes(shared[0]), shared[1].astype(np.float32)[:, None], out=blocks[:, :-1])
        if floor is not None:
            blocks[:, :-1] += _in_lanes(floor)
        blocks[:, -1:] = _in_lanes(bias)
        for number, block in enumerate(blocks):
            scatter(cells.arrays, number * LANES, block.ravel())
        return cls(blocks, len(cells))

    def blended(self, share: float, others: Iterable[tuple[Any, float]]) -> "LinearScorer":
        """The weighted sum of this and other linear scorers, rounded so that its file is half the size.

        The scorers are used up: at this size, a copy of their weights would set the peak of memory.
        """
        blocks = self.blocks
        blocks *= np.float32(share)
        for other, other_share in others:
            other.blocks[:, :-1] -= other.blocks[0, -2, 0].copy()  # changes no class's lead, and keeps the sums small
            blocks += np.multiply(other.blocks, np.float32(other_share), out=other.blocks)
        bits = blocks[:, :-1].view(np.uint32)  # keep the upper half of each weight: bfloat16
        bits += 0x8000
        bits &= 0xFFFF0000
        return replace(self, half=True)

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

    def of_dense(self, matrix: Array) -> Floats:
        """The scores of a dense matrix, which BLAS finds sooner than its rows could be made sparse."""
        matrix = matrix if matrix.dtype == np.float32 else np.asarray(matrix, float)
        with np.errstate(all="ignore"):
            values = matrix @ self.weights().astype(matrix.dtype, copy=False)
            values += self.bias
            if self.cosine:
                lengths = np.sqrt(np.einsum("rc,rc->r", matrix, matrix))
                values /= np.where(np.isinf(lengths), np.nan, np.maximum(lengths, 1e-30))[:, None]
        return values

    def explain(self, row: Features, label: int, names: Names) -> dict[str, Any]:
        columns, values = row.terms.row(0)
        weights = self.weights(columns)
        return {"terms": strongest(columns, values * (weights[:, label] - weights.mean(axis=1)), names)}

    def describe(self, names: Names, top: int) -> dict[str, Any]:
        weights = self.weights()
        mean, columns = weights.mean(axis=1), np.arange(len(weights))
        leads = (strongest(columns, weights[:, label] - mean, names, top) for label in range(self.classes))
        return {"terms": dict(zip(names.classes, leads, strict=False))}

    def state(self) -> dict[str, Any]:
        blocks = (self.blocks.view(np.uint32) >> 16).astype(np.uint16) if self.half else self.blocks
        return {"weights": replace(self, blocks=blocks).weights(), "bias": self.bias, "cosine": self.cosine}

    @classmethod
    def restore(cls, **state: Any) -> "LinearScorer":
        weights, bias = state["weights"], state["bias"]
        if half := weights.dtype == np.uint16:
            weights = np.left_shift(weights, 16, dtype=np.uint32).view(np.float32)
        check_array("biases", bias, np.float32, None)
        require(weights.shape[1:] == bias.shape and len(bias), "weights and biases differ in number")
        blocks = empty_blocks(len(bias), len(weights))
        for number, block in enumerate(blocks):
            block[:-1, : len(bias) - number * LANES] = weights[:, number * LANES : (number + 1) * LANES]
        blocks[:, -1:] = _in_lanes(bias)
        require(np.isfinite(blocks).all(), "a weight is not a number")
        return cls(blocks, len(bias), state["cosine"], bool(half))


def _in_lanes(by_class: Array) -> Floats:
    """A value for each class, shaped to broadcast over blocks."""
    return np.pad(by_class.astype(np.float32), (0, -len(by_class) % LANES)).reshape(-1, 1, LANES)
