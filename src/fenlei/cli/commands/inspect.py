from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenlei.cli.flags import data_argument, flags_of, json_flag
from fenlei.cli.help import command
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present, table
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions

CLASSES_SHOWN = 20


@command(
    Message(
        "Show how files would be read for training.\n\n"
        "It lists their sheets, each column's role and format, and the classes."
    )
)
@data_argument
@flags_of(ReadOptions)
@flags_of(TrainOptions, only=("taxonomy", "scheme", "depth"))
@flags_of(RunOptions)
@json_flag
def inspect(data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    from fenlei.analysis import inspection

    present(inspection.inspect(data, **options), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield from reading_lines(result)
    if classes := list(result["classes"].items()):
        yield tr("{rows:,} rows to learn from, in {classes:,} classes", rows=result["rows"], classes=len(classes))
        yield from table([tr("Class"), tr("Rows")], [(name, f"{rows:,}") for name, rows in classes[:CLASSES_SHOWN]])
    if len(classes) > CLASSES_SHOWN:
        yield tr("and {more:,} more, which --json lists", more=len(classes) - CLASSES_SHOWN)
    yield from note_lines(result)
    if result["question"]:
        yield tr("Training would stop to ask: {question}", question=result["question"])
