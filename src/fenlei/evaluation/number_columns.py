"""Reading a table's columns of scores and weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.cells import Column, distinct, from_numpy, is_text
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Listed, Message, listed
from fenlei.core.notes.places import IN_COLUMN, IN_FILE
from fenlei.core.records import Records
from fenlei.core.summaries import LeftOutRows
from fenlei.engine.threads import parallel_map
from fenlei.evaluation.ground_truth import PLACES, LeftOut
from fenlei.features.schema.matching import column
from fenlei.features.tabular.numbers import MISSING, is_number, plain, read_numbers
from fenlei.metrics.weights import RowWeights

_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

HAS_WORDS = Message("{where}: these are not numbers: {cells}. Write a number for each, or remove those rows.")
HAS_BLANKS = Message(
    "{where}: these are not numbers: {cells}. "
    "Fill in a number for each, or judge only the complete rows with --drop-missing."
)
UNCLEAR_POINT = Message(
    "{where}: {cell!r} could have a decimal point or a thousands point. Say which mark is decimal with --decimal."
)
NEGATIVE_WEIGHT = Message("{place}: a weight cannot be negative.")
NO_ROW_LEFT = Message("{source}: no row is left, since each lacks a number or has a weight of 0.")


@dataclass(frozen=True, kw_only=True)
class NumberColumns:
    kept: Bools  # of the labelled rows, those that are complete and have a weight above 0
    scores: dict[str, Floats]  # of those
    weights: RowWeights | None
    left_out: LeftOut


def read_number_columns(
    batches: list[Records],
    labelled: Bools,
    *,
    score: Sequence[str],
    weight: str | None,
    decimal: str | None,
    drop_missing: bool,
) -> NumberColumns:
    source, count = batches[0].source, int(np.count_nonzero(labelled))

    def rows(chosen: Bools) -> Ints:
        """The numbers of some of the labelled rows."""
        return np.flatnonzero(labelled)[chosen] if chosen.any() else np.empty(0, int)

    read = partial(_read, batches, labelled, decimal=decimal, allow_missing=drop_missing)
    scores = {name: read(name=name, option="--score") for name in score}
    weights = np.broadcast_to(1.0, count) if weight is None else read(name=weight, option="--weight")
    if weight is not None and decimal is None:
        _require_clear_points(batches, weight)
    if len(negative := rows(weights < 0)):
        raise InputError(NEGATIVE_WEIGHT(place=IN_COLUMN(source=_place(batches, negative[0]), column=weight)))
    no_score = np.zeros(count, bool)
    for values in scores.values():
        no_score |= np.isnan(values)
    missing = {"no score": rows(no_score), "no weight": rows(np.isnan(weights) & ~no_score)}
    reasons = {
        reason: LeftOutRows(len(own), [_place(batches, row) for row in own[:PLACES]])
        for reason, own in missing.items()
        if len(own)
    }
    kept = ~no_score & (weights > 0)
    require(kept.any(), NO_ROW_LEFT(source=source))
    return NumberColumns(
        kept=kept,
        scores=scores if kept.all() else {name: values[kept] for name, values in scores.items()},
        weights=None if weight is None else RowWeights.of(weights[kept], IN_COLUMN(source=source, column=weight)),
        left_out=LeftOut(reasons),
    )


def _read(
    batches: list[Records], labelled: Bools, *, name: str, option: str, decimal: str | None, allow_missing: bool
) -> Floats:
    """Of the labelled rows, with NaN where a number is missing. A word among them is refused, with its place."""

    def of_batch(batch: tuple[Records, Bools]) -> Floats:
        records, wanted = batch
        cells, rows = column(records, name, option), np.flatnonzero(wanted)
        cells = cells if wanted.all() else cells.take(from_numpy(rows))
        where = IN_COLUMN(source=records.source, column=name)
        try:
            numbers = read_numbers(cells, partial(_cell_place, records, rows, name=name), decimal)
        except InputError:
            codes, texts = distinct(cells)
            is_word = [not is_number(text) and plain(text) not in MISSING for text in texts]
            if not (words := np.array([*is_word, False])[codes]).any():
                raise
            raise InputError(HAS_WORDS(where=where, cells=_quoted(records, rows, cells, bad=words))) from None
        if not allow_missing and (missing := np.isnan(numbers)).any():
            raise InputError(HAS_BLANKS(where=where, cells=_quoted(records, rows, cells, bad=missing)))
        return numbers

    by_batch = np.split(labelled, np.cumsum([len(records) for records in batches])[:-1])
    return np.concatenate(parallel_map(of_batch, zip(batches, by_batch, strict=True)))


def _require_clear_points(batches: list[Records], name: str) -> None:
    """Counts such as 6 and 3.300, as much of Europe writes them, must not pass for sampling weights."""
    columns = (column(records, name, "--weight") for records in batches)
    texts = [plain(text) for cells in columns if is_text(cells) for text in distinct(cells)[1]]
    with_point = [text for text in texts if "." in text]
    if with_point and all(map(_THOUSANDS.fullmatch, with_point)) and any(map(str.isdigit, texts)):
        raise InputError(UNCLEAR_POINT(where=IN_COLUMN(source=batches[0].source, column=name), cell=with_point[0]))


def _quoted(records: Records, rows: Ints, cells: Column, *, bad: Bools) -> Listed:
    """The first few bad cells, each with its place."""
    codes, texts = distinct(cells)
    shown = []
    for at in np.flatnonzero(bad)[: PLACES + 1]:
        place = str(records.place(int(rows[at])))
        # The message has named the source already.
        place = place.removeprefix(str(IN_FILE(source=records.source, name="")))
        shown.append(Message("{cell!r} in {place}", cell=[*texts, ""][codes[at]][:30], place=place))
    return listed(shown, PLACES)


def _cell_place(records: Records, rows: Ints, at: int, *, name: str) -> Message:
    return records.place(int(rows[at]), name)


def _place(batches: list[Records], row: int) -> Message:
    """Of a row that is numbered from 0 through all the batches."""
    for records in batches:
        if row < len(records):
            break
        row -= len(records)
    return records.place(int(row))
