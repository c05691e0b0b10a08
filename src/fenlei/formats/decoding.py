"""Bytes to text."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from fenlei.core.errors import InputError
from fenlei.core.records import BATCH_BYTES

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252")


def decode(data: bytes, encoding: str | None, where: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    name = _checked(encoding) if encoding else "utf-8" if data.isascii() else _detect(data, where)
    try:
        return data.decode(name).removeprefix("\ufeff"), name.upper()
    except UnicodeError as error:
        raise InputError(f"{where} is not {name} ({error}). Name its encoding with --encoding.") from None


class Transcoded:
    """A stream of bytes as UTF-8.

    ASCII reads the same in every encoding, so the choice waits for the first piece that is not ASCII. It is made on
    that piece and `ahead` more, and a later byte that does not fit it is an error.
    """

    def __init__(self, pieces: Iterable[bytes], encoding: str | None, where: str, ahead: int = 1) -> None:
        self.pieces, self.encoding, self.where, self.ahead = iter(pieces), encoding, where, ahead
        self.name = "UTF-8"

    def __iter__(self) -> Iterator[bytes]:
        line = 1
        try:
            for piece in self._pieces():
                line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
                yield piece
        except UnicodeError as error:
            line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise InputError(
                f"{self.where}, line {line}: this is not {self.name}. Name the encoding with --encoding or, if the "
                "file is damaged or mixes encodings, mend the line."
            ) from None

    def _pieces(self) -> Iterator[bytes]:
        for piece in self.pieces:
            if self.encoding or not piece.isascii():
                break
            yield piece
        else:
            return
        sample = b"".join([piece, *islice(self.pieces, 0 if self.encoding else self.ahead)])
        name = _checked(self.encoding) if self.encoding else _detect(sample, self.where)
        self.name, decoder = name.upper(), codecs.getincrementaldecoder(name)()
        for start in range(0, len(sample), BATCH_BYTES):
            text = decoder.decode(sample[start : start + BATCH_BYTES])
            yield (text if start else text.removeprefix("\ufeff")).encode()
        del sample
        for piece in self.pieces:
            yield decoder.decode(piece).encode()
        yield decoder.decode(b"", final=True).encode()


def _detect(data: bytes, where: str) -> str:
    import chardet

    found = chardet.detect(
        data.replace(b"\0", b" "), include_encodings=ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None
    )
    if found["encoding"] is None:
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
