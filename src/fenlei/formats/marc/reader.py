"""Catalogue records in MARC 21 or CNMARC, as ISO 2709 or MARCXML."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.notes.problems import MARC_DAMAGED
from fenlei.core.notes.reading import UNCHECKED_NUMBERS
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import Records
from fenlei.formats.decoding import UTF16_MARKS
from fenlei.formats.layout import Sniffer
from fenlei.formats.marc import iso2709, marcxml
from fenlei.formats.marc.entries import Entry
from fenlei.formats.marc.fields import SCHEMES, cells_of, has_unchecked_number
from fenlei.formats.streams import chunks

COLUMNS = ("id", "text", *SCHEMES)


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    """The label is the first scheme that the file has. Training waits for a record that shows which that is."""
    label = next((name for name in (*read_options.label, *sniffer.expected) if name in SCHEMES), None)
    waiting: list[Records] = []
    for records in _batches(path, read_options.encoding):
        label = label or next((name for name in SCHEMES if any(records.table[name].to_pylist())), None)
        waiting.append(records)
        if label or sniffer.expected:
            yield from _with_roles(waiting, label)
            waiting = []
    yield from _with_roles(waiting, label)


def _with_roles(batches: list[Records], label: str | None) -> list[Records]:
    return [replace(records, roles={"text": "text", label or SCHEMES[0]: "label"}) for records in batches]


def _batches(path: Path, encoding: str | None) -> Iterator[Records]:
    blocks = chunks(path)
    opening = next(blocks, b"")
    require(
        not opening.startswith(UTF16_MARKS),
        Message("{path} is in UTF-16, which is not read for MARC. Export it again in UTF-8.", path=path),
    )
    syntax = marcxml if opening.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<") else iso2709
    first, unchecked = 1, 0
    held = None  # until the end, when the unchecked records are counted
    for entries in syntax.entries(chain([opening], blocks), str(path), encoding):
        if held is not None:
            yield held
        held = _records(entries, str(path), first)
        first += len(entries)
        unchecked += sum(has_unchecked_number(entry.record) for entry in entries if not entry.problem)
    if held is None:
        raise InputError(Message("{path} holds no MARC records. Export them as ISO 2709 or as MARCXML.", path=path))
    note = UNCHECKED_NUMBERS(source=str(path), count=unchecked)
    yield replace(held, notes=(note,)) if unchecked else held


def _records(entries: list[Entry], source: Place, first: int) -> Records:
    rows = [dict.fromkeys(COLUMNS, "") if entry.problem else cells_of(entry.record) for entry in entries]
    for number, row in enumerate(rows, first):
        row["id"] = row["id"] or str(number)
    return Records(
        pa.table({name: strings([row[name] for row in rows]) for name in COLUMNS}),
        source,
        first,
        problems={
            row: MARC_DAMAGED(number=first + row, problem=entry.problem)
            for row, entry in enumerate(entries)
            if entry.problem
        },
        encodings=tuple(dict.fromkeys(entry.encoding for entry in entries if entry.encoding and not entry.problem)),
        original=entries,
    )
