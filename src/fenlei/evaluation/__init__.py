"""A model and labelled rows in, a verdict out, in flat memory."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fenlei.batch import map_batches
from fenlei.core.errors import listed, require
from fenlei.core.options import Reading, Running
from fenlei.core.records import Records
from fenlei.evaluation.levels import paths_of
from fenlei.evaluation.summing import confusions, label_results, positive_results, probability_results
from fenlei.evaluation.tally import Tally, candidates_needed, outcomes_of, tally_of
from fenlei.evaluation.truths import LeftOut, examples, read_labels, require_labelled
from fenlei.features.labels import label_cells
from fenlei.formats import Data, labelled, paths_in
from fenlei.metrics.intervals import Result
from fenlei.metrics.options import Judging
from fenlei.model import Model


def evaluate(model: Model, data: Data, labels: Any = None, **options: Any) -> Result:
    """Judge a model on files, folders, a data frame, or texts with their labels.

    The keywords are the options of `fenlei evaluate`, and the result is what that prints with `--json`.
    """
    require(isinstance(model, Model), f"evaluate takes a model, not {model!r:.100}. Get one from train or load.")
    reading, running = Reading.take(options), Running.take(options)
    judging = Judging.only(options)
    classes, paths = model.decision.classes, paths_of(model.labelling.taxonomy)
    check_positive(judging, classes)
    data = labelled(data, labels)
    expected = model.encoder.columns.given(reading).names
    batches = map_batches(partial(_judge, model, reading, judging.positive), data, reading, expected, running)
    total, left_out = None, LeftOut()
    remarks: dict[str, None] = {}
    for counted, passed_over, notes in batches:
        total, left_out = total + counted if total else counted, left_out + passed_over
        remarks |= dict.fromkeys(notes)
    require_labelled(total.confusion.rows if total else 0, data, left_out, "--label")
    assert total
    return {
        "data": [str(path) for path in paths_in(data)],
        "method": model.training["method"],
        "target_precision": model.training.get("precision"),
        **label_results(total, classes, judging.beta, paths),
        **probability_results(total, classes, judging.positive),
        **(positive_results({"probability": total.sample}, judging) if judging.positive is not None else {}),
        "confusions": confusions(total, paths),
        "left_out": left_out.reasons,
        "notes": list(remarks),
    }


def check_positive(judging: Judging, classes: Sequence[str]) -> None:
    require(
        judging.positive is None or judging.positive in classes,
        f"--positive {judging.positive!r} is not one of the classes: {listed(classes, 20)}.",
    )
    require(
        judging.positive is not None or not judging.needs_scores,
        f"Cut-offs and a partial AUC are for one class. Name it with --positive: {listed(classes, 20)}.",
    )


def _judge(
    model: Model, reading: Reading, positive: str | None, records: Records
) -> tuple[Tally, LeftOut, tuple[str, ...]]:
    columns, paths = model.encoder.columns.given(reading), paths_of(model.labelling.taxonomy)
    numbering = {name: code for code, name in enumerate(model.decision.classes)}
    truths, labelled, left_out = read_labels(records, *label_cells(records, columns), model.labelling, numbering)
    predictions, trained_on = model.classify(
        records, reading, candidates_needed(len(model.decision.classes), bool(paths), positive)
    )
    rows = np.flatnonzero(labelled)
    if len(rows) < len(records):
        predictions = predictions.take(rows)
    counted = tally_of(
        predictions,
        outcomes_of(predictions, list(numbering), truths.take(rows)),
        records.position + rows,
        trained_on[rows],
        lambda wrong: examples(records, columns, rows[wrong]),
        positive,
        paths,
        model.decision.tree,
    )
    return counted, left_out, records.notes
