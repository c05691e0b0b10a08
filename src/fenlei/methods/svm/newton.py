"""The SVM on a few well-filled columns, solved exactly by Newton's method (Keerthi and DeCoste 2005).

Coordinate descent needs thousands of passes there if the columns differ in scale, or if the classes overlap.
"""

from functools import partial
from itertools import cycle

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.protocols import Shards
from fenlei.kernels.curvature import add_outer_products, add_rows, solve_symmetric
from fenlei.kernels.lanes import LANES
from fenlei.kernels.linear import multiply
from fenlei.methods.svm.problem import BIAS, Problem, Size

FILLED = 1 / 16
FEW_COLUMNS = 256
MAX_COLUMNS = 1024  # where the rows are many, and far longer than 1
SOFT = 100  # the rows' mean squared length, up to which the full costs do from the start
NEAR, SETTLED = 0.1, 1e-4  # shares of the objective that the next step promises to gain

Measures = tuple[Floats, Floats, Floats]


def suits(size: Size) -> bool:
    rows, width, entries, squares = size
    widest = max(FEW_COLUMNS, rows / 2) if squares > 4 * rows else min(FEW_COLUMNS, rows / 2)
    return entries >= FILLED * rows * width and width <= min(widest, MAX_COLUMNS)


def solve(problems: Shards[Problem], size: Size, blocks: Floats, classes: int, steps: int) -> None:
    """Fill `blocks` with the weights. A block's classes share each visit to the rows, until they have settled."""
    share = float(np.clip(SOFT * size.rows / max(size.squares, 1), 1e-12, 1))
    for block, first in zip(blocks, range(0, classes, LANES), strict=True):
        searches = {lane: _Search(len(block), share) for lane in range(min(LANES, classes - first))}
        tried, before = np.zeros_like(block), None
        for _ in range(steps):
            measure = partial(_measure, first=first, lanes=np.array(list(searches)), block=tried, before=before)
            losses, gradients, changes = problems.sum(measure, _add)
            before, tried = tried, tried.copy()
            for (lane, search), *measures in zip(list(searches.items()), losses, gradients, cycle(changes)):
                if search.settles(tried[:, lane], *measures):
                    del searches[lane]
                block[:, lane], tried[:, lane] = search.best, search.best + search.step
            if not searches:
                break


class _Search:
    """One class's way to its minimum. A step that overshoots is halved.

    Long rows make the margin nearly hard, and then most steps overshoot. So the costs start at a `share` of their
    value, which grows tenfold whenever the minimum is near.
    """

    def __init__(self, width: int, share: float) -> None:
        self.best, self.step, self._share, self._least = np.zeros(width), np.zeros(width), share, np.inf
        self._penalty, self._curvature = np.diag([1.0] * (width - 1) + [BIAS**-2]), np.zeros((width, width))

    def settles(self, weights: Floats, loss: float, gradient: Floats, change: Floats) -> bool:
        """Take in what was measured at some weights, and choose the next step."""
        self._curvature += change
        if self._least == np.inf:  # lifted above rounding, which would lose the penalty beside huge columns
            self._curvature += 1e-12 * np.diag(change.diagonal())
        pull = self._penalty.diagonal() * weights
        size = pull @ weights / 2
        if not size + self._share * loss <= self._least * (1 + SETTLED):
            self.step /= 2
            return False
        self.best = weights.astype(float)
        while True:
            self._least, slope = size + self._share * loss, pull + self._share * gradient
            self.step = _solution(self._penalty + self._share * self._curvature, -slope)
            promised = -slope @ self.step
            if self._share == 1 or not promised <= NEAR * self._least:
                return bool(promised <= SETTLED * self._least)
            self._share = min(10 * self._share, 1)


def _solution(matrix: Floats, vector: Floats) -> Floats:
    """LAPACK's threads wait for each other. If a core is busy, that makes a small system hundreds of times slower."""
    if len(vector) > FEW_COLUMNS + 1:
        return np.linalg.solve(matrix, vector)
    solve_symmetric(matrix, vector)
    return vector


def _measure(problem: Problem, first: int, lanes: Ints, block: Floats, before: Floats | None) -> Measures:
    """Each lane's loss and gradient, and the change in its curvature since the weights `before`.

    Only rows within the margin have curvature, and after the first steps few of them come or go.
    """
    terms, costs, width = problem.examples.features.terms.arrays, 1 / problem.ridges.astype(float), len(block)
    rows, classes = problem.memberships
    own = (classes >= first) & (classes < first + LANES)
    signs = np.full((LANES, len(costs)), -1, np.int8)
    signs[classes[own] - first, rows[own]] = 1
    signs = signs[lanes]

    def slack_of(weights: Floats) -> Floats:
        scores = np.empty((len(costs), lanes[-1] + 1), np.float32)
        multiply(terms, weights.ravel(), scores, 0)
        return np.maximum(1 - signs * scores.T[lanes], 0)

    slack, gradient = slack_of(block), np.zeros((len(lanes), width))
    for sums, sign, short in zip(gradient, signs, slack, strict=True):
        add_rows(terms, -costs * (sign * short), sums)
    # With no weights yet, every row is within every class's margin, so one sum serves all.
    turns = np.ones((1, len(costs)), np.int8) if before is None else np.sign(slack) - np.sign(slack_of(before))
    change = np.zeros((len(turns), width, width))
    for sums, turn in zip(change, turns, strict=True):
        add_outer_products(terms, np.flatnonzero(turn), costs * turn, sums)
    return np.einsum("cr,cr,r->c", slack, slack, costs) / 2, gradient, change


def _add(ours: Measures, theirs: Measures) -> Measures:
    return ours[0] + theirs[0], ours[1] + theirs[1], ours[2] + theirs[2]
