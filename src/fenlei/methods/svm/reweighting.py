"""An adaptive ridge: the terms that a first pass found useful are penalised less, and the others more."""

from dataclasses import replace
from functools import partial

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.protocols import Shards
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import largest_weights, scale
from fenlei.methods.svm.problem import Problem, Size

SMALL_WEIGHT = 0.3  # added to each term's largest weight, so that none is written off after one pass


def reweighted(problems: Shards[Problem], size: Size, blocks: Floats) -> tuple[Shards[Problem], Floats]:
    """The problems with each term's rate, and the rates. `blocks` become what the same duals give in those problems."""
    largest = np.zeros(size.width, np.float32)
    for block in blocks:
        largest_weights(block.ravel(), largest)
    rates = (largest + np.float32(SMALL_WEIGHT)) ** 2
    with_rates = problems.view(partial(Problem.with_rates, rates=rates))
    squares = with_rates.sum(Problem.size, Size.plus).squares
    if not squares:
        return problems, np.ones_like(rates)
    factor = np.float32(size.squares / squares)  # rows stay as long on average, so that C keeps its meaning
    scaled = rates * factor
    for block in blocks:
        scale(block.ravel(), scaled, np.ones(LANES, np.float32))
    return with_rates.view(lambda problem: replace(problem, squares=problem.squares * factor, rates=scaled)), scaled
