"""What a user should hear about the classes before trusting a model of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from fenlei.core.headings import heading
from fenlei.core.messages import Message, listed
from fenlei.core.notes.labels import LABEL_MAY_BE_SLIP, LABELS_HARDLY_RECUR, LABELS_LIKE_A_TREE, LOOKALIKE_LABELS

NOTES_SHOWN = 5
MAX_SLIP_ROWS = 10
SLIP_RATIO = 15  # rows of the usual spelling for each row of a slip
MIN_SPARSE_CLASSES = 5

_NOTATIONS = {
    "ddc": re.compile(r"\d{3}(\.[\d/']+)?( .*)?"),
    "lcc": re.compile(r"[A-Z]{1,3} ?\d{1,4}(\.\d+)? ?\.[A-Z]\d.*"),
    "clc": re.compile(r"[A-Z]{1,2}-?\d[\d.]*([-+=(:;；/ ,].*)?"),
    "path": re.compile(r"[^/]+(/[^/]+)+"),
}


def class_notes(sizes: Mapping[str, int], *, rows: int, has_taxonomy: bool) -> list[Message]:
    """From each class's number of rows."""
    notes = list(islice(_lookalikes(sizes), NOTES_SHOWN))
    if not has_taxonomy:
        notes += [*islice(_slips(sizes), NOTES_SHOWN), *_too_many_classes(sizes, rows)]
    return notes


def _lookalikes(sizes: Mapping[str, int]) -> Iterator[Message]:
    alike = defaultdict(list)
    for name in sizes:
        alike[heading(name).rstrip(".。")].append(name)
    for names in alike.values():
        if len(names) > 1:
            yield LOOKALIKE_LABELS(labels=listed(names))


def _slips(sizes: Mapping[str, int]) -> Iterator[Message]:
    """A rare class that is one character from a common one. Numbered classes are all that close."""
    words = [name for name in sizes if 2 <= len(name) <= 40 and not re.search(r"\d", name)]
    common = {
        variant: name
        for name in sorted(words, key=sizes.__getitem__)
        if sizes[name] >= SLIP_RATIO
        for variant in _variants(name)
    }
    for name in (name for name in words if 0 < sizes[name] <= MAX_SLIP_ROWS):
        near = sorted({common[variant] for variant in _variants(name) if variant in common})
        usual = max(near, key=sizes.__getitem__, default=name)
        if sizes[usual] >= SLIP_RATIO * sizes[name] and heading(usual) != heading(name):
            yield LABEL_MAY_BE_SLIP(label=name, count=sizes[name], usual=usual, usual_rows=sizes[usual])


def _variants(name: str) -> set[str]:
    """Two names share one if a character was added, dropped, changed or moved. Too little left says nothing."""
    name = heading(name)
    shortened = {name[:at] + name[at + 1 :] for at in range(len(name))}
    return {name, *(variant for variant in shortened if len(variant.encode()) >= 4)}


def _too_many_classes(sizes: Mapping[str, int], rows: int) -> Iterator[Message]:
    if len(sizes) < MIN_SPARSE_CLASSES or 4 * len(sizes) < rows:
        return
    names = list(sizes)[:: len(sizes) // 500 + 1]
    for kind, form in _NOTATIONS.items():
        if sum(bool(form.fullmatch(name)) for name in names) > 0.7 * len(names):
            yield LABELS_LIKE_A_TREE(classes=len(sizes), rows=rows, label=names[0], kind=kind)
            return
    if len(sizes) > 0.9 * rows and rows >= 20:
        yield LABELS_HARDLY_RECUR(classes=len(sizes), rows=rows)
