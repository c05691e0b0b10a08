from pathlib import Path
from typing import Any

import click

from fenlei.cli.evaluation import check_report, deliver, report_flags
from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.help import command, option
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.metrics.options import EvalOptions


@command(Message("Evaluate any tool's labels or scores against the true classes."))
@click.argument("file", type=PATH)
@option("--truth", required=True, metavar="COL", help=Message("The column of true classes."))
@option(
    "--predicted",
    multiple=True,
    metavar="COL",
    help=Message("A column of predicted labels. Repeat to compare several."),
)
@option(
    "--score",
    multiple=True,
    metavar="COL",
    help=Message("A column of scores. Repeat to compare several, or to give one for each class."),
)
@option("--lower-is-positive", is_flag=True, help=Message("A lower score stands for the positive class."))
@option(
    "--weight", metavar="COL", help=Message("A column of counts, or of sampling weights if some are not whole numbers.")
)
@option("--drop-missing", is_flag=True, help=Message("Leave out the rows that lack a score or a weight."))
@report_flags
@flags_of(EvalOptions, ReadOptions, without=("label", "ignore", "feature", "number", "category"))
@json_flag
def metrics(file: Path, report: Path | None, language: str | None, as_json: bool, **options: Any) -> None:
    check_report(report, [file])
    from fenlei.evaluation.table import judge_table

    deliver(judge_table(file, **options), as_json=as_json, report=report, language=language)
