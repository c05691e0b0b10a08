"""A model and labelled rows in, a verdict out, in flat memory."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fenlei.core.errors import listed, require
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.records import Records
from fenlei.evaluation.accumulator import MetricAccumulator, accumulate, candidates_needed, outcomes_of
from fenlei.evaluation.aggregation import confusions, label_results, positive_results, probability_results
from fenlei.evaluation.ground_truth import LeftOut, examples, read_labels, require_labelled
from fenlei.evaluation.levels import paths_of
from fenlei.features.labels import label_cells
from fenlei.formats import Data, labelled, paths_in
from fenlei.metrics.intervals import Result
from fenlei.metrics.options import EvalOptions
from fenlei.model.batches import map_batches
from fenlei.model.model import Model


def evaluate(model: Model, data: Data, labels: Any = None, **options: Any) -> Result:
    """Judge a model on files, folders, a data frame, or texts with their labels.

    The keywords are the options of `fenlei evaluate`, and the result is what that prints with `--json`.
    """
    require(isinstance(model, Model), f"evaluate takes a model, not {model!r:.100}. Get one from train or load.")
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    eval_options = EvalOptions.only(options)
    classes, paths = model.decision.classes, paths_of(model.labelling.taxonomy)
    check_positive(eval_options, classes)
    data = labelled(data, labels)
    expected = model.columns.given(read_options).names
    batches = map_batches(
        partial(_judge, model, read_options, eval_options.positive), data, read_options, expected, run_options
    )
    total, left_out = None, LeftOut()
    remarks: dict[str, None] = {}
    for counted, passed_over, notes in batches:
        total, left_out = total + counted if total else counted, left_out + passed_over
        remarks |= dict.fromkeys(notes)
    require_labelled(total.confusion.rows if total else 0, data, left_out, "--label")
    assert total
    return {
        "data": [str(path) for path in paths_in(data)],
        "method": model.training.method,
        "target_precision": model.training.decision.precision,
        **label_results(total, classes, eval_options.beta, paths),
        **probability_results(total, classes, eval_options.positive),
        **(positive_results({"probability": total.sample}, eval_options) if eval_options.positive is not None else {}),
        "confusions": confusions(total, paths),
        "left_out": left_out.reasons,
        "notes": list(remarks),
    }


def check_positive(eval_options: EvalOptions, classes: Sequence[str]) -> None:
    require(
        eval_options.positive is None or eval_options.positive in classes,
        f"--positive {eval_options.positive!r} is not one of the classes: {listed(classes, 20)}.",
    )
    require(
        eval_options.positive is not None or not eval_options.needs_scores,
        f"Cut-offs and a partial AUC are for one class. Name it with --positive: {listed(classes, 20)}.",
    )


def _judge(
    model: Model, read_options: ReadOptions, positive: str | None, records: Records
) -> tuple[MetricAccumulator, LeftOut, tuple[str, ...]]:
    columns, paths = model.columns.given(read_options), paths_of(model.labelling.taxonomy)
    numbering = {name: code for code, name in enumerate(model.decision.classes)}
    truths, labelled, left_out = read_labels(records, *label_cells(records, columns), model.labelling, numbering)
    predictions, trained_on = model.classify(
        records, read_options, candidates_needed(len(model.decision.classes), bool(paths), positive)
    )
    rows = np.flatnonzero(labelled)
    if len(rows) < len(records):
        predictions = predictions.take(rows)
    counted = accumulate(
        predictions,
        outcomes_of(predictions, list(numbering), truths.take(rows)),
        records.position + rows,
        trained_on[rows],
        lambda wrong: examples(records, columns, rows[wrong]),
        positive,
        paths,
        model.decision.hierarchy,
    )
    return counted, left_out, records.notes
