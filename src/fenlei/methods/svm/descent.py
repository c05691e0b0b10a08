"""Passes over all the shards: in turn in one process, or side by side on a cluster."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, aligned_zeros
from fenlei.core.protocols import Shards
from fenlei.kernels.lanes import LANES
from fenlei.methods.svm.problem import Problem, Size
from fenlei.methods.svm.reweighting import reweighted

MAX_SHARDS_A_ROUND = 4


def solve(
    problems: Shards[Problem], size: Size, blocks: Floats, *, tolerance: float, passes: int, reweight: bool
) -> None:
    """Fill `blocks` with the weights. Stops when a pass moves `tolerance` of what the first pass moved.

    Rows longer than 1, such as plain counts, make the first pass move far, so the tolerance shrinks to match.
    """
    tolerance /= max(1, size.squares / size.rows / 2)
    rows = problems.each(lambda problem: len(problem.ridges))
    duals = [np.zeros((len(blocks), count, LANES), np.float32) for count in rows]
    sweep = _sweep_in_parallel if problems.remote else _sweep_in_turn
    first = sweep(problems, blocks, duals, 0)
    if reweight and passes > 1:
        problems = reweighted(problems, size, blocks)
    for number in range(1, passes * (MAX_SHARDS_A_ROUND if problems.remote else 1)):
        if sweep(problems, blocks, duals, number) <= tolerance * first:
            break


def _sweep_in_turn(problems: Shards[Problem], blocks: Floats, duals: list[Floats], seed: int) -> float:
    """In one process each shard starts from the weights that the last one left, which is plain coordinate descent."""
    visit = partial(Problem.visit, blocks=blocks, seed=seed)
    return sum(next(problems.only([at]).each(visit, [duals[at]])) for at in range(len(problems)))


def _sweep_in_parallel(problems: Shards[Problem], blocks: Floats, duals: list[Floats], seed: int) -> float:
    """In each round a few shards start from the same weights, and their updates are added (CoCoA+, Ma et al. 2015).

    An update must be as cautious as its round has shards. Wider rounds would need that many more passes, each of
    which moves the weights to and from every shard.
    """
    lanes, violation = next(problems.only([0]).each(lambda problem: problem.examples.labels.width)), 0.0
    weights = blocks[..., :lanes]  # unused lanes need not travel
    for run in np.array_split(np.arange(len(problems)), -(-len(problems) // MAX_SHARDS_A_ROUND)):
        numbers = run.tolist()
        visit = partial(_visit_copy, weights=weights.copy(), seed=seed, caution=float(len(numbers)))
        updates = problems.only(numbers).each(visit, [duals[at] for at in numbers])
        for at, (moved, new_duals, change) in zip(numbers, updates, strict=True):
            violation, duals[at] = violation + moved, new_duals
            weights += change
    return violation


def _visit_copy(
    problem: Problem, duals: Floats, weights: Floats, seed: int, caution: float
) -> tuple[float, Floats, Floats]:
    own_duals, blocks = duals.copy(), aligned_zeros(*weights.shape[:2], LANES)
    own_weights = blocks[..., : weights.shape[2]]
    own_weights[:] = weights
    moved = problem.visit(own_duals, blocks, seed, caution=caution)
    return moved, own_duals, (own_weights - weights) / np.float32(caution)
