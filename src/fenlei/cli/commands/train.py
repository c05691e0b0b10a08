from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, check_file, data_argument, flags_of, json_flag
from fenlei.cli.summary import reading_lines, training_lines
from fenlei.cli.terminal import present
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions


@click.command()
@data_argument
@click.option("-o", "--output", required=True, type=PATH, metavar="MODEL", help="Where to save the model.")
@click.option("--validation", type=PATH, metavar="DATA", help="Rows to calibrate on. By default, folds of DATA.")
@flags_of(TrainOptions, ReadOptions, RunOptions)
@json_flag
def train(data: tuple[Path, ...], output: Path, validation: Path | None, as_json: bool, **options: Any) -> None:
    """Learn classes from labelled files or folders, and save a model."""
    check_file(output, [*data, validation, options["scheme"]], "model.fenlei")
    from fenlei.training import trainer

    model = trainer.train(data, validation=validation, **options)
    model.save(output)
    present(
        model.summary, as_json, lambda summary: [*reading_lines(summary), *training_lines(summary), f"Saved {output}"]
    )
