"""Passes over all the shards: in turn in one process, or side by side on a cluster."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.protocols import Shards
from fenlei.kernels.lanes import LANES
from fenlei.methods.svm_problem import Problem


def solve(problems: Shards[Problem], blocks: Floats, tolerance: float, passes: int) -> None:
    """Fill `blocks` with the weights. Stops when a pass moves `tolerance` of what the first pass moved."""
    rows = problems.each(lambda problem: len(problem.ridges))
    duals = [np.zeros((len(blocks), count, LANES), np.float32) for count in rows]
    sweep = _sweep_apart if problems.apart else _sweep_in_turn
    first = sweep(problems, blocks, duals, 0)
    for number in range(1, passes * (4 if problems.apart else 1)):
        if sweep(problems, blocks, duals, number) <= tolerance * first:
            break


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
