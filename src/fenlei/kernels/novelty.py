"""How unlike the training rows a text is. The constants are part of the model format: saved cuts rely on them."""

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, Rows
from fenlei.kernels.compiler import inline, kernel
from fenlei.kernels.terms import PAIR, PUNCTUATION, UNIT

# A term's code is `kind << FAMILIARITY_BITS | familiarity`, which runs from 0 (never seen) to MAX_FAMILIARITY.
FAMILIARITY_BITS = 6
MAX_FAMILIARITY = (1 << FAMILIARITY_BITS) - 1

# The columns of `signals`. The first three are the mean familiarity of a text's terms of each of the KINDS.
UNITS, PAIRS, MARKS, LENGTH, MARGIN = range(5)
SIGNALS = 5
KINDS = (UNIT, PAIR, PUNCTUATION)

# The rows of `scales`. A mean of n terms has the variance BETWEEN + WITHIN / n.
MEAN, BETWEEN, WITHIN = range(3)

MIN_TERMS = 20  # a shorter text is allowed no more chance variation than one of this length
# The steadier the margin among familiar rows, as it is with many classes, the more a low one says.
MARGIN_VARIANCE = 0.32  # at which it weighs as much as the other signals
MAX_MARGIN_WEIGHT = 5
# In standard deviations. Length and punctuation vary harmlessly, and count only beyond these.
UNUSUAL, FAR = 2, 3


@kernel
def measure(rows: Rows, codes: Array, totals: Ints, scores: Floats, signals: Floats) -> None:
    """Write each text's signals. `totals` counts its terms of each kind, with the unknown ones."""
    starts, ends, indices, counts = rows
    for row in range(len(starts)):
        units = pairs = marks = 0
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            code = codes[np.uint64(indices[at])]
            kind, familiarity = code >> FAMILIARITY_BITS, np.int32(counts[at]) * (code & MAX_FAMILIARITY)
            units += familiarity if kind == UNIT else 0
            pairs += familiarity if kind == PAIR else 0
            marks += familiarity if kind == PUNCTUATION else 0
        signals[row, UNITS] = units / max(totals[row, UNIT], 1)
        signals[row, PAIRS] = pairs / max(totals[row, PAIR], 1)
        signals[row, MARKS] = marks / max(totals[row, PUNCTUATION], 1)
        signals[row, LENGTH] = np.log1p(totals[row, UNIT] + totals[row, PAIR] + totals[row, PUNCTUATION])
        best, total = scores[row, 0], 0.0
        for score in scores[row]:
            best, total = max(best, score), total + score
        signals[row, MARGIN] = np.log(max(best - total / scores.shape[1], 0) + 1e-3)


@inline
def _shortfall(signals: Floats, scales: Floats, signal: int, terms: int) -> float:
    """By how many standard deviations a signal lies under its mean."""
    variance = scales[BETWEEN, signal] + scales[WITHIN, signal] / terms
    return float((scales[MEAN, signal] - signals[signal]) / np.sqrt(variance))


@kernel
def combine(signals: Floats, totals: Ints, scales: Floats, novelty: Floats) -> None:
    """Write the sum of each text's signals, each in standard deviations of the validation rows."""
    margin_weight = min(MARGIN_VARIANCE / scales[BETWEEN, MARGIN], MAX_MARGIN_WEIGHT)
    for row in range(len(signals)):
        own, total = signals[row], 0.0
        if totals[row, UNIT]:
            total += _shortfall(own, scales, UNITS, max(totals[row, UNIT], MIN_TERMS))
        if totals[row, PAIR]:
            total += _shortfall(own, scales, PAIRS, max(totals[row, PAIR], MIN_TERMS))
        if totals[row, PUNCTUATION]:
            total += max(_shortfall(own, scales, MARKS, totals[row, PUNCTUATION]) - UNUSUAL, 0)
        # These two are bounded: a high margin does not excuse unknown words, and a short query is not refused.
        total += margin_weight * min(max(_shortfall(own, scales, MARGIN, 1), -1), FAR)
        shortness = _shortfall(own, scales, LENGTH, 1)
        total += min(max(shortness - UNUSUAL, 0), 1) + min(max(-shortness - FAR, 0), FAR)
        novelty[row] = total if own[LENGTH] else -np.inf  # a blank text has nothing to judge


@kernel
def novelty_over(
    rows: Rows, codes: Array, totals: Ints, scores: Floats, scales: Floats, cut: float, over: Floats
) -> None:
    """Both steps in one call, which matters for a single text."""
    signals = np.empty((len(over), SIGNALS))
    measure(rows, codes, totals, scores, signals)
    combine(signals, totals, scales, over)
    over -= cut
