"""Weka's ARFF, dense and sparse. The last attribute is the label."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from fenlei.core.cells import from_numpy, strings, to_flags, whole
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import IN_LINE
from fenlei.core.notes.reading import ARFF_WEIGHTS_UNUSED
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.batches import runs
from fenlei.formats.decoding import Utf8Stream
from fenlei.formats.layout import MAX_COLUMNS, Sniffer
from fenlei.formats.streams import chunks, line_batches

Line = tuple[int, str]  # with its number

NUMBERS = ("numeric", "real", "integer")

_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|%.*|[^ \t\r,{}%'"][^ \t\r,{}%]*+|[{}]|['"].*""")
_CLOSED = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""")
_ESCAPED = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_WRONG_WIDTH = Message(
    "{where}: it has {values:,} values for {attributes:,} attributes. "
    "Write ? for a missing value, and put quotes around one with spaces, commas, braces or %."
)
_BAD_VALUE_LIST = Message("{place}: list the values of {name!r} between one pair of braces, on one line.")
_UNKNOWN_TYPE = Message(
    "{place}: {name!r} has the type {kind!r}, which cannot be read. "
    "Use numeric, string, date or a list of values in braces, and put quotes around a name with spaces."
)
_BAD_SPARSE_ROW = Message(
    "{where}: a sparse row is {{index value, ...}}, with each index from 0 to {last} at most once."
)
_UNDECLARED_VALUE = Message(
    "{source}, line {line}: {cell!r} is not a declared value of {name!r}, which has: {values}. "
    "Correct it, or add it to the @attribute."
)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    values: tuple[str, ...] = ()

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out."""
        if self.values:
            return self.values[0]
        return "0" if self.kind in NUMBERS else ""


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    source = str(path)
    text = Utf8Stream(chunks(path), encoding=read_options.encoding, where=source)
    lines = _lines(text, source)
    attributes = _header(lines, source)
    roles = {item.name: "number" for item in attributes if item.kind in NUMBERS} | {attributes[-1].name: "label"}
    min_row_bytes = len(attributes) // 4  # a sparse row is short, and fills every column all the same
    first = 1
    for run in runs(lines, lambda line: max(len(line[1]), min_row_bytes), BATCH_BYTES):
        columns, weighted = _parse_as_csv(run, len(attributes)) or _parse(run, attributes, source)
        table = {
            attribute.name: _column(cells, attribute, run=run, source=source)
            for cells, attribute in zip(columns, attributes, strict=True)
        }
        notes = (ARFF_WEIGHTS_UNUSED(source=source),) if weighted else ()
        yield Records(pa.table(table), source, first, encodings=(text.name,), notes=notes, roles=roles)
        first += len(run)


def _lines(pieces: Iterable[bytes], source: Place) -> Iterator[Line]:
    for number, line in enumerate(chain.from_iterable(line_batches(pieces, source)), 1):
        if (content := line.lstrip(" \t\r,")) and content[0] != "%":
            yield number, content.rstrip(" \t\r")


def _tokens(line: str, source: Place, number: int) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens[-1][0] == "%":
        tokens.pop()
    if tokens[-1][0] in "'\"" and not _CLOSED.fullmatch(tokens[-1]):
        where = IN_LINE(source=source, line=number)
        raise InputError(Message("{place}: a quote is never closed. Write a quote within a value as \\'.", place=where))
    return tokens


def _header(lines: Iterator[Line], source: Place) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    for number, line in lines:
        where = IN_LINE(source=source, line=number)
        keyword, *rest = _tokens(line, source, number)
        if keyword.lower() == "@data":
            require(attributes, Message("{place}: no @attribute comes before @data. Declare each column.", place=where))
            require(
                not rest, Message("{place}: something follows @data. Start the rows on the next line.", place=where)
            )
            return list(attributes.values())
        if keyword.lower() == "@attribute":
            attribute = _attribute(rest, where)
            require(
                attribute.name not in attributes,
                Message("{place}: {name!r} is declared twice. Rename one.", place=where, name=attribute.name),
            )
            require(
                len(attributes) < MAX_COLUMNS,
                Message("{place}: over {limit:,} attributes, which is the limit.", place=where, limit=MAX_COLUMNS),
            )
            attributes[attribute.name] = attribute
        else:
            require(
                keyword.lower() == "@relation",
                Message("{place}: expected @attribute or @data, not {keyword!r}.", place=where, keyword=keyword[:40]),
            )
    raise InputError(
        Message("{source} has no @data line. Check that it is ARFF, and that it was saved whole.", source=source)
    )


def _attribute(tokens: list[str], where: Place) -> Attribute:
    require(len(tokens) > 1, Message("{place}: an @attribute needs a name and a type.", place=where))
    name, kind, values = _unquoted(tokens[0]), tokens[1].lower(), tokens[2:-1]
    if kind == "{":
        closed = tokens[-1] == "}" and values and not {"{", "}"} & set(values)
        require(closed, _BAD_VALUE_LIST(place=where, name=name))
        return Attribute(name, "nominal", tuple(dict.fromkeys(map(_unquoted, values))))
    require(kind in (*NUMBERS, "string", "date"), _UNKNOWN_TYPE(place=where, name=name, kind=kind[:40]))
    return Attribute(name, kind)


def _parse_as_csv(run: list[Line], width: int) -> tuple[list[Any], bool] | None:
    """Rows of bare values between commas are CSV."""
    text = "\n".join(line for _, line in run)
    if any(mark in text for mark in (*" \t\r{}%'\"\ufeff", ",,", ",\n")) or text.endswith(","):
        return None
    names, data = list(map(str, range(width))), text.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            convert_options=pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), null_values=["?"], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(map(whole, table.columns)), False


def _parse(run: list[Line], attributes: list[Attribute], source: Place) -> tuple[list[Any], bool]:
    """The columns, and whether any row has a weight.

    Every value goes into one array, after those that stand for omitted ones, and each column picks from it.
    """
    width, weighted = len(attributes), False
    tokens = [""] * width
    picks = np.repeat(np.arange(width, dtype=np.int32)[None], len(run), axis=0)
    for row, (number, line) in enumerate(run):
        values = _tokens(line, source, number)
        if len(values) > 3 and values[-3] == "{" and values[-1] == "}":
            values, weighted = values[:-3], True
        places: Any = slice(None)
        if values[0] == "{":
            places, values = _sparse(values, width, source=source, number=number)
        elif len(values) != width or "{" in values or "}" in values:
            raise InputError(
                _WRONG_WIDTH(where=IN_LINE(source=source, line=number), values=len(values), attributes=width)
            )
        picks[row, places] = np.arange(len(tokens), len(tokens) + len(values))
        tokens += values
    cells = strings([*(item.omitted for item in attributes), *map(_value, tokens[width:])])
    return [cells.take(from_numpy(picks[:, at])) for at in range(width)], weighted


def _sparse(tokens: list[str], width: int, *, source: Place, number: int) -> tuple[list[int], list[str]]:
    keys, values = tokens[1:-1:2], tokens[2:-1:2]
    places = [int(key) if key.isascii() and key.isdigit() and len(key) < 10 else width for key in keys]
    paired = tokens[-1] == "}" and len(keys) == len(values) and not {"{", "}"} & set(values)
    if not paired or max(places, default=0) >= width or len(set(places)) < len(places):
        raise InputError(_BAD_SPARSE_ROW(where=IN_LINE(source=source, line=number), last=width - 1))
    return places, values


def _column(cells: Any, attribute: Attribute, *, run: list[Line], source: Place) -> Any:
    if not attribute.values:
        return cells
    values = strings(attribute.values)
    codes = pyarrow.compute.index_in(cells, values)
    if codes.null_count > cells.null_count:
        row = int(np.argmax(to_flags(codes.is_null()) & to_flags(cells.is_valid())))
        raise InputError(
            _UNDECLARED_VALUE(
                source=source,
                line=run[row][0],
                cell=cells[row].as_py()[:80],
                name=attribute.name,
                values=listed(attribute.values),
            )
        )
    return pa.DictionaryArray.from_arrays(codes, values)


def _value(token: str) -> str | None:
    return None if token == "?" else _unquoted(token)


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPED.sub(lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
