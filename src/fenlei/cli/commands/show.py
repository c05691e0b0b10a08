from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli import tree_text
from fenlei.cli.flags import PATH, check_file, json_flag
from fenlei.cli.help import IntegerRange, command, option
from fenlei.cli.summary import TAKEN_AS, training_lines
from fenlei.cli.terminal import present, table
from fenlei.core.errors import require
from fenlei.core.explanations import readable_terms
from fenlei.core.json_values import Json
from fenlei.core.messages import Listed, Message, listed, tr
from fenlei.store.atomic import replacing

_ONE_TREE = Message("{model} has no tree for the label {label!r}. It has one tree for all its classes: drop --only.")
_NO_SUCH_TREE = Message("{model} has no tree for the label {label!r}. It has: {labels}.")
_NO_TREE = Message("{model} holds no tree: its method is {method}. Train with --method c45, cart or id3.")


@command(Message("Show a model's settings and what it learned, or draw its tree."))
@click.argument("model", type=PATH)
@option("--top", default=10, type=IntegerRange(1), metavar="K", help=Message("How many terms of each class to list."))
@option("--rules", is_flag=True, help=Message("Print a decision tree as if-then rules."))
@option("--depth", type=IntegerRange(1), metavar="N", help=Message("Show only the first N levels of a decision tree."))
@option("--only", multiple=True, metavar="LABEL", help=Message("In a multi-label model, show only this label's tree."))
@option("-o", "--output", type=PATH, metavar="FILE", help=Message("Draw a decision tree in a .svg or .dot file."))
@json_flag
def show(
    model: Path, top: int, rules: bool, depth: int | None, only: tuple[str, ...], output: Path | None, as_json: bool
) -> None:
    from fenlei.store.loading import load_model

    description = load_model(model).describe(top)
    if rules or depth or only or output:
        require("trees" in description, _NO_TREE(model=model, method=description["method"]))
        description["trees"] = _chosen(description["trees"], only, depth=depth, model=model)
    if output:
        check_file(output, [model], "tree.svg")
        _draw(description["trees"], output)
        present(description, as_json, lambda _: [tr("Saved {path}", path=output)])
    else:
        present(description, as_json, lambda _: _lines(description, rules))


def _chosen(trees: list[Any], only: tuple[str, ...], depth: int | None, model: Path) -> list[Any]:
    labels = [tree["label"] for tree in trees if tree["label"] is not None]
    for label in only:
        require(labels, _ONE_TREE(model=model, label=label))
        require(label in labels, _NO_SUCH_TREE(model=model, label=label, labels=listed(labels, 20)))
    kept = [tree for tree in trees if not only or tree["label"] in only]
    return [tree | {"outline": tree_text.down_to(tree["outline"], depth)} for tree in kept] if depth else kept


def _draw(trees: list[Any], output: Path) -> None:
    from fenlei.cli.drawing import DRAWINGS

    require(
        output.suffix.lower() in DRAWINGS,
        Message("{path}: a tree is drawn as .svg or .dot. Use one of those endings.", path=output),
    )
    with replacing(output) as draft:
        draft.write_text(DRAWINGS[output.suffix.lower()](list(map(tree_text.readable, trees))), "utf-8")


def _lines(description: Json, rules: bool) -> Iterator[str]:
    yield from training_lines(description)
    yield from _setting_lines(description)
    for lines in _tables(description):
        yield from ["", *lines]
    for tree in map(tree_text.readable, description.get("trees", ())):
        yield from [""] if tree["label"] is None else ["", tr("Is it {label}?", label=tree["label"])]
        yield from (tree_text.rules if rules else tree_text.indented)(tree["outline"])
    if "trees" in description:
        yield ""
        yield tr(
            "Leaves: {leaves:,}. Nodes: {nodes:,}. Depth: {depth:,}.",
            leaves=description["leaves"],
            nodes=description["nodes"],
            depth=description["tree_depth"],
        )


def _setting_lines(description: Json) -> Iterator[str]:
    from fenlei.features.schema.columns import ROLE_FIELDS

    for role, key in ROLE_FIELDS.items():
        if names := description["columns"][key]:
            yield f"  {TAKEN_AS[role](columns=names if isinstance(names, str) else listed(names, 60))}"
    if "rank_cut" in description:
        yield tr("Each row gets its best {top} candidates.", top=description["rank_cut"])
    if (confidence := description.get("confidence")) is None:
        return
    if confidence <= 1:
        yield tr(
            "The answer is the deepest class with a probability of {confidence:.4g} or more.", confidence=confidence
        )
    else:
        yield tr("No answer is sure enough to go without review.")


def _normal_curve_titles(columns: list[str]) -> dict[str, str]:
    """By their keys in JSON."""
    means = {f"{name}: mean": tr("{column}: mean", column=name) for name in columns}
    return means | {f"{name}: deviation": tr("{column}: deviation", column=name) for name in columns}


def _tables(description: Json) -> Iterator[list[str]]:
    if cuts := description.get("cuts"):
        rows = ([name, tr("never") if cut is None else f"{cut:.4f}"] for name, cut in cuts.items())
        yield table([tr("class"), tr("threshold")], rows)
    if gains := description.get("gains"):
        rows = ([name, tr("{gain:.3g} times", gain=gain)] for name, gain in gains.items())
        yield table([tr("class"), tr("its probability counts")], rows)
    if terms := description.get("terms"):
        rows = ([name, Listed(readable_terms(entry["term"]) for entry in entries)] for name, entries in terms.items())
        yield table([tr("class"), tr("strongest terms")], rows, left=2)
    if likelihoods := description.get("likelihoods"):
        titles = _normal_curve_titles(description["columns"]["numbers"])
        rows = ([titles.get(key, key), *row.values()] for key, row in likelihoods.items())
        yield table(["", *next(iter(likelihoods.values()))], rows)
    if importances := description.get("importances"):
        rows = ([row["column"], f"{row['importance']:.1%}"] for row in importances)
        yield table([tr("column"), tr("importance")], rows)
        yield [
            tr("Trees: {trees:,}. Splits: {splits:,}.", trees=description["tree_count"], splits=description["splits"])
        ]
