"""Passes over all the shards: in turn in one process, or side by side on a cluster."""

from functools import partial
from operator import attrgetter

import numpy as np

from fenlei.core.arrays import Floats, aligned_zeros, ratio
from fenlei.core.protocols import Shards
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import scale, squared_norms
from fenlei.methods.svm.problem import BIAS, Problem, Size, visits_all
from fenlei.methods.svm.reweighting import reweighted

MAX_SHARDS_A_ROUND = 4
RESCALED_PASSES = 3  # after these, the factors are within a few hundredths of 1
MAX_PROGRESS = 5  # of a pass over the support vectors, as the factor by which it moves less than the pass before


def solve(
    problems: Shards[Problem], size: Size, blocks: Floats, *, tolerance: float, passes: int, reweight: bool
) -> None:
    """Fill `blocks` with the weights. Stops when a pass moves `tolerance` of what the first pass moved.

    Rows longer than 1, such as plain counts, make the first pass move far, so the tolerance shrinks to match.
    """
    tolerance /= max(1, size.squares / size.rows / 2)
    ridges = list(problems.each(attrgetter("ridges")))
    duals = [np.zeros((len(blocks), len(own), LANES), np.float32) for own in ridges]
    sweep = _sweep_in_parallel if problems.remote else _sweep_in_turn
    first = moved = sweep(problems, blocks, duals, 0)
    rates = np.ones(size.width, np.float32)
    if reweight and passes > 1:
        problems, rates = reweighted(problems, size, blocks)
    for number in range(1, passes * (MAX_SHARDS_A_ROUND if problems.remote else 1)):
        if number <= RESCALED_PASSES:
            _rescale(blocks, duals, ridges=ridges, rates=rates)
        least = 0 if visits_all(number) else moved / MAX_PROGRESS  # it cannot speak for the rows that it leaves out
        moved = max(sweep(problems, blocks, duals, number), least)
        if moved <= tolerance * first:
            break


def _rescale(blocks: Floats, duals: list[Floats], *, ridges: list[Floats], rates: Floats) -> None:
    """Multiply each class's duals and weights by the factor that is best for the dual objective.

    Steps on single rows are slow to move them all together, so this saves about one pass in five.
    """
    penalties = np.append(1 / rates, np.float32(BIAS**-2))
    for at, block in enumerate(blocks):
        sums, squares = np.zeros(LANES), squared_norms(block.ravel(), penalties)
        for own, own_ridges in zip(duals, ridges, strict=True):
            sums += np.einsum("rl->l", own[at])
            squares += np.einsum("r,rl,rl->l", own_ridges, own[at], own[at])
        factors = ratio(sums, squares).astype(np.float32)
        scale(block.ravel(), np.ones_like(penalties), factors)
        for own in duals:
            own[at] *= factors


def _sweep_in_turn(problems: Shards[Problem], blocks: Floats, duals: list[Floats], number: int) -> float:
    """In one process each shard starts from the weights that the last one left, which is plain coordinate descent."""
    visit = partial(Problem.visit, blocks=blocks, number=number)
    return sum(next(problems.only([at]).each(visit, [duals[at]])) for at in range(len(problems)))


def _sweep_in_parallel(problems: Shards[Problem], blocks: Floats, duals: list[Floats], number: int) -> float:
    """In each round a few shards start from the same weights, and their updates are added (CoCoA+, Ma et al. 2015).

    An update must be as cautious as its round has shards. Wider rounds would need that many more passes, each of
    which moves the weights to and from every shard.
    """
    lanes, violation = next(problems.only([0]).each(lambda problem: problem.examples.labels.width)), 0.0
    weights = blocks[..., :lanes]  # unused lanes need not travel
    for run in np.array_split(np.arange(len(problems)), -(-len(problems) // MAX_SHARDS_A_ROUND)):
        shards = run.tolist()
        visit = partial(_visit_copy, weights=weights.copy(), number=number, caution=float(len(shards)))
        updates = problems.only(shards).each(visit, [duals[at] for at in shards])
        for at, (moved, new_duals, change) in zip(shards, updates, strict=True):
            violation, duals[at] = violation + moved, new_duals
            weights += change
    return violation


def _visit_copy(
    problem: Problem, duals: Floats, weights: Floats, number: int, caution: float
) -> tuple[float, Floats, Floats]:
    own_duals, blocks = duals.copy(), aligned_zeros(*weights.shape[:2], LANES)
    own_weights = blocks[..., : weights.shape[2]]
    own_weights[:] = weights
    moved = problem.visit(own_duals, blocks, number, caution=caution)
    return moved, own_duals, (own_weights - weights) / np.float32(caution)
