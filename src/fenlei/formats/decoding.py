"""Bytes to text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed
from fenlei.core.places import Place

ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "cp1252")
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
STEP_BYTES = 1 << 16  # small enough for its memory to be reused, and for other threads to get their turn
STRICT, LENIENT = "fenlei-strict", "fenlei-replace"  # error handlers that know Windows' euro signs

_CHINESE = re.compile(rb"[\xb0-\xf7](?!(.)\1)[\xa1-\xfe]{5}")
# chardet takes a stray NUL for binary data, and Windows' euro signs for bytes that GBK and Big5 cannot have.
_STAND_INS = {b"\0": b" ", b"\x80": b"@", b"\xa3\xe1": b"\xa3\xa1"}

_NO_SUCH_ENCODING = Message("There is no encoding {name!r}. Give --encoding one such as {encodings}.")
_UNKNOWN_ENCODING = Message("{place}: cannot tell its encoding. If it is text, name one with --encoding: gb18030, say.")
_WRONG_BYTES = Message(
    "{place}, line {line}: this is not {name}. Name the encoding with --encoding. "
    "If the file is damaged or mixes encodings, mend the line."
)


def _euro_sign(error: UnicodeError, otherwise: str) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeDecodeError)
    data, start = error.object, error.start
    if error.encoding.startswith("gb") and data[start] == 0x80:
        return "€" + data[start + 1 : error.end].decode(error.encoding, f"fenlei-{otherwise}"), error.end
    if error.encoding == "big5hkscs" and data[start : start + 2] == "€".encode("cp950"):
        return "€", start + 2
    return codecs.lookup_error(otherwise)(error)


codecs.register_error(STRICT, partial(_euro_sign, otherwise="strict"))
codecs.register_error(LENIENT, partial(_euro_sign, otherwise="replace"))


def encoding_of(data: bytes, given: str | None) -> str | None:
    """The codec to read these bytes with, if it can be told.

    Big5 is read as Windows writes it, with a few more characters.
    """
    name = checked(given) if given else _detected(data)
    return "cp950" if name and codecs.lookup(name).name == "big5" else name


def checked(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(_NO_SUCH_ENCODING(name=name, encodings=listed(ENCODINGS))) from None
    return name


def shown(codec: str) -> str:
    """Its name in summaries and messages."""
    return "BIG5" if codec == "cp950" else codec.upper().removesuffix("-SIG")


def all_utf8(files: Iterable[bytes]) -> bool:
    """Whether several small files are all UTF-8, which is quicker to ask once."""
    return _is_utf8(b"\n".join([*files, b""]))


def _is_utf8(data: bytes) -> bool:
    """A sample may end within a character, if it has shown others."""
    try:
        text, _ = codecs.utf_8_decode(data, "strict", False)
    except UnicodeDecodeError:
        return False
    return data.isascii() or not text.isascii()


def _detected(data: bytes) -> str | None:
    if _is_utf8(data):
        return "utf-8"
    import chardet

    sample = data
    for unknown, stand_in in _STAND_INS.items():
        sample = sample.replace(unknown, stand_in)
    if sample.isascii():  # but for euro signs
        return "cp1252"
    candidates = (*ENCODINGS[1:], "utf-8-sig")
    verdict = chardet.detect(sample, include_encodings=candidates, max_bytes=len(data) + 1, no_match_encoding=None)
    # Western text admits any bytes, so it is also the verdict on Chinese with one broken byte.
    if verdict["encoding"] == "Windows-1252" and _CHINESE.search(data):
        return None
    return verdict["encoding"]


def line_count(data: bytes) -> int:
    """Several times faster than `bytes.count`, which also holds the GIL."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


class Utf8Stream:
    """A stream of bytes as UTF-8.

    ASCII reads the same in every encoding, so the choice waits for the first piece that is not ASCII. It is made on
    that piece and `ahead` more, and a later byte that does not fit it is an error.
    """

    def __init__(self, pieces: Iterable[bytes], *, encoding: str | None, where: Place, ahead: int = 1) -> None:
        self.pieces = iter(pieces)
        self.encoding = encoding
        self.where = where
        self.ahead = ahead
        self.name = "UTF-8"
        self.line = 1

    def __iter__(self) -> Iterator[bytes]:
        for piece in self.pieces:
            if self.encoding or not piece.isascii():
                break
            self.line += line_count(piece)
            yield piece
        else:
            return
        sample = [piece, *islice(self.pieces, 0 if self.encoding else self.ahead)]
        codec = encoding_of(b"".join(sample), self.encoding)
        if not codec:
            raise InputError(_UNKNOWN_ENCODING(place=self.where))
        self.name = shown(codec)
        decoder = codecs.getincrementaldecoder(codec)(STRICT)
        yield self._recoded(decoder, sample.pop(0)).removeprefix(codecs.BOM_UTF8)
        for piece in chain(sample, self.pieces, [b""]):
            yield self._recoded(decoder, piece)

    def _recoded(self, decoder: codecs.IncrementalDecoder, piece: bytes) -> bytes:
        """An empty piece ends the stream."""
        parts = []
        try:
            for start in range(0, len(piece) or 1, STEP_BYTES):
                parts.append(decoder.decode(piece[start : start + STEP_BYTES], final=not piece).encode())
                self.line += line_count(parts[-1])
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                self.line += error.object[: error.start].count(b"\n")
            raise InputError(_WRONG_BYTES(place=self.where, line=self.line, name=self.name)) from None
        return b"".join(parts)
