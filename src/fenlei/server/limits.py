"""Classifying within limits, so that a small request cannot ask for a vast answer."""

from collections.abc import Iterable
from typing import Any, Unpack

from fenlei.core.errors import InputError
from fenlei.core.keywords import ReadKeywords
from fenlei.core.messages import Listed, Message
from fenlei.core.predictions import Prediction
from fenlei.model.model import Model
from fenlei.server.drift import RecentAnswers

MAX_ROWS = 10_000
MAX_EXTRA_COLUMNS = 5000
MAX_CANDIDATES = 1000
MAX_ANSWERS = 200_000  # rows x candidates
MAX_CELLS = 2_000_000  # rows x all the names in them, since records become one table


def predict(
    model: Model,
    rows: list[Any],
    *,
    recent: RecentAnswers,
    top: int,
    explain: bool = False,
    **options: Unpack[ReadKeywords],
) -> Iterable[Prediction]:
    top = min(top, len(model.decision.classes))
    _check_size(model, rows, top)
    if not rows:
        return []
    answers = model.predict(rows, top=top, explain=explain, **options)
    recent.add(model, answers)
    return answers.with_string_labels()


def _check_size(model: Model, rows: list[Any], top: int) -> None:
    if len(rows) * top > MAX_ANSWERS:
        raise InputError(Message("That is over {limit:,} candidates. Ask for fewer at a time.", limit=MAX_ANSWERS))
    names = {name for row in rows if isinstance(row, dict) for name in row}
    inputs = (*model.columns.text, *model.columns.numbers, *model.columns.categories)
    if len(names) > MAX_EXTRA_COLUMNS + len(inputs):
        raise InputError(Message("That is {count:,} columns. Send only the model's.", count=len(names)))
    if len(rows) * len(names) > MAX_CELLS:
        raise InputError(Message("That is over {limit:,} cells. Send fewer records at a time.", limit=MAX_CELLS))
    if not names and {} in rows:
        raise InputError(Message("The record is empty. The model reads: {columns}.", columns=Listed(inputs)))
