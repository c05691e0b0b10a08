"""Measure any tool's labels or scores against a table's column of truths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.errors import require
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.json_values import Json
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_COLUMN
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.summaries import ColumnsRead
from fenlei.evaluation.class_structure import ClassStructure
from fenlei.evaluation.examples import examples_at
from fenlei.evaluation.ground_truth import require_labelled
from fenlei.evaluation.label_columns import read_label_columns
from fenlei.evaluation.mistakes import commonest_mistakes
from fenlei.evaluation.notebook import ShownResult
from fenlei.evaluation.number_columns import read_number_columns
from fenlei.evaluation.positive import check_positive, with_positive_spelled
from fenlei.evaluation.results import MethodResult, Ranking, TableEvaluation, WeightColumn
from fenlei.evaluation.score_columns import ScoreColumns
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.sniffer import read
from fenlei.formats import Data, paths_in
from fenlei.metrics.labels import label_comparisons, label_metrics
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.weights import total

NOTHING_TO_JUDGE = Message("Name a column of labels with --predicted, or a column of scores with --score.")
NEEDS_SCORES = Message("Cut-offs, ROC points and a partial AUC need scores. Name a column with --score.")


def judge_table(
    data: Data,
    truth: str,
    predicted: str | Sequence[str] = (),
    score: str | Sequence[str] = (),
    *,
    lower_is_positive: bool = False,
    weight: str | None = None,
    drop_missing: bool = False,
    **options: Any,
) -> Json:
    """The keywords are the options of `fenlei metrics`, and the result is what that prints with `--json`."""
    read_options = ReadOptions.take(options)
    eval_options = EvalOptions.only(options)
    predicted, score = _names(predicted), _names(score)
    require(predicted or score, NOTHING_TO_JUDGE)
    require(score or not eval_options.needs_scores, NEEDS_SCORES)
    expected = (truth, *predicted, *score) if weight is None else (truth, *predicted, *score, weight)
    batches = list(read(data, read_options, expected))
    labels = read_label_columns(batches, truth=truth, predicted=predicted, read_options=read_options)
    require_labelled(len(labels.truth), data, left_out=labels.left_out, option="--truth")
    numbers = read_number_columns(
        batches, labels.labelled, score=score, weight=weight, decimal=read_options.decimal, drop_missing=drop_missing
    )
    labels, weights = labels.restricted_to(numbers), numbers.weights
    eval_options = with_positive_spelled(eval_options, labels.labelling)
    if eval_options.positive is not None:
        check_positive(eval_options, labels.classes)

    roles = {truth: "truth"} | dict.fromkeys(predicted, "predicted") | dict.fromkeys(score, "score")
    roles |= {} if weight is None else {weight: "weight"}
    result = TableEvaluation(
        data=[str(path) for path in paths_in(data)],
        rows=int(weights.counts.sum()) if weights else len(labels.truth),
        positive=eval_options.positive,
        weight=WeightColumn(str(weight), weights.kind) if weights else None,
        left_out=labels.left_out.reasons,
        notes=list(dict.fromkeys(note for records in batches for note in records.notes)) + labels.notes,
        columns_read=list({records.source: _columns_read(records, roles) for records in batches}.values()),
    )
    if predicted:
        quoted, rows = _quoted_columns(batches[0], read_options), np.flatnonzero(labels.labelled)[numbers.kept]
        methods = [
            _column_result(name, outcomes, beta=eval_options.beta, batches=batches, quoted=quoted, rows=rows)
            for name, outcomes in labels.predicted.items()
        ]
        result = replace(result, first=methods[0])
        if len(methods) > 1:
            measure = labels.truth.main_measure
            methods.sort(key=lambda method: -(method.estimate(measure).value or 0))
            tests = label_comparisons(labels.predicted, best=methods[0].method)
            result = replace(result, ranking=Ranking(measure, methods), comparisons=tests)
    if score:
        columns = ScoreColumns(
            truth=labels.truth,
            scores=numbers.scores,
            lower_is_positive=lower_is_positive,
            where=IN_COLUMN(source=batches[0].source, column=truth),
        )
        result = _with_scores(result, columns, eval_options)
    return ShownResult.of(result)


def _columns_read(records: Records, roles: dict[str, str]) -> ColumnsRead:
    columns = {records.spelling(name) or name: role for name, role in roles.items()}
    return ColumnsRead(records.source, columns, sheet=records.sheet)


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _quoted_columns(records: Records, read_options: ReadOptions) -> Columns:
    """What an example of a mistake shows."""
    text = read_options.text or tuple(name for name in records.table.column_names if heading(name) in TEXT_NAMES)
    return Columns(text, id=read_options.id)


def _column_result(
    name: str, outcomes: Outcomes, *, beta: float, batches: list[Records], quoted: Columns, rows: Ints
) -> MethodResult:
    """`rows` says where in the batches each outcome is."""
    confusion = outcomes.confusion()
    mistakes = commonest_mistakes(
        confusion,
        outcomes,
        positions=rows,
        structure=ClassStructure(),
        describe=lambda wrong: examples_at(batches, quoted, rows[wrong]),
    )
    return MethodResult(
        method=name,
        labels=label_metrics(confusion, outcomes, beta),
        unanswered=total(outcomes.answers.lengths == 0, outcomes.weights),
        confusions=mistakes,
    )


def _with_scores(result: TableEvaluation, columns: ScoreColumns, eval_options: EvalOptions) -> TableEvaluation:
    columns.require_two_classes()
    label_tests = result.comparisons or []
    if eval_options.positive is None and not eval_options.needs_scores and (classes := columns.named_classes()):
        return replace(result, class_scores=columns.against_rest(classes), comparisons=label_tests)
    positive = columns.implied_positive() if eval_options.positive is None else eval_options.positive
    scores = columns.for_positive(positive, eval_options)
    return replace(result, positive=positive, scores=scores, comparisons=scores.comparisons + label_tests)
