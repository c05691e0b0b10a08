"""The encoding of each catalogue record. Merged exports mix them, and a leader is often false."""

import codecs
import re
from collections.abc import Sequence
from statistics import mode

from fenlei.core.errors import InputError
from fenlei.formats.decoding import checked, encoding_of, shown

MARC8 = "MARC-8"

_THREE_BYTE_CHARACTER = re.compile("[\u0800-\ufffc]")  # which no other encoding gives by chance
_LONG_RUN = re.compile(rb"[\x81-\xfe]{3,}")  # Chinese, or a word with several special letters in a row
# Signs, then accents, then the special letters that they stand on, as in Vietnamese.
_MARC8_RUN = re.compile(rb"[\xa1-\xc8]{0,2}[\xe0-\xfe]{0,3}[\xa1-\xa5\xac\xad\xb1-\xb5\xbc\xbd]{0,2}")
_DECLARES_GB = re.compile(rb"\x1e  \x1fa\d{8}[ -~]{18}01(?:10|2[01])")  # in CNMARC's 100 $a
_XML_DECLARATION = re.compile(rb"""<\?xml[^<>]*encoding=["']([\w-]+)""")
_SEPARATOR = re.compile(rb"[\0-\x1f<>]")
_WHOLE_PAIRS = re.compile(rb"(?:[\0-\x7f]|[\x81-\xfe][\x30-\x7e\x80-\xfe])*+")


def encodings_of(raws: Sequence[bytes], given: str | None, xml_head: bytes = b"") -> list[str | None]:
    """A record in plain ASCII takes the encoding of most others, since a number may be added to it."""
    if given:
        name = MARC8 if given.upper() in (MARC8, "MARC8") else shown(checked(given))
        return [name] * len(raws)
    own = list(map(_own_encoding, raws))
    other = _declared_in_xml(xml_head) or _detected([raw for raw, name in zip(raws, own, strict=True) if not name])
    names = [name or other for name in own]
    usual = mode([name for name in names if name not in (None, "ASCII")] or ["UTF-8"])
    return [usual if name == "ASCII" else name for name in names]


def _own_encoding(raw: bytes) -> str | None:
    """UTF-8 where the bytes prove it, or else what the record declares if its bytes allow that."""
    declares_marc8 = raw[9:10] == b" " and raw[20:24] == b"4500"
    if declares_marc8 and b"\x1b" in raw:
        return MARC8
    if raw.isascii():
        return "ASCII"
    text = raw.decode(errors="ignore")
    broken_bytes = len(raw) - len(text.encode())
    if len(_THREE_BYTE_CHARACTER.findall(text)) > broken_bytes:  # with a few, it is a damaged record in UTF-8
        return "UTF-8"
    long_runs = _LONG_RUN.findall(raw)
    if not broken_bytes and (raw[9:10] == b"a" or not long_runs):
        return "UTF-8"
    if declares_marc8 and broken_bytes and all(map(_MARC8_RUN.fullmatch, long_runs)):
        return MARC8
    return "GB18030" if broken_bytes and _DECLARES_GB.search(raw) else None


def _declared_in_xml(head: bytes) -> str | None:
    """UTF-8 and Latin-1 are what programs write without looking, so they say nothing."""
    declaration = _XML_DECLARATION.search(head)
    try:
        name = codecs.lookup(checked(declaration[1].decode())).name if declaration else "utf-8"
    except InputError:
        return None
    if name.startswith("utf") or name in ("ascii", "iso8859-1"):
        return None
    return shown({"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}.get(name, name))


def _detected(raws: list[bytes]) -> str | None:
    """One record is too short to tell GBK from Big5. A subfield with half a character must not sway the rest."""
    texts = [text for raw in raws for text in _SEPARATOR.split(raw) if not text.isascii()]
    sample = list(filter(_WHOLE_PAIRS.fullmatch, texts)) or texts
    codec = encoding_of(b"\n".join(sample), None)
    return shown(codec) if codec else None
