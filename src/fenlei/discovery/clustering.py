"""Groups of rows that share links, such as terms, more often than chance would have it.

Two rows are as close as the links that they share are rare, and the groups are those of high modularity (Newman 2006)
in that graph, which is never built. Too many groups are sought first, and then the closest are merged: that escapes
the poor optima in which k-means ends on short texts, and it shows how many groups there are.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints, aligned_zeros, ratio
from fenlei.core.sparse import Sparse
from fenlei.kernels.groups import regroup, sum_by_link
from fenlei.kernels.lanes import LANES
from fenlei.kernels.sparse import add_at, squared_lengths

MAX_SEARCHED_ROWS, MAX_SEARCHED_ENTRIES = 20_000, 1_500_000  # the other rows join the groups that these form
FIRST_GROUPS = 32
SURPLUS = 1.5  # first groups for each that is wanted, at least
SEARCH = np.linspace(1.5, 3, 9)  # each pass's sharpness, in log-odds for a typical gain: soft at first
POLISH = (3, 3, 3)
RESOLUTION = 2.0  # above 1, it holds large groups back
MIN_AFFINITY = 1.1  # groups are merged if they are linked this many times as much as by chance
MIN_ROWS, MIN_SHARE = 3, 0.005  # of a group that was not asked for
LINK_SMOOTHING = 1.0


class Assignment(NamedTuple):
    groups: Ints  # of each row, from 0 for the largest; -1 for a row that shares nothing with any other
    typicality: Floats  # how clearly each row belongs to its group


def cluster(vectors: Sparse, count: int | None = None) -> Assignment:
    """The rows must be distinct, and in an order that is as good as random."""
    graph = _Graph(vectors)
    linked = np.flatnonzero(graph.degrees > 0)
    groups, typicality = np.full(len(vectors), -1), np.zeros(len(vectors))
    if not len(linked):
        return Assignment(groups, typicality)
    count = count and min(count, len(linked))
    is_searched = np.cumsum(vectors.lengths[linked]) <= MAX_SEARCHED_ENTRIES
    searched = linked[: np.clip(is_searched.sum(), 1000, MAX_SEARCHED_ROWS)]

    first_count = max(min(FIRST_GROUPS, ceil(sqrt(len(searched) / 2))), ceil(SURPLUS * (count or 1)))
    shares = np.random.default_rng(0).random((len(searched), first_count), np.float32) ** 4
    shares /= shares.sum(axis=1, keepdims=True)
    graph.settle(searched, shares, sharpness=SEARCH)
    merged = shares @ _merges(graph.between_groups(searched, shares), count)
    shares = np.pad(merged, ((0, len(linked) - len(searched)), (0, 0)))
    leads = graph.settle(linked, shares, sharpness=POLISH)
    is_large = np.bincount(shares.argmax(axis=1), minlength=shares.shape[1]) >= max(MIN_ROWS, MIN_SHARE * len(linked))
    if not count and 1 < is_large.sum() < len(is_large):
        shares = np.ascontiguousarray(shares[:, is_large])
        leads = graph.settle(linked, shares, sharpness=POLISH[:1])

    found = np.unique(shares.argmax(axis=1), return_inverse=True)[1]
    if count:
        found = _split_to(count, graph, linked, groups=found)
    by_size = np.argsort(-np.bincount(found), kind="stable")
    groups[linked] = np.argsort(by_size)[found]
    degrees = graph.degrees[linked]
    typicality[linked] = leads / (degrees + np.median(degrees))  # a row with few links cannot show much
    return Assignment(groups, typicality)


class _Graph:
    def __init__(self, vectors: Sparse) -> None:
        vectors, totals = vectors.packed(), np.zeros(vectors.width, np.float32)
        add_at(vectors.indices, vectors.values, totals)
        scales = 1 / np.sqrt(totals + np.float32(LINK_SMOOTHING))
        self.links = vectors.with_values(vectors.values * scales[vectors.indices])
        self.loops = squared_lengths(self.links)  # each row's link to itself, which does not count
        heard = np.append(0, np.cumsum(vectors.values * (totals * scales**2)[vectors.indices], dtype=float))
        degrees = heard[vectors.ends] - heard[vectors.starts] - self.loops
        self.degrees = np.where(degrees > 1e-4 * self.loops, degrees, 0).astype(np.float32)

    def settle(self, rows: Ints, shares: Floats, *, sharpness: "Floats | tuple[float, ...]") -> Floats:
        """Improve the rows' `shares` in place, and return each row's lead."""
        arrays, degrees, by_link = self.links.take(rows).arrays, self.degrees[rows], self._by_link(rows, shares)
        loops, volumes, leads = self.loops[rows], degrees @ shares, np.zeros(len(rows), np.float32)
        resolution = max(RESOLUTION, shares.shape[1] / 16)
        typical_gain = self._typical_gain(rows, shares, by_link)
        for level in sharpness:
            scale = level / max(typical_gain, 1e-6)
            typical_gain = regroup(arrays, degrees, loops, shares, by_link, volumes, scale, resolution, leads)
        return leads

    def between_groups(self, rows: Ints, shares: Floats) -> Floats:
        """The weight of the edges between each two groups."""
        by_link = self._by_link(rows, shares)[:, : shares.shape[1]]
        return np.maximum(by_link.T @ by_link - (shares.T * self.loops[rows]) @ shares, 0).astype(float)

    def _by_link(self, rows: Ints, shares: Floats) -> Floats:
        by_link = aligned_zeros(self.links.width, LANES * ceil(shares.shape[1] / LANES))
        sum_by_link(self.links.take(rows).arrays, shares, by_link)
        return by_link

    def _typical_gain(self, rows: Ints, shares: Floats, by_link: Floats) -> float:
        """Before the first pass, from a few rows."""
        rows, shares = rows[:50], shares[:50]
        heard = np.array([weights @ by_link[links] for links, weights in map(self.links.row, rows.tolist())])
        loops = self.loops[rows, None]
        votes = heard[:, : shares.shape[1]] - loops * shares
        totals = np.maximum(votes.sum(axis=1, keepdims=True), 1e-3 * loops)
        return float(np.std(ratio(votes - votes.mean(axis=1, keepdims=True), totals)))


def _merges(between: Floats, count: int | None) -> Floats:
    """Old groups x new groups. Without a `count`, merging stops when no two groups are clearly linked."""
    volumes = between.sum(axis=1)
    members = np.eye(len(between), dtype=np.float32)[:, volumes >= 1e-3 * volumes.mean()]
    edges = members.T @ between @ members
    while members.shape[1] > (count or 2):
        volumes = edges.sum(axis=1)
        affinity = ratio(edges * volumes.sum(), np.outer(volumes, volumes))
        np.fill_diagonal(affinity, -1)
        kept, merged = np.unravel_index(affinity.argmax(), affinity.shape)
        if not count and affinity[kept, merged] < MIN_AFFINITY:
            break
        members = _merge_columns(members, kept, merged)
        edges = _merge_columns(_merge_columns(edges, kept, merged).T, kept, merged)
    return members


def _merge_columns(matrix: Floats, kept: np.intp, merged: np.intp) -> Floats:
    matrix[:, kept] += matrix[:, merged]
    return np.delete(matrix, merged, axis=1)


def _split_to(count: int, graph: _Graph, rows: Ints, *, groups: Ints) -> Ints:
    """Groups may have died out. Then the largest is halved until there are as many as were asked for."""
    for new in range(groups.max() + 1, count):
        members = np.flatnonzero(groups == np.bincount(groups).argmax())
        first = np.random.default_rng(new).random(len(members), np.float32)
        shares = np.column_stack([first, 1 - first])
        graph.settle(rows[members], shares, sharpness=SEARCH)
        leaving = np.clip(np.count_nonzero(shares[:, 0] < 0.5), 1, len(members) - 1)
        groups[members[np.argsort(shares[:, 0], kind="stable")[:leaving]]] = new
    return groups
