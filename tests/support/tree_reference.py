"""The three trees, recursively and slowly. A row is (values, label, weight); a category's values are strings."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from math import log2, sqrt
from statistics import NormalDist


def tally(rows):
    counts = Counter()
    for _, label, weight in rows:
        counts[label] += weight
    return counts


def size(rows):
    return sum(weight for *_, weight in rows)


def entropy(counts):
    return -sum(count * log2(count / sum(counts)) for count in counts if count > 1e-12)


def gini(counts):
    return sum(count * (1 - count / sum(counts)) for count in counts)


def errors(rows):
    return size(rows) - max(tally(rows).values(), default=0)


def groups(rows, test):
    """The rows with a known value, by branch. A test is (column, a threshold or a set of values or None)."""
    column, cut = test
    found = {}
    for row in rows:
        if (value := row[0][column]) is not None:
            found.setdefault(value if cut is None else value in cut if type(cut) is set else value > cut, []).append(
                row
            )
    return dict(sorted(found.items()))


def divide(rows, test):
    known, gaps = groups(rows, test), [row for row in rows if row[0][test[0]] is None]
    total = sum(map(size, known.values()))
    return {
        branch: own + [(values, label, weight * size(own) / total) for values, label, weight in gaps]
        for branch, own in known.items()
    }


def decrease(rows, test, impurity):
    parts = groups(rows, test).values()
    before = impurity(tally(row for part in parts for row in part).values())
    return before - sum(impurity(tally(part).values()) for part in parts)


def tests_of(rows, column, subsets, least):
    values = sorted({row[0][column] for row in rows} - {None})
    if not values or not isinstance(values[0], str):
        cuts = [(low + high) / 2 for low, high in pairwise(values)]
    elif subsets:
        cuts = [set(some) for count in range(1, len(values)) for some in combinations(values, count)]
    else:
        cuts = [None]
    tests = [(column, cut) for cut in cuts]
    return [test for test in tests if sum(size(part) >= least - 1e-6 for part in groups(rows, test).values()) >= 2]


def first_best(items, score):
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - 1e-8)


@dataclass
class Node:
    rows: list
    test: tuple | None = None
    children: dict = field(default_factory=dict)

    def leaves(self):
        return [leaf for child in self.children.values() for leaf in child.leaves()] or [self]


def grow_c45(rows, classes):
    if errors(rows) < 1e-6 or size(rows) < 4 - 1e-6:
        return Node(rows)
    candidates = []
    for column in range(len(rows[0][0])):
        known = [row for row in rows if row[0][column] is not None]
        numeric = bool(known) and not isinstance(known[0][0][column], str)
        if tests := tests_of(rows, column, False, min(25, max(2, size(known) / 10 / classes)) if numeric else 2):
            test = first_best(tests, lambda test: decrease(rows, test, entropy))
            gain = (decrease(rows, test, entropy) - log2(len(tests))) / size(rows)
            spread = entropy([*map(size, groups(rows, test).values()), size(rows) - size(known)]) / size(rows)
            candidates += [(gain, gain / spread, test)] if gain > 1e-6 or not numeric else []
    average = sum(gain for gain, *_ in candidates) / max(len(candidates), 1)
    good = [(ratio, test) for gain, ratio, test in candidates if gain >= average - 1e-3 and ratio > 1e-6]
    if not good:
        return Node(rows)
    test = first_best(good, lambda candidate: candidate[0])[1]
    node = Node(rows, test, {branch: grow_c45(part, classes) for branch, part in divide(rows, test).items()})
    return node if sum(errors(leaf.rows) for leaf in node.leaves()) < errors(rows) - 1e-3 else Node(rows)


def upper_limit(rows, wrong, confidence=0.25):
    if wrong < 1:
        return (1 - wrong) * rows * (1 - confidence ** (1 / rows)) + wrong * upper_limit(rows, 1)
    if wrong + 0.5 >= rows:
        return max(rows, wrong)
    z, rate = NormalDist().inv_cdf(1 - confidence), (wrong + 0.5) / rows
    return (
        rows
        * (rate + z**2 / 2 / rows + z * sqrt(rate / rows - rate**2 / rows + z**2 / 4 / rows**2))
        / (1 + z**2 / rows)
    )


def estimate(node):
    return sum(upper_limit(size(leaf.rows), errors(leaf.rows)) for leaf in node.leaves())


def refilled(node, rows):
    if node is None or not node.children:
        return Node(rows)
    parts = divide(rows, node.test)
    return Node(rows, node.test, {branch: refilled(node.children.get(branch), part) for branch, part in parts.items()})


def prune_c45(node):
    if not node.children:
        return node
    node = Node(node.rows, node.test, {branch: prune_c45(child) for branch, child in node.children.items()})
    largest = first_best(list(node.children.values())[::-1], lambda child: size(child.rows))
    leaf, raised = Node(node.rows), refilled(largest, node.rows)
    if estimate(leaf) <= min(estimate(node), estimate(raised)) + 0.1:
        return leaf
    return prune_c45(raised) if estimate(raised) <= estimate(node) + 0.1 else node


def least_cost(node, alpha):
    """The least errors plus alpha a leaf, over all subtrees."""
    below = sum(least_cost(child, alpha) for child in node.children.values())
    return min(errors(node.rows) + alpha, below if node.children else float("inf"))
