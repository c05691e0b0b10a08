"""At each test of a tree, what every attribute would have gained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.errors import require
from fenlei.core.features import Examples, Features, Names
from fenlei.core.json_values import inlined
from fenlei.core.messages import Message
from fenlei.methods.tree.measures import TableMeasures, measure_attributes
from fenlei.methods.tree.outline import Condition, describe
from fenlei.methods.tree.scorer import Trees

MAX_TESTS = 200


@dataclass(frozen=True, kw_only=True)
class NodeWorking:
    path: list[str]  # the tests that lead to it
    counts: dict[str, int]  # its rows of each class
    chosen: str  # the attribute that it tests
    measures: TableMeasures = inlined()


def tree_working(trees: Trees, examples: Examples, names: Names) -> Iterator[NodeWorking]:
    """A row goes no further than a test whose value it lacks."""
    outline = describe(trees, names).trees[0].outline
    tests = sum(node.attribute is not None for node in outline)
    require(
        tests <= MAX_TESTS,
        Message(
            "This tree has {tests:,} tests, and working shows at most {limit}. "
            "Train it with a max_depth, as in c45:max_depth=3.",
            tests=tests,
            limit=MAX_TESTS,
        ),
    )
    reached: dict[int, tuple[Ints, list[str]]] = {}
    for place, node in enumerate(outline):
        if node.attribute is None:
            continue
        rows, path = np.arange(len(examples)), list[str]()
        if node.parent is not None and node.condition:
            (rows, path), attribute = reached[node.parent], str(outline[node.parent].attribute)
            rows = rows[_meets(examples.features.take(rows), node.condition, attribute=attribute, names=names)]
            path = [*path, f"{attribute} {node.condition.test}"]
        reached[place] = rows, path
        if len(rows):
            own = examples.take(rows)
            sizes = zip(names.classes, own.labels.column_sums().astype(int).tolist(), strict=True)
            counts = {name: size for name, size in sizes if size}
            yield NodeWorking(path=path, counts=counts, chosen=node.attribute, measures=_measures(own, names))


def _measures(examples: Examples, names: Names) -> TableMeasures:
    """Of the attributes that still differ among the rows, the most gain first."""
    measures = measure_attributes(examples, names)
    splitting = (attribute for attribute in measures.attributes if attribute.split_information > 0)
    return replace(measures, attributes=sorted(splitting, key=lambda attribute: -attribute.gain))


def _meets(features: Features, condition: Condition, *, attribute: str, names: Names) -> Bools:
    if condition.values is not None:
        at = names.categories.index(attribute)
        return np.isin(features.categories[:, at], [names.values[at].index(value) for value in condition.values])
    numbers = features.numbers[:, names.numbers.index(attribute)]
    return np.asarray(numbers > condition.above if condition.at_most is None else numbers <= condition.at_most)
