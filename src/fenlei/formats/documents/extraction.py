"""Documents to their text, on all cores. One that cannot be read gives the reason instead."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, optional
from fenlei.core.records import BATCH_BYTES, MAX_DOCUMENT_BYTES, Records
from fenlei.engine.threads import parallel_imap
from fenlei.formats import workers
from fenlei.formats.batches import runs
from fenlei.formats.decoding import all_utf8, checked
from fenlei.formats.documents.passages import document_text

KINDS = {
    **dict.fromkeys((".txt", ".text", ".md", ""), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "page"),
    ".pdf": "pdf",
    ".docx": "word",
}
LIBRARIES = {"pdf": "pypdfium2", "word": "docx"}  # each comes with the extra of its kind's name
TOO_LARGE = f"it is larger than {MAX_DOCUMENT_BYTES >> 20} MB, the limit for one document"

# What opening a document costs beside its size, as so many bytes. Runs of equal cost keep all cores busy.
OVERHEADS = {"text": BATCH_BYTES >> 11, "page": BATCH_BYTES >> 8, "pdf": BATCH_BYTES >> 4, "word": BATCH_BYTES >> 5}


class RawDocument(NamedTuple):
    name: str
    kind: str
    size: int
    content: str | bytes  # a file's absolute path, or the document itself
    problem: str | None = None  # why it is already known to be unreadable


class Document(NamedTuple):
    text: str
    encoding: str | None = None
    problem: str | None = None


def cost(source: RawDocument) -> int:
    return source.size + OVERHEADS[source.kind]


def extract(sources: Iterable[RawDocument], origin: str, encoding: str | None, first: int = 1) -> Iterator[Records]:
    """Batches with the column `text`, whose rows have the sources' names."""
    if encoding:
        checked(encoding)  # a slip in --encoding is no document's fault
    rest = runs(sources, cost, BATCH_BYTES)
    opening = list(islice(rest, 3))
    job = partial(_extract_run, encoding=encoding, large=len(opening) == 3)
    for names, documents in parallel_imap(job, chain(opening, rest)):
        yield Records(
            pa.table({"text": strings([document.text for document in documents])}),
            origin,
            first,
            names=names,
            problems={row: document.problem for row, document in enumerate(documents) if document.problem},
            encodings=tuple(dict.fromkeys(document.encoding for document in documents if document.encoding)),
            roles={"text": "text"},
        )
        first += len(names)


def _extract_run(run: list[RawDocument], encoding: str | None, large: bool) -> tuple[list[str], list[Document]]:
    """Plain text needs no parser, and goes to a worker only when there is enough of it to repay starting one."""
    kinds = {source.kind for source in run if not source.problem}
    for kind in sorted(kinds & LIBRARIES.keys()):
        optional(LIBRARIES[kind], kind)
    documents = _apart(run, encoding) if large or kinds - {"text"} else _documents(run, encoding)
    return [source.name for source in run], documents


def _apart(run: Sequence[RawDocument], encoding: str | None) -> list[Document]:
    try:
        return workers.call(_documents, run, encoding)
    except workers.Stopped as error:
        if len(run) == 1:
            return [Document("", problem=str(error))]
    return [document for source in run for document in _apart([source], encoding)]


def _documents(run: Sequence[RawDocument], encoding: str | None) -> list[Document]:
    contents = list(map(_content, run))
    texts = [data for source, data in zip(run, contents, strict=True) if source.kind == "text" and type(data) is bytes]
    of_texts = encoding or ("utf-8" if all_utf8(texts) else None)
    return [
        data
        if isinstance(data, Document)
        else _document(source.kind, data, of_texts if source.kind == "text" else encoding)
        for source, data in zip(run, contents, strict=True)
    ]


def _content(source: RawDocument) -> bytes | Document:
    """Its bytes, or the document that says why there are none."""
    if source.problem or source.size > MAX_DOCUMENT_BYTES:
        return Document("", problem=source.problem or TOO_LARGE)
    if isinstance(source.content, bytes):
        return source.content
    try:
        with open(source.content, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as a small file)
            return file.read()
    except OSError as error:
        return Document("", problem=f"it cannot be opened: {error.strerror or error}")


def _document(kind: str, data: bytes, encoding: str | None) -> Document:
    try:
        return _parse(kind, data, encoding)
    except InputError as error:
        return Document("", problem=str(error))
    except Exception as error:  # on a damaged file, the parsers raise errors of every kind
        return Document("", problem=f"it cannot be parsed: {error!r:.200}")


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
