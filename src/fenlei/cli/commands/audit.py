from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenlei.cli.flags import PATH, check_file, data_argument, flags_of, json_flag
from fenlei.cli.help import Number, command, option
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present, say, table
from fenlei.core.json_values import Json, to_json
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions

SHOWN = 30


@command(
    Message(
        "Find training rows whose label is probably wrong.\n\n"
        "Each row of DATA is classified by a model that was not trained on it."
    )
)
@data_argument
@option(
    "-o", "--output", type=PATH, metavar="OUT", help=Message("Write these rows to a file, to correct and train on.")
)
@option(
    "--doubt",
    type=Number(),
    default=0.5,
    show_default=True,
    help=Message("List the rows with at least this doubt, from 0 to 1."),
)
@flags_of(
    TrainOptions,
    ReadOptions,
    RunOptions,
    without=("thresholds", "beta", "cost", "precision", "confidence", "keep_examples"),
)
@json_flag
def audit(data: tuple[Path, ...], output: Path | None, as_json: bool, **options: Any) -> None:
    from fenlei import formats
    from fenlei.analysis import audit
    from fenlei.core.write_options import WriteOptions

    if output:
        check_file(output, [*data, options["scheme"]], "doubtful.csv")
        formats.writer_for(output)
    found = audit.audit(data, **options)
    for line in reading_lines(to_json(found.reading)):
        say(line)
    if output:
        notes = formats.write([(found.records, found.answers)], output, WriteOptions(with_input=True))
        for line in note_lines({"notes": notes}):
            say(line)
    present({"rows": found.checked, "suspects": found.suspects}, as_json, _lines)


def _lines(result: Json) -> Iterator[str]:
    suspects = result["suspects"]
    yield tr("{doubtful:,} of {rows:,} labels are doubtful.", doubtful=len(suspects), rows=result["rows"])
    if suspects:
        rows = (
            [row["id"], f"{row['doubt']:.2f}", _cell(row["label"]), _cell(row["predicted"]), row["text"][:40]]
            for row in suspects[:SHOWN]
        )
        yield from table([tr("id"), tr("doubt"), tr("label"), tr("more likely"), tr("text")], rows, left=5)
    if len(suspects) > SHOWN:
        yield tr("These are the first {shown}. For all of them, add -o FILE or --json.", shown=SHOWN)


def _cell(labels: str | list[str]) -> str:
    return labels if isinstance(labels, str) else "|".join(labels)
