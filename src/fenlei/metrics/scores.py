"""The measures of scores for one positive class, and the tests between several scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from operator import call
from typing import Any, NamedTuple

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.estimates import Estimate
from fenlei.core.json_values import inlined, optional_key
from fenlei.engine.threads import parallel_map
from fenlei.metrics import delong
from fenlei.metrics.curves import Curves, curves_of
from fenlei.metrics.cutoffs import BestCutoffs, Cutoff, all_cutoffs, best_cutoffs
from fenlei.metrics.delong import AucEstimate
from fenlei.metrics.intervals import bootstrap_estimate
from fenlei.metrics.options import EvalOptions, PartialRange
from fenlei.metrics.reliability import Calibration, calibration_of
from fenlei.metrics.score_bootstrap import Measures, bootstrap, curve_measures
from fenlei.metrics.significance import DifferenceTest, NamePair, PairComparison, bootstrap_test, pair_comparisons
from fenlei.metrics.sweep import Sweep
from fenlei.metrics.weights import RowWeights, total


@dataclass(frozen=True, kw_only=True)
class Score:
    roc: AucEstimate = inlined()
    measures: dict[str, Estimate] = inlined()
    calibration: Calibration | None = inlined(default=None)  # of a score from 0 to 1
    auc_reversed: float | None = optional_key()  # of a score under chance
    cutoffs: dict[str, BestCutoffs]
    curves: Curves
    points: list[Cutoff] | None = optional_key()


@dataclass(frozen=True, kw_only=True)
class ScoreMetrics:
    positives: float  # both are whole unless the rows have sampling weights
    negatives: float
    direction: str  # whether a higher or a lower score stands for the positive class
    partial: PartialRange | None = optional_key()
    scores: dict[str, Score]
    comparisons: list[PairComparison]

    @property
    def best(self) -> str:
        """The name of the score with the highest AUC."""
        return max(self.scores, key=lambda name: self.scores[name].roc.auc)


class _Swept(NamedTuple):
    """What is kept of a sweep, which is as large as the scores."""

    roc: AucEstimate
    measures: Measures
    cutoffs: dict[str, BestCutoffs]
    curves: Curves
    points: list[Cutoff] | None


def score_metrics(
    truth: Bools,
    scores: Mapping[str, Array],
    eval_options: EvalOptions,
    *,
    lower_is_positive: bool = False,
    weights: RowWeights | None = None,
    of_methods: bool = False,
) -> ScoreMetrics:
    """Each score by itself, and every pair of them. Many scores `of_methods` are only set against the best."""
    span = eval_options.span
    if lower_is_positive:
        scores, probabilities = {name: -values for name, values in scores.items()}, set()
    else:
        probabilities = {name for name, values in scores.items() if values.min() >= 0 and values.max() <= 1}

    def measure(name: str, sweep: Sweep) -> Measures:
        return curve_measures(sweep, span, is_probability=name in probabilities)

    def sweep_score(name: str) -> _Swept:
        sweep = Sweep.of(truth, scores[name], weights)
        parts: list[Callable[[], Any]] = [
            partial(delong.weighted_estimate, sweep, truth, scores[name], weights=weights),
            partial(measure, name, sweep),
            partial(best_cutoffs, sweep, eval_options, negated=lower_is_positive),
            partial(curves_of, sweep),
        ]
        roc, measures, cutoffs, curves = parallel_map(call, parts)
        points = all_cutoffs(sweep, negated=lower_is_positive) if eval_options.points else None
        return _Swept(roc=roc, measures=measures, cutoffs=cutoffs, curves=curves, points=points)

    jobs: list[Callable[[], Any]] = [partial(bootstrap, truth, scores, measure, weights=weights)]
    jobs += [partial(sweep_score, name) for name in scores]
    replicates, *sweeps = parallel_map(call, jobs)
    swept: dict[str, _Swept] = dict(zip(scores, sweeps, strict=True))

    def score(name: str) -> Score:
        roc, measures, cutoffs, curves, points = swept[name]
        return Score(
            roc=roc,
            measures={key: bootstrap_estimate(value, replicates[name][key]) for key, value in measures.items()},
            calibration=calibration_of(truth, scores[name], weights) if name in probabilities else None,
            auc_reversed=1 - roc.auc if roc.auc < 0.5 else None,
            cutoffs=cutoffs,
            curves=curves,
            points=points,
        )

    tests = {"auc": delong.paired_tests(truth, scores, weights)} | _bootstrap_tests(swept, replicates)
    best = max(swept, key=lambda name: swept[name].roc.auc) if of_methods else None
    return ScoreMetrics(
        positives=total(truth, weights),
        negatives=total(~truth, weights),
        direction="lower" if lower_is_positive else "higher",
        partial=span,
        scores=dict(zip(scores, parallel_map(score, scores), strict=True)),
        comparisons=pair_comparisons(tests, measure="auc", test="delong", best=best),
    )


def _bootstrap_tests(
    swept: Mapping[str, _Swept], replicates: Mapping[str, Mapping[str, Floats]]
) -> dict[str, dict[NamePair, DifferenceTest]]:
    """For each measure, the tests of the pairs that both have it."""
    tests: dict[str, dict[NamePair, DifferenceTest]] = {}
    for a, b in combinations(swept, 2):
        for key, value in swept[a].measures.items():
            if key in swept[b].measures:
                difference = value - swept[b].measures[key]
                tests.setdefault(key, {})[a, b] = bootstrap_test(difference, replicates[a][key], replicates[b][key])
    return tests
