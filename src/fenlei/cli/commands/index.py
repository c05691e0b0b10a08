from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenlei.cli.flags import PATH, check_file, data_argument, flags_of, json_flag
from fenlei.cli.help import command, option
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions
from fenlei.core.search_options import IndexOptions


@command(Message("Build a search index of files or folders.\n\nThe index holds a copy of their texts."))
@data_argument
@option("-o", "--output", required=True, type=PATH, metavar="INDEX", help=Message("Where to save the index."))
@option("--encoder", metavar="auto|NAME|FOLDER", help=Message("Also search by meaning, with a pretrained encoder."))
@flags_of(IndexOptions, ReadOptions, without=("feature", "number", "category", "label_separator", "decimal"))
@json_flag
def index(data: tuple[Path, ...], output: Path, as_json: bool, **options: Any) -> None:
    check_file(output, data, "texts.index")
    from fenlei.search import build_index

    built = build_index(data, **options)
    built.save(output)

    def lines(summary: dict[str, Any]) -> Iterator[str]:
        yield from reading_lines(summary)
        yield tr("Indexed {rows:,} documents, {terms:,} terms", rows=summary["rows"], terms=summary["terms"])
        if "encoder" in summary:
            yield tr("Embedded them with the encoder {name}", name=summary["encoder"])
        yield from note_lines(summary)
        yield tr("Saved {path}", path=output)

    present(built.summary, as_json, lines)
