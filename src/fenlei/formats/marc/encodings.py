"""The encoding of each catalogue record. Merged exports mix them, and a leader is often false."""

import re
from collections.abc import Sequence
from statistics import mode

from fenlei.core.errors import InputError
from fenlei.formats.decoding import checked, encoding_of, shown

MARC8 = "MARC-8"

_THREE_BYTE_CHARACTER = re.compile("[\u0800-\ufffc]")  # which no other encoding gives by chance
_CHINESE = re.compile(rb"[\x81-\xfe]{3}")
_SEPARATOR = re.compile(rb"[\0-\x1f<>]")
_WHOLE_PAIRS = re.compile(rb"(?:[\0-\x7f]|[\x81-\xfe][\x30-\x7e\x80-\xfe])*+")


def encodings_of(raws: Sequence[bytes], given: str | None) -> list[str | None]:
    """A record in plain ASCII takes the encoding of most others, since a number may be added to it."""
    if given:
        name = MARC8 if given.upper() in (MARC8, "MARC8") else shown(checked(given))
        return [name] * len(raws)
    standard = list(map(_standard_encoding, raws))
    other = _detected([raw for raw, name in zip(raws, standard, strict=True) if not name])
    names = [name or other for name in standard]
    usual = mode([name for name in names if name not in (None, "ASCII")] or ["UTF-8"])
    return [usual if name == "ASCII" else name for name in names]


def _standard_encoding(raw: bytes) -> str | None:
    """Which of MARC's own encodings the record is in, if any."""
    declares_marc8 = raw[9:10] == b" " and raw[20:24] == b"4500"
    if declares_marc8 and b"\x1b" in raw:
        return MARC8
    if raw.isascii():
        return "ASCII"
    text = raw.decode(errors="ignore")
    broken_bytes = len(raw) - len(text.encode())
    if len(_THREE_BYTE_CHARACTER.findall(text)) > broken_bytes:  # with a few, it is a damaged record in UTF-8
        return "UTF-8"
    if _CHINESE.search(raw):
        return None
    if not broken_bytes:
        return "UTF-8"
    return MARC8 if declares_marc8 else None


def _detected(raws: list[bytes]) -> str | None:
    """One record is too short to tell GBK from Big5. A subfield with half a character must not sway the rest."""
    texts = [text for raw in raws for text in _SEPARATOR.split(raw) if not text.isascii()]
    sample = list(filter(_WHOLE_PAIRS.fullmatch, texts)) or texts
    try:
        return shown(encoding_of(b"\n".join(sample), None, "the records"))
    except InputError:
        return None
