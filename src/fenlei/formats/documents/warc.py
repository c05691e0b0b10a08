"""Web crawls: one row for each page, text, PDF or Word file that was fetched, named by its URL."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, optional, require
from fenlei.core.messages import Message, listed
from fenlei.core.notes.problems import CRAWL_CUT_OFF, HTTP_DAMAGED
from fenlei.core.notes.reading import CRAWLER_FILES, ERROR_PAGES, FILES_PASSED_OVER, KIND_WITH_COUNT
from fenlei.core.options import ReadOptions
from fenlei.core.records import MAX_DOCUMENT_BYTES, Records
from fenlei.formats.documents.extraction import extract
from fenlei.formats.documents.http_body import decoded_body
from fenlei.formats.documents.parsing import TOO_LARGE, RawDocument, unreadable
from fenlei.formats.layout import Sniffer
from fenlei.formats.streams import COMPRESSIONS, DECOMPRESS_FIRST, check_expansion, opened

fastwarc = optional("fastwarc.warc", "warc")

MEDIA = {
    "text/html": "page",
    "application/xhtml+xml": "page",
    "": "page",
    "text/plain": "text",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "word",
}


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    skipped: Counter[Message | str] = Counter()
    held = None  # until the end, when the notes are known
    for records in extract(_sources(path, skipped), str(path), read_options.encoding):
        if held is not None:
            yield held
        held = replace(records, table=records.table.add_column(0, "id", strings(records.names or ())))
    counts = listed(KIND_WITH_COUNT(kind=kind, count=count) for kind, count in skipped.most_common())
    if held is None:
        require(
            not skipped,
            Message("{path} holds no pages, only {counts}. Check that it is the right file.", path=path, counts=counts),
        )
        raise InputError(Message("{path} holds no pages. Check that it is the right file.", path=path))
    yield replace(held, notes=(FILES_PASSED_OVER(source=str(path), counts=counts),) if skipped else ())


def _sources(path: Path, skipped: Counter[Message | str]) -> Iterator[RawDocument]:
    name, expanded, packed = None, 0, path.stat().st_size
    # Only gzip's own read1 hands over all that precedes a cut before it raises.
    file: Any = gzip.open(path) if path.suffix.lower() == ".gz" else opened(path)  # noqa: SIM115
    with file:
        try:
            pipe = SimpleNamespace(read=file.read1, tell=lambda: 0)
            for number, record in enumerate(fastwarc.ArchiveIterator(pipe, parse_http=False, stream_detect=False), 1):
                name = record.headers.get("WARC-Target-URI", f"record {number}").strip("<>")
                expanded += record.content_length
                if path.suffix.lower() in COMPRESSIONS:
                    check_expansion(expanded, packed, where=str(path), remedy=DECOMPRESS_FIRST)
                if source := _source(record, name, skipped):
                    yield source
                name = f"after {name}"
        except (OSError, EOFError, zlib.error):
            require(
                name, Message("{path} is not a WARC file, or is damaged from its start. Fetch it again.", path=path)
            )
            yield unreadable(str(name), CRAWL_CUT_OFF)


def _source(record: Any, url: str, skipped: Counter[Message | str]) -> RawDocument | None:
    size = record.content_length
    block = record.reader.read(min(size, MAX_DOCUMENT_BYTES)) if size else b""
    if not record.headers.get("Content-Length") or len(block) + record.consume() < size:
        raise EOFError
    if record.record_type not in (fastwarc.response, fastwarc.resource, fastwarc.conversion):
        return None
    try:
        record.set_bytes_content(block)
        return _payload(record, url, size=size, skipped=skipped)
    except (OSError, ValueError):
        return unreadable(url, HTTP_DAMAGED)


def _payload(record: Any, url: str, *, size: int, skipped: Counter[Message | str]) -> RawDocument | None:
    media, codings = record.headers.get("Content-Type", ""), ""
    if record.is_http:
        record.parse_http("none")
        headers = record.http_headers
        media = headers.get("Content-Type", "")
        codings = f"{headers.get('Content-Encoding', '')},{headers.get('Transfer-Encoding', '')}"
        if not 200 <= (headers.status_code or 200) < 300:
            skipped[ERROR_PAGES] += 1
            return None
    media = media.partition(";")[0].strip().lower()
    if media not in MEDIA or url.startswith("metadata:") or url.endswith("/robots.txt"):
        skipped[media if media not in MEDIA else CRAWLER_FILES] += 1
        return None
    if size > MAX_DOCUMENT_BYTES:
        return unreadable(url, TOO_LARGE)
    data = decoded_body(record.reader.read(size), codings, limit=MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        return unreadable(url, TOO_LARGE)
    return RawDocument(url, MEDIA[media], size=len(data), content=data)
