"""Trees as JSON values. A tree is a flat list of its nodes in reading order, so any depth can be written and read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fenlei.core.features import Features, Names
from fenlei.methods.tree.scorer import Trees

MAX_EMPTY_BRANCHES = 50  # of one test; more are listed as one
MAX_VALUES = 12  # of a subset, in a line of text

Json = dict[str, Any]


def outline(trees: Trees, names: Names) -> Json:
    """A value that no training row brought to a many-way test counts as a leaf, as it does in C4.5."""
    tests = np.flatnonzero(trees.tests_category & trees.many_way)
    empty = int((np.array(trees.levels, np.int64)[trees.columns[tests] - trees.numbers] - trees.widths[tests]).sum())
    return {
        "leaves": int((trees.widths == 0).sum()) + empty,
        "nodes": len(trees.widths) + empty,
        "tree_depth": len(trees.generations) - 1,
        "trees": [
            {"label": names.classes[root] if trees.one_a_label else None, "outline": list(_nodes(trees, root, names))}
            for root in range(trees.roots)
        ],
    }


def path(trees: Trees, row: Features, node: int, names: Names) -> list[str]:
    """The tests that a row passed on its way to a node."""
    steps = []
    if trees.widths[node]:
        name, at = _attribute(trees, node, names), trees.columns[node] - trees.numbers
        steps.append(f"{name} = {names.values[at][row.categories[0, at]]} (no training row came this way)")
    while node >= trees.roots:
        child, node = node, int(trees.parents[node])
        name, column = _attribute(trees, node, names), int(trees.columns[node])
        if trees.tests_category[node]:
            code = row.categories[0, column - trees.numbers]
            known = code in trees.codes[trees.bounds[node] : trees.bounds[node + 1]]
        else:
            known = column >= trees.numbers or not np.isnan(row.numbers[0, column])
        step = f"{name} {_test(trees, child, names)['test']}"
        steps.append(step if known else f"{name} is unknown: all branches count, and most of all {step}")
    return steps[::-1]


def _nodes(trees: Trees, root: int, names: Names) -> Iterator[Json]:
    classes = ("no", "yes") if trees.one_a_label else names.classes
    waiting: list[tuple[int, Json, Json]] = [(root, {"depth": 0, "parent": None}, {})]
    number = 0
    while waiting:
        node, place, empty = waiting.pop()
        tested = None if empty or not trees.widths[node] else _attribute(trees, node, names)
        counts, answer = [0.0] if empty else trees.counts[node].tolist(), classes[trees.shares[0, node].argmax()]
        tally = {"class": answer, "rows": round(sum(counts), 2), "errors": round(sum(counts) - max(counts), 2)}
        branch = empty or (_test(trees, node, names) if node != root else {})
        yield place | branch | {"attribute": tested} | tally
        if tested is not None:
            below = {"depth": place["depth"] + 1, "parent": number}
            waiting += [(child, below, empty) for child, empty in reversed(_branches(trees, node, names))]
        number += 1


def _branches(trees: Trees, node: int, names: Names) -> list[tuple[int, Json]]:
    """Each child; and for an empty branch, the node itself with the branch's test."""
    children: list[tuple[int, Json]] = [(trees.firsts[node] + at, {}) for at in range(trees.widths[node])]
    if not (trees.many_way and trees.tests_category[node]):
        return children
    values = names.values[trees.columns[node] - trees.numbers]
    if (others := len(values) - len(children)) > MAX_EMPTY_BRANCHES:
        return [*children, (node, {"test": f"= any of {others:,} other values"})]
    taken = dict(zip(trees.codes[trees.bounds[node] : trees.bounds[node + 1]].tolist(), children, strict=False))
    return [taken.get(code, (node, {"test": f"= {value}", "values": [value]})) for code, value in enumerate(values)]


def _attribute(trees: Trees, node: int, names: Names) -> str:
    column = int(trees.columns[node])
    if column < trees.numbers:
        return names.numbers[column]
    if trees.tests_category[node]:
        return names.categories[column - trees.numbers]
    return f'"{names.terms[column - trees.numbers - len(trees.levels)]}"'


def _test(trees: Trees, child: int, names: Names) -> Json:
    """What leads to a node from its parent: in words, and as `at_most`, `above` or `values`."""
    node = trees.parents[child]
    if not trees.tests_category[node]:
        sign, key = ("<=", "at_most") if child == trees.firsts[node] else (">", "above")
        return {"test": f"{sign} {trees.thresholds[node]:.14g}", key: float(trees.thresholds[node])}
    span, spelled = slice(*trees.bounds[node : node + 2]), names.values[trees.columns[node] - trees.numbers]
    own = [child - trees.firsts[node]] if trees.many_way else trees.targets[span] == child
    values = [spelled[code] for code in trees.codes[span][own].tolist()]
    more = f" and {len(values) - MAX_VALUES:,} more" if len(values) > MAX_VALUES else ""
    words = f"= {values[0]}" if len(values) == 1 else f"in {{{', '.join(values[:MAX_VALUES])}{more}}}"
    return {"test": words, "values": values}
