"""Lines that are each a label, a space and a text."""

import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.records import Records
from fenlei.formats.delimited.rows import TextFile

SEPARATOR = "first-space"  # as --separator names it
MIN_LINES = 4
MAX_LONE_SHARE = 0.1  # of lines, whose first word starts no other line

_CLASS_NUMBER = re.compile(r"[+-]?\d{1,3}")
_CLASS_NAME = re.compile(r"[^\W\d][^\s,;:|，；：。！？]{0,59}")
_HEADER = re.compile(r"(label|class|category) +(text|sentence|content)|(标签|类别) +(文本|内容)", re.IGNORECASE)


def fits(file: TextFile) -> bool:
    """Whether the first words are a few labels, and neither the starts of sentences nor a table's first column."""
    lines = [line for line in file.first_lines(1000) if not _HEADER.fullmatch(line)]
    labels = Counter(line.split(maxsplit=1)[0] for line in lines)
    if len(lines) < MIN_LINES or not 2 <= len(labels) <= len(lines) / 2:
        return False
    numbered = all(map(_CLASS_NUMBER.fullmatch, labels))
    if not (numbered or all(map(_CLASS_NAME.fullmatch, labels))) or _is_table(lines):
        return False
    rows = list(map(_split, lines))
    if 2 * sum(any(map(str.isalpha, text)) for _, text in rows) <= len(rows):
        return False
    lone = sum(count == 1 for count in labels.values())
    return numbered or (lone <= MAX_LONE_SHARE * len(lines) and not _are_sentences(rows))


def read(file: TextFile) -> Iterator[Records]:
    note = f"{file.source}: the first word of each line is its label. To read whole lines, give --separator none."
    first = 1
    for block in file.blocks:
        lines = filter(None, map(str.strip, block.decode().split(file.newline)))
        if rows := [_split(line) for line in lines if not _HEADER.fullmatch(line)]:
            labels, texts = zip(*rows, strict=True)
            table = pa.table({"label": strings(labels), "text": strings(texts)})
            yield Records(table, file.source, first, roles={"label": "label", "text": "text"}, notes=(note,))
        first += len(rows)


def _split(line: str) -> tuple[str, str]:
    label, *text = line.split(maxsplit=1)
    return label, "".join(text)


def _is_table(lines: list[str]) -> bool:
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    for separator in ",;|":
        counts = {line.count(separator) for line in lines}
        if len(counts) == 1 and 0 not in counts:
            return True
    widths = {len(line.split()) for line in lines}
    return len(widths) == 1 and min(widths) > 4 and len(lines) >= 50


def _are_sentences(rows: list[tuple[str, str]]) -> bool:
    """A sentence goes on in small letters after a capital, and its first word is common within other sentences."""
    capitalised = sum(word.istitle() and text[:1].islower() for word, text in rows)
    first_words = {word.lower() for word, _ in rows}
    within_others = Counter(
        other for word, text in rows for other in first_words.intersection(text.lower().split()) - {word.lower()}
    )
    return 2 * capitalised > len(rows) or 4 * within_others.total() > len(rows)
