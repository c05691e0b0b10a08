"""How many classes are arranged in a tree: by their own taxonomy, or else by clustering their mean vectors."""

from collections.abc import Sequence

import numpy as np

from fenlei.core.arrays import Floats, Ints, scramble
from fenlei.core.features import Features
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import parallel_map
from fenlei.kernels.lanes import LANES
from fenlei.kernels.sparse import column_counts, product, renumber, transpose, unit_rows
from fenlei.methods.linear import LinearScorer

WIDEST = 128  # children of one node
ROUNDS = 3
MIN_SHARED = 4  # branches that must have a term, for it to count in clustering
SLACK = 1.3  # how much larger than the mean a cluster may be


def grow_branches(means: Sparse, paths: Sequence[Sequence[int]]) -> tuple[Ints, list[Ints]]:
    """Nodes in breadth-first order: where each one's children begin, and the classes under each."""
    members, children, done = [np.arange(len(means))], [1], 0
    while done < len(members):
        level, done = members[done:], len(members)
        split = iter(
            parallel_map(lambda classes: _split(classes, means, paths), [own for own in level if len(own) > 1])
        )
        for classes in level:
            members += next(split) if len(classes) > 1 else []
            children.append(len(members))
    return np.array(children), members


def _split(classes: Ints, means: Sparse, paths: Sequence[Sequence[int]]) -> list[Ints]:
    if len(classes) <= (LANES if paths else WIDEST):
        return list(classes[:, None])
    branches = _own_branches(classes, paths) if paths else np.arange(len(classes))
    if (count := branches.max() + 1) > WIDEST:
        vectors = product(transpose(Sparse.one_hot(branches, count)), means.take(classes))
        branches = _clusters(_shared_terms(unit_rows(vectors)), min(LANES, -(-2 * count // WIDEST)))[branches]
    order = np.argsort(branches, kind="stable")
    return np.split(classes[order], np.flatnonzero(np.diff(branches[order])) + 1)


def _shared_terms(vectors: Sparse) -> Sparse:
    """Most terms are in very few branches, and say little about which are alike."""
    shared = column_counts(vectors) >= MIN_SHARED
    columns = np.where(shared, np.cumsum(shared, dtype=np.int32) - 1, np.int32(-1))
    return renumber([(vectors, columns)], int(shared.sum()))


def _own_branches(classes: Ints, paths: Sequence[Sequence[int]]) -> Ints:
    """By the first level at which the classes' paths part. A class that ends above it is a branch of its own."""
    own = [paths[label] for label in classes.tolist()]
    level = 0
    while len(set(steps := [path[level] if level < len(path) else -1 for path in own])) == 1:
        level += 1
    return np.unique(steps, return_inverse=True)[1]


def _clusters(vectors: Sparse, count: int) -> Ints:
    """Spherical k-means with clusters of about equal size, so that the tree stays shallow."""
    clusters = np.full(len(vectors), -1)
    clusters[np.argsort(scramble(np.arange(len(vectors))))[: 2 * count]] = np.arange(2 * count) % count
    for _ in range(ROUNDS):
        centres = unit_rows(product(transpose(Sparse.one_hot(clusters, count)), vectors))
        clusters = _assign(LinearScorer.assemble(centres, np.zeros(count)).scores(Features.of_terms(vectors)).values)
    return clusters


def _assign(cosines: Floats) -> Ints:
    """Each row asks for its best cluster that has room, and those that gain most by it are let in first."""
    cosines = cosines - cosines.mean(axis=0)
    rows, count = cosines.shape
    clusters, room = np.full(rows, -1), np.full(count, int(SLACK * rows / count) + 1)
    while len(waiting := np.flatnonzero(clusters < 0)):
        wishes = np.argmax(np.where(room > 0, cosines[waiting], -np.inf), axis=1)
        for cluster in np.unique(wishes):
            asking = waiting[wishes == cluster]
            admitted = asking[
                np.argsort(cosines[asking].mean(axis=1) - cosines[asking, cluster], kind="stable")[: room[cluster]]
            ]
            clusters[admitted] = cluster
            room[cluster] -= len(admitted)
    return clusters
