from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenlei.cli.flags import data_argument, flags_of, json_flag
from fenlei.cli.help import Integer, command, option
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present
from fenlei.core.json_values import Json
from fenlei.core.messages import Listed, Message, tr
from fenlei.core.options import ReadOptions

SHOWN_CHARACTERS = 80
NOT_FOR_TEXTS = ("feature", "number", "category", "label_separator", "missing_label", "decimal", "date_order")


@command(
    Message(
        "Cluster unlabelled texts to suggest classes.\n\nEach group is shown with its key phrases and some examples."
    )
)
@data_argument
@option(
    "--groups",
    type=Integer(),
    metavar="N",
    help=Message("How many groups to find. By default, it is chosen from the data."),
)
@option("--encoder", metavar="auto|NAME|FOLDER", help=Message("Also group by meaning, with a pretrained encoder."))
@flags_of(ReadOptions, without=NOT_FOR_TEXTS)
@json_flag
def discover(data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    from fenlei.discovery import pile

    present(pile.discover(data, **options), as_json, _lines)


def _lines(found: Json) -> Iterator[str]:
    yield from reading_lines(found)
    yield from note_lines(found)
    for number, group in enumerate(found["groups"], 1):
        yield ""
        yield tr(
            "{number}. {count:,} row ({share:.0%}): {terms}",
            "{number}. {count:,} rows ({share:.0%}): {terms}",
            number=number,
            count=group["size"],
            share=group["size"] / found["rows"],
            terms=Listed(group["terms"]),
        )
        yield from (f"     {_one_line(text)}" for text in group["examples"])
    if found["ungrouped"]:
        yield ""
        yield tr(
            "In no group, as they are blank or share no word with the rest: {count:,} row.",
            "In no group, as they are blank or share no word with the rest: {count:,} rows.",
            count=found["ungrouped"],
        )


def _one_line(text: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= SHOWN_CHARACTERS else f"{line[: SHOWN_CHARACTERS - 1]}…"
