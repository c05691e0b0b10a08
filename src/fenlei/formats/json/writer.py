"""Predictions as JSON Lines or as a JSON array.

Many answers are put together a column at a time, from pieces that `json` has encoded. Predicting a million
headlines takes 1.7 s this way, and 8.4 s with a dict for each answer and orjson.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from fenlei.core.cells import as_text, from_numpy, lists, scalar, strings, stripped_cells, text_of
from fenlei.core.headings import unique
from fenlei.core.predictions import REASONS, STATUSES, Predictions
from fenlei.core.records import Records
from fenlei.core.write_options import Results, WriteOptions
from fenlei.formats.answers import (
    SCALE,
    chosen_cells,
    content,
    joined,
    joined_items,
    problem_cells,
    rounded,
    shown_candidates,
    text_cells,
)
from fenlei.formats.streams import created

FEW_ROWS = 50  # fewer are quicker one at a time

_json = json.JSONEncoder(ensure_ascii=False, default=text_of).encode


def write(results: Results, path: Path, suffix: str, write_options: WriteOptions) -> None:
    blocks = (
        json_lines_with_input(records, predictions) if write_options.with_input else json_lines(predictions)
        for records, predictions in results
    )
    with created(path) as file:
        for block in as_array(blocks) if suffix == ".json" else blocks:
            file.write(block)


def as_array(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of JSON lines as the pieces of one array."""
    started = False
    for lines in filter(None, blocks):
        yield (b",\n" if started else b"[\n") + lines[:-1].replace(b"\n", b",\n")
        started = True
    yield b"\n]\n" if started else b"[]\n"


def json_lines(predictions: Predictions) -> bytes:
    """One line of `Prediction.to_json()` for each row, in UTF-8."""
    if len(predictions) < FEW_ROWS or predictions.explanations:
        return _lines(answer.to_json() for answer in predictions)
    lines = joined(
        '{"id": ',
        _ids(predictions),
        ', "predicted": ',
        _chosen(predictions, predictions.classes).fill_null(scalar("null")),
        text_cells(rounded(predictions.confidence), lambda share: f', "confidence": {share / SCALE}'),
        text_cells(predictions.status, lambda status: f', "status": "{STATUSES[status]}"'),
        text_cells(predictions.reasons, lambda reason: f', "reason": "{REASONS[reason]}"' if reason >= 0 else ""),
        ', "candidates": [',
        _candidates(predictions),
        "]",
        _name_entries(predictions),
        problem_cells(predictions, lambda why: f', "problem": {_json(why)}').fill_null(scalar("")),
        "}\n",
    )
    return content(lines)


def _ids(predictions: Predictions) -> Any:
    ids = predictions.ids or range(1, len(predictions) + 1)
    if isinstance(ids, range):
        return joined('"', as_text(from_numpy(np.arange(ids.start, ids.stop, ids.step))), '"')
    return strings([_json(str(identity)) for identity in ids])


def _chosen(predictions: Predictions, texts: Sequence[str | None]) -> Any:
    """The text of each row's class, or an array of them from a multi-label model. Null where there is none."""
    if predictions.multilabel:
        items = chosen_cells(predictions, lambda code: _json(texts[code]))
        return joined("[", joined_items(items, ", "), "]")
    return chosen_cells(predictions, lambda code: None if texts[code] is None else _json(texts[code]))


def _name_entries(predictions: Predictions) -> Any:
    if not predictions.class_names:
        return ""
    names = _chosen(predictions, [name or None for name in predictions.class_names])
    return joined(', "name": ', names).fill_null(scalar(""))


def _candidates(predictions: Predictions) -> Any:
    classes, names = predictions.classes, predictions.class_names

    def ending(code: int) -> str:
        return f', "name": {_json(names[code])}}}' if names[code] else "}"

    codes, shares, counts = shown_candidates(predictions)
    candidates = joined(
        text_cells(codes, lambda code: f'{{"label": {_json(classes[code])}, "probability": '),
        text_cells(shares, lambda share: str(share / SCALE)),
        text_cells(codes, ending) if names else "}",
    )
    return joined_items(lists(candidates, counts), ", ")


def json_lines_with_input(records: Records, predictions: Predictions) -> bytes:
    """Each row's own columns and then its answer. A row's number is written as `row`, so that it is no id."""
    own, has_id = records.table.column_names, _has_ids(records, predictions)
    rows = []
    for cells, prediction in zip(records.table.to_pylist(), predictions, strict=True):
        answer = {"predicted_name" if key == "name" else key: value for key, value in prediction.to_json().items()}
        identity = answer.pop("id")
        if not has_id:
            answer = {"row": identity} | answer
        elif "id" not in own or text_of(cells["id"]).strip() == identity:
            cells = {"id": None} | cells | {"id": identity}
        cells = {name: None if type(cell) is float and not isfinite(cell) else cell for name, cell in cells.items()}
        rows.append(cells | dict(zip(unique(answer, own), answer.values(), strict=True)))
    return _lines(rows)


def _lines(objects: Iterable[dict[str, Any]]) -> bytes:
    return "".join(_json(value) + "\n" for value in objects).encode(errors="replace")


def _has_ids(records: Records, predictions: Predictions) -> bool:
    """Whether the ids are the user's own, or paths. Row numbers are strings too once rows have been picked."""
    if isinstance(predictions.ids, range) or not len(predictions.ids):
        return False
    ids = list(predictions.ids)
    return bool(records.names) or any(
        stripped_cells(cells[:1]) == ids[:1] and stripped_cells(cells) == ids for cells in records.table.columns
    )
