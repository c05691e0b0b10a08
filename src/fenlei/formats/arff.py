"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.options import Reading
from fenlei.core.records import Records
from fenlei.formats.decoding import decode
from fenlei.formats.streams import opened

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[^ \t\r,{}%'"][^ \t\r,{}%]*+|[{}'"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    values: tuple[str, ...] = ()


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    text, encoding = decode(opened(path).read(), reading.encoding, str(path))
    lines = filter(None, map(_tokens, text.split("\n")))
    attributes = []
    for keyword, *rest in lines:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            attributes.append(Attribute(_unquoted(rest[0]), rest[1].lower(), tuple(map(_unquoted, rest[2:-1]))))
    roles = {item.name: "number" for item in attributes if item.kind in ("numeric", "real", "integer")}
    first = 1
    while rows := list(islice(lines, 50_000)):
        columns = {
            item.name: _column(item, cells) for item, cells in zip(attributes, zip(*rows, strict=True), strict=True)
        }
        yield Records(
            pa.table(columns), str(path), first, encodings=(encoding,), roles=roles | {attributes[-1].name: "label"}
        )
        first += len(rows)


def _column(attribute: Attribute, tokens: Sequence[str]) -> Any:
    cells = strings([None if token == "?" else _unquoted(token) for token in tokens])
    if attribute.kind != "{":
        return cells
    import pyarrow.compute

    values = strings(attribute.values)
    return pa.DictionaryArray.from_arrays(pyarrow.compute.index_in(cells, values), values)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1]) if token[0] in "'\"" else token
