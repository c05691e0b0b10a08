"""Annif's files: a corpus of texts with their subjects' URIs, and a vocabulary of URI, name and notation."""

import re
from functools import partial

from fenlei.core.records import Records
from fenlei.formats.delimited.known_table import KnownTable, column_names, headed
from fenlei.formats.layout import Layout, Rows
from fenlei.formats.values import with_cells

_BRACKETED = r"<[A-Za-z][\w+.-]*:[^<>\s]+>"
_BRACKETED_URIS = re.compile(rf"\s*({_BRACKETED}\s*)+")
_ANY_URIS = re.compile(rf"\s*(({_BRACKETED}|(https?://|urn:)[^<>\s]++)\s*)+")
_URI = re.compile(r"[^<>\s|]+")  # a table of answers has bars between them


def csv_corpus(rows: Rows) -> KnownTable | None:
    if not {"text", "subject_uris"} <= set(column_names(rows[0])):
        return None
    layout = headed(rows[0], {"subject_uris": "label", "document_id": "id"})
    return KnownTable(layout, partial(with_cells, name="subject_uris", convert=_URI.findall))


def tsv_file(rows: Rows, *, columns_named: bool) -> KnownTable | None:
    """Annif also takes URIs without their brackets, but those may be the addresses in any other table."""
    rows = [row for row in rows if any(map(str.strip, row))]
    firsts = [row[0] for row in rows]
    seconds = [row[1] for row in rows if len(row) > 1 and row[1].strip()]
    width = max(map(len, rows), default=0)
    bare_vocabulary = not columns_named and width <= 3 and _vary(seconds)
    if _are_uris(firsts, bare=bare_vocabulary):
        return KnownTable(Layout(["uri", "name", "notation"], roles={"name": "text"}, optional=1), _bare_uri)
    bare_corpus = not columns_named and width == 2 and _vary(firsts)
    if _are_uris(seconds, bare=bare_corpus):
        layout = Layout(["text", "labels"], roles={"text": "text", "labels": "label"})
        return KnownTable(layout, partial(with_cells, name="labels", convert=_URI.findall))
    return None


def _are_uris(cells: list[str], *, bare: bool) -> bool:
    pattern = _ANY_URIS if bare else _BRACKETED_URIS
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _vary(cells: list[str]) -> bool:
    """Texts and names do, and labels do not."""
    return 2 * len(set(cells)) > len(cells) or any(len(cell.encode()) > 30 for cell in cells)


def _bare_uri(records: Records) -> Records:
    return with_cells(records, name="uri", convert=lambda cell: " ".join(_URI.findall(cell)))
