"""Lines that are each a label, a space and a text."""

import re
from collections.abc import Iterator

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.notes.reading import FIRST_WORD_IS_LABEL
from fenlei.core.records import Records
from fenlei.formats.delimited.text_file import TextFile

SEPARATOR = "first-space"  # as --separator names it

_HEADER = re.compile(r"(label|class|category) +(text|sentence|content)|(标签|类别) +(文本|内容)", re.IGNORECASE)


def first_lines(file: TextFile) -> list[str]:
    return [line for line in file.first_lines(1000) if not _HEADER.fullmatch(line)]


def read(file: TextFile) -> Iterator[Records]:
    note = FIRST_WORD_IS_LABEL(source=file.source)
    first = 1
    for block in file.blocks:
        lines = filter(None, map(str.strip, block.decode().split(file.newline)))
        if rows := [split_line(line) for line in lines if not _HEADER.fullmatch(line)]:
            labels, texts = zip(*rows, strict=True)
            table = pa.table({"label": strings(labels), "text": strings(texts)})
            yield Records(table, file.source, first, roles={"label": "label", "text": "text"}, notes=(note,))
        first += len(rows)


def split_line(line: str) -> tuple[str, str]:
    label, *text = line.split(maxsplit=1)
    return label, "".join(text)
