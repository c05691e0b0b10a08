"""A table's columns of scores: reading them, and telling which class each is for."""

from functools import partial

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.cells import distinct, from_numpy
from fenlei.core.errors import InputError, listed, require
from fenlei.core.records import Records
from fenlei.evaluation.ground_truth import PLACES
from fenlei.features.schema.columns import column
from fenlei.features.tabular.numbers import is_number, read_numbers
from fenlei.metrics.inputs import implied_positive, require_both_sides
from fenlei.metrics.intervals import Result
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.scores import against_rest, score_measures


def score_results(
    outcomes: Outcomes, scores: dict[str, Floats], eval_options: EvalOptions, sign: int, where: str
) -> Result:
    """Scores for the positive class or, where each column is named for a class, each against the rest."""
    codes = {outcomes.names[code]: code for code in np.unique(outcomes.truths.indices).tolist()}
    require(
        len(codes) > 1 or outcomes.multilabel,
        f"{where}every row has the class {next(iter(codes), '')!r}. Scores need rows of two classes or more.",
    )
    owners = [_owner(name, list(codes)) for name in scores]
    if eval_options.positive is None and len(set(owners) - {None}) == len(scores) > 1 and not eval_options.needs_scores:
        names = list(map(str, owners))
        truths = outcomes.truths.holds(np.array([[codes[name] for name in names]]))
        for name, own in zip(names, truths.T, strict=True):
            require_both_sides(own, name, where)
        found = against_rest(names, truths, sign * np.column_stack(list(scores.values())))
        by_column = {own: {"class": name} | found["classes"][name] for own, name in zip(scores, names, strict=True)}
        return {"against_rest": found, "scores": by_column, "unscored": sorted(set(codes) - set(names))}
    positive = implied_positive(codes) if eval_options.positive is None else eval_options.positive
    if positive is None:
        raise InputError(
            f"{where}which class is the positive one? Name it with --positive: {listed(sorted(codes), 20)}."
        )
    truth = outcomes.truths.holds(np.array([[codes.get(positive, -1)]]))[:, 0]
    require_both_sides(truth, positive, where)
    return {"positive": positive} | score_measures(truth, scores, eval_options, sign)


def _owner(name: str, classes: list[str]) -> str | None:
    """The class of a column called `体育`, `p_体育`, `prob_体育` or the like."""
    prefixes = ("", "p_", "prob_", "proba_", "probability_", "score_")
    return next((label for label in classes if name in (prefix + label for prefix in prefixes)), None)


def read_scores(batches: list[Records], name: str, labelled: Bools, decimal: str | None) -> Floats:
    """Of the labelled rows. A blank or a word among them is refused, with its place."""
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
