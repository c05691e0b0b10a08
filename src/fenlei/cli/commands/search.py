from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, check_file, flags_of, json_flag
from fenlei.cli.help import IntegerRange, command, option
from fenlei.cli.terminal import present, say, table
from fenlei.core.messages import Listed, Message, tr
from fenlei.core.search_options import MARK_LABELS, Feedback

SHOWN_WORDS = 20


@command(
    Message(
        "Search an index, with relevance feedback.\n\n"
        "Mark some hits as relevant or irrelevant, and the query is expanded with their words."
    )
)
@click.argument("index", type=PATH)
@click.argument("query")
@option(
    "--top", type=IntegerRange(1), default=10, show_default=True, metavar="K", help=Message("How many hits to list.")
)
@flags_of(Feedback)
@option("--save", type=PATH, metavar="FILE", help=Message("Write the marked documents as labelled rows for `train`."))
@option(
    "--labels",
    nargs=2,
    default=MARK_LABELS,
    show_default=True,
    metavar="YES NO",
    help=Message("The classes that --save gives to the relevant and to the irrelevant documents."),
)
@json_flag
def search(
    index: Path, query: str, top: int, save: Path | None, labels: tuple[str, str], as_json: bool, **options: Any
) -> None:
    if save:
        check_file(save, [index], "marked.csv")
    from fenlei.store.loading import load_index

    collection = load_index(index)
    hits = collection.search(query, top, **options)
    if save:
        rows = collection.save_marked(
            save, relevant=options["relevant"], irrelevant=options["irrelevant"], labels=labels
        )
        say(
            tr(
                "Saved {count:,} labelled row to {path}",
                "Saved {count:,} labelled rows to {path}",
                count=rows,
                path=save,
            )
        )
    present(hits.to_json(), as_json, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    words = [f"{word} {weight:.2f}" for word, weight in result["query"].items()]
    if len(words) > SHOWN_WORDS:
        yield tr("Query: {words}, and {more} more", words=Listed(words[:SHOWN_WORDS]), more=len(words) - SHOWN_WORDS)
    elif words:
        yield tr("Query: {words}", words=Listed(words))
    if not result["hits"]:
        yield tr("No document matches.")
        return
    rows = [(hit["id"], f"{hit['score']:.2f}") for hit in result["hits"]]
    starts, passages = table((tr("id"), tr("score")), rows), [tr("text"), *map(_bracketed, result["hits"])]
    yield from (f"{start}  {passage}" for start, passage in zip(starts, passages, strict=True))


def _bracketed(hit: dict[str, Any]) -> str:
    text: str = hit["snippet"]
    for start, end in reversed(hit["marks"]):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text
