"""Rows move between groups, towards the rows that they share links with."""

import numpy as np

from fenlei.core.arrays import Floats, Rows
from fenlei.kernels.compiler import borrowing, inline, kernel, reordered
from fenlei.kernels.lanes import LANES, add_scaled, load, store, zeros

MIN_LOG_ODDS = np.float32(-8)  # a smaller share is taken as none
MIN_CHANGE = np.float32(1e-3)


@kernel
def regroup(
    rows: Rows,
    degrees: Floats,
    loops: Floats,
    shares: Floats,
    by_link: Floats,
    volumes: Floats,
    sharpness: float,
    resolution: float,
    leads: Floats,
) -> float:
    """One pass of mean-field updates on modularity, a row at a time.

    `shares` are rows x groups, and `by_link` their sums for each column, as links x groups, padded to whole lanes.
    `loops` are the rows' links to themselves, and `volumes` the groups' sums of degrees.
    `leads` get each row's votes for its best group, beyond chance.
    Returns the root mean square of the rows' gains, against which the next pass sets its sharpness.
    """
    count, width = shares.shape[1], by_link.shape[1]
    gains, changes = np.zeros(width, np.float32), np.zeros(width, np.float32)
    squares, scored = 0.0, 0
    for row in range(len(shares)):
        _gather(rows, row, by_link, gains)
        heard = _leave_out_own(gains, loops[row], shares[row])
        if heard <= MIN_CHANGE * loops[row]:
            continue
        squares += _gains_beyond_chance(gains, heard, shares[row], degrees[row], volumes, np.float32(resolution))
        best = _largest(gains[:count])
        leads[row], scored = best * heard, scored + count
        if _softmax_changes(gains, best, np.float32(sharpness), shares[row], changes) < MIN_CHANGE:
            continue
        for group in range(count):
            shares[row, group] += changes[group]
            volumes[group] += degrees[row] * changes[group]
        _scatter(rows, row, changes, by_link)
    return float(np.sqrt(squares / max(scored, 1)))


@reordered
def _leave_out_own(votes: Floats, loop: np.float32, shares: Floats) -> np.float32:
    """Returns the sum of the votes that are left."""
    heard = np.float32(0)
    for group in range(len(shares)):
        votes[group] -= loop * shares[group]
        heard += votes[group]
    return heard


@reordered
def _gains_beyond_chance(
    votes: Floats, heard: np.float32, shares: Floats, degree: np.float32, volumes: Floats, resolution: np.float32
) -> float:
    """Turn a row's votes into gains in modularity, and return the sum of their squares."""
    even, squares = np.float32(1 / len(shares)), np.float32(0)
    per_vote, per_volume = np.float32(1) / heard, np.float32(1) / _total(volumes)
    for group in range(len(shares)):
        crowding = (volumes[group] - degree * shares[group]) * per_volume - even
        votes[group] = votes[group] * per_vote - even - resolution * crowding
        squares += votes[group] * votes[group]
    return float(squares)


@borrowing
def _largest(values: Floats) -> np.float32:
    even = odd = values[-1]  # two, so that each comparison need not wait for the one before
    for at in range(len(values) // 2):
        even, odd = max(even, values[2 * at]), max(odd, values[2 * at + 1])
    return np.float32(max(even, odd))


@reordered
def _softmax_changes(
    gains: Floats, best: np.float32, sharpness: np.float32, shares: Floats, changes: Floats
) -> np.float32:
    """Write how the shares must change to be the softmax of the gains, and return the size of that change."""
    for group in range(len(shares)):
        log_odds = sharpness * (gains[group] - best)
        changes[group] = _exp(log_odds) if log_odds > MIN_LOG_ODDS else np.float32(0)
    scale, moved = np.float32(1) / _total(changes), np.float32(0)
    for group in range(len(shares)):
        changes[group] = changes[group] * scale - shares[group]
        moved += abs(changes[group])
    return moved


@inline
def _exp(power: np.float32) -> np.float32:
    """Within 0.1% from MIN_LOG_ODDS to 0. Unlike a call to the maths library, it can use vector instructions."""
    x = power / np.float32(32)
    value = np.float32(1) + x * (np.float32(1) + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x / np.float32(24))))
    for _ in range(5):
        value *= value
    return value


@kernel
def sum_by_link(rows: Rows, shares: Floats, by_link: Floats) -> None:
    """Add the transpose of the rows, times `shares`, to the first columns of `by_link`."""
    padded = np.zeros(by_link.shape[1], np.float32)
    for row in range(len(shares)):
        for group in range(shares.shape[1]):
            padded[group] = shares[row, group]
        _scatter(rows, row, padded, by_link)


@kernel
def vote_through_links(links: Rows, shares: Floats, smoothing: float, votes: Floats, loops: Floats) -> None:
    """Each link takes the weighted mean of its rows' `shares`, and adds it to their `votes`.

    `links` are links x rows. `shares` and `votes` are rows x groups, padded to whole lanes. `loops` get the weight
    with which each row has heard itself.
    """
    starts, ends, rows, values = links
    sums = np.empty(shares.shape[1], np.float32)
    for link in range(len(starts)):
        _gather(links, link, shares, sums)
        factor = np.float32(1) / (_total(sums) + np.float32(smoothing))
        for group in range(len(sums)):
            sums[group] *= factor
        _scatter(links, link, sums, votes)
        for at in range(np.uint64(starts[link]), np.uint64(ends[link])):
            loops[np.uint32(rows[at])] += values[at] * values[at] * factor


@reordered
def _total(values: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(values)):
        total += values[at]
    return total


@borrowing
def _gather(rows: Rows, row: int, dense: Floats, sums: Floats) -> None:
    """sums = rows[row] @ dense"""
    starts, ends, indices, values = rows
    width = dense.shape[1]
    for first in range(0, width, LANES):
        total = zeros()
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            total = add_scaled(total, values[at], load(dense, indices[at] * width + first))
        store(sums, first, total)


@borrowing
def _scatter(rows: Rows, row: int, amounts: Floats, dense: Floats) -> None:
    """dense += outer(rows[row], amounts)"""
    starts, ends, indices, values = rows
    width = dense.shape[1]
    for first in range(0, width, LANES):
        part = load(amounts, first)
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            place = indices[at] * width + first
            store(dense, place, add_scaled(load(dense, place), values[at], part))
