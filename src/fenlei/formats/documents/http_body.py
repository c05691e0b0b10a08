"""The body of an HTTP message. Many crawlers store it decoded under headers that still say `chunked` or `gzip`."""

import re
import zlib
from contextlib import suppress

import pyarrow as pa

_CHUNK = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
_SIGNATURES = {"gzip": b"\x1f\x8b", "x-gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}


def decoded_body(body: bytes, codings: str, limit: int) -> bytes:
    """At most `limit` bytes. `codings` are in the order of their use; one that the bytes do not show is passed over."""
    for coding in reversed(re.findall(r"[\w-]+", codings.lower())[:4]):
        if coding == "chunked":
            body = _joined_chunks(body)
        elif coding == "deflate":
            body = _inflated(body, limit)
        elif coding == "br":
            with suppress(OSError):  # it has no signature
                body = _decompressed(body, "brotli", limit)
        elif coding in _SIGNATURES and body.startswith(_SIGNATURES[coding]):
            body = _decompressed(body, coding.removeprefix("x-"), limit)
    return body


def _joined_chunks(body: bytes) -> bytes:
    """A text may start with a line such as 2024, so the chunks must lead on to one another."""
    chunks: list[bytes] = []
    at = 0
    while header := _CHUNK.match(body, at):
        size = int(header[1], 16)
        if not size and (chunks or not body[header.end() :].strip()):
            return b"".join(chunks)
        at = header.end() + size
        chunks.append(body[header.end() : at])
    is_cut_off = at >= len(body) - 2 and len(chunks) > 1
    return b"".join(chunks) if is_cut_off else body


def _inflated(body: bytes, limit: int) -> bytes:
    """Servers send it with zlib's header or without."""
    for window in zlib.MAX_WBITS, -zlib.MAX_WBITS:
        with suppress(zlib.error):
            inflater = zlib.decompressobj(window)
            data = inflater.decompress(body, limit)
            if inflater.eof or len(data) == limit or (data and window > 0):
                return data
    return body


def _decompressed(body: bytes, codec: str, limit: int) -> bytes:
    with pa.input_stream(pa.py_buffer(body), codec) as stream:
        return bytes(stream.read_buffer(limit))  # `read` leaks `limit` bytes each time that it fails
