"""The passage of a text that best shows why it was found."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.search.lexicon import Lexicon

WIDTH = 160  # in Latin letters; a Han character counts as two
LEAD = 30  # of them before the first match
MAX_CHARACTERS = 200_000  # that are read of a text

_CUT_WORD = re.compile(r"(?<=[!-ɏ])[!-ɏ]{1,20}")  # the rest of a word in Latin letters

Span = tuple[int, int]


class Snippet(NamedTuple):
    text: str
    marks: list[Span]  # the slices of it that match


def merge_spans(starts: Ints, ends: Ints) -> list[Span]:
    """Slices in order, with those that overlap or touch made one."""
    spans: list[Span] = []
    for start, end in sorted(zip(starts.tolist(), ends.tolist(), strict=True)):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def snippet(text: str, weights: Mapping[int, float], lexicon: Lexicon) -> Snippet:
    """`weights` are those of the columns to look for."""
    text = " ".join(text[:MAX_CHARACTERS].split())
    columns, starts, ends = lexicon.locate(text)
    matched = np.isin(columns, list(weights))
    columns, starts, ends = columns[matched], starts[matched], ends[matched]
    is_wide = np.frombuffer(text.encode("utf-32-le"), np.uint32) >= 0x2E80
    places = np.append(0, np.cumsum(np.where(is_wide, 2, 1)))
    first = 0
    if len(columns) and places[-1] > WIDTH:
        anchor = _best_place(columns, places[starts], weights)
        first = int(places.searchsorted(min(anchor - LEAD, places[-1] - WIDTH)))
    last = int(places.searchsorted(places[first] + WIDTH, "right")) - 1
    if cut := _CUT_WORD.match(text, first):
        first = cut.end()
    if cut := _CUT_WORD.match(text, last):
        last = cut.end()
    opening = "…" if first > 0 else ""
    closing = "…" if last < len(text) else ""
    shown = (starts >= first) & (ends <= last)
    shift = len(opening) - first
    return Snippet(opening + text[first:last] + closing, merge_spans(starts[shown] + shift, ends[shown] + shift))


def _best_place(columns: Ints, places: Ints, weights: Mapping[int, float]) -> int:
    """Where the window starts that holds the most weight, counting each term once."""
    totals = np.zeros(len(places))
    for column in np.unique(columns).tolist():
        own = places[columns == column]
        in_window = own.searchsorted(places + WIDTH - 2 * LEAD) > own.searchsorted(places)
        totals[in_window] += weights[column]
    return int(places[totals.argmax()])
