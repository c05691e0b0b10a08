"""Which of a folder's files are the data: its documents, or its tables."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fenlei.core.errors import require
from fenlei.core.messages import listed
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import FILE_NAME
from fenlei.formats.documents.parsing import KINDS, UNREAD_KINDS
from fenlei.formats.documents.walking import File, Listing
from fenlei.formats.layout import Sniffer
from fenlei.formats.registry import READERS
from fenlei.formats.streams import suffix_of

_ABOUT = re.compile(r"(readme|licen[cs]e|copying)(\.txt|\.md)?", re.IGNORECASE)


class Contents(NamedTuple):
    """Either documents or tables, and notes on the rest."""

    documents: list[File]
    tables: list[File]
    notes: tuple[str, ...]


def choose_contents(listing: Listing, read_options: ReadOptions, sniffer: Sniffer) -> Contents:
    """Only training expects no columns."""
    origin, skipped, notes = listing.origin, listing.skipped.copy(), []
    documents, tables = _documents_and_tables(listing.files, skipped)
    could_be_classes = not tables and sniffer.are_classes(documents)
    if FILE_NAME in read_options.label or (could_be_classes and not sniffer.expected):
        tables = sorted(tables + [file for file in documents if file.suffix == ".txt"])
        notes.append(f"Each line of the text files in {origin} is a row. For whole files, use a sub-folder a class.")
    elif tables and _documents_are_the_data(documents, tables, origin):
        skipped["tables beside the documents"] = len(tables)
        tables = []
    elif could_be_classes:
        notes.append(f"Each file in {origin} is one document. To read them by the line, give --label '{FILE_NAME}'.")
    if tables:
        skipped["documents beside the tables"] = len(set(documents) - set(tables))
        documents = []
    if counts := listed((f"{reason}: {count:,}" for reason, count in skipped.items() if count), 12):
        notes.append(f"Passed over in {origin}, {counts}.")
    remedy = "Give a folder of tables, or of .txt, .html, .pdf or .docx files."
    require(documents or tables, " ".join([f"{origin} holds nothing to read.", *notes, remedy]))
    return Contents(documents, tables, tuple(notes))


def _documents_and_tables(files: list[File], skipped: Counter[str]) -> tuple[list[File], list[File]]:
    documents, tables = [], []
    for file in files:
        suffix = file.suffix
        if _ABOUT.fullmatch(file.name):
            skipped["notes about the folder"] += 1
        elif suffix in KINDS or suffix in UNREAD_KINDS:
            documents.append(file)
        elif suffix_of(Path(file.name)) in READERS:
            tables.append(file)
        else:
            skipped[f"{suffix} files"] += 1
    return documents, tables


def _documents_are_the_data(documents: list[File], tables: list[File], origin: Place) -> bool:
    """The rarer kind is a list of the others, say, or an earlier run's answers."""
    fewer, more = sorted([len(documents), len(tables)])
    require(
        more >= 2 * fewer,
        f"{origin} holds both documents ({listed((file.name for file in documents), 2)}) and tables "
        f"({listed((file.name for file in tables), 2)}). Name the files to read, or keep one kind in the folder.",
    )
    return len(documents) > len(tables)
