"""What the commands with a report share: the report's flags, and the result in the terminal."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fenlei import report as reporting
from fenlei.cli.flags import PATH
from fenlei.cli.help import option
from fenlei.cli.terminal import present, say, table
from fenlei.core.errors import require
from fenlei.core.json_values import Json, from_json
from fenlei.core.messages import Message, tr
from fenlei.store.atomic import AnyPath, check_output

if TYPE_CHECKING:
    from fenlei.evaluation.results import Evaluation
    from fenlei.report.blocks import Section

WHOLE_TABLE, TOP_OF_TABLE = 150, 25  # rows: a longer table shows only its top, to keep the summary within reach

_report_flag = option(
    "--report", type=PATH, metavar="FILE.html", help=Message("Also write an HTML report with charts.")
)
_language_flag = option(
    "--language", type=click.Choice(reporting.LANGUAGES), help=Message("The report's language. By default, your own.")
)


def report_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    return _report_flag(_language_flag(command))


def check_report(report: Path | None, inputs: Iterable[AnyPath | None]) -> None:
    if report:
        check_output(report, inputs)
        is_page = report.suffix.lower() in (".html", ".htm") and not report.is_dir()
        require(
            is_page, Message("{path}: a report is a web page. Give it a file name that ends in .html.", path=report)
        )


def write_report(values: Json, report: Path | None, language: str | None) -> None:
    if report:
        reporting.write(values, report, language)
        say(tr("Wrote {path}", path=report))


def deliver(values: Json, *, as_json: bool, report: Path | None, language: str | None) -> None:
    from fenlei.core.summaries import SOURCES_SHOWN
    from fenlei.evaluation.results import Evaluation
    from fenlei.report.outline import findings

    result = from_json(Evaluation, values)
    for read in (result.columns_read or [])[:SOURCES_SHOWN]:
        say(read.message)
    write_report(values, report, language)
    present(values | {"findings": findings(result)}, as_json, lambda _: _lines(result))


def _lines(result: "Evaluation") -> Iterator[str]:
    from fenlei.report.outline import outline
    from fenlei.report.wording import Words

    return section_lines(outline(result, Words()))


def section_lines(sections: Iterable["Section"]) -> Iterator[str]:
    for section in sections:
        lines = [line for block in section.blocks for line in _block_lines(block)] if section.brief else []
        if lines and section.title:
            yield from ["", section.title, *(f"  {line}" for line in lines)]
        else:
            yield from lines


def _block_lines(block: object) -> list[str]:
    from fenlei.report.blocks import HeatMap, Mistakes, Table, Text

    match block:
        case Text(text, style) if style != "aside":
            return [text]
        case Table(header, rows, left):
            if len(rows) <= WHOLE_TABLE:
                return table(header, rows, left)
            return [*table(header, rows[:TOP_OF_TABLE], left), tr("... --json gives the rest.")]
        case HeatMap(corner, classes, answers, cells):
            return table([corner, *answers], ([name, *row] for name, row in zip(classes, cells, strict=True)))
        case Mistakes(mistakes):
            return table((), ([title, size] for title, size, _ in mistakes[:5]))
    return []
