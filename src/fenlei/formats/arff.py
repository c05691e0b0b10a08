"""Weka's ARFF, dense and sparse. The last attribute is the label."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from fenlei.core.cells import from_numpy, strings, to_flags
from fenlei.core.errors import InputError, listed, require
from fenlei.core.options import Reading
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.decoding import Transcoded
from fenlei.formats.dialect import newline_of
from fenlei.formats.layout import MOST_COLUMNS
from fenlei.formats.streams import chunks, whole_lines

Line = tuple[int, list[str]]  # its number and its tokens

BATCH_CELLS = BATCH_BYTES // 2
NUMBERS = ("numeric", "real", "integer")

_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|%.*|[^ \t\r,{}%'"][^ \t\r,{}%]*+|[{}]|['"].*""")
_CLOSED = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""")
_SPECIAL = re.compile(r"""[ \t\r{}%'"]|,,|^,|,$""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    values: tuple[str, ...] = ()

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out."""
        return self.values[0] if self.values else "0" if self.kind in NUMBERS else ""


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    text = Transcoded(chunks(path), reading.encoding, str(path))
    lines = _lines(filter(None, text), str(path))
    attributes = _header(lines, str(path))
    roles = {item.name: "number" for item in attributes if item.kind in NUMBERS} | {attributes[-1].name: "label"}
    first = 1
    for run in _runs(lines, len(attributes)):
        records = _records(run, attributes, str(path))
        yield replace(records, first=first, encodings=(text.name,), roles=roles)
        first += len(run)


def _lines(pieces: Iterator[bytes], source: str) -> Iterator[Line]:
    head = next(pieces, b"")
    newline = newline_of(head)
    blocks = whole_lines(chain([head], pieces), source, newline.encode())
    for number, line in enumerate(chain.from_iterable(block.decode().split(newline)[:-1] for block in blocks), 1):
        if not (line := line.strip(" \t\r")):
            continue
        tokens = _TOKEN.findall(line) if _SPECIAL.search(line) else line.split(",")
        if tokens and tokens[-1][0] == "%":
            tokens.pop()
        if tokens and tokens[-1][0] in "'\"" and not _CLOSED.fullmatch(tokens[-1]):
            raise InputError(f"{source}, line {number}: a quote is never closed. Write a quote within a value as \\'.")
        if tokens:
            yield number, tokens


def _header(lines: Iterator[Line], source: str) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    for number, (keyword, *rest) in lines:
        where = f"{source}, line {number}"
        if keyword.lower() == "@data":
            require(attributes, f"{where}: no @attribute comes before @data. Declare each column.")
            require(not rest, f"{where}: something follows @data. Start the rows on the next line.")
            return list(attributes.values())
        if keyword.lower() == "@attribute":
            attribute = _attribute(rest, where)
            require(attribute.name not in attributes, f"{where}: {attribute.name!r} is declared twice. Rename one.")
            require(len(attributes) < MOST_COLUMNS, f"{where}: over {MOST_COLUMNS:,} attributes, which is the limit.")
            attributes[attribute.name] = attribute
        else:
            require(keyword.lower() == "@relation", f"{where}: expected @attribute or @data, not {keyword[:40]!r}.")
    raise InputError(f"{source} has no @data line. Check that it is ARFF, and that it was saved whole.")


def _attribute(tokens: list[str], where: str) -> Attribute:
    require(len(tokens) > 1, f"{where}: an @attribute needs a name and a type.")
    name, kind, values = _unquoted(tokens[0]), tokens[1].lower(), tokens[2:-1]
    if kind == "{":
        closed = tokens[-1] == "}" and values and not {"{", "}"} & set(values)
        require(closed, f"{where}: list the values of {name!r} between one pair of braces, on one line.")
        return Attribute(name, "nominal", tuple(dict.fromkeys(map(_unquoted, values))))
    require(
        kind in (*NUMBERS, "string", "date"),
        f"{where}: {name!r} has the type {kind[:40]!r}, which cannot be read. Use numeric, string, date or a list of "
        "values in braces, and put quotes around a name with spaces.",
    )
    return Attribute(name, kind)


def _runs(lines: Iterable[Line], width: int) -> Iterator[list[Line]]:
    run, size = [], 0
    for line in lines:
        run.append(line)
        size += max(width, len(max(line[1], key=len)) // 2)
        if size >= BATCH_CELLS:
            yield run
            run, size = [], 0
    if run:
        yield run


def _records(run: list[Line], attributes: list[Attribute], source: str) -> Records:
    """Every value goes into one array, after those that stand for omitted ones, and each column picks from it."""
    width, weighted = len(attributes), False
    tokens = [""] * width
    picks = np.repeat(np.arange(width, dtype=np.int32)[None], len(run), axis=0)
    for row, (number, values) in enumerate(run):
        if len(values) > 3 and values[-3] == "{" and values[-1] == "}":
            values, weighted = values[:-3], True
        places: Any = slice(None)
        if values[0] == "{":
            places, values = _sparse(values, width, f"{source}, line {number}")
        elif len(values) != width or "{" in values or "}" in values:
            raise InputError(
                f"{source}, line {number}: it has {len(values)} values for {width} attributes. Write ? for a missing "
                "value, and put quotes around one with spaces, commas, braces or %."
            )
        picks[row, places] = np.arange(len(tokens), len(tokens) + len(values))
        tokens += values
    cells = strings(
        [item.omitted for item in attributes]
        + [_unquoted(token) if token[0] in "'\"" else None if token == "?" else token for token in tokens[width:]]
    )
    columns = [_column(cells.take(from_numpy(picks[:, at])), item, run, source) for at, item in enumerate(attributes)]
    notes = (f"{source} gives its rows weights, which are not used.",) if weighted else ()
    return Records(pa.table(columns, [item.name for item in attributes]), source, notes=notes)


def _sparse(tokens: list[str], width: int, where: str) -> tuple[list[int], list[str]]:
    keys, values = tokens[1:-1:2], tokens[2:-1:2]
    places = [int(key) if key.isascii() and key.isdigit() and len(key) < 10 else width for key in keys]
    paired = tokens[-1] == "}" and len(keys) == len(values) and not {"{", "}"} & set(values)
    require(
        paired and max(places, default=0) < width and len(set(places)) == len(places),
        f"{where}: a sparse row is {{index value, ...}}, with each index from 0 to {width - 1} at most once.",
    )
    return places, values


def _column(cells: Any, attribute: Attribute, run: list[Line], source: str) -> Any:
    if not attribute.values:
        return cells
    values = strings(attribute.values)
    codes = pyarrow.compute.index_in(cells, values)
    if codes.null_count > cells.null_count:
        row = int(np.argmax(to_flags(codes.is_null()) & to_flags(cells.is_valid())))
        raise InputError(
            f"{source}, line {run[row][0]}: {cells[row].as_py()[:80]!r} is not a declared value of {attribute.name!r}, "
            f"which has: {listed(attribute.values)}. Correct it, or add it to the @attribute."
        )
    return pa.DictionaryArray.from_arrays(codes, values)


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return (
        re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1]) if "\\" in token else token[1:-1]
    )
