"""A file's bytes, in pieces of bounded size, whether or not it is compressed."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, MAX_DOCUMENT_BYTES

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
MAX_ROW_BYTES = 2 * MAX_DOCUMENT_BYTES
MAX_EXPANSION = 200  # text shrinks about 3 times, and a table of small numbers about 20
FREE_EXPANSION_BYTES = 256 << 20
DECOMPRESS_FIRST = Message("decompress it first")
_NOT_DECOMPRESSED = Message("{path} is cut short, damaged or not compressed. Copy it again, or correct its extension.")
_EXPANDS_TOO_FAR = Message(
    "{source} expands to over {megabytes} MB and {times} times its size, which is the limit. "
    "If it is what it should be, {remedy}."
)
_ROW_TOO_LONG = Message("{source} has a row of over {megabytes} MB, which is the limit. Shorten or remove it.")


def suffix_of(path: Path) -> str:
    """The extension that names the format: .csv for a.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def opened(path: Path) -> BinaryIO:
    return _unpacked(path.open("rb"), path)


def created(path: Path) -> BinaryIO:
    if compression := COMPRESSIONS.get(path.suffix.lower()):
        return pa.output_stream(path.open("wb"), compression)
    return path.open("wb")


def _unpacked(file: BinaryIO, path: Path) -> BinaryIO:
    compression = COMPRESSIONS.get(path.suffix.lower())
    return io.BufferedReader(pa.input_stream(file, compression)) if compression else file


def chunks(path: Path, growth: int = 1) -> Iterator[bytes]:
    """Enough for a batch at a time, if they will grow that many times over as they are decoded."""
    with path.open("rb") as raw, _unpacked(raw, path) as file:
        size = 0
        try:
            while chunk := file.read(BATCH_BYTES // growth):
                size += len(chunk)
                if file is not raw and raw.seekable():
                    check_expansion(size, raw.tell(), where=str(path), remedy=DECOMPRESS_FIRST)
                yield chunk
        except OSError:
            if file is raw:
                raise
            raise InputError(_NOT_DECOMPRESSED(path=path)) from None


def check_expansion(size: int, packed: int, where: Place, remedy: Message) -> None:
    if size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            _EXPANDS_TOO_FAR(source=where, megabytes=FREE_EXPANSION_BYTES >> 20, times=MAX_EXPANSION, remedy=remedy)
        )


def check_row(size: int, where: Place) -> None:
    if size > MAX_ROW_BYTES:
        raise InputError(_ROW_TOO_LONG(source=where, megabytes=MAX_ROW_BYTES >> 20))


def newline_of(head: bytes) -> str:
    """Excel on a Mac once ended rows with CR alone, and lines within a cell with LF."""
    pairs = head.count(b"\r\n")
    return "\r" if not pairs and head.count(b"\r") > head.count(b"\n") else "\n"


def line_batches(pieces: Iterable[bytes], where: Place) -> Iterator[list[str]]:
    """The lines of UTF-8 text, without their ends, as soon as they are whole."""
    pieces = filter(None, pieces)
    head = next(pieces, b"")
    newline = newline_of(head)
    for block in whole_lines(chain([head], pieces), where, newline.encode()):
        yield [line.removesuffix("\r") for line in block.decode().split(newline)[:-1]]


def whole_lines(pieces: Iterable[bytes], where: Place, newline: bytes = b"\n") -> Iterator[bytes]:
    """The same bytes in blocks that each end with a line's end."""
    rest = bytearray()
    for piece in pieces:
        if end := piece.rfind(newline) + 1:
            yield b"".join([rest, memoryview(piece)[:end]])
            rest.clear()
        rest += memoryview(piece)[end:]
        check_row(len(rest), where)
    if rest:
        yield bytes(rest + newline)


def file_blocks(pieces: Iterable[bytes], where: Place, newline: bytes = b"\n") -> Iterator[bytes]:
    """Whole lines, with a small file in one block however it ends. Empty lines and DOS's mark at the end are cut."""
    held = b""
    for block in whole_lines(pieces, where, newline):
        if (held and len(block) > BATCH_BYTES // 8) or len(held) > 2 * BATCH_BYTES:
            yield held
            held = b""
        held += block
    if held := held.rstrip(b"\r\n\x1a"):
        yield held + newline
