"""A folder of documents, whose sub-folders are the classes; or a folder of tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import splitext
from statistics import median

from fenlei.core.cells import strings
from fenlei.core.errors import listed, require
from fenlei.core.options import ReadOptions
from fenlei.core.records import BATCH_BYTES, FILE_NAME, Records
from fenlei.formats import sources
from fenlei.formats.batches import runs
from fenlei.formats.documents.extraction import KINDS, RawDocument, cost, extract
from fenlei.formats.documents.walking import File, legible, walk
from fenlei.formats.registry import READERS
from fenlei.formats.streams import suffix_of

PART_BYTES = 8 * BATCH_BYTES

# Documents that would be missed if they were passed over like pictures, and what to save them as.
UNREAD_KINDS = dict.fromkeys((".doc", ".wps", ".rtf", ".odt"), ".docx") | dict.fromkeys((".mht", ".mhtml"), ".html")
_ABOUT = re.compile(r"(readme|licen[cs]e|copying)(\.txt|\.md)?", re.IGNORECASE)


@dataclass(frozen=True)
class Documents:
    """A run of a folder's documents, which any process can read."""

    path: Path
    run: list[RawDocument] = field(repr=False)
    first: int
    count: int
    origin: str
    encoding: str | None
    notes: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        return [Path(str(source.content)) for source in self.run]

    def __iter__(self) -> Iterator[Records]:
        for records in extract(self.run, self.origin, self.encoding, self.first):
            labels = strings([name.rpartition("/")[0] for name in records.names or ()])
            yield replace(
                records,
                table=records.table.append_column("label", labels),
                notes=self.notes if records.first == self.first else (),
                roles={"text": "text", "label": "label"},
            )


@dataclass(frozen=True)
class Rows:
    """A table in a folder, or a stretch of one. Its sub-folder is the class of rows that have no label."""

    path: Path
    part: Iterable[Records]
    label: str
    notes: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        return [self.path]

    def __iter__(self) -> Iterator[Records]:
        for records in self.part:
            yield replace(records, file_class=self.label or records.file_class, notes=records.notes + self.notes)


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    for part in _parts(path, read_options, expected, apart=False):
        yield from part


def parts(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Sequence[Iterable[Records]]:
    """The folder as units of work, which pickle and can be read more than once."""
    return _parts(path, read_options, expected, apart=True)


def _parts(path: Path, read_options: ReadOptions, expected: Sequence[str], apart: bool) -> Sequence[Iterable[Records]]:
    (origin,) = legible([str(path)])
    documents, tables, notes = _contents(path, origin, read_options, expected)
    several = len(tables) > 1
    rows = []
    for file in tables:
        source = sources.Source(Path(file.path), read_options, tuple(expected), several)
        label = file.name.rpartition("/")[0] if set(read_options.label) <= {FILE_NAME} else ""
        rows += [Rows(source.path, part, label, notes) for part in (source.split() if apart else [source])]
    made: list[Documents] = []
    for run in runs(map(_source, documents), cost, PART_BYTES if apart else float("inf")):
        first = made[-1].first + made[-1].count if made else 1
        made.append(
            Documents(path.resolve(), run, first, len(run), origin, read_options.encoding, () if made else notes)
        )
    return rows or made


def _contents(
    path: Path, origin: str, read_options: ReadOptions, expected: Sequence[str]
) -> tuple[list[File], list[File], tuple[str, ...]]:
    """Either the documents or the tables to read, and notes on the rest. Only training expects no columns."""
    found, notes = walk(path), []
    documents, tables = _sort_out(found.files, found.passed)
    if FILE_NAME in read_options.label or (not expected and _are_classes(documents, tables)):
        tables = sorted(tables + [file for file in documents if _suffix(file) == ".txt"])
        notes.append(f"Each line of the text files in {origin} is a row. For whole files, use a sub-folder a class.")
    elif tables and _outweigh(documents, tables, origin):
        found.passed["tables beside the documents"], tables = len(tables), []
    elif FILE_NAME in expected and _are_classes(documents, tables):
        notes.append(f"Each file in {origin} is one document. To read them by the line, give --label '{FILE_NAME}'.")
    if tables:
        found.passed["documents beside the tables"], documents = len({*documents} - {*tables}), []
    if passed := listed((f"{reason}: {count:,}" for reason, count in found.passed.items() if count), 12):
        notes.append(f"Passed over in {origin}, {passed}.")
    remedy = "Give a folder of tables, or of .txt, .html, .pdf or .docx files."
    require(documents or tables, " ".join([f"{origin} holds nothing to read.", *notes, remedy]))
    return documents, tables, tuple(notes)


def _sort_out(files: list[File], passed: Counter[str]) -> tuple[list[File], list[File]]:
    """The documents and the tables."""
    documents, tables = [], []
    for file in files:
        suffix = _suffix(file)
        if _ABOUT.fullmatch(file.name):
            passed["notes about the folder"] += 1
        elif suffix in KINDS or suffix in UNREAD_KINDS:
            documents.append(file)
        elif suffix_of(Path(file.name)) in READERS:
            tables.append(file)
        else:
            passed[f"{suffix} files"] += 1
    return documents, tables


def _suffix(file: File) -> str:
    """A number after a dot, as in `report.2024`, names no format."""
    suffix = splitext(file.name)[1].lower()
    return "" if suffix[1:].isdigit() else suffix


def _source(file: File) -> RawDocument:
    suffix = _suffix(file)
    unread = f"{suffix} files cannot be read; save it as {UNREAD_KINDS[suffix]}" if suffix in UNREAD_KINDS else None
    return RawDocument(file.name, KINDS.get(suffix, "text"), file.size, file.path, file.problem or unread)


def _outweigh(documents: list[File], tables: list[File], origin: str) -> bool:
    """Whether the documents are the data. The other kind is a list of them, say, or an earlier run's answers."""
    require(
        not documents or max(len(documents), len(tables)) >= 2 * min(len(documents), len(tables)),
        f"{origin} holds both documents ({listed((file.name for file in documents), 2)}) and tables "
        f"({listed((file.name for file in tables), 2)}). Name the files to read, or keep one kind in the folder.",
    )
    return len(documents) > len(tables)


def _are_classes(documents: list[File], tables: list[File]) -> bool:
    """Like pos.txt and neg.txt: no sub-folders, and no fewer lines to a file than there are files."""
    if (
        tables
        or not documents
        or any("/" in file.name or _suffix(file) != ".txt" or file.problem for file in documents)
    ):
        return False
    return median(map(_opening_lines, documents[:25])) >= len(documents)


def _opening_lines(file: File) -> int:
    with Path(file.path).open("rb") as stream:
        return sum(bool(line.strip()) for line in stream.read(BATCH_BYTES).splitlines())
