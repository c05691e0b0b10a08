"""Bytes to text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from fenlei.core.errors import InputError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252")
STEP_BYTES = 1 << 16  # small enough for its memory to be reused, and for other threads to get their turn


def decode(data: bytes, encoding: str | None, where: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    name = _checked(encoding) if encoding else "utf-8" if data.isascii() else _detect(data, where)
    try:
        return data.decode(name).removeprefix("\ufeff"), name.upper().removesuffix("-SIG")
    except UnicodeError as error:
        raise InputError(f"{where} is not {name} ({error}). Name its encoding with --encoding.") from None


class Transcoded:
    """A stream of bytes as UTF-8.

    ASCII reads the same in every encoding, so the choice waits for the first piece that is not ASCII. It is made on
    that piece and `ahead` more, and a later byte that does not fit it is an error.
    """

    def __init__(self, pieces: Iterable[bytes], encoding: str | None, where: str, ahead: int = 1) -> None:
        self.pieces, self.encoding, self.where, self.ahead = iter(pieces), encoding, where, ahead
        self.name, self.line = "UTF-8", 1

    def __iter__(self) -> Iterator[bytes]:
        for piece in self.pieces:
            if self.encoding or not piece.isascii():
                break
            self.line += piece.count(b"\n")
            yield piece
        else:
            return
        sample = [piece, *islice(self.pieces, 0 if self.encoding else self.ahead)]
        name = _checked(self.encoding) if self.encoding else _detect(b"".join(sample), self.where)
        self.name, decoder = name.upper().removesuffix("-SIG"), codecs.getincrementaldecoder(name)()
        yield self._recoded(decoder, sample.pop(0)).removeprefix(codecs.BOM_UTF8)
        for piece in chain(sample, self.pieces, [b""]):
            yield self._recoded(decoder, piece)

    def _recoded(self, decoder: codecs.IncrementalDecoder, piece: bytes) -> bytes:
        """An empty piece ends the stream."""
        parts = []
        try:
            for start in range(0, len(piece) or 1, STEP_BYTES):
                parts.append(decoder.decode(piece[start : start + STEP_BYTES], final=not piece).encode())
                self.line += int(np.count_nonzero(np.frombuffer(parts[-1], np.uint8) == ord("\n")))
        except UnicodeError as error:
            self.line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise InputError(
                f"{self.where}, line {self.line}: this is not {self.name}. Name the encoding with --encoding or, if "
                "the file is damaged or mixes encodings, mend the line."
            ) from None
        return b"".join(parts)


def _detect(data: bytes, where: str) -> str:
    import chardet

    found = chardet.detect(
        data.replace(b"\0", b" "), include_encodings=ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None
    )
    # Western text admits any bytes, so it is also the verdict on Chinese with one broken byte.
    if found["encoding"] is None or (
        found["encoding"].endswith("1252") and re.search(rb"[\xb0-\xf7](?!(.)\1)[\xa1-\xfe]{5}", data)
    ):
        raise InputError(f"{where}: cannot tell its encoding. If it is text, name one with --encoding: gb18030, say.")
    return found["encoding"]


def _checked(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {name!r}. Give --encoding one such as {', '.join(ENCODINGS)}."
        ) from None
    return name
