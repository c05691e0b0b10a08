"""Help that wraps and aligns by display width. Click counts characters, and breaks lines only at spaces."""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

import click

from fenlei.core.messages import tr

HAN, OPENING, CLOSING = "\u3400-\u9fff", "（“《", "，。、；：？！）”》"
# What a line cannot break inside: a remark such as [default: 5], a Chinese character or a word, with its punctuation.
UNBREAKABLE = re.compile(rf" *[{OPENING}]*(?:\[[^\]]{{1,28}}\]|[{HAN}]|[^ {HAN}{OPENING}{CLOSING}]+|.)[{CLOSING}]*")


def display_width(text: str) -> int:
    """Enough for our own words. Importing wcwidth would add a third to the time that help takes."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def wrapped(text: str, width: int) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in UNBREAKABLE.findall(paragraph):
            if line and display_width(line + piece) > width:
                lines.append(line)
                line = piece.lstrip()
            else:
                line += piece
        lines.append(line)
    return lines


class HelpFormatter(click.HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, prefix or tr("Usage: "))

    def write_heading(self, heading: str) -> None:
        self._write_line(tr("{heading}:", heading=heading))

    def write_text(self, text: str) -> None:
        for line in wrapped(text, self.width - self.current_indent):
            self._write_line(line)

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 24, col_spacing: int = 2) -> None:
        """Terms and their definitions. A term wider than `col_max` has a line to itself."""
        rows = list(rows)
        term_width = min(col_max, max(display_width(term) for term, _ in rows))
        margin = term_width + col_spacing
        for term, definition in rows:
            if display_width(term) > term_width:
                self._write_line(term)
                term = ""
            for line in wrapped(definition, self.width - self.current_indent - margin):
                self._write_line(term + " " * (margin - display_width(term)) + line)
                term = ""

    def _write_line(self, line: str) -> None:
        self.write((" " * self.current_indent + line).rstrip() + "\n")
