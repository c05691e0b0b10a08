"""A folder of documents, whose sub-folders are the classes; or a folder of tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import splitext
from statistics import median

from fenlei import formats
from fenlei.core.cells import strings
from fenlei.core.errors import listed, require
from fenlei.core.headings import LABEL_NAMES, heading
from fenlei.core.options import Reading
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.extraction import KINDS, Source, extract, runs
from fenlei.formats.registry import READERS
from fenlei.formats.streams import suffix_of
from fenlei.formats.walking import File, legible, walk

PART_BYTES = 8 * BATCH_BYTES

# Documents that would be missed if they were passed over like pictures, and what to save them as.
UNREAD_KINDS = dict.fromkeys((".doc", ".wps", ".rtf", ".odt"), ".docx") | dict.fromkeys((".mht", ".mhtml"), ".html")
_ABOUT = re.compile(r"(readme|licen[cs]e|copying|说明)(\.\w+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Documents:
    """A run of a folder's documents, which any process can read."""

    path: Path
    sources: list[Source] = field(repr=False)
    first: int
    count: int
    origin: str
    encoding: str | None
    notes: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        return [Path(str(source.content)) for source in self.sources]

    def __iter__(self) -> Iterator[Records]:
        for records in extract(self.sources, self.origin, self.encoding, self.first):
            labels = strings([name.rpartition("/")[0] for name in records.names or ()])
            yield replace(
                records,
                table=records.table.append_column("label", labels),
                notes=self.notes if records.first == self.first else (),
                roles={"text": "text", "label": "label"},
            )


@dataclass(frozen=True)
class Tables:
    """Tables that are read as if they had been named one by one. A class folder labels those that have no labels."""

    path: Path
    files: list[Path]
    label: str
    reading: Reading
    expected: tuple[str, ...]
    notes: tuple[str, ...]

    def __iter__(self) -> Iterator[Records]:
        for records in formats.read(self.files, self.reading, self.expected):
            names = {*LABEL_NAMES, *map(heading, self.reading.label)}
            labelled = "label" in records.roles.values() or names & set(map(heading, records.table.column_names))
            table = records.table
            if self.label and not labelled:
                table = table.append_column("label", strings([self.label] * len(records)))
            yield replace(records, table=table, notes=records.notes + self.notes)


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    for part in _parts(path, reading, expected, float("inf")):
        yield from part


def parts(path: Path, reading: Reading, expected: Sequence[str]) -> Sequence[Iterable[Records]]:
    """The folder as units of work, which pickle and can be read more than once."""
    return _parts(path, reading, expected, PART_BYTES)


def _parts(path: Path, reading: Reading, expected: Sequence[str], most: float) -> Sequence[Iterable[Records]]:
    (origin,), root, found = legible([str(path)]), path.resolve(), walk(path)
    documents, tables = _sort_out(found.files, found.passed)
    notes = []
    if tables and not _outweigh(documents, tables, origin):
        found.passed["documents beside the tables"] = len(documents)
    elif not expected and _are_classes(documents):
        found.passed["tables beside the text files"], tables = len(tables), documents
        notes.append(
            f"{origin} has no sub-folders, so each line of its text files is taken as one row. "
            "If each file is one document, put the files in a sub-folder for each class."
        )
    else:
        found.passed["tables beside the documents"], tables = len(tables), []
    passed = listed((f"{reason}: {count:,}" for reason, count in found.passed.items() if count), 12)
    notes += [f"Passed over in {origin}, {passed}."] if passed else []
    if tables:
        files = [Path(file.path) for file in tables]
        labels = [file.name.rpartition("/")[0] for file in tables]
        groups = [([file], label) for file, label in zip(files, labels, strict=True)] if any(labels) else [(files, "")]
        return [Tables(root, files, label, reading, tuple(expected), tuple(notes)) for files, label in groups]
    require(
        documents,
        " ".join([f"{origin} holds nothing to read.", *notes, "Give a folder of .txt, .html, .pdf or .docx files."]),
    )
    made: list[Documents] = []
    for run in runs(map(_source, documents), most):
        first = made[-1].first + made[-1].count if made else 1
        made.append(Documents(root, run, first, len(run), origin, reading.encoding, () if made else tuple(notes)))
    return made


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


def _source(file: File) -> Source:
    suffix = _suffix(file)
    unread = f"{suffix} files cannot be read; save it as {UNREAD_KINDS[suffix]}" if suffix in UNREAD_KINDS else None
    return Source(file.name, KINDS.get(suffix, "text"), file.size, file.path, file.problem or unread)


def _outweigh(documents: list[File], tables: list[File], origin: str) -> bool:
    """Whether the documents are the data. The other kind is a list of them, say, or an earlier run's answers."""
    require(
        not documents or max(len(documents), len(tables)) >= 2 * min(len(documents), len(tables)),
        f"{origin} holds both documents ({listed((file.name for file in documents), 2)}) and tables "
        f"({listed((file.name for file in tables), 2)}). Name the files to read, or keep one kind in the folder.",
    )
    return len(documents) > len(tables)


def _are_classes(documents: list[File]) -> bool:
    """Whether these are like pos.txt and neg.txt: no sub-folders, and no fewer lines to a file than there are files."""
    if not documents or any("/" in file.name or _suffix(file) != ".txt" or file.problem for file in documents):
        return False
    return median(map(_opening_lines, documents[:25])) >= len(documents)


def _opening_lines(file: File) -> int:
    with Path(file.path).open("rb") as stream:
        return sum(bool(line.strip()) for line in stream.read(BATCH_BYTES).splitlines())
