"""Predictions as JSON lines and as table columns, built a column at a time."""

import json
from collections.abc import Callable, Mapping
from math import isfinite
from typing import Any

import numpy as np
import pyarrow.compute

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.cells import Texts, as_text, from_numpy, lists, scalar, strings, text_of
from fenlei.core.headings import unique
from fenlei.core.predictions import DIGITS, NO_EVIDENCE, STATUSES, Predictions
from fenlei.core.records import Records
from fenlei.core.writing import Writing

FEW_ROWS = 50  # fewer are quicker one at a time
SCALE = 10**DIGITS

_json = json.JSONEncoder(ensure_ascii=False, default=text_of).encode


def json_lines(predictions: Predictions) -> bytes:
    """One line of `Prediction.to_json()` for each row, in UTF-8."""
    if len(predictions) < FEW_ROWS or predictions.explanations:
        return _lines(answer.to_json() for answer in predictions)
    classes, names, ids = predictions.classes, predictions.class_names, predictions.ids
    codes, shares, counts = _flat(predictions, predictions.ranked[:, : predictions.top] >= 0)
    candidates = joined(
        _spelled(codes, lambda code: f'{{"label": {_json(classes[code])}, "probability": '),
        _spelled(shares, lambda share: str(share / SCALE)),
        _spelled(codes, lambda code: f', "name": {_json(names[code])}}}' if names[code] else "}") if names else "}",
    )
    if ids and not isinstance(ids, range):
        identities = strings([_json(str(identity)) for identity in ids])
    else:
        ids = ids if ids and isinstance(ids, range) else range(1, len(predictions) + 1)
        identities = joined('"', as_text(from_numpy(np.arange(ids.start, ids.stop, ids.step))), '"')

    def answer(spell: Callable[[int], str | None]) -> Any:
        cells = _answers(predictions, spell)
        return joined("[", _listed(cells, ", "), "]") if predictions.multilabel else cells

    named = (
        answer(lambda code: _json(names[code] or None) if names[code] or predictions.multilabel else None)
        if names
        else None
    )
    return content(
        joined(
            '{"id": ',
            identities,
            ', "predicted": ',
            answer(lambda code: _json(classes[code])).fill_null(scalar("null")),
            _spelled(_rounded(predictions.confidence), lambda share: f', "confidence": {share / SCALE}'),
            _spelled(predictions.status, lambda status: f', "status": "{STATUSES[status]}", "candidates": ['),
            _listed(lists(candidates, counts), ", "),
            "]",
            "" if named is None else joined(', "name": ', named).fill_null(scalar("")),
            _remarks(predictions, lambda why: f', "problem": {_json(why)}').fill_null(scalar("")),
            "}\n",
        )
    )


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


def answer_columns(predictions: Predictions, writing: Writing) -> dict[str, Any]:
    """The columns that a table gains. Several labels are a list."""
    classes, names = predictions.classes, predictions.class_names
    columns = {"predicted": _answers(predictions, classes.__getitem__)}
    if names and writing.names:
        columns["predicted_name"] = _answers(predictions, names.__getitem__)
    columns["confidence"] = from_numpy(_rounded(predictions.confidence) / SCALE)
    columns["status"] = _spelled(predictions.status, STATUSES.__getitem__)
    if writing.candidates:
        codes, shares, counts = _flat(predictions, predictions.ranked[:, : predictions.top] >= 0)
        candidates = joined(_spelled(codes, classes.__getitem__), _spelled(shares, lambda share: f" ({share / SCALE})"))
        columns["candidates"] = _listed(lists(candidates, counts), "; ")
    if predictions.explanations:
        columns["explanation"] = strings([explanation_line(why) if why else None for why in predictions.explanations])
    if predictions.problems:
        columns["problem"] = _remarks(predictions, str)
    return columns


def explanation_line(explanation: Mapping[str, Any]) -> str:
    """The deciding terms, the nearest rows and the path through a tree, whichever there are."""
    terms = (f"{item['term']} ({item['weight']:.3g})" for item in explanation.get("terms", ()))
    neighbours = (
        f"{item['id']} ({'/'.join(item['labels'])}, {item['similarity']:.2f})"
        for item in explanation.get("neighbours", ())
    )
    nearest = ", ".join(neighbours)
    parts = ", ".join(terms), nearest and f"nearest: {nearest}", " → ".join(explanation.get("path", ()))
    return " ".join("; ".join(filter(None, parts)).split())


def joined(*parts: Any, between: str = "") -> Any:
    """Columns of strings and constant strings, joined within each row."""
    cells = [scalar(part) if isinstance(part, str) else part for part in (*parts, between)]
    return pyarrow.compute.binary_join_element_wise(*cells)


def content(cells: Any) -> bytes:
    """All of a column's strings, end to end."""
    texts = Texts.from_arrow(cells)
    return texts.data[texts.offsets[0] : texts.offsets[-1]].tobytes()


def _lines(objects: Any) -> bytes:
    return "".join(_json(value) + "\n" for value in objects).encode(errors="replace")


def _has_ids(records: Records, predictions: Predictions) -> bool:
    """Whether the ids are the user's own, or paths. Row numbers are strings too once rows have been picked."""
    if isinstance(predictions.ids, range) or not len(predictions.ids):
        return False
    ids = list(predictions.ids)
    columns = (cells for cells in records.table.columns if (as_text(cells[:1])[0].as_py() or "").strip() == ids[0])
    return bool(records.names) or any(
        [(cell or "").strip() for cell in as_text(cells).to_pylist()] == ids for cells in columns
    )


def _rounded(shares: Floats) -> Ints:
    """In units of the last digit, exactly as `round` has it."""
    scaled = shares.astype(float) * SCALE
    units = np.rint(scaled)
    for at in np.flatnonzero(np.abs(np.abs(scaled - units) - 0.5) < 1e-6).tolist():
        units[at] = round(round(float(shares[at]), DIGITS) * SCALE)
    return units.astype(np.int64)


def _spelled(keys: Ints, spell: Callable[[int], str | None], valid: Bools | None = None) -> Any:
    """Each distinct key is spelled once."""
    coded = from_numpy(keys, valid).dictionary_encode()
    return strings(list(map(spell, coded.dictionary.to_pylist()))).take(coded.indices)


def _flat(predictions: Predictions, shown: Bools) -> tuple[Ints, Ints, Ints]:
    """The classes and rounded probabilities of some candidates, row after row, and how many each row has."""
    width = shown.shape[1]
    codes, shares = predictions.ranked[:, :width][shown], predictions.probabilities[:, :width][shown]
    return codes, _rounded(shares), shown.sum(axis=1)


def _answers(predictions: Predictions, spell: Callable[[int], str | None]) -> Any:
    if not predictions.multilabel:
        codes = predictions.answers
        return _spelled(codes, spell, codes >= 0)
    codes, _, counts = _flat(predictions, predictions.chosen)
    return lists(_spelled(codes, spell), counts, predictions.status != NO_EVIDENCE)


def _listed(cells: Any, between: str) -> Any:
    return pyarrow.compute.binary_join(cells, scalar(between))


def _remarks(predictions: Predictions, spell: Callable[[str], str]) -> Any:
    picks = np.full(len(predictions), -1)
    picks[list(predictions.problems)] = np.arange(len(predictions.problems))
    return strings(list(map(spell, predictions.problems.values()))).take(from_numpy(picks, picks >= 0))
