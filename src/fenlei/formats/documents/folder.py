"""A folder of documents, whose sub-folders are the classes; or a folder of tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fenlei.core.cells import strings
from fenlei.core.messages import Message
from fenlei.core.notes.problems import KIND_NOT_READ
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, FILE_NAME, Records
from fenlei.formats import sources
from fenlei.formats.batches import runs
from fenlei.formats.documents.contents import Contents, choose_contents
from fenlei.formats.documents.extraction import cost, extract
from fenlei.formats.documents.parsing import KINDS, UNREAD_KINDS, RawDocument
from fenlei.formats.documents.walking import File, Listing, walk
from fenlei.formats.layout import Sniffer

PART_BYTES = 8 * BATCH_BYTES


@dataclass(frozen=True)
class DocumentPart:
    """A run of a folder's documents, which any process can read."""

    path: Path
    run: list[RawDocument] = field(repr=False)
    first: int
    count: int
    origin: Place
    encoding: str | None
    notes: tuple[Message, ...]

    @property
    def files(self) -> list[Path]:
        return [Path(str(source.content)) for source in self.run]

    def __iter__(self) -> Iterator[Records]:
        for records in extract(self.run, self.origin, self.encoding, first=self.first):
            labels = strings([name.rpartition("/")[0] for name in records.names or ()])
            yield replace(
                records,
                table=records.table.append_column("label", labels),
                notes=self.notes if records.first == self.first else (),
                roles={"text": "text", "label": "label"},
            )


@dataclass(frozen=True)
class TablePart:
    """A table in a folder, or a stretch of one. Its sub-folder is the class of rows that have no label."""

    path: Path
    part: Iterable[Records]
    label: str
    notes: tuple[Message, ...]

    @property
    def files(self) -> list[Path]:
        return [self.path]

    def __iter__(self) -> Iterator[Records]:
        for records in self.part:
            yield replace(records, file_class=self.label or records.file_class, notes=records.notes + self.notes)


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    return read_listing(walk(path), read_options, sniffer)


def read_listing(listing: Listing, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    for part in _parts(listing, read_options, sniffer, split=False):
        yield from part


def parts(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Sequence[Iterable[Records]]:
    """The folder as units of work, which pickle and can be read more than once."""
    return _parts(walk(path), read_options, sniffer, split=True)


def _parts(
    listing: Listing, read_options: ReadOptions, sniffer: Sniffer, *, split: bool
) -> Sequence[Iterable[Records]]:
    contents = choose_contents(listing, read_options, sniffer)
    if contents.tables:
        return list(_table_parts(contents, read_options, sniffer, split=split))
    found, first = [], 1
    for run in runs(map(_raw_document, contents.documents), cost, PART_BYTES if split else float("inf")):
        part = DocumentPart(
            path=listing.root,
            run=run,
            first=first,
            count=len(run),
            origin=listing.origin,
            encoding=read_options.encoding,
            notes=contents.notes if first == 1 else (),
        )
        found.append(part)
        first += len(run)
    return found


def _table_parts(
    contents: Contents, read_options: ReadOptions, sniffer: Sniffer, *, split: bool
) -> Iterator[TablePart]:
    folders = {file.local_path(): file.name.rpartition("/")[0] for file in contents.tables}
    for source in sniffer.sources([sources.Source(path, read_options, sniffer) for path in folders]):
        label = folders[source.path] if set(read_options.label) <= {FILE_NAME} else ""
        for part in source.split() if split else [source]:
            yield TablePart(source.path, part, label=label, notes=contents.notes)


def _raw_document(file: File) -> RawDocument:
    suffix, problem = file.suffix, file.problem
    if not problem and suffix in UNREAD_KINDS:
        problem = KIND_NOT_READ(suffix=suffix, better=UNREAD_KINDS[suffix])
    return RawDocument(
        file.name, KINDS.get(suffix, "text"), size=file.size, content=file.path, problem=problem, offset=file.offset
    )
