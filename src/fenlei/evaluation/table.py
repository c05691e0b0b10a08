"""Judge a table of truths with any tool's labels or scores."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, scramble
from fenlei.core.cells import distinct, from_numpy
from fenlei.core.errors import InputError, listed, require
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.options import Reading
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.evaluation import check_positive
from fenlei.evaluation.summing import commonest_mistakes
from fenlei.evaluation.truths import PLACES, examples_at, read_labels, require_labelled
from fenlei.features.columns import Columns, column
from fenlei.features.labels import Cell, Labelling, label_cells
from fenlei.features.numbers import is_number, read_numbers
from fenlei.formats import Data, paths_in, read
from fenlei.metrics.inputs import implied_positive, require_both_sides
from fenlei.metrics.intervals import Result
from fenlei.metrics.labels import label_comparisons, label_measures, main_measure
from fenlei.metrics.options import Judging
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.scores import against_rest, score_measures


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
    reading = Reading.take(options)
    judging = Judging.only(options)
    predicted, score = (
        [names] if isinstance(names, str) else list(dict.fromkeys(names)) for names in (predicted, score)
    )
    require(predicted or score, "Name a column of labels with --predicted, or a column of scores with --score.")
    require(score or not judging.needs_scores, "Cut-offs and a partial AUC need scores. Name a column with --score.")
    batches = list(read(data, reading, (truth, *predicted, *score)))
    cells = [
        [_cells(records, name, option) for records in batches]
        for name, option in [(truth, "--truth"), *((name, "--predicted") for name in predicted)]
    ]
    typed = {cell for own in cells for _, found in own for cell in found}
    labelling = Labelling.of(typed, truth, reading.label_separator, None)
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
    if judging.positive is not None:
        check_positive(judging, sorted(sides[0].names[code] for code in used.tolist()))

    result: Result = {"data": [str(path) for path in paths_in(data)], "rows": len(rows), "positive": judging.positive}
    if predicted:
        shown = reading.text or tuple(name for name in batches[0].table.column_names if heading(name) in TEXT_NAMES)
        result |= _labels(
            dict(zip(predicted, sides, strict=True)), judging.beta, batches, Columns(shown, id=reading.id), rows
        )
    if score:
        values = {name: _scores(batches, name, labelled, reading.decimal) for name in score}
        where = f"{batches[0].source}, column {truth}: "
        found = _by_score(sides[0], values, judging, -1 if lower_is_positive else 1, where)
        result |= found | {"comparisons": found.get("comparisons", []) + result.get("comparisons", [])}
    notes = dict.fromkeys(note for records in batches for note in records.notes)
    return result | {"left_out": left_out.reasons, "notes": list(notes)}


def _cells(records: Records, name: str, option: str) -> tuple[Ints, list[Cell]]:
    column(records, name, option)  # a misspelt name must not fall back on a column that is called `label`
    return label_cells(records, Columns(label=(name,)))


def _labels(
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


def _by_score(outcomes: Outcomes, scores: dict[str, Floats], judging: Judging, sign: int, where: str) -> Result:
    """Scores for the positive class or, where each column is named for a class, each against the rest."""
    codes = {outcomes.names[code]: code for code in np.unique(outcomes.truths.indices).tolist()}
    require(
        len(codes) > 1 or outcomes.multilabel,
        f"{where}every row has the class {next(iter(codes), '')!r}. Scores need rows of two classes or more.",
    )
    owners = [_owner(name, list(codes)) for name in scores]
    if judging.positive is None and len(set(owners) - {None}) == len(scores) > 1 and not judging.needs_scores:
        names = list(map(str, owners))
        truths = outcomes.truths.holds(np.array([[codes[name] for name in names]]))
        for name, own in zip(names, truths.T, strict=True):
            require_both_sides(own, name, where)
        found = against_rest(names, truths, sign * np.column_stack(list(scores.values())))
        by_column = {own: {"class": name} | found["classes"][name] for own, name in zip(scores, names, strict=True)}
        return {"against_rest": found, "scores": by_column, "unscored": sorted(set(codes) - set(names))}
    positive = implied_positive(codes) if judging.positive is None else judging.positive
    if positive is None:
        raise InputError(
            f"{where}which class is the positive one? Name it with --positive: {listed(sorted(codes), 20)}."
        )
    truth = outcomes.truths.holds(np.array([[codes.get(positive, -1)]]))[:, 0]
    require_both_sides(truth, positive, where)
    return {"positive": positive} | score_measures(truth, scores, judging, sign)


def _owner(name: str, classes: list[str]) -> str | None:
    """The class of a column called `体育`, `p_体育`, `prob_体育` or the like."""
    prefixes = ("", "p_", "prob_", "proba_", "probability_", "score_")
    return next((label for label in classes if name in (prefix + label for prefix in prefixes)), None)


def _scores(batches: list[Records], name: str, labelled: Bools, decimal: str | None) -> Floats:
    parts, first = [], 0
    for records in batches:
        cells, wanted = column(records, name, "--score"), labelled[first : first + len(records)]
        rows, first = np.flatnonzero(wanted), first + len(records)
        cells = cells if wanted.all() else cells.take(from_numpy(rows))
        try:
            parts.append(read_numbers(cells, partial(_place, records, rows, name), decimal))
            bad = np.isnan(parts[-1])
        except InputError:
            codes, texts = distinct(cells)
            if not (bad := ~np.array([*map(is_number, texts), False])[codes]).any():
                raise
        if bad.any():
            codes, texts = distinct(cells)
            shown = {int(rows[at]): [*texts, ""][codes[at]][:30] for at in np.flatnonzero(bad)[: PLACES + 1]}
            places = (
                f"{text!r} in {records.place(row).removeprefix(f'{records.source}, ')}" for row, text in shown.items()
            )
            raise InputError(
                f"{records.source}, column {name}: these are not numbers: {listed(places, PLACES)}. "
                "Fill in a score for each, or remove those rows."
            )
    return np.concatenate(parts)


def _place(records: Records, rows: Ints, name: str, at: int) -> str:
    return records.place(int(rows[at]), name)
