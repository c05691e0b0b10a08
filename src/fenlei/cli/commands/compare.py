from pathlib import Path
from typing import Any

from fenlei.cli.evaluation import check_report, deliver, report_flags
from fenlei.cli.flags import PATH, check_file, data_argument, flags_of, json_flag
from fenlei.cli.help import IntegerRange, command, option
from fenlei.cli.summary import reading_lines
from fenlei.cli.terminal import say
from fenlei.core.errors import require
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions


@command(
    Message(
        "Compare methods or settings by cross-validation.\n\n"
        "All are ranked on the same folds of DATA, and their differences are tested for significance."
    )
)
@data_argument
@option(
    "--method",
    multiple=True,
    metavar="SPEC",
    help=Message("A method to try. Repeat for several. By default, all that suit the data."),
)
@option(
    "--vary",
    metavar="OPTION=VALUES",
    help=Message("Try several values of an option: k=1..9, C=0.1,1,10, or terms=500,5000."),
)
@option(
    "--test", type=PATH, metavar="DATA", help=Message("Test rows to evaluate on. By default, DATA is cross-validated.")
)
@option("--folds", type=IntegerRange(2), metavar="K", help=Message("The number of folds. By default, 5."))
@option("--group", metavar="COL", help=Message("Keep rows with the same value in this column in the same fold."))
@option("--time", metavar="COL", help=Message("Train on earlier rows and evaluate on later ones, by this column."))
@option("--positive", metavar="CLASS", help=Message("Also compare the AUCs of this class against the others."))
@option(
    "-o",
    "--save",
    type=PATH,
    metavar="MODEL",
    help=Message("Train the best method on all of DATA, and save the model."),
)
@report_flags
@flags_of(TrainOptions, ReadOptions, RunOptions, without=("method",))
@json_flag
def compare(data: tuple[Path, ...], report: Path | None, language: str | None, as_json: bool, **options: Any) -> None:
    inputs, save = [*data, options["test"], options["scheme"]], options["save"]
    check_report(report, inputs)
    if save:
        check_file(save, inputs, "best.fenlei")
        require(
            not report or report.resolve() != save.resolve(), Message("Give the report and the model different names.")
        )
    from fenlei import comparison

    result = comparison.compare(data, details=bool(report), **options)
    for line in reading_lines(result | {"left_out": {}}):
        say(line)
    deliver(result, as_json=as_json, report=report, language=language)
    if result["saved"]:
        say(tr("Saved {method} as {path}", method=result["methods"][0]["method"], path=result["saved"]))
