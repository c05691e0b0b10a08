"""One text a line on standard input, handed on as the lines arrive."""

import os
import sys
from collections.abc import Iterator

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.options import Reading
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.decoding import decode

SOURCE = "standard input"


def read(reading: Reading) -> Iterator[Records]:
    first, rest, ended = 1, b"", False
    while not ended:
        arrived = os.read(sys.stdin.fileno(), BATCH_BYTES)
        ended = not arrived
        lines, newline, rest = (rest + (b"\n" if ended and rest else arrived)).rpartition(b"\n")
        if newline:
            text, encoding = decode(lines, reading.encoding, SOURCE)
            table = pa.table({"text": strings([line.removesuffix("\r") for line in text.split("\n")])})
            yield Records(table, SOURCE, first, encodings=(encoding,))
            first += len(table)
