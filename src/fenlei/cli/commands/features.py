from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import data_argument, flags_of, json_flag
from fenlei.cli.help import IntegerRange, command, option
from fenlei.cli.summary import note_lines, reading_lines
from fenlei.cli.terminal import present, table
from fenlei.core.explanations import readable_terms
from fenlei.core.json_values import Json
from fenlei.core.messages import Message, tr
from fenlei.core.options import SELECTORS, TERMS, ReadOptions, RunOptions

HEADINGS = {
    "entropy": Message("entropy"),
    "gain": Message("gain"),
    "split_information": Message("split information"),
    "gain_ratio": Message("gain ratio"),
    "gini": Message("Gini"),
    "chi2": Message("chi2"),
    "mi": Message("mutual information"),
    "df": Message("document frequency"),
}
TREE_MEASURES = ("entropy", "gain", "split_information", "gain_ratio", "gini")


@command(Message("Rank terms or columns by how well they separate the classes."))
@data_argument
@option(
    "--by",
    type=click.Choice(SELECTORS),
    help=Message("The measure to rank by. By default, chi2 for terms and gain for columns."),
)
@option(
    "--top", type=IntegerRange(1), metavar="K", help=Message("How many to list. By default, 30 terms and all columns.")
)
@option(
    "--terms",
    type=click.Choice(TERMS),
    default=TERMS[0],
    help=Message("How texts are split into terms. With plain, they are the words between spaces, as typed."),
)
@flags_of(ReadOptions, RunOptions)
@json_flag
def features(data: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    from fenlei.ranking.features import rank_features

    present(rank_features(data, **options), as_json, _lines)


def _lines(ranking: Json) -> Iterator[str]:
    yield from reading_lines(ranking)
    yield from note_lines(ranking)
    if "terms" in ranking:
        yield ""
        rows = (
            [
                readable_terms(term["term"]),
                term["class"],
                _figure(term["score"], ranking["terms_by"]),
                f"{term['documents']:,}",
            ]
            for term in ranking["terms"]
        )
        measure = HEADINGS[ranking["terms_by"].replace("-", "_")]
        yield from table([tr("term"), tr("favours"), measure, tr("documents")], rows, left=2)
    if "attributes" in ranking:
        yield ""
        yield tr(
            "The classes have an entropy of {entropy:.3f} bits and a Gini index of {gini:.3f}.",
            entropy=ranking["entropy"],
            gini=ranking["gini"],
        )
        yield tr("After a split on each column:")
        yield ""
        yield from attribute_table(ranking["attributes"], by=ranking["attributes_by"].replace("-", "_"))


def attribute_table(attributes: list[Json], by: str = "gain") -> list[str]:
    measures = TREE_MEASURES if by in TREE_MEASURES else (by, *TREE_MEASURES)
    rows = (
        [_split(attribute), *(_figure(attribute[key], key) for key in measures), attribute["gini_split"] or ""]
        for attribute in attributes
    )
    return table([tr("column"), *map(HEADINGS.get, measures), tr("Gini's two-way split")], rows)


def _split(attribute: Json) -> str:
    return attribute["attribute"] + ("" if attribute["threshold"] is None else f" <= {attribute['threshold']:.14g}")


def _figure(value: float, measure: str) -> str:
    return f"{value:,.0f}" if measure == "df" else f"{value:.3f}"
