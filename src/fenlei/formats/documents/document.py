"""A lone web page, PDF or Word file: one row."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fenlei.core.options import ReadOptions
from fenlei.core.records import BATCH_BYTES, MAX_DOCUMENT_BYTES, Records
from fenlei.formats.documents.extraction import extract
from fenlei.formats.documents.names import decoded_names
from fenlei.formats.documents.parsing import KINDS, RawDocument
from fenlei.formats.layout import Sniffer
from fenlei.formats.streams import chunks, suffix_of


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    data = b"".join(islice(chunks(path), MAX_DOCUMENT_BYTES // BATCH_BYTES + 1))  # enough to know if it is too large
    (name,) = decoded_names([path.as_posix()])
    document = RawDocument(name, KINDS[suffix_of(path)], size=len(data), content=data)
    yield from extract([document], name, read_options.encoding)
