from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, check_file, flags_of, json_flag
from fenlei.cli.terminal import present, say, table
from fenlei.core.errors import counted
from fenlei.core.search_options import MARK_LABELS, Feedback

SHOWN_WORDS = 20


@click.command()
@click.argument("index", type=PATH)
@click.argument("query")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, metavar="K", help="How many hits.")
@flags_of(Feedback)
@click.option("--save", type=PATH, metavar="FILE", help="Write the marked documents as labelled rows for `train`.")
@click.option(
    "--labels",
    nargs=2,
    default=MARK_LABELS,
    show_default=True,
    metavar="YES NO",
    help="The classes that --save gives to the relevant and to the irrelevant.",
)
@json_flag
def search(
    index: Path, query: str, top: int, save: Path | None, labels: tuple[str, str], as_json: bool, **options: Any
) -> None:
    """Find documents in an index. Mark some hits, and the query gains their words."""
    if save:
        check_file(save, [index], "marked.csv")
    from fenlei.store.loading import load_index

    collection = load_index(index)
    hits = collection.search(query, top, **options)
    if save:
        rows = collection.save_marked(
            save, relevant=options["relevant"], irrelevant=options["irrelevant"], labels=labels
        )
        say(f"Saved {counted(rows, 'labelled row')} to {save}")
    present(hits.to_json(), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    if words := [f"{word} {weight:.2f}" for word, weight in result["query"].items()]:
        more = f", and {len(words) - SHOWN_WORDS} more" if len(words) > SHOWN_WORDS else ""
        yield f"Query: {', '.join(words[:SHOWN_WORDS])}{more}"
    if not result["hits"]:
        yield "No document matches."
        return
    rows = [(hit["id"], f"{hit['score']:.2f}") for hit in result["hits"]]
    passages = ["text", *map(_bracketed, result["hits"])]
    yield from (f"{start}  {passage}" for start, passage in zip(table(("id", "score"), rows), passages, strict=True))


def _bracketed(hit: dict[str, Any]) -> str:
    text: str = hit["snippet"]
    for start, end in reversed(hit["marks"]):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text
