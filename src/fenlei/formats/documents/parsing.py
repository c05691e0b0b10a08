"""The text of a document of any kind. One that cannot be read gives the reason instead."""

from collections.abc import Sequence
from typing import NamedTuple

from fenlei.core.errors import InputError, cause_of
from fenlei.core.messages import Message
from fenlei.core.notes.problems import DOCUMENT_TOO_LARGE, FILE_NOT_OPENED, NOT_PARSED
from fenlei.core.records import MAX_DOCUMENT_BYTES
from fenlei.formats.decoding import all_utf8
from fenlei.formats.documents.text import document_text

KINDS = {
    **dict.fromkeys((".txt", ".text", ".md", ""), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "page"),
    ".pdf": "pdf",
    ".docx": "word",
}
# Documents that would be missed if they were passed over like pictures, and what to save them as.
UNREAD_KINDS = dict.fromkeys((".doc", ".wps", ".rtf", ".odt"), ".docx") | dict.fromkeys((".mht", ".mhtml"), ".html")
TOO_LARGE = DOCUMENT_TOO_LARGE(megabytes=MAX_DOCUMENT_BYTES >> 20)


class RawDocument(NamedTuple):
    name: str
    kind: str
    size: int
    content: str | bytes  # a file's absolute path, or the document itself
    problem: Message | None = None  # why it is already known to be unreadable
    offset: int | None = None  # where it starts, in a file that holds others too


def unreadable(name: str, problem: Message) -> RawDocument:
    return RawDocument(name, "text", size=0, content=b"", problem=problem)


class Document(NamedTuple):
    text: str
    encoding: str | None = None
    problem: Message | None = None


def parse_all(run: Sequence[RawDocument], encoding: str | None) -> list[Document]:
    contents = list(zip((source.kind for source in run), map(_content, run), strict=True))
    plain_texts = [data for kind, data in contents if kind == "text" and isinstance(data, bytes)]
    text_encoding = encoding or ("utf-8" if all_utf8(plain_texts) else None)
    documents = []
    for kind, data in contents:
        if isinstance(data, Document):
            documents.append(data)
        else:
            documents.append(_document(kind, data, text_encoding if kind == "text" else encoding))
    return documents


def _content(source: RawDocument) -> bytes | Document:
    """Its bytes, or the document that says why there are none."""
    if source.problem or source.size > MAX_DOCUMENT_BYTES:
        return Document("", problem=source.problem or TOO_LARGE)
    if isinstance(source.content, bytes):
        return source.content
    try:
        with open(source.content, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as a small file)
            if source.offset is None:
                return file.read()
            file.seek(source.offset)
            return file.read(source.size)
    except OSError as error:
        return Document("", problem=FILE_NOT_OPENED(cause=cause_of(error)))


def _document(kind: str, data: bytes, encoding: str | None) -> Document:
    try:
        return _parse(kind, data, encoding)
    except InputError as error:
        return Document("", problem=error.message)
    except Exception as error:  # on a damaged file, the parsers raise errors of every kind
        return Document("", problem=NOT_PARSED(error=type(error).__name__))


def _parse(kind: str, data: bytes, encoding: str | None) -> Document:
    if kind == "pdf":
        from fenlei.formats.documents.pdf import pdf_text

        return Document(pdf_text(data))
    if kind == "word":
        from fenlei.formats.documents.word import word_text

        return Document(word_text(data))
    if kind == "page":
        from fenlei.formats.documents.html import page_text, trimmed

        html, name = document_text(trimmed(data), encoding)
        return Document(page_text(html), name)
    text, name = document_text(data, encoding)
    return Document(text.replace("\0", ""), name)
