"""A model and labelled rows in, their measures out, in flat memory."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from fenlei.core.errors import require
from fenlei.core.json_values import Json
from fenlei.core.keywords import RunKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.places import Place
from fenlei.core.records import Records
from fenlei.core.summaries import ColumnsRead
from fenlei.evaluation.accumulator import MetricAccumulator, accumulate, outcomes_of
from fenlei.evaluation.aggregation import method_result, model_mistakes, positive_scores
from fenlei.evaluation.class_structure import structure_of
from fenlei.evaluation.examples import examples
from fenlei.evaluation.ground_truth import LeftOut, read_labels, require_labelled
from fenlei.evaluation.notebook import ShownResult
from fenlei.evaluation.positive import check_positive, with_positive_spelled
from fenlei.evaluation.results import ModelEvaluation
from fenlei.features.label_cells import label_cells
from fenlei.formats import Data, labelled, paths_in
from fenlei.metrics.options import EvalOptions
from fenlei.model.batches import map_batches
from fenlei.model.model import Model


class BatchResult(NamedTuple):
    sums: MetricAccumulator
    left_out: LeftOut
    notes: tuple[Message, ...]
    read: ColumnsRead


@lists_keywords
def evaluate(
    model: Model,
    data: Data,
    labels: Any = None,
    *,
    positive: str | float | None = None,
    beta: float = 1.0,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_precision: float | None = None,
    partial: str | None = None,
    points: bool = False,
    **options: Unpack[RunKeywords],
) -> Json:
    """Measure a model on labelled rows. The result is what `fenlei evaluate --json` prints; a notebook shows a report.

    Args:
        model: From `train` or `load`.
        data: Files, folders, a data frame, or a list of texts.
        labels: The true labels, where `data` does not hold them.
        positive: A class to measure against the rest. The costs, the floors and `partial` need it.
        beta: How much more recall matters than precision to F-beta.
        cost_fp: The cost of a false positive. With either cost, the cheapest cut-off is found.
        cost_fn: The cost of a false negative. Of the two, one left out is 1.
        min_sensitivity: Find the best cut-off with at least this sensitivity.
        min_specificity: Find the best cut-off with at least this specificity.
        min_precision: Find the best cut-off with at least this precision.
        partial: The range of a partial AUC, as in "specificity:0.9-1".
        points: List every point of the ROC curve of the positive class.
        **options: How to read the data and where the work runs, as for `train`.

    >>> model = fenlei.train("complaints.csv")
    >>> result = fenlei.evaluate(model, "complaints-test.csv")
    >>> result["accuracy"] > result["commonest_class"]["accuracy"]
    True
    """
    require(
        isinstance(model, Model),
        Message("evaluate takes a model, not {given}. Get one from train or load.", given=repr(model)[:100]),
    )
    keywords: dict[str, Any] = dict(options)
    read_options, run_options = ReadOptions.take(keywords), RunOptions.take(keywords)
    eval_options = replace(
        EvalOptions.only(keywords),
        positive=None if positive is None else str(positive),
        beta=beta,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        min_sensitivity=min_sensitivity,
        min_specificity=min_specificity,
        min_precision=min_precision,
        partial=partial,
        points=points,
    )
    evaluation = evaluate_model(
        model, labelled(data, labels), read_options=read_options, run_options=run_options, eval_options=eval_options
    )
    return ShownResult.of(evaluation)


def evaluate_model(
    model: Model, data: Data, *, read_options: ReadOptions, run_options: RunOptions, eval_options: EvalOptions
) -> ModelEvaluation:
    classes, structure = model.decision.classes, structure_of(model.labelling.taxonomy)
    eval_options = with_positive_spelled(eval_options, model.labelling)
    check_positive(eval_options, classes)
    evaluate_batch = partial(_evaluate_batch, model=model, read_options=read_options, positive=eval_options.positive)
    expected = model.schema.expected(read_options)
    total, left_out = None, LeftOut()
    notes: dict[Message, None] = {}
    read: dict[Place, ColumnsRead] = {}
    for batch in map_batches(evaluate_batch, data, read_options, expected=expected, run_options=run_options):
        total = total + batch.sums if total else batch.sums
        left_out += batch.left_out
        notes |= dict.fromkeys(batch.notes)
        read[batch.read.source] = batch.read
    require_labelled(int(total.confusion.rows) if total else 0, data, left_out=left_out, option="--label")
    assert total
    result = method_result(
        total, method=model.training.method, classes=classes, structure=structure, eval_options=eval_options
    )
    return ModelEvaluation(
        data=[str(path) for path in paths_in(data)],
        rows=result.labels.rows,
        target_precision=model.training.decision.precision,
        positive=eval_options.positive,
        first=replace(result, confusions=model_mistakes(total, structure)),
        scores=positive_scores({"probability": total.sample}, eval_options),
        left_out=left_out.reasons,
        notes=list(notes),
        columns_read=list(read.values()),
    )


def _evaluate_batch(records: Records, *, model: Model, read_options: ReadOptions, positive: str | None) -> BatchResult:
    columns, structure = model.columns.given(read_options), structure_of(model.labelling.taxonomy)
    numbering = {name: code for code, name in enumerate(model.decision.classes)}
    labelling = model.labelling.given(read_options)
    codes, cells = label_cells(records, columns)
    truths, labelled, left_out = read_labels(records, codes, cells, labelling=labelling, numbering=numbering)
    candidates = structure.candidates_needed(len(model.decision.classes), positive)
    predictions, trained_on = model.classify(records, read_options, candidates)
    rows = np.flatnonzero(labelled)
    if len(rows) < len(records):
        predictions = predictions.take(rows)
    sums = accumulate(
        predictions,
        outcomes_of(predictions, list(numbering), truths.take(rows)),
        structure=structure,
        positions=records.position + rows,
        trained_on=trained_on[rows],
        positive=positive,
        describe=lambda wrong: examples(records, columns, rows[wrong]),
    )
    read = ColumnsRead(records.source, columns.read_from(records, labelled=True), sheet=records.sheet)
    return BatchResult(sums, left_out, notes=records.notes, read=read)
