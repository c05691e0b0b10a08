from pathlib import Path
from typing import Any

import click

from fenlei.cli.evaluation import check_report, deliver, report_flags
from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.core.options import ReadOptions
from fenlei.metrics.options import EvalOptions


@click.command()
@click.argument("file", type=PATH)
@click.option("--truth", required=True, metavar="COL", help="The column of true classes.")
@click.option("--predicted", multiple=True, metavar="COL", help="A column of predicted labels. Repeat to compare.")
@click.option("--score", multiple=True, metavar="COL", help="A column of scores. Repeat to compare, or one a class.")
@click.option("--lower-is-positive", is_flag=True, help="A lower score stands for the positive class.")
@click.option("--weight", metavar="COL", help="A column of counts, or of sampling weights if some are not whole.")
@click.option("--drop-missing", is_flag=True, help="Judge only the rows that have every score and a weight.")
@report_flags
@flags_of(EvalOptions, ReadOptions, without=("label", "ignore", "feature", "number", "category"))
@json_flag
def metrics(file: Path, report: Path | None, language: str | None, as_json: bool, **options: Any) -> None:
    """Judge any tool's labels or scores against a column of truths."""
    check_report(report, [file])
    from fenlei.evaluation.table import judge_table

    deliver(judge_table(file, **options), as_json=as_json, report=report, language=language)
