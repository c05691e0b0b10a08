from pathlib import Path
from typing import Any

import click

from fenlei.cli.evaluation import check_report, deliver, report_flags
from fenlei.cli.flags import PATH, data_argument, flags_of, json_flag
from fenlei.cli.help import command
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.metrics.options import EvalOptions


@command(Message("Evaluate a model on labelled files or folders."))
@click.argument("model", type=PATH)
@data_argument
@report_flags
@flags_of(EvalOptions, ReadOptions, RunOptions)
@json_flag
def evaluate(
    model: Path, data: tuple[Path, ...], report: Path | None, language: str | None, as_json: bool, **options: Any
) -> None:
    check_report(report, [model, *data])
    from fenlei.evaluation import evaluator
    from fenlei.store.loading import load_model

    result = evaluator.evaluate(load_model(model), data, **options)
    deliver(result, as_json=as_json, report=report, language=language)
