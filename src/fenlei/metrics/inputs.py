"""Truths, labels and scores as callers give them, checked."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools
from fenlei.core.errors import InputError, require
from fenlei.core.messages import listed
from fenlei.metrics.outcomes import Outcomes, label_matrix, outcomes_type
from fenlei.metrics.weights import RowWeights

_YES, _NO = {"1", "1.0", "true"}, {"0", "0.0", "false"}


def implied_positive(names: Collection[str]) -> str | None:
    """Only 0 and 1, or false and true, say by themselves which class is the positive one."""
    yes = [name for name in names if name.lower() in _YES]
    return yes[0] if len(yes) == 1 and all(name.lower() in _YES | _NO for name in names) else None


def require_both_sides(truth: Bools, positive: object, where: str = "") -> None:
    some = bool(truth.any())
    require(
        some and not truth.all(),
        f"{where}{'every' if some else 'no'} row has the class {positive!r}. "
        "Scores can only be judged on rows with that class and rows without it.",
    )


def binary(truth: Any, positive: Any = None) -> Bools:
    values = np.asarray(truth)
    require(values.ndim == 1 and len(values), "truth must be a list with one class for each row.")
    if values.dtype.kind == "O":
        _refuse(np.array(list(map(_is_missing, values))), "truth is missing")
    elif values.dtype.kind == "f":
        _refuse(np.isnan(values), "truth is missing")
    if positive is None and values.dtype != bool:
        if values.dtype.kind in "iuf":
            positive = 1 if np.count_nonzero(values) == np.count_nonzero(values == 1) else None
        else:
            values = values.astype(str)
            positive = implied_positive(set(values.tolist()))
        if positive is None:
            raise InputError(f"Which class is the positive one? Name it with positive=: {listed(np.unique(values))}.")
    is_positive = values if positive is None else np.asarray(values == positive)
    require_both_sides(is_positive, True if positive is None else positive, "In truth, ")
    return is_positive


def numbers(scores: Any, rows: int) -> Array:
    values = np.asarray(scores)
    require(values.shape == (rows,), f"There are {rows:,} truths but scores of shape {values.shape}. Give one a row.")
    if values.dtype not in (np.float32, np.float64):
        try:
            values = values.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Every score must be a number: {error}.") from None
    if np.isnan(values.min()):
        _refuse(np.isnan(values), "The score is missing")
    return values


def outcomes(truth: Any, *predicted: Any) -> list[Outcomes]:
    """A cell is a label or a list of labels. A missing answer is wrong, and equal numbers are the same label."""
    columns = [list(cells.tolist() if hasattr(cells, "tolist") else cells) for cells in (truth, *predicted)]
    require(columns[0] and len(set(map(len, columns))) == 1, "Give one truth and one answer for each row.")
    _refuse(np.array(list(map(_is_missing, columns[0]))), "truth is missing")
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
        raise InputError(f"Every weight must be a number: {error}.") from None
    require(values.shape == (rows,), f"There are {rows:,} truths but weights of shape {values.shape}. Give one a row.")
    _refuse(~np.isfinite(values) | (values < 0), "The weight is missing, infinite or negative")
    require(values.any(), "Every weight is 0. Give some rows a weight above 0.")
    kept = np.flatnonzero(values)
    return kept, RowWeights.of(values[kept], "In weight, ")


def _is_missing(value: Any) -> bool:
    return value is None or str(value) in ("", "<NA>") or (isinstance(value, float) and value != value)


def _refuse(bad: Bools, what: str) -> None:
    require(not bad.any(), f"{what} at index {listed(np.flatnonzero(bad))}. Fill it in, or remove those rows.")
