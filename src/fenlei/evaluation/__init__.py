"""A model and labelled rows in, a verdict out, in flat memory."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fenlei.core.errors import InputError, listed, require
from fenlei.core.options import Reading, Running
from fenlei.core.records import Records
from fenlei.engine.threads import stream
from fenlei.evaluation.summing import sum_up
from fenlei.evaluation.tally import Tally, candidates_needed, outcomes_of, tally
from fenlei.evaluation.truths import LeftOut, examples, read_labels
from fenlei.features.labels import label_cells
from fenlei.formats import Data, paths_in, read
from fenlei.metrics.intervals import Result
from fenlei.metrics.options import Judging

if TYPE_CHECKING:
    from fenlei.model import Model


def evaluate(model: "Model", data: Data, labels: Any = None, **options: Any) -> Result:
    """Judge a model on files, folders, a data frame, or texts with their labels.

    The keywords are the options of `fenlei evaluate`, and the result is what that prints with `--json`.
    """
    reading, _running = Reading.take(options), Running.take(options)
    judging = Judging.only(options)
    check_positive(judging, model.classes)
    data = data if labels is None else (data, labels)
    batches = read(data, reading, model.encoder.columns.given(reading).names)
    total, left_out = None, LeftOut()
    remarks: dict[str, None] = {}
    for counted, passed_over, notes in stream(partial(_judge, model, reading, judging.positive), batches):
        total, left_out = total + counted if total else counted, left_out + passed_over
        remarks |= dict.fromkeys(notes)
    names = [str(path) for path in paths_in(data)]
    if total is None or not total.confusion.rows:
        first = "".join(f" ({note['first'][0]})" for note in list(left_out.reasons.values())[:1])
        raise InputError(f"No row has a label to be judged against{first}. Fill in the labels, or check --label.")
    about = {"data": names, "method": model.training["method"], "target_precision": model.training.get("precision")}
    return about | sum_up(total, model.classes, judging) | {"left_out": left_out.reasons, "notes": list(remarks)}


def check_positive(judging: Judging, classes: tuple[str, ...]) -> None:
    require(
        judging.positive is None or judging.positive in classes,
        f"--positive {judging.positive!r} is not one of the classes: {listed(classes, 20)}.",
    )
    require(
        judging.positive is not None or not judging.needs_scores,
        f"Cut-offs and a partial AUC are for one class. Name it with --positive: {listed(classes, 20)}.",
    )


def _judge(
    model: "Model", reading: Reading, positive: str | None, records: Records
) -> tuple[Tally, LeftOut, tuple[str, ...]]:
    columns, taxonomy = model.encoder.columns.given(reading), getattr(model.labelling, "taxonomy", None)
    numbering = {name: code for code, name in enumerate(model.classes)}
    truths, labelled, left_out = read_labels(records, *label_cells(records, columns), model.labelling, numbering)
    predictions, trained_on = model.classify(records, reading, candidates_needed(len(model.classes), bool(taxonomy)))
    rows = np.flatnonzero(labelled)
    if len(rows) < len(records):
        predictions = predictions.take(rows)
    counted = tally(
        predictions,
        outcomes_of(predictions, list(numbering), truths.take(rows)),
        records.position + rows,
        trained_on[rows],
        lambda wrong: examples(records, columns, rows[wrong]),
        positive,
        taxonomy.path if taxonomy else None,
    )
    return counted, left_out, records.notes
