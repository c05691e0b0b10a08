"""The verdict on scores, where a higher one stands for the positive class."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from operator import call
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.engine.threads import parallel_map
from fenlei.metrics import delong
from fenlei.metrics.curves import area, drawn, even_point, mean_precision, partial_area
from fenlei.metrics.cutoffs import best_cutoffs
from fenlei.metrics.intervals import Result, plain, resamples, spread_interval
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.reliability import Reliability
from fenlei.metrics.significance import bootstrap_test, corrected
from fenlei.metrics.sweep import Sweep

RESAMPLED = 5000  # rows of each side that stand for the rest in the bootstrap
MAX_CURVES = 10


def score_measures(truth: Bools, scores: Mapping[str, Array], eval_options: EvalOptions, sign: int = 1) -> Result:
    """Each score by itself, and every pair of them. With a `sign` of -1, a lower score stands for positive."""
    if sign < 0:
        scores = {name: -values for name, values in scores.items()}
    probable = [name for name, values in scores.items() if sign > 0 and values.min() >= 0 and values.max() <= 1]

    def swept(name: str) -> tuple[Result, dict[str, float], Result]:
        sweep = Sweep.of(truth, scores[name])
        shown = {"cutoffs": best_cutoffs(sweep, eval_options, sign), "curves": drawn(sweep)}
        return delong.estimate(sweep), _summaries(sweep, eval_options, name in probable), shown

    jobs: list[Any] = [
        partial(_replicates, truth, scores, eval_options, probable),
        *(partial(swept, name) for name in scores),
    ]
    replicates, *found_each = parallel_map(call, jobs)
    areas, estimates, shown = (dict(zip(scores, part, strict=True)) for part in zip(*found_each, strict=True))

    def judged(name: str) -> Result:
        result = areas[name]
        for measure, value in estimates[name].items():
            result |= {measure: value, f"{measure}_ci": spread_interval(value, replicates[name][measure])}
        if name in probable:
            result |= Reliability.of(truth, scores[name]).measures()
        if result["auc"] < 0.5:
            result["auc_reversed"] = 1 - result["auc"]
        return plain(result) | shown[name]

    pairs = list(combinations(scores, 2))
    placed = dict(zip(scores, delong.placements(truth, list(scores.values())), strict=True)) if pairs else {}
    tests = corrected([delong.paired_test(placed[a], placed[b]) for a, b in pairs])
    others: dict[tuple[str, str], Result] = {pair: {} for pair in pairs}
    for measure in dict.fromkeys(measure for own in estimates.values() for measure in own):
        found = {
            (a, b): bootstrap_test(
                estimates[a][measure] - estimates[b][measure], replicates[a][measure], replicates[b][measure]
            )
            for a, b in pairs
            if measure in estimates[a] and measure in estimates[b]
        }
        for pair, test in zip(found, corrected(list(found.values())), strict=True):
            others[pair][measure] = test
    return {
        "positives": int(truth.sum()),
        "negatives": int((~truth).sum()),
        "direction": "higher" if sign > 0 else "lower",
        **(
            {"partial": dict(zip(("axis", "low", "high"), eval_options.span, strict=True))} if eval_options.span else {}
        ),
        "scores": dict(zip(scores, parallel_map(judged, scores), strict=True)),
        "comparisons": [
            plain({"a": a, "b": b, "measure": "auc", "test": "delong"} | test | {"others": others[a, b]})
            for (a, b), test in zip(pairs, tests, strict=True)
        ],
    }


def against_rest(names: Sequence[str], truths: Bools, scores: Floats) -> Result:
    """From rows x classes of both. A class that every row has, or none, has no curve and is left out."""
    support = truths.sum(axis=0)
    usable = np.flatnonzero((support > 0) & (support < len(truths)))
    if not len(usable):
        return {}
    shown = set(usable[np.argsort(-support[usable], kind="stable")][: None if len(usable) <= MAX_CURVES else 3])

    def judged(sweep: Sweep, draw: bool) -> Result:
        measures = {"average_precision": mean_precision(sweep), "break_even": even_point(sweep)}
        return plain(delong.estimate(sweep) | measures) | ({"curves": drawn(sweep)} if draw else {})

    classes = {names[at]: judged(Sweep.of(truths[:, at], scores[:, at]), at in shown) for at in usable.tolist()}
    pooled = Sweep.of(truths.ravel(), scores.ravel())
    result: Result = {"micro_auc": area(pooled), "micro_average_precision": mean_precision(pooled)}
    for measure in "auc", "average_precision":
        values = [own[measure] for own in classes.values()]
        result[f"macro_{measure}"] = float(np.mean(values))
        result[f"weighted_{measure}"] = float(np.average(values, weights=support[usable]))
    return result | {"micro_break_even": even_point(pooled), "curves": drawn(pooled), "classes": classes}


def _summaries(sweep: Sweep, eval_options: EvalOptions, probable: bool) -> dict[str, float]:
    measures = {"average_precision": mean_precision(sweep), "break_even": even_point(sweep)}
    if eval_options.span:
        measures["partial_auc"], measures["partial_auc_corrected"] = partial_area(sweep, *eval_options.span)
    if probable:
        errors = np.diff(sweep.tp, prepend=0) * (1 - sweep.cuts) ** 2 + np.diff(sweep.fp, prepend=0) * sweep.cuts**2
        measures["brier"] = float(errors.sum() / (sweep.tp[-1] + sweep.fp[-1]))
    return measures


def _replicates(
    truth: Bools, scores: Mapping[str, Array], eval_options: EvalOptions, probable: Sequence[str]
) -> dict[str, dict[str, Floats]]:
    """Each score's measures on the same resamples, which keep the numbers of positives and negatives."""
    sides = [_spaced(np.flatnonzero(side), list(scores.values())) for side in (truth, ~truth)]
    rows, split = np.concatenate(sides), len(sides[0])
    ranks = {name: np.unique(-values[rows].astype(float), return_inverse=True) for name, values in scores.items()}
    draws = [
        resamples(np.ones(len(side), int), int(total), 4 * len(rows), seed)
        for seed, (side, total) in enumerate(zip(sides, (truth.sum(), (~truth).sum()), strict=True))
    ]
    found: dict[str, list[dict[str, float]]] = {name: [] for name in scores}
    for blocks in zip(*draws, strict=True):
        for weights in zip(*blocks, strict=True):
            for name, (cuts, places) in ranks.items():
                tp, fp = (
                    np.bincount(own, drawn_rows, len(cuts)).cumsum()
                    for own, drawn_rows in zip(np.split(places, [split]), weights, strict=True)
                )
                found[name].append(_summaries(Sweep(-cuts, tp, fp), eval_options, name in probable))
    return {
        name: {measure: np.array([one[measure] for one in own]) for measure in own[0]} for name, own in found.items()
    }


def _spaced(rows: Ints, columns: Sequence[Array]) -> Ints:
    """At most RESAMPLED rows, evenly spread in order of score, so that the order of the input plays no part."""
    keys = [column[rows] for column in reversed(columns)]
    order = np.lexsort(keys) if len(rows) < 100 * RESAMPLED else np.argsort(keys[-1])
    count = min(len(rows), RESAMPLED)
    return rows[order[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]]
