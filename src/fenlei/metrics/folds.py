"""Folds that are hard to cheat: seeded, stratified, blind to the order of the rows, and with copies kept together."""

from collections.abc import Sequence

import numpy as np

from fenlei.core.arrays import Array, Ints, Keys, narrowed, scramble

BAND = 4  # rows are compared when this many neighbouring min-hashes all agree
NEAR = 0.75  # the share of min-hashes that near copies have in common
LARGEST_GROUP = 0.1  # a larger share of "near copies" is a common template, and only its exact copies stay together


def copy_groups(fingerprints: Keys, sketches: Array) -> Keys:
    """A key for each row, which copies and near copies share. The rows must be in order of fingerprint."""
    twins = np.flatnonzero(fingerprints[1:] == fingerprints[:-1])
    links = [np.stack([twins, twins + 1])]
    for band in np.ascontiguousarray(sketches).view(f"u{BAND * sketches.itemsize}").T:
        # Each row's number is kept in the low bits, which makes a fast plain sort stable.
        bits = np.uint64(len(band).bit_length())
        ordered = np.sort(scramble(band) << bits | np.arange(len(band), dtype=np.uint64))
        hashes, row_mask = ordered >> bits, (np.uint64(1) << bits) - np.uint64(1)
        pairs = np.flatnonzero(hashes[1:] == hashes[:-1])
        rows = (ordered[np.stack([pairs, pairs + 1])] & row_mask).astype(np.int64)
        links.append(rows[:, (sketches[rows[0]] == sketches[rows[1]]).mean(axis=1) >= NEAR])
    roots = components(len(fingerprints), np.hstack(links))
    template = np.bincount(roots)[roots] > max(LARGEST_GROUP * len(roots), 20)
    return np.where(template, fingerprints, fingerprints[roots])


def components(count: int, links: Ints) -> Ints:
    """For each row, the first row that links (2 x n) connect it to."""
    roots = np.arange(count)
    while (ends := roots[links])[:, ends[0] != ends[1]].size:
        np.minimum.at(roots, ends.max(axis=0), ends.min(axis=0))
        while not np.array_equal(roots, further := roots[roots]):
            roots = further
    return roots


def stratified_folds(classes: Ints, groups: Keys, count: int, seed: int = 0) -> Ints:
    """Each row's fold. A group stays whole, and counts under the lowest class in it."""
    keys, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    strata = np.full(len(keys), classes.max(initial=0))
    np.minimum.at(strata, members, classes)
    shuffled = np.argsort(scramble(keys, seed))  # no two are equal, so this needs no stable sort, which is slow
    order = shuffled[np.lexsort([narrowed(key[shuffled]) for key in (-sizes, strata)])]
    # Round robin, larger groups first. It runs on from class to class, so that small classes spread out too.
    folds = np.empty(len(keys), np.int64)
    folds[order] = (np.arange(len(keys)) + seed) % count
    return folds[members]


def joined_groups(groups: Keys, names: Sequence[str]) -> Keys:
    """Groups that are also joined wherever rows share a name. A blank name joins nothing."""
    firsts: dict[str, int] = {}
    by_name = np.array([firsts.setdefault(name, row) if name else row for row, name in enumerate(names)])
    _, first_rows, members = np.unique(groups, return_index=True, return_inverse=True)
    rows = np.arange(len(groups))
    return groups[components(len(rows), np.hstack([[rows, by_name], [rows, first_rows[members]]]))]


def time_blocks(times: Array, count: int) -> Ints:
    """Each row's block, of at most `count` in order of time and of about equal size. Equal times share a block."""
    _, members, sizes = np.unique(times, return_inverse=True, return_counts=True)
    middles = np.cumsum(sizes) - sizes / 2
    return np.unique(middles * count // len(times), return_inverse=True)[1][members]
