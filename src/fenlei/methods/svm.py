"""A linear SVM for each class against the rest, by dual coordinate descent on the squared hinge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, ratio, scramble
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.options import option
from fenlei.core.protocols import Method, Shards
from fenlei.engine.threads import spread
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import descend
from fenlei.kernels.sparse import column_counts, squared_lengths
from fenlei.methods.bayes import Bayes
from fenlei.methods.linear import LinearScorer, empty_blocks

USUAL_C = 1.0
OTHER_CS = (4.0, 0.25)
BIAS = 0.5  # the value of a constant extra term; it is regularised like the others


@dataclass(frozen=True)
class Svm(Method):
    C: float | None = option(None, "The cost of a training error. By default it is chosen on validation rows.")
    balance: float = option(0.5, "A row's cost grows as its class's rarity to this power; 0 treats rows alike.")
    blend: bool = option(True, "Add the scores of Bayes, in a share chosen on validation rows.")
    tolerance: float = option(0.02, "Stop when a pass moves this share of what the first pass moved.")
    passes: int = option(100, "The most passes over the rows.")

    weightings = ("supervised", "light")
    sharpness = 3.0

    def __post_init__(self) -> None:
        require(self.C is None or 1e-9 < self.C < 1e9, "svm: C must be above 0.")
        require(
            0 <= self.balance <= 1 and self.passes > 0,
            "svm: balance must lie between 0 and 1, and passes be 1 or more.",
        )

    def alternatives(self) -> Sequence["Svm"]:
        return [replace(self, C=cost) for cost in OTHER_CS] if self.C is None else []

    def partners(self) -> Sequence[Method]:
        return [Bayes(alpha=0.01, balanced=True)] if self.blend else []

    def train(self, shards: Shards[Examples]) -> LinearScorer:
        sizes = shards.sum(lambda examples: column_counts(examples.labels))
        rarity = ratio(np.asarray((sizes.astype(float) ** 2).sum() / max(sizes.sum(), 1)), sizes)
        problems = shards.map(partial(Problem.of, costs=(self.C or USUAL_C) * rarity**self.balance))
        rows, widths = zip(*problems.each(lambda problem: (len(problem.ridges), problem.width)), strict=True)
        blocks = empty_blocks(len(sizes), widths[0])
        duals = [np.zeros((len(blocks), count, LANES), np.float32) for count in rows]
        sweep = _sweep_apart if shards.apart else _sweep_in_turn
        first = sweep(problems, blocks, duals, 0)
        for number in range(1, self.passes * (4 if shards.apart else 1)):
            if sweep(problems, blocks, duals, number) <= self.tolerance * first:
                break
        return LinearScorer(blocks, len(sizes))


@dataclass(frozen=True, eq=False)
class Problem:
    """One shard's part of the optimisation."""

    examples: Examples
    ridges: Floats
    squares: Floats

    @classmethod
    def of(cls, examples: Examples, costs: Floats) -> "Problem":
        rows, classes, _ = examples.labels.coordinates()
        row_costs = np.full(len(examples), costs[costs > 0].min(initial=np.inf) if costs.any() else 1)
        np.maximum.at(row_costs, rows, costs[classes])
        return cls(examples, (0.5 / row_costs).astype(np.float32), squared_lengths(examples.features.terms))

    @property
    def width(self) -> int:
        return self.examples.features.terms.width

    def visit(self, duals: Floats, blocks: Floats, seed: int, caution: float = 1.0) -> float:
        """One pass, which updates the duals and the weights in place."""
        terms, labels = self.examples.features.terms, self.examples.labels
        order = np.argsort(scramble(self.examples.rows, seed))

        def descend_block(at: int) -> float:
            first, block = at * LANES, blocks[at].ravel()
            lanes = min(LANES, labels.width - first)
            rows = terms.arrays, labels.arrays, self.ridges, self.squares
            return descend(*rows, order, first, lanes, BIAS**2, caution, duals[at], block)

        return sum(spread(descend_block, range(len(blocks))))


def _sweep_in_turn(problems: Shards[Problem], blocks: Floats, duals: list[Floats], seed: int) -> float:
    """In one process each shard starts from the weights that the last one left, which is plain coordinate descent."""
    visit = partial(Problem.visit, blocks=blocks, seed=seed)
    return sum(next(problems.only([at]).each(visit, [duals[at]])) for at in range(len(problems)))


def _sweep_apart(problems: Shards[Problem], blocks: Floats, duals: list[Floats], seed: int) -> float:
    """Workers all start from the same weights, and their cautious updates are added (CoCoA+, Ma et al. 2015)."""
    visit = partial(_visit_copy, blocks=blocks.copy(), seed=seed, caution=float(len(problems)))
    violation = 0.0
    for at, (moved, new_duals, change) in enumerate(problems.each(visit, list(duals))):
        violation, duals[at] = violation + moved, new_duals
        blocks += change
    return violation


def _visit_copy(
    problem: Problem, duals: Floats, blocks: Floats, seed: int, caution: float
) -> tuple[float, Floats, Floats]:
    own_duals, own_blocks = duals.copy(), blocks.copy()
    moved = problem.visit(own_duals, own_blocks, seed, caution)
    return moved, own_duals, (own_blocks - blocks) / np.float32(caution)
