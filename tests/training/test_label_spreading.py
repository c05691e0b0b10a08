"""The graphs' votes, against the graphs written out in full."""

import numpy as np
import pytest

from fenlei.features.text.shared_terms import shared_terms
from fenlei.kernels.sparse import compress
from fenlei.training.label_spreading import IDF_POWER, TERM_SMOOTHING, balanced, embedding_graphs, term_graph


def some_graphs(random):
    counts = compress(random.poisson(0.3, (40, 25)))
    return [term_graph(counts, np.zeros(25, int)), *embedding_graphs(random.normal(size=(40, 6)).astype(np.float32))]


def test_term_votes_are_those_of_the_full_graph():
    random = np.random.default_rng(0)
    counts, shares = compress(random.poisson(0.3, (40, 25))), random.dirichlet(np.ones(3), 40)
    vectors = shared_terms(counts, np.ones(25), idf_power=IDF_POWER).dense()
    sizes = (vectors.T @ shares).sum(axis=0)
    evened = shares * np.sqrt(sizes.mean() / sizes)
    edges = vectors / ((vectors.T @ evened).sum(axis=1) + TERM_SMOOTHING) @ vectors.T
    np.fill_diagonal(edges, 0)
    assert term_graph(counts, np.zeros(25, int)).votes(shares) == pytest.approx(edges @ evened, abs=1e-5)


@pytest.mark.parametrize("kind", range(3))
def test_a_row_does_not_hear_its_own_vote(kind):
    graph, shares = some_graphs(np.random.default_rng(1))[kind], np.zeros((40, 2))
    shares[0, 0] = 1
    votes = graph.votes(shares)[:, 0]
    assert abs(votes[0]) < 0.05 * np.abs(votes).max()


def test_balancing_moves_the_classes_towards_their_expected_sizes():
    log_odds = np.random.default_rng(0).normal(size=(500, 2)) + np.array([3, 0])
    assert np.mean(log_odds.argmax(axis=1)) < 0.05
    assert 0.3 < balanced(log_odds, np.array([0.5, 0.5])).mean(axis=0)[1] < 0.5
