"""Trees in words. A tree is a flat list of its nodes in reading order, so any depth can be written and read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fenlei.core.explanations import Description
from fenlei.core.features import Features, Names
from fenlei.core.json_values import inlined, optional_key
from fenlei.core.messages import tr
from fenlei.methods.tree.scorer import Trees

MAX_EMPTY_BRANCHES = 50  # of one test; more are listed as one
MAX_VALUES = 12  # of a subset, in a line of text


@dataclass(frozen=True)
class Condition:
    """What leads to a node from its parent: in words, and as a bound or a set of values."""

    test: str
    at_most: float | None = optional_key()
    above: float | None = optional_key()
    values: list[str] | None = optional_key()


@dataclass(frozen=True, kw_only=True)
class OutlineNode:
    depth: int
    parent: int | None  # a place in the outline
    condition: Condition | None = inlined()  # None at the root
    attribute: str | None  # what the node tests; None in a leaf
    class_: str
    rows: float
    errors: float


@dataclass(frozen=True)
class TreeOutline:
    label: str | None  # None if one tree serves all the classes
    outline: list[OutlineNode]


@dataclass(frozen=True, kw_only=True)
class TreesDescription(Description):
    leaves: int
    nodes: int
    tree_depth: int
    trees: list[TreeOutline]


class _Branch(NamedTuple):
    node: int  # the child or, if no training row took the branch, the parent, whose class it gives
    condition: Condition | None
    empty: bool = False


def describe(trees: Trees, names: Names) -> TreesDescription:
    """A value that no training row brought to a many-way test counts as a leaf, as it does in C4.5."""
    many_way_tests = np.flatnonzero(trees.tests_category & trees.many_way)
    values = np.array(trees.levels, np.int64)[trees.columns[many_way_tests] - trees.numbers]
    empty_branches = int((values - trees.widths[many_way_tests]).sum())
    labels = names.classes if trees.one_a_label else [None]
    return TreesDescription(
        leaves=int((trees.widths == 0).sum()) + empty_branches,
        nodes=len(trees.widths) + empty_branches,
        tree_depth=len(trees.generations) - 1,
        trees=[TreeOutline(label, list(_nodes(trees, root, names))) for root, label in enumerate(labels)],
    )


def decision_path(trees: Trees, row: Features, *, root: int, names: Names) -> list[str]:
    """The tests that a row passes on its way down one tree."""
    node = int(trees.walk(row).stops[0, root])
    steps = []
    if trees.widths[node]:
        category = trees.columns[node] - trees.numbers
        value = names.values[category][row.categories[0, category]]
        name = _attribute(trees, node, names)
        steps.append(tr("{name} = {value} (no training row came this way)", name=name, value=value))
    while node >= trees.roots:
        child, node = node, int(trees.parents[node])
        name = _attribute(trees, node, names)
        step = f"{name} {_condition(trees, child, names).test}"
        if not _is_known(trees, node, row):
            step = tr("{name} is unknown: all branches count, and most of all {step}", name=name, step=step)
        steps.append(step)
    return steps[::-1]


def _is_known(trees: Trees, node: int, row: Features) -> bool:
    column = int(trees.columns[node])
    if trees.tests_category[node]:
        return row.categories[0, column - trees.numbers] in trees.codes[_codes_of(trees, node)]
    is_term = column >= trees.numbers
    return is_term or not np.isnan(row.numbers[0, column])


def _nodes(trees: Trees, root: int, names: Names) -> Iterator[OutlineNode]:
    classes = ("no", "yes") if trees.one_a_label else names.classes
    stack: list[tuple[_Branch, int, int | None]] = [(_Branch(root, None), 0, None)]
    place = 0
    while stack:
        (node, condition, empty), depth, parent = stack.pop()
        is_leaf = empty or not trees.widths[node]
        counts = [0.0] if empty else trees.counts[node].tolist()
        yield OutlineNode(
            depth=depth,
            parent=parent,
            condition=condition,
            attribute=None if is_leaf else _attribute(trees, node, names),
            class_=classes[trees.shares[0, node].argmax()],
            rows=round(sum(counts), 2),
            errors=round(sum(counts) - max(counts), 2),
        )
        if not is_leaf:
            stack += [(branch, depth + 1, place) for branch in reversed(_branches(trees, node, names))]
        place += 1


def _branches(trees: Trees, node: int, names: Names) -> list[_Branch]:
    children = range(trees.firsts[node], trees.firsts[node] + trees.widths[node])
    branches = [_Branch(child, _condition(trees, child, names)) for child in children]
    if not (trees.many_way and trees.tests_category[node]):
        return branches
    values = names.values[trees.columns[node] - trees.numbers]
    if (others := len(values) - len(branches)) > MAX_EMPTY_BRANCHES:
        return [*branches, _Branch(node, Condition(tr("= any of {count:,} other values", count=others)), empty=True)]
    taken = dict(zip(trees.codes[_codes_of(trees, node)].tolist(), branches, strict=False))
    return [
        taken.get(code) or _Branch(node, Condition(f"= {value}", values=[value]), empty=True)
        for code, value in enumerate(values)
    ]


def _codes_of(trees: Trees, node: int) -> slice:
    return slice(trees.bounds[node], trees.bounds[node + 1])


def _attribute(trees: Trees, node: int, names: Names) -> str:
    column = int(trees.columns[node])
    if column < trees.numbers:
        return names.numbers[column]
    if trees.tests_category[node]:
        return names.categories[column - trees.numbers]
    return f'"{names.terms[column - trees.numbers - len(trees.levels)]}"'


def _condition(trees: Trees, child: int, names: Names) -> Condition:
    node = trees.parents[child]
    if not trees.tests_category[node]:
        threshold = float(trees.thresholds[node])
        if child == trees.firsts[node]:
            return Condition(f"<= {threshold:.14g}", at_most=threshold)
        return Condition(f"> {threshold:.14g}", above=threshold)
    span = _codes_of(trees, node)
    own = [child - trees.firsts[node]] if trees.many_way else trees.targets[span] == child
    spelled = names.values[trees.columns[node] - trees.numbers]
    values = [spelled[code] for code in trees.codes[span][own].tolist()]
    if len(values) == 1:
        return Condition(f"= {values[0]}", values=values)
    shown = ", ".join(values[:MAX_VALUES])
    if len(values) > MAX_VALUES:
        shown = tr("{values} and {count:,} other values", values=shown, count=len(values) - MAX_VALUES)
    return Condition(tr("in {{{values}}}", values=shown), values=values)
