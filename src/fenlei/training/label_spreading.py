"""Spread a few rows' classes over many rows, through the terms that they share and the nearness of their embeddings.

It is label spreading (Zhou et al. 2004) with three changes. A row never hears its own vote, or it would only grow
surer of its first guess. The votes are sharpened in each round, or they would blur into one class. And they are
scaled towards the classes' expected sizes, by Sinkhorn's iteration, or a large class would swallow a small one.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from math import ceil
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, aligned_zeros, ratio
from fenlei.core.sparse import Sparse
from fenlei.features.embedding.neighbours import nearest_rows
from fenlei.features.text.shared_terms import shared_terms
from fenlei.kernels.groups import vote_through_links
from fenlei.kernels.lanes import LANES
from fenlei.kernels.sparse import transpose

KIND_WEIGHTS = np.array([1, 1, 0.5, 0, 0], np.float32)  # of units, pairs, pieces of words, punctuation and lengths
IDF_POWER = 0.75
TERM_SMOOTHING = 0.5  # added to a term's votes, so that one other row does not settle its class
MAIN_COMPONENTS = 20  # of the embeddings; those beyond count for less and less
NEIGHBOURS = 10

LABEL_WEIGHT = 4  # of a person's label, in unlabelled rows
SHARPNESS = 2.5  # log-odds for each standard deviation of the votes
BALANCE = 0.75  # the power of the scales that would give each class its expected size, which is only a guess
BALANCING_STEPS = 8
MAX_ROUNDS = 30
SETTLED = 0.005  # the share of rows that may still change class in the last round


class Graph(NamedTuple):
    """One way in which rows are alike."""

    votes: Callable[[Floats], Floats]  # from the rows' shares in the classes, to what the other rows say of each
    weight: float


def term_graph(counts: Sparse, kinds: Array) -> Graph:
    """A term takes the classes of the rows that hold it, and a row those of its terms."""
    by_term = transpose(shared_terms(counts, KIND_WEIGHTS[kinds], idf_power=IDF_POWER))
    row_sums = by_term.column_sums().astype(np.float32)

    def votes(shares: Floats) -> Floats:
        sizes, (rows, classes) = row_sums @ shares, shares.shape
        scaled = shares * ratio(np.sqrt(sizes.mean()), np.sqrt(sizes))
        padded, heard = aligned_zeros(2, rows, LANES * ceil(classes / LANES))
        padded[:, :classes], loops = scaled, np.zeros(rows, np.float32)
        vote_through_links(by_term.arrays, padded, TERM_SMOOTHING, heard, loops)
        return heard[:, :classes] - loops[:, None] * scaled

    return Graph(votes, weight=0.7)


def embedding_graphs(coordinates: Floats) -> list[Graph]:
    """Broad subjects show in the main axes, and narrow ones among the nearest neighbours."""
    squares = np.sum(coordinates**2, axis=0)
    penalty = squares[:MAIN_COMPONENTS].min() + 1e-6
    return [_ridge_graph(coordinates / np.sqrt(squares + penalty)), _neighbour_graph(coordinates)]


def _ridge_graph(whitened: Floats) -> Graph:
    """A row's votes are what a ridge regression on the other rows predicts for it."""
    leverages = np.sum(whitened**2, axis=1, keepdims=True)

    def votes(shares: Floats) -> Floats:
        targets = _evened(shares)
        targets -= targets.mean(axis=0)
        return whitened @ (whitened.T @ targets) - leverages * targets

    return Graph(votes, weight=1.0)


def _neighbour_graph(rows: Floats) -> Graph:
    nearest = nearest_rows(rows, NEIGHBOURS + 1)
    are_others = nearest != np.arange(len(rows))[:, None]
    links = Sparse.from_even_rows(nearest, are_others, width=len(rows)).to_scipy()
    links += links.T
    scales = ratio(np.ones(1, np.float32), np.sqrt(np.asarray(links.sum(axis=1))))
    return Graph(lambda shares: scales * (links @ (scales * _evened(shares))), weight=0.7)


def _evened(shares: Floats) -> Floats:
    """Halfway to classes of one size."""
    return ratio(shares, np.sqrt(shares.sum(axis=0)))


def spread(graphs: Sequence[Graph], labels: Floats, pool: Bools, *, prior: Floats, anchor: Floats) -> Floats:
    """The probabilities of the `pool`'s rows. `labels` are rows x classes; a row with none outside the pool is mute.

    `prior` holds the classes' expected shares. `anchor` is added to the pool's standardised votes in each round.
    """
    shares = LABEL_WEIGHT * labels
    shares[pool] = prior
    # NumPy sums a few classes many times faster if each one's values lie together.
    rows, anchor, leaders = np.flatnonzero(pool), np.asfortranarray(anchor), prior.argmax()
    for _ in range(MAX_ROUNDS):
        by_graph = (np.asfortranarray(graph.votes(shares).take(rows, axis=0)) for graph in graphs)
        votes = reduce(np.add, (graph.weight * standardised(own) for graph, own in zip(graphs, by_graph, strict=True)))
        shares[rows] = balanced(SHARPNESS * standardised(standardised(votes) + anchor), prior)
        before, leaders = leaders, shares.argmax(axis=1)[rows]
        if np.mean(leaders != before) <= SETTLED:
            break
    return shares[rows]


def standardised(scores: Floats) -> Floats:
    """With a mean of 0 in each row, and a deviation of 1 in all."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return ratio(centred, np.sqrt(np.mean(centred**2)))


def balanced(log_odds: Floats, prior: Floats) -> Floats:
    """Probabilities, with each class's odds scaled so that its total approaches its share in `prior`."""
    odds = np.exp(np.maximum(log_odds - log_odds.max(axis=1, keepdims=True), -30))
    scales = np.ones_like(prior)
    for _ in range(BALANCING_STEPS):
        scales = prior * len(odds) / ((1 / (odds @ scales)) @ odds)
    odds *= scales**BALANCE
    return odds / odds.sum(axis=1, keepdims=True)
