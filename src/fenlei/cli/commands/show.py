from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, json_flag
from fenlei.cli.summary import training_lines
from fenlei.cli.terminal import present, table
from fenlei.core.errors import listed


@click.command()
@click.argument("model", type=PATH)
@click.option("--top", default=10, type=click.IntRange(1), metavar="K", help="How many terms of each class to list.")
@json_flag
def show(model: Path, top: int, as_json: bool) -> None:
    """Print a model's settings, its thresholds and what it learned."""
    from fenlei.loading import load_model

    present(load_model(model).describe(top), as_json, _lines)


def _lines(description: dict[str, Any]) -> Iterator[str]:
    yield from training_lines(description)
    for role, names in description["columns"].items():
        if names:
            yield f"  {role}: {names if isinstance(names, str) else listed(names, 60)}"
    if "rank_cut" in description:
        yield f"Each row gets its best {description['rank_cut']} candidates."
    if cuts := description.get("cuts"):
        yield ""
        yield from table(
            ["class", "threshold"], ([name, "never" if cut is None else f"{cut:.4f}"] for name, cut in cuts.items())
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
