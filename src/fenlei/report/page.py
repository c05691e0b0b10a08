"""Sections as one HTML file that needs nothing else. All text passes through `tag`, which escapes it."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import count

from fenlei.report import charts
from fenlei.report.blocks import Bars, Block, Chart, Charts, HeatMap, Mistakes, Report, Table, Text, Tiles

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
LONG_TABLE = 40  # rows; a longer one scrolls
GREEN, RED = "22,122,88", "200,52,66"


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *children: str | Iterable[str], **attributes: object) -> Markup:
    """`name` may carry classes, as in `p.lead`."""
    name, *classes = name.split(".")
    attributes |= {"class": " ".join(filter(None, classes))}
    opening = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items() if value)
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    return Markup(f"<{name}{opening}>{''.join(p if isinstance(p, Markup) else escape(p) for p in parts)}</{name}>")


def page(report: Report) -> str:
    metadata = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    )
    head = tag("head", metadata, tag("title", report.title), tag("style", Markup(_style())))
    return f"<!doctype html>\n{tag('html', head, tag('body.report', _main(report)), lang=report.language)}\n"


def fragment(report: Report) -> str:
    """For a page that is not ours, such as a notebook: its style is nested, and so reaches nothing around it."""
    style = tag("style", Markup(f".fenlei {{ {_style()} }}"))
    return tag("div.fenlei", style, tag("div.report", _main(report)), lang=report.language)


def _style() -> str:
    return files(__package__).joinpath("page.css").read_text("utf-8")


def _main(report: Report) -> Markup:
    numbers = count()
    opening, *rest = report.sections
    return tag(
        "main",
        tag("header", tag("h1", report.title), tag("p", report.subtitle)),
        tag("section.summary", (_block(block, numbers) for block in opening.blocks)),
        (tag("section", tag("h2", own.title), (_block(block, numbers) for block in own.blocks)) for own in rest),
    )


def _classed(name: str, **classes: bool) -> str:
    """The name for `tag`, with the classes that apply."""
    return ".".join([name, *(key for key, applies in classes.items() if applies)])


def _block(block: Block, numbers: Iterator[int]) -> Markup:
    match block:
        case Text(text, style):
            return tag(f"p.{style}", text)
        case Tiles(tiles):
            cards = (tag("div", tag("span", title), tag("b", value), tag("small", why)) for title, value, why in tiles)
            return tag("div.tiles", cards)
        case Table():
            return _table(block)
        case HeatMap():
            return _heat_map(block)
        case Charts(own):
            return tag("div.charts", (_chart(chart, next(numbers)) for chart in own))
        case Bars():
            return _bars(block)
        case Mistakes(mistakes):
            cards = (
                tag(
                    "article",
                    tag("h3", tag("span", title), tag("small", size)),
                    (tag("blockquote", text, tag("cite", name)) for name, text in examples),
                )
                for title, size, examples in mistakes
            )
            return tag("div.mistakes", cards)


def _table(table: Table) -> Markup:
    def row(kind: str, cells: Sequence[str]) -> Markup:
        return tag("tr", (tag(f"{kind}.left" if at < table.left else kind, cell) for at, cell in enumerate(cells)))

    grid = tag("table", tag("thead", row("th", table.header)), tag("tbody", (row("td", cells) for cells in table.rows)))
    return tag(_classed("div.scroll", long=len(table.rows) > LONG_TABLE, narrow=len(table.header) < 5), grid)


def _heat_map(grid: HeatMap) -> Markup:
    def cell(row: int, column: int) -> Markup:
        size = grid.cells[row][column]
        if not size:
            return tag("td.none", "·")
        share = size / sum(grid.cells[row])
        if row == column:
            opacity, colour = 0.15 + 0.8 * share, GREEN
        else:
            opacity, colour = 0.06 + 0.85 * share**0.7, RED
        title = f"{grid.truths[row]} → {grid.answers[column]}: {share:.1%}"
        return tag(
            _classed("td", dark=opacity > 0.62),
            f"{size:,}",
            style=f"background:rgba({colour},{opacity:.2f})",
            title=title,
        )

    header = tag(
        "tr", tag("td.corner", grid.corner), (tag("th", tag("span", name), title=name) for name in grid.answers)
    )
    rows = (
        tag("tr", tag("th", name, title=name), (cell(row, column) for column in range(len(grid.answers))))
        for row, name in enumerate(grid.truths)
    )
    crowded = len(grid.answers) * max(map(len, grid.answers)) > 60
    return tag("div.scroll", tag(_classed("table.heat", crowded=crowded), tag("thead", header), tag("tbody", rows)))


def _chart(chart: Chart, number: int) -> Markup:
    keys = (
        tag("li", tag(f"i.{line.style}", style=f"color:{colour}"), line.name)
        for line, colour in zip(chart.lines, charts.colours(chart), strict=True)
    )
    drawing = Markup(charts.svg(chart, number))
    return tag("figure", tag("h3", chart.title), drawing, tag("ul", keys), tag("figcaption", chart.caption))


def _bars(bars: Bars) -> Markup:
    cells = []
    for name, value, (low, high), text, strong in bars.bars:
        bar = tag(_classed("i", strong=strong), style=f"width:{value:.2%}")
        whisker = tag("u", style=f"left:{low:.2%};width:{high - low:.2%}")
        cells += [tag("span", name), tag("div", bar, whisker), tag("b", text)]
    return tag("div.bars", cells)
