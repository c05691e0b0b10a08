"""Judge a table of truths with any tool's labels or scores."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from fenlei.core.arrays import Ints, scramble
from fenlei.core.errors import require
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.evaluation.aggregation import commonest_mistakes
from fenlei.evaluation.evaluator import check_positive
from fenlei.evaluation.ground_truth import examples_at, read_labels, require_labelled
from fenlei.evaluation.score_columns import read_scores, score_results
from fenlei.features.labels import Cell, Labelling, label_cells
from fenlei.features.schema.columns import Columns, column
from fenlei.formats import Data, paths_in, read
from fenlei.metrics.intervals import Result
from fenlei.metrics.labels import label_comparisons, label_measures, main_measure
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes


def judge_table(
    data: Data,
    truth: str,
    predicted: str | Sequence[str] = (),
    score: str | Sequence[str] = (),
    *,
    lower_is_positive: bool = False,
    **options: Any,
) -> Result:
    """The keywords are the options of `fenlei metrics`, and the result is what that prints with `--json`."""
    read_options = ReadOptions.take(options)
    eval_options = EvalOptions.only(options)
    predicted, score = (
        [names] if isinstance(names, str) else list(dict.fromkeys(names)) for names in (predicted, score)
    )
    require(predicted or score, "Name a column of labels with --predicted, or a column of scores with --score.")
    require(
        score or not eval_options.needs_scores, "Cut-offs and a partial AUC need scores. Name a column with --score."
    )
    batches = list(read(data, read_options, (truth, *predicted, *score)))
    cells = [
        [_cells(records, name, option) for records in batches]
        for name, option in [(truth, "--truth"), *((name, "--predicted") for name in predicted)]
    ]
    typed = {cell for own in cells for _, found in own for cell in found}
    labelling = Labelling.of(typed, truth, read_options.label_separator, None)
    numbering: dict[str, int] = {}
    parsed = [
        [
            read_labels(records, codes, found, labelling, numbering)
            for records, (codes, found) in zip(batches, own, strict=True)
        ]
        for own in cells
    ]
    labelled = np.concatenate([mask for _, mask, _ in parsed[0]])
    rows, left_out = np.flatnonzero(labelled), reduce(add, (why for _, _, why in parsed[0]))
    require_labelled(len(rows), data, left_out, "--truth")
    truths, *answers = (Sparse.stack([labels for labels, _, _ in own]).take(rows) for own in parsed)
    sides = [Outcomes.of(list(numbering), truths, own, labelling.multilabel) for own in answers or [truths]]
    used = np.unique(np.concatenate([side.indices for side in (sides[0].truths, *(own.answers for own in sides))]))
    if eval_options.positive is not None:
        check_positive(eval_options, sorted(sides[0].names[code] for code in used.tolist()))

    result: Result = {
        "data": [str(path) for path in paths_in(data)],
        "rows": len(rows),
        "positive": eval_options.positive,
    }
    if predicted:
        shown = read_options.text or tuple(
            name for name in batches[0].table.column_names if heading(name) in TEXT_NAMES
        )
        result |= _label_results(
            dict(zip(predicted, sides, strict=True)),
            eval_options.beta,
            batches,
            Columns(shown, id=read_options.id),
            rows,
        )
    if score:
        values = {name: read_scores(batches, name, labelled, read_options.decimal) for name in score}
        where = f"{batches[0].source}, column {truth}: "
        found = score_results(sides[0], values, eval_options, -1 if lower_is_positive else 1, where)
        result |= found | {"comparisons": found.get("comparisons", []) + result.get("comparisons", [])}
    notes = dict.fromkeys(note for records in batches for note in records.notes)
    return result | {"left_out": left_out.reasons, "notes": list(notes)}


def _cells(records: Records, name: str, option: str) -> tuple[Ints, list[Cell]]:
    column(records, name, option)  # a misspelt name must not fall back on a column that is called `label`
    return label_cells(records, Columns(label=(name,)))


def _label_results(
    contestants: dict[str, Outcomes], beta: float, batches: list[Records], columns: Columns, rows: Ints
) -> Result:
    """The first column's measures and, if there are several, each one's, best first."""
    results: list[Result] = []
    for name, outcomes in contestants.items():
        confusion = outcomes.confusion()
        mistakes = commonest_mistakes(confusion, outcomes, scramble(rows))
        shown = examples_at(batches, columns, (rows[row] for mistake in mistakes for row in mistake["examples"]))
        for mistake in mistakes:
            mistake["examples"] = [shown[rows[row]] for row in mistake["examples"]]
        unanswered = {"unanswered": int((outcomes.answers.lengths == 0).sum()), "confusions": mistakes}
        results.append({"method": name} | label_measures(confusion, outcomes, beta) | unanswered)
    if len(results) == 1:
        return results[0]
    measure = main_measure(results[0]["multilabel"])
    ranked = sorted(results, key=lambda result: -(result[measure] or 0))
    return results[0] | {"measure": measure, "methods": ranked, "comparisons": label_comparisons(contestants)}
