"""Catalogue records as they lie in a file, and the encoding of each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from fenlei.core.errors import InputError, require
from fenlei.core.records import MAX_DOCUMENT_BYTES
from fenlei.formats.decoding import checked, encoding_of, shown

MARC8 = "MARC-8"

_WIDE = re.compile("[\u0800-\ufffc]")
_PARTS = re.compile(rb"[\0-\x1f<>]")
_HAN_BYTES = re.compile(rb"[\x81-\xfe]{3}")


@dataclass(frozen=True)
class Entry:
    raw: bytes  # with whatever parts it from its neighbours, so that the entries add up to the file
    encoding: str | None
    head: bytes | None  # what precedes the records of its MARCXML file; None in ISO 2709
    record: Any = None  # pymarc's, unless it is damaged
    problem: str | None = None


def cut(blocks: Iterator[bytes], end: re.Pattern[bytes], source: str) -> Iterator[list[bytes]]:
    """The file in batches of pieces, each up to a match of `end`. The last piece may lack one."""
    rest, block = b"", next(blocks, b"")
    while block:
        data, block = rest + block, next(blocks, b"")
        stops = [0, *(match.end() for match in end.finditer(data) if 0 < match.end() < len(data))]
        stops += [] if block else [len(data)]
        rest = data[stops[-1] :]
        require(
            len(rest) <= MAX_DOCUMENT_BYTES,
            f"{source}: no record ends within {MAX_DOCUMENT_BYTES >> 20} MB. Check that it is a MARC export.",
        )
        if len(stops) > 1:
            yield [data[start:stop] for start, stop in pairwise(stops)]


def encodings_of(raws: Sequence[bytes], given: str | None) -> list[str | None]:
    """What a record declares is often false, and merged exports mix encodings, so each is judged by its bytes.

    One record is too short to tell GBK from Big5, so all those that are in neither of MARC's own encodings are
    decoded together.
    """
    if given:
        return [MARC8 if given.upper() in (MARC8, "MARC8") else shown(checked(given))] * len(raws)
    own = list(map(_own_encoding, raws))
    others = [raw for raw, name in zip(raws, own, strict=True) if name is None]
    found = iter(_together([b" ".join(part for part in _PARTS.split(raw) if not part.isascii()) for raw in others]))
    names = [name or next(found) for name in own]
    usual = Counter(name for name in names if name not in (None, "ASCII")).most_common(1)
    return [(usual[0][0] if usual else "UTF-8") if name == "ASCII" else name for name in names]


def _own_encoding(raw: bytes) -> str | None:
    declares_marc8 = raw[9:10] == b" " and raw[20:24] == b"4500"
    if declares_marc8 and b"\x1b" in raw:
        return MARC8
    if raw.isascii():
        return "ASCII"
    text = raw.decode(errors="replace")
    faults = text.count("\ufffd") - raw.count("\ufffd".encode())
    if len(_WIDE.findall(text)) > 2 * faults:  # with a broken byte, it is a damaged record in UTF-8
        return "UTF-8"
    if _HAN_BYTES.search(raw):
        return None
    return "UTF-8" if not faults else MARC8 if declares_marc8 else None


def _together(texts: list[bytes]) -> list[str | None]:
    """A broken byte spoils only its own record. It makes Chinese look like Western text, which admits any bytes."""
    data = b"\n".join(texts)
    with suppress(InputError):
        name = shown(encoding_of(data, None, "the records"))
        if "1252" not in name or not _HAN_BYTES.search(data):
            return [name] * len(texts)
    half = len(texts) // 2
    return _together(texts[:half]) + _together(texts[half:]) if half else [None] * len(texts)
