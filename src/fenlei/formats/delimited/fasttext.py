"""fastText's lines: a text with `__label__` words anywhere in it."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from fenlei.core.records import Records
from fenlei.formats.values import column_of

_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)")


def fits(sample: str, newline: str) -> bool:
    labelled = [bool(_LABEL.search(line)) for line in sample.split(newline, 100)[:100] if line.strip()]
    return any(labelled[:1]) and 2 * sum(labelled) > len(labelled)


def read(blocks: Iterable[bytes], source: str, newline: str) -> Iterator[Records]:
    first = 1
    for block in blocks:
        rows = [_parsed(line) for line in block.decode().split(newline) if line.strip()]
        if rows:
            labels, texts = zip(*rows, strict=True)
            table = pa.table({"label": column_of(labels), "text": column_of(texts)})
            yield Records(table, source, first, roles={"label": "label", "text": "text"})
        first += len(rows)


def _parsed(line: str) -> tuple[str | list[str], str]:
    """A line's label, or a list if it has several, and its text."""
    parts = _LABEL.split(line)
    labels, passages = parts[1::2], parts[::2]
    text = " ".join(filter(None, map(str.strip, passages)))
    return (labels if len(labels) > 1 else "".join(labels)), text
