from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.commands.features import attribute_table
from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.help import command
from fenlei.cli.terminal import present, table
from fenlei.core.explanations import readable_terms
from fenlei.core.json_values import Json
from fenlei.core.messages import Listed, Message, tr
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
    yield tr("Method: {method}", method=result["method"])
    if result.get("nodes") == []:
        yield tr("The tree is a single leaf, and tests nothing.")
    for node in result.get("nodes", ()):
        yield from ["", *_node(node)]
    for row in result.get("rows", ()):
        yield from ["", *_row(row)]


def _node(node: Json) -> Iterator[str]:
    counts = Listed(tr("{rows:,} {label}", rows=size, label=name) for name, size in node["counts"].items())
    path = tr(" AND ").join(node["path"]) or tr("All rows")
    yield tr("{path}: {counts}", path=path, counts=counts)
    yield tr(
        "Entropy {entropy:.3f} bits, Gini {gini:.3f}. The tree tests {column}.",
        entropy=node["entropy"],
        gini=node["gini"],
        column=node["chosen"],
    )
    yield from attribute_table(node["attributes"])


def _row(row: Json) -> Iterator[str]:
    if (predicted := row["predicted"]) is None:
        yield tr("Row {id} holds nothing that the model knows.", id=row["id"])
        return
    answer = predicted if isinstance(predicted, str) else Listed(predicted) or tr("no label")
    yield tr(
        "Row {id}: {answer}, with a confidence of {confidence:.4f}.",
        id=row["id"],
        answer=answer,
        confidence=row["confidence"],
    )
    if "factors" in row:
        yield from _bayes(row)
    elif "cosines" in row:
        yield from _rocchio(row)
    else:
        yield from _knn(row)


def _bayes(row: Json) -> list[str]:
    lines = [[tr("prior"), "", *_figures(row["priors"])]] if row["priors"] else []
    lines += [
        [readable_terms(own["feature"]), f"{own['power']:.4g}", *_figures(own["values"])] for own in row["factors"]
    ]
    totals = {tr("product"): "products", tr("its logarithm"): "log_products", tr("posterior"): "posteriors"}
    lines += [[name, "", *_figures(row[key])] for name, key in totals.items()]
    return table([tr("factor"), tr("power"), *row["posteriors"]], lines)


def _rocchio(row: Json) -> list[str]:
    lines = [
        [readable_terms(own["feature"]), f"{own['row']:.4g}", *_figures(own["prototypes"])] for own in row["components"]
    ]
    lines.append([tr("cosine"), "", *_figures(row["cosines"])])
    return table([tr("at length 1"), tr("this row"), *row["cosines"]], lines)


def _knn(row: Json) -> list[str]:
    measure, heading = (
        ("distance", tr("distance")) if "distance" in row["neighbours"][0] else ("similarity", tr("cosine"))
    )
    lines = [
        [own["id"] or tr("a row"), "/".join(own["labels"]), f"{own[measure]:.4g}", f"{own['vote']:.4g}"]
        for own in row["neighbours"]
    ]
    totals = Listed(f"{name} {votes:.4g}" for name, votes in row["votes"].items() if votes)
    closing = tr("Votes: {totals}.", totals=totals) if totals else tr("Votes: none.")
    return [*table([tr("neighbour"), tr("class"), heading, tr("vote")], lines, left=2), closing]


def _figures(by_class: Json) -> list[str]:
    return ["" if value is None else f"{value:.4g}" for value in by_class.values()]
