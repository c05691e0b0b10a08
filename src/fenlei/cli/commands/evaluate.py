from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, data_argument, flags_of, json_flag
from fenlei.cli.terminal import present
from fenlei.core.options import Reading, Running
from fenlei.metrics.options import Judging


@click.command()
@click.argument("model", type=PATH)
@data_argument
@flags_of(Judging, Reading, Running)
@json_flag
def evaluate(model: Path, data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Judge a model on labelled files or folders."""
    from fenlei import evaluation
    from fenlei.loading import load_model

    result = evaluation.evaluate(load_model(model), data, **options)
    present(
        result,
        as_json,
        lambda result: (f"{key}: {result[key]}" for key in ("rows", "accuracy", "micro_f1", "macro_f1")),
    )
