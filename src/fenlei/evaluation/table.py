"""Measure any tool's labels or scores against a table's column of truths."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.errors import require
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.json_values import Json
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_COLUMN
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.core.summaries import ColumnsRead
from fenlei.engine.threads import parallel_map
from fenlei.evaluation.class_structure import ClassStructure
from fenlei.evaluation.examples import examples_at
from fenlei.evaluation.ground_truth import LeftOut, read_labels, require_labelled
from fenlei.evaluation.mistakes import commonest_mistakes
from fenlei.evaluation.notebook import ShownResult
from fenlei.evaluation.number_columns import NumberColumns, read_number_columns
from fenlei.evaluation.positive import check_positive, with_positive_spelled
from fenlei.evaluation.results import MethodResult, Ranking, TableEvaluation, WeightColumn
from fenlei.evaluation.score_columns import ScoreColumns
from fenlei.features.labels import Cell, Labelling, cell_counts, label_cells
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.label_format import infer_labelling
from fenlei.features.schema.matching import column
from fenlei.features.schema.sniffer import read
from fenlei.features.schema.spelling import ask_about_minus_one
from fenlei.formats import Data, paths_in
from fenlei.metrics.labels import label_comparisons, label_metrics
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes, outcomes_type
from fenlei.metrics.weights import total


class LabelColumns(NamedTuple):
    """The outcomes are those of the rows that have a truth."""

    truth: Outcomes  # against itself
    predicted: dict[str, Outcomes]
    labelled: Bools
    left_out: LeftOut
    labelling: Labelling
    notes: list[Message]

    @property
    def classes(self) -> list[str]:
        used = np.unique(np.concatenate([own.answers.indices for own in (self.truth, *self.predicted.values())]))
        return sorted(self.truth.names[code] for code in used.tolist())

    def restricted_to(self, numbers: NumberColumns) -> "LabelColumns":
        """With the outcomes of the rows that were kept, and their weights."""

        def restricted(outcomes: Outcomes) -> Outcomes:
            kept = outcomes if numbers.kept.all() else outcomes.take(numbers.kept)
            return replace(kept, weights=numbers.weights)

        return self._replace(
            truth=restricted(self.truth),
            predicted={name: restricted(outcomes) for name, outcomes in self.predicted.items()},
            left_out=self.left_out + numbers.left_out,
        )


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
    require(
        predicted or score, Message("Name a column of labels with --predicted, or a column of scores with --score.")
    )
    require(
        score or not eval_options.needs_scores,
        Message("Cut-offs, ROC points and a partial AUC need scores. Name a column with --score."),
    )
    expected = (truth, *predicted, *score) if weight is None else (truth, *predicted, *score, weight)
    batches = list(read(data, read_options, expected))
    labels = _read_label_columns(batches, truth=truth, predicted=predicted, read_options=read_options)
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


def _read_label_columns(
    batches: list[Records], *, truth: str, predicted: Sequence[str], read_options: ReadOptions
) -> LabelColumns:
    """All the columns are read by the same rules, and their labels share one numbering."""
    options = [(truth, "--truth"), *((name, "--predicted") for name in predicted)]
    cells = [parallel_map(partial(_cells, name=name, option=option), batches) for name, option in options]
    counts = [sum((cell_counts(codes, found) for codes, found in own), Counter[Cell]()) for own in cells]
    where = IN_COLUMN(source=batches[0].source, column=truth)
    ask_about_minus_one(counts[0], read_options.missing_label, where)
    labelling, notes = infer_labelling(reduce(add, counts), read_options, column=truth, where=where)
    numbering: dict[str, int] = {}
    parsed = [
        [
            read_labels(records, codes, found, labelling, numbering)
            for records, (codes, found) in zip(batches, own, strict=True)
        ]
        for own in cells
    ]
    labelled = np.concatenate([mask for _, mask, _ in parsed[0]])
    matrices = [Sparse.stack(parallel_map(Sparse.packed, [labels for labels, _, _ in own])) for own in parsed]
    if not labelled.all():
        matrices = [matrix.take(labelled) for matrix in matrices]
    kind = outcomes_type(labelling.multilabel)
    truths, *answers = (kind.of(list(numbering), matrices[0], matrix) for matrix in matrices)
    return LabelColumns(
        truth=truths,
        predicted=dict(zip(predicted, answers, strict=True)),
        labelled=labelled,
        left_out=reduce(add, (left_out for _, _, left_out in parsed[0])),
        labelling=labelling,
        notes=notes,
    )


def _cells(records: Records, name: str, option: str) -> tuple[Ints, list[Cell]]:
    column(records, name, option)  # a misspelt name must not fall back on a column that is called `label`
    return label_cells(records, Columns(label=(name,)))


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
