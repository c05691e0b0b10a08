from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli import tree_text
from fenlei.cli.flags import PATH, check_file, json_flag
from fenlei.cli.help import IntegerRange, command, option
from fenlei.cli.summary import training_lines
from fenlei.cli.terminal import present, table
from fenlei.core.errors import require
from fenlei.core.json_values import Json
from fenlei.core.messages import Message, listed
from fenlei.store.atomic import replacing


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
        require(
            "trees" in description,
            f"{model} holds no tree: its method is {description['method']}. Train with --method c45, cart or id3.",
        )
        description["trees"] = _chosen(description["trees"], only, depth=depth, model=model)
    if output:
        check_file(output, [model], "tree.svg")
        _draw(description["trees"], output)
        present(description, as_json, lambda _: [f"Saved {output}"])
    else:
        present(description, as_json, lambda _: _lines(description, rules))


def _chosen(trees: list[Any], only: tuple[str, ...], depth: int | None, model: Path) -> list[Any]:
    labels = [tree["label"] for tree in trees if tree["label"] is not None]
    for label in only:
        others = f"It has: {listed(labels, 20)}." if labels else "It has one tree for all its classes: drop --only."
        require(label in labels, f"{model} has no tree for the label {label!r}. {others}")
    kept = [tree for tree in trees if not only or tree["label"] in only]
    return [tree | {"outline": tree_text.down_to(tree["outline"], depth)} for tree in kept] if depth else kept


def _draw(trees: list[Any], output: Path) -> None:
    from fenlei.cli.drawing import DRAWINGS

    require(output.suffix.lower() in DRAWINGS, f"{output}: a tree is drawn as .svg or .dot. Use one of those endings.")
    with replacing(output) as draft:
        draft.write_text(DRAWINGS[output.suffix.lower()](trees), "utf-8")


def _lines(description: Json, rules: bool) -> Iterator[str]:
    yield from training_lines(description)
    for role, names in description["columns"].items():
        if names:
            yield f"  {role}: {names if isinstance(names, str) else listed(names, 60)}"
    if "rank_cut" in description:
        yield f"Each row gets its best {description['rank_cut']} candidates."
    if (confidence := description.get("confidence")) is not None:
        reachable = f"The answer is the deepest class with a probability of {confidence:.4g} or more."
        yield reachable if confidence <= 1 else "No answer is sure enough to go without review."
    if cuts := description.get("cuts"):
        yield ""
        yield from table(
            ["class", "threshold"], ([name, "never" if cut is None else f"{cut:.4f}"] for name, cut in cuts.items())
        )
    if gains := description.get("gains"):
        yield ""
        yield from table(
            ["class", "its probability counts"], ([name, f"{gain:.3g} times"] for name, gain in gains.items())
        )
    if terms := description.get("terms"):
        yield ""
        rows = ([name, ", ".join(entry["term"] for entry in entries)] for name, entries in terms.items())
        yield from table(["class", "strongest terms"], rows, left=2)
    if likelihoods := description.get("likelihoods"):
        yield ""
        yield from table(
            ["", *next(iter(likelihoods.values()))], ([name, *row.values()] for name, row in likelihoods.items())
        )
    if importances := description.get("importances"):
        yield ""
        yield from table(["column", "importance"], ([row["column"], f"{row['importance']:.1%}"] for row in importances))
        yield ""
        yield "Trees: {tree_count:,}. Splits: {splits:,}.".format_map(description)
    for tree in description.get("trees", ()):
        yield from [""] if tree["label"] is None else ["", f"Is it {tree['label']}?"]
        yield from (tree_text.rules if rules else tree_text.indented)(tree["outline"])
    if "trees" in description:
        yield ""
        yield "Leaves: {leaves:,}. Nodes: {nodes:,}. Depth: {tree_depth:,}.".format_map(description)
