"""A document's bytes as text. Sites cut their summaries in the middle of a character, so a few may be broken."""

import re
from itertools import islice

from fenlei.core.errors import InputError, require
from fenlei.core.notes.problems import ENCODING_NOT_TOLD, NOT_IN_ENCODING
from fenlei.formats.decoding import LENIENT, UTF16_MARKS, encoding_of, shown

MAX_BROKEN = 0.01  # characters, for each byte that is not ASCII

# Chinese in any encoding, from the first byte of a run, which is sure to start a character.
_PASSAGE = re.compile(rb"[\x80-\xff](?<![\x80-\xff]{2})[\x40-\xff](?:[\x80-\xff][\x40-\xff]){39,400}+")
_ASCII = bytes(range(128))


def document_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    codec = encoding_of(data if encoding else _sample(data), encoding)
    if not codec:
        raise InputError(ENCODING_NOT_TOLD)
    text = data.decode(codec, LENIENT)
    if "\ufffd" in text:
        broken = text.count("\ufffd") - data.count("\ufffd".encode())
        require(
            broken <= MAX_BROKEN * len(data.translate(None, _ASCII)),
            NOT_IN_ENCODING(encoding=shown(codec)),
        )
    return text.removeprefix("\ufeff"), shown(codec)


def _sample(data: bytes) -> bytes:
    """A long passage, if there is one. chardet rules out an encoding for a single broken byte in what it is given."""
    if data.startswith(UTF16_MARKS):
        return data
    return max((match[0] for match in islice(_PASSAGE.finditer(data), 4)), key=len, default=data)
