from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import data_argument, flags_of, json_flag
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present, table
from fenlei.core.json_values import Json
from fenlei.core.options import SELECTORS, TERMS, ReadOptions, RunOptions

HEADINGS = {
    "entropy": "entropy",
    "gain": "gain",
    "split_information": "split information",
    "gain_ratio": "gain ratio",
    "gini": "Gini",
}


@click.command()
@data_argument
@click.option(
    "--by", type=click.Choice(SELECTORS), help="What to rank by: chi2 for terms and gain for columns, usually."
)
@click.option("--top", type=click.IntRange(1), metavar="K", help="How many to list: 30 terms and all columns, usually.")
@click.option("--terms", type=click.Choice(TERMS), default=TERMS[0], help="With plain, the words between spaces.")
@flags_of(ReadOptions, RunOptions)
@json_flag
def features(data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Rank the terms of texts, or the columns of a table, by what they tell of the class."""
    from fenlei.ranking.features import rank_features

    present(rank_features(data, **options), as_json, _lines)


def _lines(ranking: Json) -> Iterator[str]:
    yield from reading_lines(ranking)
    yield from note_lines(ranking)
    if "terms" in ranking:
        yield ""
        rows = (
            [term["term"], term["class"], _figure(term["score"], ranking["terms_by"]), f"{term['documents']:,}"]
            for term in ranking["terms"]
        )
        yield from table(["term", "favours", ranking["terms_by"], "documents"], rows, left=2)
    if "attributes" in ranking:
        yield ""
        yield f"The classes have an entropy of {ranking['entropy']:.3f} bits and a Gini index of {ranking['gini']:.3f}."
        yield "After a split on each column:"
        yield ""
        yield from attribute_table(ranking["attributes"], by=ranking["attributes_by"].replace("-", "_"))


def attribute_table(attributes: list[Json], by: str = "gain") -> list[str]:
    headings = {by: by} | HEADINGS if by not in HEADINGS else HEADINGS
    rows = (
        [_split(attribute), *(_figure(attribute[key], key) for key in headings), attribute["gini_split"] or ""]
        for attribute in attributes
    )
    return table(["column", *headings.values(), "Gini's two-way split"], rows)


def _split(attribute: Json) -> str:
    return attribute["attribute"] + ("" if attribute["threshold"] is None else f" <= {attribute['threshold']:.14g}")


def _figure(value: float, measure: str) -> str:
    return f"{value:,.0f}" if measure == "df" else f"{value:.3f}"
