"""Which of a folder's files are the data: its documents, or its tables."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.core.notes.reading import (
    DOCUMENTS_BESIDE_TABLES,
    FILES_ARE_DOCUMENTS,
    FILES_PASSED_OVER,
    FILES_WITH_SUFFIX,
    KIND_WITH_COUNT,
    LINES_ARE_ROWS,
    NOTES_ABOUT_FOLDER,
    TABLES_BESIDE_DOCUMENTS,
)
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import FILE_NAME
from fenlei.core.sentences import sentences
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
    notes: tuple[Message, ...]


def choose_contents(listing: Listing, read_options: ReadOptions, sniffer: Sniffer) -> Contents:
    """Only training expects no columns."""
    origin, skipped, notes = listing.origin, listing.skipped.copy(), []
    documents, tables = _documents_and_tables(listing.files, skipped)
    could_be_classes = not tables and sniffer.are_classes(documents)
    if FILE_NAME in read_options.label or (could_be_classes and not sniffer.expected):
        tables = sorted(tables + [file for file in documents if file.suffix == ".txt"])
        notes.append(LINES_ARE_ROWS(source=origin))
    elif tables and _documents_are_the_data(documents, tables, origin):
        skipped[TABLES_BESIDE_DOCUMENTS] = len(tables)
        tables = []
    elif could_be_classes:
        notes.append(FILES_ARE_DOCUMENTS(source=origin))
    if tables:
        skipped[DOCUMENTS_BESIDE_TABLES] = len(set(documents) - set(tables))
        documents = []
    if counts := listed((KIND_WITH_COUNT(kind=kind, count=count) for kind, count in skipped.items() if count), 12):
        notes.append(FILES_PASSED_OVER(source=origin, counts=counts))
    if not (documents or tables):
        remedy = Message("Give a folder of tables, or of .txt, .html, .pdf or .docx files.")
        raise InputError(sentences(Message("{source} holds nothing to read.", source=origin), *notes, remedy))
    return Contents(documents, tables, tuple(notes))


def _documents_and_tables(files: list[File], skipped: Counter[Message]) -> tuple[list[File], list[File]]:
    documents, tables = [], []
    for file in files:
        suffix = file.suffix
        if _ABOUT.fullmatch(file.name):
            skipped[NOTES_ABOUT_FOLDER] += 1
        elif suffix in KINDS or suffix in UNREAD_KINDS:
            documents.append(file)
        elif suffix_of(Path(file.name)) in READERS:
            tables.append(file)
        else:
            skipped[FILES_WITH_SUFFIX(suffix=suffix)] += 1
    return documents, tables


def _documents_are_the_data(documents: list[File], tables: list[File], origin: Place) -> bool:
    """The rarer kind is a list of the others, say, or an earlier run's answers."""
    fewer, more = sorted([len(documents), len(tables)])
    require(
        more >= 2 * fewer,
        Message(
            "{source} holds both documents ({documents}) and tables ({tables}). "
            "Name the files to read, or keep one kind in the folder.",
            source=origin,
            documents=listed((file.name for file in documents), 2),
            tables=listed((file.name for file in tables), 2),
        ),
    )
    return len(documents) > len(tables)
