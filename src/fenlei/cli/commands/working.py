from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.commands.features import attribute_table
from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.help import command
from fenlei.cli.terminal import present, table
from fenlei.core.json_values import Json
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions


@command(
    Message(
        "Show a model's arithmetic, step by step.\n\n"
        "For naive Bayes, Rocchio and kNN, DATA is the rows to classify. "
        "For a decision tree, DATA is its training rows, and the gains at each node are shown."
    )
)
@click.argument("model", type=PATH)
@click.argument("data", nargs=-1, type=PATH)
@flags_of(ReadOptions)
@json_flag
def working(model: Path, data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    from fenlei.analysis.working import steps
    from fenlei.store.loading import load_model

    present(steps.working(load_model(model), data or "-", **options), as_json, _lines)


def _lines(result: Json) -> Iterator[str]:
    yield f"Method: {result['method']}"
    if result.get("nodes") == []:
        yield "The tree is a single leaf, and tests nothing."
    for node in result.get("nodes", ()):
        yield from ["", *_node(node)]
    for row in result.get("rows", ()):
        yield from ["", *_row(row)]


def _node(node: Json) -> Iterator[str]:
    counts = ", ".join(f"{size:,} {name}" for name, size in node["counts"].items())
    yield f"{' and '.join(node['path']) or 'All rows'}: {counts}"
    yield f"Entropy {node['entropy']:.3f} bits, Gini {node['gini']:.3f}. The tree tests {node['chosen']}."
    yield from attribute_table(node["attributes"])


def _row(row: Json) -> Iterator[str]:
    if (predicted := row["predicted"]) is None:
        yield f"Row {row['id']} holds nothing that the model knows."
        return
    answer = predicted if isinstance(predicted, str) else ", ".join(predicted) or "no label"
    yield f"Row {row['id']}: {answer}, with a confidence of {row['confidence']:.4f}."
    if "factors" in row:
        yield from _bayes(row)
    elif "cosines" in row:
        yield from _rocchio(row)
    else:
        yield from _knn(row)


def _bayes(row: Json) -> list[str]:
    lines = [["prior", "", *_figures(row["priors"])]] if row["priors"] else []
    lines += [[own["feature"], f"{own['power']:.4g}", *_figures(own["values"])] for own in row["factors"]]
    totals = {"product": "products", "its logarithm": "log_products", "posterior": "posteriors"}
    lines += [[name, "", *_figures(row[key])] for name, key in totals.items()]
    return table(["factor", "power", *row["posteriors"]], lines)


def _rocchio(row: Json) -> list[str]:
    lines = [[own["feature"], f"{own['row']:.4g}", *_figures(own["prototypes"])] for own in row["components"]]
    return table(["at length 1", "row", *row["cosines"]], [*lines, ["cosine", "", *_figures(row["cosines"])]])


def _knn(row: Json) -> list[str]:
    measure, heading = ("distance", "distance") if "distance" in row["neighbours"][0] else ("similarity", "cosine")
    lines = [
        [own["id"] or "a row", "/".join(own["labels"]), f"{own[measure]:.4g}", f"{own['vote']:.4g}"]
        for own in row["neighbours"]
    ]
    totals = ", ".join(f"{name} {votes:.4g}" for name, votes in row["votes"].items() if votes)
    return [*table(["neighbour", "class", heading, "vote"], lines, left=2), f"Votes: {totals or 'none'}."]


def _figures(by_class: Json) -> list[str]:
    return ["" if value is None else f"{value:.4g}" for value in by_class.values()]
