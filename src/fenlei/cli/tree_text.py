"""A tree's outline as indented lines or as rules."""

from collections.abc import Iterator

from fenlei.core.explanations import readable_terms
from fenlei.core.json_values import Json
from fenlei.core.messages import tr

Node = Json  # as `fenlei show --json` gives it
MAX_INDENT = 60  # beyond this, a line gives its depth as a number


def readable(tree: Json) -> Json:
    """With our own words in the reader's language. The tree of one label among several answers yes or no."""
    answers = {} if tree["label"] is None else {"yes": tr("yes"), "no": tr("no")}
    outline = [
        node
        | {
            "class": answers.get(node["class"], node["class"]),
            "attribute": node["attribute"] and readable_terms(node["attribute"]),
        }
        for node in tree["outline"]
    ]
    return tree | {"outline": outline}


def down_to(outline: list[Node], depth: int) -> list[Node]:
    """The top of a tree. A test at the last level is shown as the leaf that it would be, marked `cut`."""
    kept = {place: node for place, node in enumerate(outline) if node["depth"] <= depth}
    new_places = {old: new for new, old in enumerate(kept)}
    top = [node | {"parent": new_places.get(node["parent"])} for node in kept.values()]
    for node in top:
        if node["depth"] == depth and node["attribute"] is not None:
            node.update(attribute=None, cut=True)
    return top


def answer(leaf: Node) -> str:
    """The class, then the training rows that reached the leaf and, if any, how many were of other classes."""
    errors = f"/{leaf['errors']}" if leaf["errors"] else ""
    return f"{leaf['class']} ({leaf['rows']}{errors})" + (" ..." if leaf.get("cut") else "")


def indented(outline: list[Node]) -> Iterator[str]:
    if len(outline) == 1:
        yield f": {answer(outline[0])}"
    for node in outline[1:]:
        depth = node["depth"] - 1
        indent = "|   " * depth if depth <= MAX_INDENT else f"[{depth}] "
        ending = f": {answer(node)}" if node["attribute"] is None else ""
        yield f"{indent}{outline[node['parent']]['attribute']} {node['test']}{ending}"


def rules(outline: list[Node]) -> Iterator[str]:
    """One for each leaf that training rows reached. Of an attribute's tests of one kind, the last implies the rest."""
    conditions: list[dict[tuple[str, bool], str]] = [{}]  # at each depth on the way to the current node
    for node in outline:
        if node["depth"]:
            name = outline[node["parent"]]["attribute"]
            kind = name, "above" in node
            inherited = conditions[node["depth"] - 1]
            conditions[node["depth"] :] = [inherited | {kind: f"{name} {node['test']}"}]
        if node["attribute"] is None and node["rows"]:
            yield _rule(list(conditions[-1].values()), node)


def _rule(conditions: list[str], leaf: Node) -> str:
    if not conditions:
        return tr("IF anything THEN {answer}", answer=answer(leaf))
    return tr("IF {conditions} THEN {answer}", conditions=tr(" AND ").join(conditions), answer=answer(leaf))
