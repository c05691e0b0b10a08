"""Rows move between groups, towards the rows that they share links with."""

import numpy as np

from fenlei.core.arrays import Floats, Rows
from fenlei.kernels.compiler import kernel
from fenlei.kernels.lanes import LANES, add_scaled, load, store, zeros

MIN_LOG_ODDS = np.float32(-8)  # a smaller share is taken as none
MIN_CHANGE = np.float32(1e-3)


@kernel
def regroup(
    rows: Rows,
    degrees: Floats,
    shares: Floats,
    by_link: Floats,
    volumes: Floats,
    sharpness: float,
    resolution: float,
    leads: Floats,
) -> float:
    """One pass of mean-field updates on modularity, a row at a time.

    `shares` are rows x groups, and `by_link` their sums for each column, as links x groups, padded to whole lanes.
    `volumes` are the groups' sums of degrees. `leads` get each row's votes for its best group, beyond chance.
    Returns the root mean square of the rows' gains, against which the next pass sets its sharpness.
    """
    starts, ends, indices, values = rows
    count, width = shares.shape[1], by_link.shape[1]
    gains, changes = np.zeros(width, np.float32), np.zeros(width, np.float32)
    even, squares, scored = np.float32(1 / count), 0.0, 0
    for row in range(len(starts)):
        span = range(np.uint64(starts[row]), np.uint64(ends[row]))
        own = np.float32(0)
        for at in span:
            own += values[at] * values[at]
        for first in range(0, width, LANES):
            votes = zeros()
            for at in span:
                votes = add_scaled(votes, values[at], load(by_link, indices[at] * width + first))
            store(gains, first, votes)
        heard, volume = np.float32(0), np.float32(0)
        for group in range(count):
            gains[group] -= own * shares[row, group]
            heard += gains[group]
            volume += volumes[group]
        if heard <= MIN_CHANGE * own:
            continue

        best, square = np.float32(-np.inf), np.float32(0)
        per_vote, per_volume = np.float32(1) / heard, np.float32(1) / volume
        for group in range(count):
            crowding = (volumes[group] - degrees[row] * shares[row, group]) * per_volume - even
            gains[group] = gains[group] * per_vote - even - np.float32(resolution) * crowding
            square += gains[group] * gains[group]
            best = max(best, gains[group])
        leads[row], squares, scored = best * heard, squares + float(square), scored + count

        total, moved = np.float32(0), np.float32(0)
        for group in range(count):
            log_odds = np.float32(sharpness) * (gains[group] - best)
            gains[group] = np.exp(log_odds) if log_odds > MIN_LOG_ODDS else np.float32(0)
            total += gains[group]
        for group in range(count):
            changes[group] = gains[group] / total - shares[row, group]
            moved += abs(changes[group])
        if moved < MIN_CHANGE:
            continue
        for group in range(count):
            shares[row, group] += changes[group]
            volumes[group] += degrees[row] * changes[group]
        for first in range(0, width, LANES):
            change = load(changes, first)
            for at in span:
                place = indices[at] * width + first
                store(by_link, place, add_scaled(load(by_link, place), values[at], change))
    return float(np.sqrt(squares / max(scored, 1)))


@kernel
def sum_by_link(rows: Rows, shares: Floats, by_link: Floats) -> None:
    """Add the transpose of the rows, times `shares`, to the first columns of `by_link`."""
    starts, ends, indices, values = rows
    width = by_link.shape[1]
    padded = np.zeros(width, np.float32)
    for row in range(len(starts)):
        for group in range(shares.shape[1]):
            padded[group] = shares[row, group]
        for first in range(0, width, LANES):
            part = load(padded, first)
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                place = indices[at] * width + first
                store(by_link, place, add_scaled(load(by_link, place), values[at], part))
