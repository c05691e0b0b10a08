"""What each attribute of a table tells of the class, in the measures by which trees choose their tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.core.features import Examples, Features, Names
from fenlei.features.text.selection import x_log_x
from fenlei.methods.tree.growing import Grower
from fenlei.methods.tree.table import SortedTable

Json = dict[str, Any]


def entropy(counts: Floats) -> Floats:
    """In bits, along the last axis."""
    return np.abs(x_log_x(ratio(counts, counts.sum(axis=-1, keepdims=True))).sum(axis=-1))


def gini(counts: Floats) -> Floats:
    shares = ratio(counts, counts.sum(axis=-1, keepdims=True))
    return np.asarray((shares * (1 - shares)).sum(axis=-1))


def measure_attributes(examples: Examples, names: Names) -> Json:
    """A row with several labels counts once under each."""
    rows, labels, _ = examples.labels.coordinates()
    sizes = np.bincount(labels).astype(float)
    columns = _alone(examples.features.take(rows), names)
    measured = [_measure(column, own, labels, sizes) for column, own in columns]
    return {"entropy": float(entropy(sizes)), "gini": float(gini(sizes)), "attributes": measured}


def _alone(features: Features, names: Names) -> Iterator[tuple[Features, Names]]:
    numbers, categories = features.numbers, features.categories
    for at, name in enumerate(names.numbers):
        yield Features.of_table(numbers[:, [at]], categories[:, :0]), Names(names.classes, numbers=[name])
    for at, (name, values) in enumerate(zip(names.categories, names.values, strict=True)):
        own = Names(names.classes, categories=[name], values=[values])
        yield Features.of_table(numbers[:, :0], categories[:, [at]], (len(values),)), own


def _measure(column: Features, names: Names, labels: Ints, sizes: Floats) -> Json:
    """As in C4.5, a gain counts for the share of rows where the value is known, and the rest are one more branch."""
    known = np.flatnonzero(column.categories >= 0 if column.levels else ~np.isnan(column.numbers))
    table = SortedTable.of(column.take(known))
    (branches, test), (sides, gini_test) = (
        _best_split(Grower(table, labels[known], len(sizes), criterion, max_depth=1), names)
        for criterion in ("gain", "gini")
    )
    totals, widths, rows = branches.sum(axis=0), branches.sum(axis=1), sizes.sum()
    gain = max(0, (entropy(totals) * len(known) - entropy(branches) @ widths) / rows)
    decrease = (gini(totals) * len(known) - gini(sides) @ sides.sum(axis=1)) / rows
    split_information = entropy(np.append(widths, rows - len(known)))
    expected = np.outer(widths, totals) / max(len(known), 1)
    figures = {
        "entropy": max(0, entropy(sizes) - gain),
        "gain": gain,
        "split_information": split_information,
        "gain_ratio": ratio(np.asarray(gain), split_information),
        "gini": max(0, gini(sizes) - decrease),
        "chi2": ratio((branches - expected) ** 2, expected).sum(),
        "mi": np.log2(ratio(branches, expected).max(initial=1)),
    }
    return (
        {"attribute": [*names.numbers, *names.categories][0], "kind": "category" if column.levels else "number"}
        | {name: float(figure) for name, figure in figures.items()}
        | {"df": len(known), "threshold": test.get("at_most"), "gini_split": gini_test.get("test")}
    )


def _best_split(grower: Grower, names: Names) -> tuple[Floats, Json]:
    """Branches x classes of a tree with one test, and the shortest way to name one of its branches."""
    draft = grower.grow()
    if len(draft.nodes) == 1:
        return draft.counts, {}
    branches = draft.finished(grower.table.features).describe(names, 0)["trees"][0]["outline"][1:]
    return draft.counts[1:], min(branches, key=lambda branch: len(branch.get("values", ())))
