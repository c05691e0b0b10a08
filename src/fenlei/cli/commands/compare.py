from pathlib import Path
from typing import Any

import click

from fenlei.cli.evaluation import check_report, deliver, report_flags
from fenlei.cli.flags import PATH, check_file, data_argument, flags_of, json_flag
from fenlei.cli.summary import reading_lines
from fenlei.cli.terminal import say
from fenlei.core.errors import require
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions


@click.command()
@data_argument
@click.option("--method", multiple=True, metavar="SPEC", help="A method to try. By default, all that suit the data.")
@click.option("--vary", metavar="OPTION=VALUES", help="Try a range: k=1..9, C=0.1,1,10, or terms=500,5000.")
@click.option("--test", type=PATH, metavar="DATA", help="Rows to judge on. By default, folds of DATA.")
@click.option("--folds", type=click.IntRange(2), metavar="K", help="How many folds.  [default: 5]")
@click.option("--group", metavar="COL", help="Rows with the same value in this column share a fold.")
@click.option("--time", metavar="COL", help="Train on earlier rows and judge on later ones, by this column.")
@click.option("--positive", metavar="CLASS", help="Also compare the AUCs of this class against the others.")
@click.option("-o", "--save", type=PATH, metavar="MODEL", help="Train the winner on all of DATA, and save it.")
@report_flags
@flags_of(TrainOptions, ReadOptions, RunOptions, without=("method",))
@json_flag
def compare(data: tuple[Path, ...], report: Path | None, language: str | None, as_json: bool, **options: Any) -> None:
    """Rank methods or settings on the same folds, and test whether the differences are real."""
    inputs, save = [*data, options["test"], options["scheme"]], options["save"]
    check_report(report, inputs)
    if save:
        check_file(save, inputs, "best.fenlei")
        require(not report or report.resolve() != save.resolve(), "Give the report and the model different names.")
    from fenlei import comparison

    result = comparison.compare(data, details=bool(report), **options)
    for line in reading_lines(result | {"left_out": {}}):
        say(line)
    deliver(result, as_json=as_json, report=report, language=language)
    if result["saved"]:
        say(f"Saved {result['methods'][0]['method']} as {result['saved']}")
