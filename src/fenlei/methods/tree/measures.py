"""What each attribute of a table tells of the class, in the measures by which trees choose their tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.core.features import Examples, Features, Names
from fenlei.features.text.selection import x_log_x
from fenlei.methods.tree.growing import Grower
from fenlei.methods.tree.outline import Condition, describe
from fenlei.methods.tree.table import SortedTable


@dataclass(frozen=True)
class AttributeMeasures:
    """Of the best split on one attribute."""

    attribute: str
    kind: Literal["category", "number"]
    entropy: float  # that is left
    gain: float
    split_information: float
    gain_ratio: float
    gini: float  # that is left by the best two-way split
    chi2: float
    mi: float
    df: int  # the rows where the value is known
    threshold: float | None
    gini_split: str | None


@dataclass(frozen=True)
class TableMeasures:
    entropy: float  # of the classes, before any split
    gini: float
    attributes: list[AttributeMeasures]


def entropy(counts: Floats) -> Floats:
    """In bits, along the last axis."""
    return np.abs(x_log_x(ratio(counts, counts.sum(axis=-1, keepdims=True))).sum(axis=-1))


def gini(counts: Floats) -> Floats:
    shares = ratio(counts, counts.sum(axis=-1, keepdims=True))
    return np.asarray((shares * (1 - shares)).sum(axis=-1))


def measure_attributes(examples: Examples, names: Names) -> TableMeasures:
    """A multi-label row counts once under each of its labels."""
    rows, labels, _ = examples.labels.coordinates()
    class_sizes = np.bincount(labels).astype(float)
    columns = _single_columns(examples.features.take(rows), names)
    attributes = [_measure(column, own_names, labels) for column, own_names in columns]
    return TableMeasures(float(entropy(class_sizes)), float(gini(class_sizes)), attributes)


def _single_columns(features: Features, names: Names) -> Iterator[tuple[Features, Names]]:
    numbers, categories = features.numbers, features.categories
    for at, name in enumerate(names.numbers):
        yield Features.of_table(numbers[:, [at]], categories[:, :0]), Names(names.classes, numbers=[name])
    for at, (name, values) in enumerate(zip(names.categories, names.values, strict=True)):
        own_names = Names(names.classes, categories=[name], values=[values])
        yield Features.of_table(numbers[:, :0], categories[:, [at]], (len(values),)), own_names


def _measure(column: Features, names: Names, labels: Ints) -> AttributeMeasures:
    """As in C4.5, a gain counts for the share of rows where the value is known, and the rest are one more branch."""
    rows, class_sizes = len(labels), np.bincount(labels).astype(float)
    known = np.flatnonzero(column.categories >= 0 if column.levels else ~np.isnan(column.numbers))
    table = SortedTable.of(column.take(known))
    stump = partial(Grower, table, labels=labels[known], classes=len(class_sizes), max_depth=1)
    branches, gain_condition = _best_split(stump(criterion="gain"), names)
    sides, gini_condition = _best_split(stump(criterion="gini"), names)
    known_classes, branch_sizes = branches.sum(axis=0), branches.sum(axis=1)
    gain = max(0, (entropy(known_classes) * len(known) - entropy(branches) @ branch_sizes) / rows)
    gini_decrease = (gini(known_classes) * len(known) - gini(sides) @ sides.sum(axis=1)) / rows
    split_information = entropy(np.append(branch_sizes, rows - len(known)))
    expected = np.outer(branch_sizes, known_classes) / max(len(known), 1)
    return AttributeMeasures(
        attribute=names.categories[0] if column.levels else names.numbers[0],
        kind="category" if column.levels else "number",
        entropy=float(max(0, entropy(class_sizes) - gain)),
        gain=float(gain),
        split_information=float(split_information),
        gain_ratio=float(ratio(np.asarray(gain), split_information)),
        gini=float(max(0, gini(class_sizes) - gini_decrease)),
        chi2=float(ratio((branches - expected) ** 2, expected).sum()),
        mi=float(np.log2(ratio(branches, expected).max(initial=1))),
        df=len(known),
        threshold=gain_condition.at_most if gain_condition else None,
        gini_split=gini_condition.test if gini_condition else None,
    )


def _best_split(grower: Grower, names: Names) -> tuple[Floats, Condition | None]:
    """Branches x classes of a tree with one test, and the shortest way to name one of its branches."""
    tree = grower.grow()
    if len(tree.nodes) == 1:
        return tree.counts, None
    nodes = describe(tree.to_scorer(grower.table.features), names).trees[0].outline
    conditions = [node.condition for node in nodes if node.condition]
    return tree.counts[1:], min(conditions, key=lambda condition: len(condition.values or ()))
