"""The text of a Word file, in reading order, with its tables and text boxes."""

from io import BytesIO
from zipfile import BadZipFile, ZipFile

import docx
from docx.oxml.ns import qn

from fenlei.core.errors import InputError, require
from fenlei.core.notes.problems import DOCUMENT_EXPANDS, WORD_DAMAGED, WORD_OLD_OR_LOCKED

MAX_EXPANDED_BYTES = 256 << 20

_OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"
_TEXTS = (qn("w:t"), qn("m:t"))
_MARKS = {qn("w:p"): "\n", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): " ", qn("w:noBreakHyphen"): "-"}
_REPEATS = ("{*}Fallback", qn("w:moveFrom"), qn("w:rt"))  # a text box's twin, a moved passage's old place, ruby


def word_text(data: bytes) -> str:
    require(not data.startswith(_OLD_SIGNATURE), WORD_OLD_OR_LOCKED)
    try:
        with ZipFile(BytesIO(data)) as archive:  # which reads no more from a member than the size that it declares
            expanded = sum(member.file_size for member in archive.infolist())
        require(expanded <= MAX_EXPANDED_BYTES, DOCUMENT_EXPANDS(megabytes=MAX_EXPANDED_BYTES >> 20))
        body = docx.Document(BytesIO(data)).element.body
    except (BadZipFile, KeyError):
        raise InputError(WORD_DAMAGED) from None
    for repeat in list(body.iter(*_REPEATS)):
        repeat.clear()
    text = "".join(_MARKS.get(element.tag) or element.text or "" for element in body.iter(*_TEXTS, *_MARKS))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
