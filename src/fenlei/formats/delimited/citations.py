"""Bibliographic records with a tag on each line, as databases and reference managers export them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.batches import runs
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.streams import check_row

SUFFIXES = (".ris", ".ciw", ".enw", ".nbib")
TEXT_COLUMNS = ("title", "abstract", "keywords")
END_TAG = "ER"
MAX_TAGS = 1000


@dataclass(frozen=True)
class Style:
    tag: re.Pattern[str]  # matches up to a line's value, and captures its tag
    start: re.Pattern[str]  # matches a record's first line
    names: dict[str, str]  # the columns that are not called by their tags
    proof: str = ""  # a tag that must occur, where the others could be two-letter labels of plain lines
    file_tags: tuple[str, ...] = ()  # these belong to no record
    listed_tags: tuple[str, ...] = ()  # each line of their value is an item

    def tag_of(self, line: str) -> str | None:
        match = self.tag.match(line)
        return match[1] if match else None

    def between_lines(self, tag: str) -> str:
        return "; " if tag in self.listed_tags else " "


class Entry(NamedTuple):
    fields: dict[str, str]  # by column
    size: int


_TWO_LETTERS = re.compile(r"([A-Z][A-Z0-9])(?:[ \t]|$)")

RIS = Style(
    tag=re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: |$)"),
    start=re.compile(r"TY {1,2}-"),
    names={"TI": "title", "T1": "title", "AB": "abstract", "N2": "abstract", "KW": "keywords"},
    listed_tags=("KW",),
)
WEB_OF_SCIENCE = Style(
    tag=_TWO_LETTERS,
    start=re.compile(r"PT[ \t][A-Z]\s*$"),
    names={"TI": "title", "AB": "abstract", "DE": "keywords", "ID": "keywords_plus"},
    proof=END_TAG,
    file_tags=("FN", "VR", "EF"),
    listed_tags=("AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1", "CR"),
)
REFWORKS = Style(
    tag=_TWO_LETTERS,
    start=re.compile(r"RT[ \t]"),
    names={"T1": "title", "AB": "abstract", "K1": "keywords"},
    proof="T1",
)
ENDNOTE = Style(
    tag=re.compile(r"(%\S)(?:[ \t]|$)"),
    start=re.compile(r"%0[ \t]"),
    names={"%T": "title", "%X": "abstract", "%K": "keywords"},
    listed_tags=("%K",),
)
NOTEEXPRESS = Style(
    tag=re.compile(r"\{([A-Za-z][\w /]{0,40})\}:"),
    start=re.compile(r"\{Reference Type\}:"),
    names={"Title": "title", "Abstract": "abstract", "Keywords": "keywords"},
)
CNKI = Style(
    tag=re.compile(r"([A-Z][A-Za-z]{1,20})-\w{1,12}[:：]"),
    start=re.compile(r"(SrcDatabase|Title)-\w{1,12}[:：]"),
    names={"Title": "title", "Summary": "abstract", "Keyword": "keywords"},
)
PUBMED = Style(
    tag=re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(?: |$)"),
    start=re.compile(r"PMID- "),
    names={"TI": "title", "AB": "abstract", "OT": "keywords"},
)
STYLES = (RIS, WEB_OF_SCIENCE, REFWORKS, ENDNOTE, NOTEEXPRESS, CNKI, PUBMED)


def style_of(file: TextFile) -> Style | None:
    """A few lines about the export may come before the first record."""
    lines = file.first_lines(5000)
    for style in STYLES:
        if any(map(style.start.match, lines[:10])):
            tags = set(map(style.tag_of, lines))
            if tags.intersection(style.names) and (not style.proof or style.proof in tags):
                return style
    return None


def read(file: TextFile, style: Style) -> Iterator[Records]:
    names = dict.fromkeys(TEXT_COLUMNS)
    first = 1
    for run in runs(_entries(file, style), lambda entry: entry.size + MAX_TAGS // 8, BATCH_BYTES):
        rows = [entry.fields for entry in run if entry.fields]
        names |= dict.fromkeys(chain.from_iterable(rows))
        require(
            len(names) <= MAX_TAGS,
            Message(
                "{source} has over {limit:,} different tags, which is the limit.", source=file.source, limit=MAX_TAGS
            ),
        )
        if rows:
            table = pa.table({name: strings([row.get(name) for row in rows]) for name in names})
            yield Records(table, file.source, first, roles=dict.fromkeys(TEXT_COLUMNS, "text"))
        first += len(rows)


def _entries(file: TextFile, style: Style) -> Iterator[Entry]:
    """A record ends at its end tag or, as some styles have none, where the next one starts."""
    start_tag = next(style.tag_of(line) for line in file.first_lines(10) if style.start.match(line))
    values: dict[str, list[str]] = {}  # by tag, the text of each line, and the separators between them
    size, last_tag = 0, None
    for block in file.blocks:
        lines = block.decode().replace("\ufeff", "").split(file.newline)  # joined exports have marks within
        for line in filter(None, map(str.rstrip, lines)):
            match = style.tag.match(line)
            tag, value = (match[1], line[match.end() :].lstrip()) if match else (None, line.lstrip())
            if tag in (start_tag, END_TAG):
                if values:
                    yield Entry(_fields(values, style), size)
                values, size, last_tag = {}, 0, None
            size += len(line)
            if tag is None and last_tag:  # the line goes on with the value above it
                values[last_tag] += style.between_lines(last_tag), value
            elif tag and tag != END_TAG and tag not in style.file_tags:
                if tag in values:
                    values[tag] += "; ", value
                else:
                    values[tag] = [value]
                last_tag = tag
        check_row(size, file.source)
    yield Entry(_fields(values, style), size)


def _fields(values: dict[str, list[str]], style: Style) -> dict[str, str]:
    """Each column's value. Semicolons join the values of a tag that is repeated."""
    fields: dict[str, str] = {}
    for tag, pieces in values.items():
        name = style.names.get(tag, tag)
        fields[tag if name in fields else name] = "".join(pieces).removeprefix(style.between_lines(tag))
    return fields
