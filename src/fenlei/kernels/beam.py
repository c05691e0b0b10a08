"""Search down a tree of sparse linear classifiers."""

import numpy as np

from fenlei.core.arrays import Floats, Ints, Rows
from fenlei.kernels.compiler import inline, kernel

SCANNED = 24  # postings that cost as much to add as one costs to seek
NOWHERE = np.float32(-1e4)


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
    sharpness: float,
    classes: Ints,
    scores: Floats,
) -> None:
    """Write each row's best classes and their log-probabilities, keeping `beam` nodes at each level.

    Node n has the children from children[n] up to children[n + 1], or is the leaf of class labels[n]. A term's
    postings are sorted by node. With a `sharpness`, siblings share their parent's probability; with 0 they are
    independent, as several labels need.
    """
    starts, ends, nodes, weights = postings
    margins = np.empty(len(biases), np.float32)
    open_nodes, open_scores = np.empty((2, beam), np.int32), np.empty((2, beam), np.float32)
    for row in range(len(rows[0])):
        for at in range(scores.shape[1]):
            classes[row, at], scores[row, at] = -1, NOWHERE
        for at in range(beam):
            open_scores[0, at] = NOWHERE
        open_nodes[0, 0], open_scores[0, 0], now = 0, 0, 0
        while open_scores[now, 0] > NOWHERE:
            for at in range(beam):
                open_scores[1 - now, at] = NOWHERE
            count = 0
            while count < beam and open_scores[now, count] > scores[row, -1]:
                for child in range(children[open_nodes[now, count]], children[open_nodes[now, count] + 1]):
                    margins[child] = biases[child]
                count += 1
            for entry in range(rows[0][row], rows[1][row] if count else 0):
                start, end, value = starts[rows[2][entry]], ends[rows[2][entry]], rows[3][entry]
                if end - start <= SCANNED * count:  # closed nodes' margins are set anew if they ever open
                    _add(nodes, weights, start, end, len(biases), value, margins)
                    continue
                for slot in range(count):
                    node = open_nodes[now, slot]
                    _add(
                        nodes,
                        weights,
                        _seek(nodes, start, end, children[node]),
                        end,
                        children[node + 1],
                        value,
                        margins,
                    )
            for slot in range(count):
                if open_scores[now, slot] <= scores[row, -1]:
                    break
                first, last = children[open_nodes[now, slot]], children[open_nodes[now, slot] + 1]
                total = 1e-300
                for child in range(first, last if sharpness else first):
                    total += np.exp(min(sharpness * margins[child], 500.0))
                total = np.log(total)
                for child in range(first, last):
                    step = sharpness * margins[child] - total if sharpness else -(max(1.0 - margins[child], 0.0) ** 2)
                    if labels[child] >= 0:
                        _insert(classes[row], scores[row], labels[child], open_scores[now, slot] + step)
                    else:
                        _insert(open_nodes[1 - now], open_scores[1 - now], child, open_scores[now, slot] + step)
            now = 1 - now
