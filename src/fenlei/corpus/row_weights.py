"""How much each training row counts."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.core.records import Records
from fenlei.features.schema.matching import column, matched
from fenlei.features.tabular.numbers import read_numbers

MAX_WEIGHT = 1e15
MIN_SHARE = 1e-9  # of the mean weight; a smaller one would be lost in float32


def read_weights(records: Records, name: str, decimal: str | None) -> Floats:
    """NaN where a cell is blank. New rows that were labelled in review need not have the column, and count once."""
    if records.corrected and not matched(records, [name]):
        return np.ones(len(records))
    place = partial(records.place, column=name)
    weights = read_numbers(column(records, name, "--weight"), place, decimal)
    if (out_of_range := (weights < 0) | (weights > MAX_WEIGHT)).any():
        row = int(out_of_range.argmax())
        raise InputError(
            Message(
                "{place}: a weight must lie between 0 and {limit:g}, not {weight:g}.",
                place=place(row),
                limit=MAX_WEIGHT,
                weight=weights[row],
            )
        )
    return weights


def scaled(weights: Floats, labelled: Bools) -> Floats:
    """Whole numbers from 1 are counts of rows, and stay. Others get a mean of 1, so that their unit does not matter."""
    given = weights[labelled]
    if not len(given) or (given.min() == 1 and (given == given.round()).all()):
        return weights
    return np.maximum(weights / given.mean(), MIN_SHARE)
