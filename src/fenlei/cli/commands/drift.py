from pathlib import Path
from typing import Any

import click

from fenlei.cli.evaluation import check_report, report_flags, section_lines, write_report
from fenlei.cli.flags import PATH, data_argument, flags_of, json_flag
from fenlei.cli.help import command
from fenlei.cli.terminal import present
from fenlei.core.json_values import from_json
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions


@command(
    Message(
        "Check new rows for data drift.\n\n"
        "DATA needs no labels. It is compared with the rows that MODEL was validated on."
    )
)
@click.argument("model", type=PATH)
@data_argument
@report_flags
@flags_of(ReadOptions, RunOptions, without=("memory",))
@json_flag
def drift(
    model: Path, data: tuple[Path, ...], report: Path | None, language: str | None, as_json: bool, **options: Any
) -> None:
    check_report(report, [model, *data])
    from fenlei.analysis import drift
    from fenlei.report.drift import drift_outline
    from fenlei.report.wording import Words
    from fenlei.store.loading import load_model

    result = drift.drift(load_model(model), data, **options)
    write_report(result, report, language)
    present(result, as_json, lambda _: section_lines(drift_outline(from_json(drift.DriftResult, result), Words())))
