"""A table's numbers, as rows x columns with NaN where a value is missing."""

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, Rows
from fenlei.kernels.compiler import inline, kernel

LARGEST = 1e50
MAX_DEVIATIONS = 8  # one outlier must not outweigh a row's other columns
MAX_LOG_GAP = 1000  # in log-likelihood: one outlier must not round the other columns away


@inline
def _clip(value: float) -> float:
    """Safe to square and add up. Some programs write the largest float for "no data"."""
    return LARGEST if value > LARGEST else -LARGEST if value < -LARGEST else value


@kernel
def add_ranges(numbers: Floats, labels: Rows, counts: Floats, sums: Floats, lows: Floats, highs: Floats) -> None:
    """Take each row's known numbers into the counts, sums and ranges (classes x columns) of its classes."""
    starts, ends, classes, weights = labels
    for row in range(len(numbers)):
        for at in range(starts[row], ends[row]):
            label, weight = classes[at], np.float64(weights[at])
            for column in range(numbers.shape[1]):
                value = _clip(numbers[row, column])
                counts[label, column] += 0 if np.isnan(value) else weight
                sums[label, column] += 0 if np.isnan(value) else weight * value
                lows[label, column] = value if value < lows[label, column] else lows[label, column]
                highs[label, column] = value if value > highs[label, column] else highs[label, column]


@kernel
def add_squares(numbers: Floats, labels: Rows, means: Floats, squares: Floats) -> None:
    """Add each known number's squared distance from its class's mean."""
    starts, ends, classes, weights = labels
    for row in range(len(numbers)):
        for at in range(starts[row], ends[row]):
            label, weight = classes[at], np.float64(weights[at])
            for column in range(numbers.shape[1]):
                distance = _clip(numbers[row, column]) - means[label, column]
                squares[label, column] += 0 if np.isnan(distance) else weight * distance * distance


@kernel
def add_normal_logs(numbers: Floats, means: Floats, variances: Floats, flags: Bools, scores: Floats) -> None:
    """Add each known number's log-likelihood under each class's normal curve, less that of its likeliest class.

    The columns of `flags` have no curve: their means are the chances of a 1.
    """
    slopes, heights, logs = -0.5 / variances, -0.5 * np.log(variances), np.empty(scores.shape[1])
    of_zero, of_one = np.log1p(-means), np.log(means)
    for row in range(len(numbers)):
        for column in range(numbers.shape[1]):
            value, highest = _clip(numbers[row, column]), -np.inf
            if np.isnan(value):
                continue
            if flags[column]:
                for label in range(len(logs)):
                    scores[row, label] += of_one[column, label] if value > 0.5 else of_zero[column, label]
                continue
            for label in range(len(logs)):
                logs[label] = (value - means[column, label]) ** 2 * slopes[column, label] + heights[column, label]
                highest = max(highest, logs[label])
            for label in range(len(logs)):
                scores[row, label] += max(logs[label] - highest, -MAX_LOG_GAP)


@inline
def _scaled(value: float, mean: float, origin: float, factor: float) -> float:
    """A missing number is its column's mean."""
    value = ((mean if np.isnan(value) else _clip(value)) - origin) * factor
    return min(max(value, -MAX_DEVIATIONS), MAX_DEVIATIONS)


@kernel
def write_standard_scores(numbers: Floats, scales: tuple[Floats, Floats, Floats], out: Floats) -> None:
    means, origins, factors = scales
    for row in range(len(numbers)):
        for column in range(numbers.shape[1]):
            out[row, column] = _scaled(numbers[row, column], means[column], origins[column], factors[column])


@inline
def _append_nonzero(indices: Ints, values: Floats, end: int, column: int, value: float) -> int:
    indices[np.uint64(end)], values[np.uint64(end)] = column, value
    return end + (value != 0)  # branch-free: a zero is overwritten by the next entry


@kernel
def write_vectors(
    numbers: Floats,
    scales: tuple[Floats, Floats, Floats],
    angles: bool,
    categories: Ints,
    firsts: Ints,
    terms: Rows,
    bounds: Ints,
    indices: Ints,
    values: Floats,
) -> None:
    """Write rows as `Scaling` describes them to a CSR matrix.

    `scales` are the numbers' means, origins and factors. `firsts` is the first column of the numbers, and then of
    each category.
    """
    (means, origins, factors), width = scales, numbers.shape[1]
    term_starts, term_ends, term_columns, term_values = terms
    share, end = 1 / np.sqrt(width + categories.shape[1]), 0
    for row in range(len(numbers)):
        for column in range(width):
            value = _scaled(numbers[row, column], means[column], origins[column], factors[column])
            if angles:
                turn = min(max(value, -0.5), 1.5) * (np.pi / 2)
                sine = np.sin(turn) if turn else 0.0
                cosine = np.copysign(np.sqrt(1 - sine * sine), np.pi / 2 - turn)
                end = _append_nonzero(indices, values, end, firsts[0] + column, share * cosine)
                end = _append_nonzero(indices, values, end, firsts[0] + width + column, share * sine)
            else:
                end = _append_nonzero(indices, values, end, firsts[0] + column, share * value)
        for column in range(categories.shape[1]):
            code = categories[row, column]
            end = _append_nonzero(indices, values, end, firsts[column + 1] + code, share if code >= 0 else 0.0)
        for at in range(term_starts[row], term_ends[row]):
            end = _append_nonzero(indices, values, end, term_columns[at], term_values[at])
        bounds[row + 1] = end
