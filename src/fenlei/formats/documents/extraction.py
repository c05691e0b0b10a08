"""Documents to their text, on all cores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.errors import optional
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.engine.threads import parallel_imap
from fenlei.formats import workers
from fenlei.formats.batches import runs
from fenlei.formats.decoding import checked
from fenlei.formats.documents.parsing import Document, RawDocument, parse_all

LIBRARIES = {"pdf": "pypdfium2", "word": "docx"}  # each comes with the extra of its kind's name

# What opening a document costs beside its size, as so many bytes. Runs of equal cost keep all cores busy.
OVERHEADS = {"text": BATCH_BYTES >> 11, "page": BATCH_BYTES >> 8, "pdf": BATCH_BYTES >> 4, "word": BATCH_BYTES >> 5}


def cost(source: RawDocument) -> int:
    return source.size + OVERHEADS[source.kind]


def extract(
    sources: Iterable[RawDocument], origin: Place, encoding: str | None, *, first: int = 1
) -> Iterator[Records]:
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
    parse = _parse_in_worker if large or kinds - {"text"} else parse_all
    return [source.name for source in run], parse(run, encoding)


def _parse_in_worker(run: Sequence[RawDocument], encoding: str | None) -> list[Document]:
    try:
        return workers.call(parse_all, run, encoding)
    except workers.Stopped as error:
        if len(run) == 1:
            return [Document("", problem=error.problem)]
    return [document for source in run for document in _parse_in_worker([source], encoding)]
