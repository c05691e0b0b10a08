"""Predictions as Arrow columns of text, built a column at a time."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.cells import Texts, from_numpy, lists, scalar, strings
from fenlei.core.explanations import readable_terms
from fenlei.core.json_values import Json
from fenlei.core.messages import tr
from fenlei.core.predictions import DIGITS, NO_EVIDENCE, REASONS, STATUSES, Predictions
from fenlei.core.write_options import WriteOptions

SCALE = 10**DIGITS


def answer_columns(predictions: Predictions, write_options: WriteOptions) -> dict[str, Any]:
    """The columns that a table gains. A multi-label answer is a list."""
    classes, names = predictions.classes, predictions.class_names
    columns = {"predicted": chosen_cells(predictions, classes.__getitem__)}
    if names and write_options.names:
        columns["predicted_name"] = chosen_cells(predictions, names.__getitem__)
    columns["confidence"] = from_numpy(rounded(predictions.confidence) / SCALE)
    columns["status"] = text_cells(predictions.status, STATUSES.__getitem__)
    reasons = predictions.reasons
    columns["reason"] = text_cells(reasons, REASONS.__getitem__, reasons >= 0)
    if write_options.candidates:
        codes, shares, counts = shown_candidates(predictions)
        labels = text_cells(codes, lambda code: f"{classes[code]} {names[code]}".rstrip() if names else classes[code])
        candidates = joined(labels, text_cells(shares, lambda share: f" ({share / SCALE})"))
        columns["candidates"] = joined_items(lists(candidates, counts), "; ")
    if predictions.explanations:
        columns["explanation"] = strings([explanation_line(why) if why else None for why in predictions.explanations])
    if predictions.problems:
        columns["problem"] = problem_cells(predictions, str)
    return columns


def explanation_line(explanation: Json) -> str:
    """The deciding terms or columns, the nearest rows and the path through a tree, whichever there are."""
    terms = (f"{item['term']} ({item['weight']:.3g})" for item in explanation.get("terms", ()))
    nearest = ", ".join(map(_neighbour_text, explanation.get("neighbours", ())))
    shares = (f"{item['column']} ({item['share']:+.3g})" for item in explanation.get("columns", ()))
    others = explanation.get("other_labels", {})
    parts = [
        ", ".join([*terms, *shares]),
        tr("nearest: {rows}", rows=nearest) if nearest else "",
        " → ".join(explanation.get("path", ())),
        *(tr("for {label}: {reasons}", label=label, reasons=explanation_line(own)) for label, own in others.items()),
    ]
    line = "; ".join(filter(None, parts))
    return readable_terms(" ".join(line.split()))


def _neighbour_text(item: Json) -> str:
    row = " ".join(filter(None, [item["id"], item.get("title")])) or tr("a row")
    return f"{row} ({'/'.join(item['labels'])}, {item.get('distance', item['similarity']):.2f})"


def joined(*parts: Any, between: str = "") -> Any:
    """Columns of strings and constant strings, joined within each row."""
    cells = [scalar(part) if isinstance(part, str) else part for part in (*parts, between)]
    return pyarrow.compute.binary_join_element_wise(*cells)


def content(cells: Any) -> bytes:
    """All of a column's strings, end to end."""
    return Texts.from_arrow(cells).content.tobytes()


def rounded(shares: Floats) -> Ints:
    """In units of the last digit, exactly as `round` has it."""
    scaled = shares.astype(float) * SCALE
    units = np.rint(scaled)
    halfway = np.abs(np.abs(scaled - units) - 0.5) < 1e-6
    for at in np.flatnonzero(halfway).tolist():
        units[at] = round(round(float(shares[at]), DIGITS) * SCALE)
    return units.astype(np.int64)


def text_cells(keys: Ints, to_text: Callable[[int], str | None], valid: Bools | None = None) -> Any:
    """Each distinct key is turned into text once."""
    coded = from_numpy(keys, valid).dictionary_encode()
    return strings(list(map(to_text, coded.dictionary.to_pylist()))).take(coded.indices)


def shown_candidates(predictions: Predictions) -> tuple[Ints, Ints, Ints]:
    return _flattened(predictions, predictions.ranked[:, : predictions.top] >= 0)


def _flattened(predictions: Predictions, shown: Bools) -> tuple[Ints, Ints, Ints]:
    """The classes and rounded probabilities of some candidates, row after row, and how many each row has."""
    width = shown.shape[1]
    codes, shares = predictions.ranked[:, :width][shown], predictions.probabilities[:, :width][shown]
    return codes, rounded(shares), shown.sum(axis=1)


def chosen_cells(predictions: Predictions, to_text: Callable[[int], str | None]) -> Any:
    """Each row's answer: one cell, or a list of them from a multi-label model."""
    if not predictions.multilabel:
        codes = predictions.answers
        return text_cells(codes, to_text, codes >= 0)
    codes, _, counts = _flattened(predictions, predictions.chosen)
    return lists(text_cells(codes, to_text), counts, predictions.status != NO_EVIDENCE)


def joined_items(cells: Any, between: str) -> Any:
    return pyarrow.compute.binary_join(cells, scalar(between))


def problem_cells(predictions: Predictions, to_text: Callable[[str], str]) -> Any:
    picks = np.full(len(predictions), -1)
    picks[list(predictions.problems)] = np.arange(len(predictions.problems))
    cell = cache(lambda problem: to_text(str(problem)))
    return strings(list(map(cell, predictions.problems.values()))).take(from_numpy(picks, picks >= 0))
