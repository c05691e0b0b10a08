"""Truths, labels and scores as callers give them, checked."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.metrics.outcomes import Outcomes, label_matrix, outcomes_type
from fenlei.metrics.weights import RowWeights

_YES, _NO = {"1", "1.0", "true"}, {"0", "0.0", "false"}

NO_POSITIVE = Message(
    "{where}: no row has the class {positive!r}. Scores can only be judged on rows with that class and rows without it."
)
NO_NEGATIVE = Message(
    "{where}: every row has the class {positive!r}. "
    "Scores can only be judged on rows with that class and rows without it."
)
MISSING_TRUTH = Message("truth is missing at index {rows}. Fill it in, or remove those rows.")
MISSING_SCORE = Message("The score is missing at index {rows}. Fill it in, or remove those rows.")
BAD_WEIGHT = Message("The weight is missing, infinite or negative at index {rows}. Fill it in, or remove those rows.")


def implied_positive(names: Collection[str]) -> str | None:
    """Only 0 and 1, or false and true, say by themselves which class is the positive one."""
    yes = [name for name in names if name.lower() in _YES]
    return yes[0] if len(yes) == 1 and all(name.lower() in _YES | _NO for name in names) else None


def require_both_sides(truth: Bools, positive: object, where: Message | str) -> None:
    if not truth.any():
        raise InputError(NO_POSITIVE(where=where, positive=positive))
    if truth.all():
        raise InputError(NO_NEGATIVE(where=where, positive=positive))


def binary(truth: Any, positive: Any = None) -> Bools:
    values = np.asarray(truth)
    require(values.ndim == 1 and len(values), Message("truth must be a list with one class for each row."))
    if values.dtype.kind == "O":
        _refuse(np.array(list(map(_is_missing, values))), MISSING_TRUTH)
    elif values.dtype.kind == "f":
        _refuse(np.isnan(values), MISSING_TRUTH)
    if positive is None and values.dtype != bool:
        if values.dtype.kind in "iuf":
            positive = 1 if np.count_nonzero(values) == np.count_nonzero(values == 1) else None
        else:
            values = values.astype(str)
            positive = implied_positive(set(values.tolist()))
        if positive is None:
            raise InputError(
                Message(
                    "Which class is the positive one? Name it with positive=: {classes}.",
                    classes=listed(np.unique(values)),
                )
            )
    is_positive = values if positive is None else np.asarray(values == positive)
    require_both_sides(is_positive, True if positive is None else positive, "truth")
    return is_positive


def numbers(scores: Any, rows: int) -> Array:
    values = np.asarray(scores)
    require(
        values.shape == (rows,),
        Message(
            "There are {rows:,} truths but scores of shape {shape}. Give one a row.", rows=rows, shape=values.shape
        ),
    )
    if values.dtype not in (np.float32, np.float64):
        try:
            values = values.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(Message("Every score must be a number: {error}.", error=error)) from None
    if np.isnan(values.min()):
        _refuse(np.isnan(values), MISSING_SCORE)
    return values


def outcomes(truth: Any, *predicted: Any) -> list[Outcomes]:
    """A cell is a label or a list of labels. A missing answer is wrong, and equal numbers are the same label."""
    columns = [list(cells.tolist() if hasattr(cells, "tolist") else cells) for cells in (truth, *predicted)]
    require(columns[0] and len(set(map(len, columns))) == 1, Message("Give one truth and one answer for each row."))
    _refuse(np.array(list(map(_is_missing, columns[0]))), MISSING_TRUTH)
    collection = list | tuple | set | frozenset | np.ndarray
    multilabel = any(isinstance(cell, collection) for cells in columns for cell in cells)
    spellings: dict[Any, str] = {}

    @cache
    def spelled(item: Any) -> tuple[str, ...]:
        return () if _is_missing(item) else (spellings.setdefault(item, str(item)),)

    def labels(cell: Any) -> Sequence[str]:
        if not isinstance(cell, collection):
            return spelled(cell)
        return list(dict.fromkeys(label for item in cell for label in spelled(item)))

    numbering: dict[str, int] = {}
    truths, *answers = (label_matrix(list(map(labels, cells)), numbering) for cells in columns)
    return [outcomes_type(multilabel).of(tuple(numbering), truths, own) for own in answers]


def row_weights(weight: Any, rows: int) -> tuple[Array, RowWeights]:
    """The rows whose weight is not 0, and their weights."""
    try:
        values = np.asarray(weight, float)
    except (TypeError, ValueError) as error:
        raise InputError(Message("Every weight must be a number: {error}.", error=error)) from None
    require(
        values.shape == (rows,),
        Message(
            "There are {rows:,} truths but weights of shape {shape}. Give one a row.", rows=rows, shape=values.shape
        ),
    )
    _refuse(~np.isfinite(values) | (values < 0), BAD_WEIGHT)
    require(values.any(), Message("Every weight is 0. Give some rows a weight above 0."))
    kept = np.flatnonzero(values)
    return kept, RowWeights.of(values[kept], "weight")


def _is_missing(value: Any) -> bool:
    return value is None or str(value) in ("", "<NA>") or (isinstance(value, float) and value != value)


def _refuse(bad: Bools, message: Message) -> None:
    if bad.any():
        raise InputError(message(rows=listed(np.flatnonzero(bad))))
