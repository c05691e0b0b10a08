"""One text a line on standard input, handed on as the lines arrive."""

import sys
from collections.abc import Iterator
from io import BufferedReader
from typing import cast

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.notes.places import STANDARD_INPUT
from fenlei.core.options import ReadOptions
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.decoding import Utf8Stream
from fenlei.formats.streams import line_batches


def read(read_options: ReadOptions) -> Iterator[Records]:
    # The raw stream gives all that is typed at a Windows console, where the descriptor gives only the code page's.
    raw = cast(BufferedReader, sys.stdin.buffer).raw
    arrivals = iter(lambda: raw.read(BATCH_BYTES), b"")
    encoding = read_options.encoding or (sys.stdin.encoding if sys.stdin.isatty() else None)
    text = Utf8Stream(arrivals, encoding=encoding, where=STANDARD_INPUT, ahead=0)
    first = 1
    for lines in map(strings, line_batches(text, STANDARD_INPUT)):
        yield Records(pa.table({"text": lines}), STANDARD_INPUT, first, encodings=(text.name,), roles={"text": "text"})
        first += len(lines)
