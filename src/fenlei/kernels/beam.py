"""Search down a tree of sparse linear classifiers."""

import numpy as np

from fenlei.core.arrays import Floats, Ints, Rows
from fenlei.kernels.compiler import inline, kernel

SEEK_COST = 24  # postings that cost as much to add as one costs to seek
EMPTY = np.float32(-1e4)  # the score of a place that holds no node


@inline
def _insert(items: Ints, values: Floats, item: int, value: float) -> None:
    """Keep the largest values, in falling order."""
    at = len(values) - 1
    if value > values[at]:
        while at > 0 and values[at - 1] < value:
            items[at], values[at] = items[at - 1], values[at - 1]
            at -= 1
        items[at], values[at] = item, value


@inline
def _seek(nodes: Ints, at: int, end: int, first: int) -> int:
    """Where the postings of the nodes from `first` on begin."""
    span = end - at
    while span > 1:
        at += span >> 1 if nodes[np.uint64(at + (span >> 1) - 1)] < first else 0
        span -= span >> 1
    return at + (nodes[np.uint64(at)] < first)


@inline
def _add(nodes: Ints, weights: Floats, at: int, end: int, last: int, value: float, margins: Floats) -> None:
    while at < end and nodes[np.uint64(at)] < last:
        margins[np.uint64(nodes[np.uint64(at)])] += value * weights[np.uint64(at)]
        at += 1


@kernel
def search(
    rows: Rows,
    postings: Rows,
    biases: Floats,
    children: Ints,
    labels: Ints,
    beam: int,
    logit_scale: float,
    classes: Ints,
    scores: Floats,
) -> None:
    """Write each row's best classes and their log-probabilities, keeping `beam` nodes at each level.

    Node n has the children from children[n] up to children[n + 1], or is the leaf of class labels[n]. A term's
    postings are sorted by node. With a `logit_scale`, siblings share their parent's probability; with 0 they are
    independent, as multi-label needs.
    """
    row_starts, row_ends, terms, values = rows
    starts, ends, nodes, weights = postings
    margins = np.empty(len(biases), np.float32)
    open_nodes, open_scores = np.empty((2, beam), np.int32), np.empty((2, beam), np.float32)
    for row in range(len(row_starts)):
        for at in range(scores.shape[1]):
            classes[row, at], scores[row, at] = -1, EMPTY
        for at in range(beam):
            open_scores[0, at] = EMPTY
        open_nodes[0, 0], open_scores[0, 0], now = 0, 0, 0
        while open_scores[now, 0] > EMPTY:
            for at in range(beam):
                open_scores[1 - now, at] = EMPTY
            count = 0
            while count < beam and open_scores[now, count] > scores[row, -1]:
                for child in range(children[open_nodes[now, count]], children[open_nodes[now, count] + 1]):
                    margins[child] = biases[child]
                count += 1
            if count == 0:  # no open node can beat the classes found
                break
            for entry in range(row_starts[row], row_ends[row]):
                start, end, value = starts[terms[entry]], ends[terms[entry]], values[entry]
                if end - start <= SEEK_COST * count:  # closed nodes' margins are set anew if they ever open
                    _add(nodes, weights, start, end, len(biases), value, margins)
                    continue
                for slot in range(count):
                    node = open_nodes[now, slot]
                    position = _seek(nodes, start, end, children[node])
                    _add(nodes, weights, position, end, children[node + 1], value, margins)
            for slot in range(count):
                if open_scores[now, slot] <= scores[row, -1]:
                    break
                first, last = children[open_nodes[now, slot]], children[open_nodes[now, slot] + 1]
                total = 1e-300
                if logit_scale:
                    for child in range(first, last):
                        total += np.exp(min(logit_scale * margins[child], 500.0))
                total = np.log(total)
                for child in range(first, last):
                    margin = margins[child]
                    step = logit_scale * margin - total if logit_scale else -(max(1.0 - margin, 0.0) ** 2)
                    if labels[child] >= 0:
                        _insert(classes[row], scores[row], labels[child], open_scores[now, slot] + step)
                    else:
                        _insert(open_nodes[1 - now], open_scores[1 - now], child, open_scores[now, slot] + step)
            now = 1 - now
