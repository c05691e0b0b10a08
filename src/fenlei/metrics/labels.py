"""The measures of predicted labels, and the tests between several sets of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.estimates import Estimate
from fenlei.core.json_values import inlined, optional_key
from fenlei.metrics.confusion import Confusion, Counts, Matrix
from fenlei.metrics.intervals import (
    bootstrap_estimate,
    estimates,
    resamples,
    sampled_share_interval,
    share_interval,
)
from fenlei.metrics.outcomes import Outcomes, distinct_rows
from fenlei.metrics.significance import (
    DifferenceTest,
    NamePair,
    PairComparison,
    bootstrap_test,
    mcnemar,
    pair_comparisons,
)

SIGNED = ("mcc", "kappa")
BOOTSTRAPPED = ("micro_f1", "macro_f1", "weighted_f1", "document_f1", "balanced_accuracy", "mcc", "kappa")


@dataclass(frozen=True)
class CommonestClass:
    """What always giving this answer would score."""

    label: str | None
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class ClassMetrics:
    """One class against the rest."""

    support: float  # these five are whole unless the rows have sampling weights
    tp: float
    fp: float
    fn: float
    tn: float
    measures: dict[str, Estimate] = inlined()


@dataclass(frozen=True, kw_only=True)
class LabelMetrics:
    multilabel: bool
    rows: int
    beta: float
    measures: dict[str, Estimate] = inlined()
    commonest_class: CommonestClass
    beats_commonest_class: bool
    classes: dict[str, ClassMetrics]
    confusion: Matrix | None = optional_key()


def label_metrics(confusion: Confusion, sample: Outcomes, beta: float = 1.0) -> LabelMetrics:
    """`sample` holds some or all of the rows, for the intervals of multi-label data."""
    counts, squares, rows = confusion.counts(), sample.squared_counts(), round(confusion.rows)
    distinct, sizes = sample.bootstrap_rows(confusion)
    (replicates,) = _replicates([distinct], sizes, rows=rows, beta=beta)
    if squares is None:
        accuracy_interval = share_interval(counts.exact, counts.rows)
    else:
        accuracy_interval = sampled_share_interval((counts.exact, counts.rows), (squares.exact, squares.rows))
    measures = {}
    for name, value in sample.overall(counts, beta).items():
        if name in sample.same_as_accuracy(counts):
            measures[name] = Estimate.of(value, accuracy_interval)
        else:
            measures[name] = bootstrap_estimate(float(value), replicates[name], lowest=-1 if name in SIGNED else 0)
    label, size = min(confusion.alone.items(), key=lambda item: (-item[1], str(item[0])), default=(None, 0))
    return LabelMetrics(
        multilabel=sample.multilabel,
        rows=rows,
        beta=beta,
        measures=measures,
        commonest_class=CommonestClass(label, size / confusion.rows),
        beats_commonest_class=confusion.exact > size,
        classes=dict(zip(confusion.names, _class_metrics(counts, squares, beta), strict=True)),
        confusion=sample.matrix(confusion),
    )


def label_comparisons(by_name: Mapping[str, Outcomes], best: str | None = None) -> list[PairComparison]:
    """Pairs on the same rows: McNemar's test of accuracy, and a paired bootstrap of the other measures."""
    if len(by_name) < 2:
        return []
    first = next(iter(by_name.values()))
    distinct, sizes = distinct_rows(list(by_name.values()))
    replicates = dict(zip(by_name, _replicates(distinct, sizes, rows=int(sizes.sum()), beta=1), strict=True))
    observed = {name: own.overall(own.counts(sizes[None]), beta=1) for name, own in zip(by_name, distinct, strict=True)}

    def bootstrapped(measure: str, a: str, b: str) -> DifferenceTest:
        difference = float(observed[a][measure][0] - observed[b][measure][0])
        return bootstrap_test(difference, replicates[a][measure], replicates[b][measure])

    pairs = list(combinations(by_name, 2))
    tests: dict[str, dict[NamePair, DifferenceTest]] = {}
    main_test = first.main_test
    if first.sampling_weights is None:
        tests["accuracy"] = {(a, b): mcnemar(by_name[a].exact, by_name[b].exact, first.weights) for a, b in pairs}
    else:  # McNemar's test is of counts
        tests["accuracy"], main_test = {(a, b): bootstrapped("accuracy", a, b) for a, b in pairs}, "bootstrap"
    for measure in BOOTSTRAPPED:
        if measure in next(iter(observed.values())):
            tests[measure] = {(a, b): bootstrapped(measure, a, b) for a, b in pairs}
    return pair_comparisons(tests, measure=first.main_measure, test=main_test, best=best)


def _class_metrics(counts: Counts, squares: Counts | None, beta: float) -> list[ClassMetrics]:
    intervals = counts.intervals(beta, squares)
    columns = {name: estimates(values, intervals[name]) for name, values in counts.by_class(beta).items()}
    cells = np.column_stack([counts.tp, counts.fp, counts.fn, counts.tn]).tolist()
    return [
        ClassMetrics(
            support=tp + fn, tp=tp, fp=fp, fn=fn, tn=tn, measures={name: column[at] for name, column in columns.items()}
        )
        for at, (tp, fp, fn, tn) in enumerate(cells)
    ]


def _replicates(compared: Sequence[Outcomes], sizes: Floats, *, rows: int, beta: float) -> list[dict[str, Floats]]:
    """The measures of each set of outcomes, on the same resamples."""
    cost = len(sizes) + compared[0].truths.entries + 8 * len(compared[0].names)
    blocks = [
        [outcomes.overall(outcomes.counts(draws), beta) for outcomes in compared]
        for draws in resamples(sizes, rows, cost=cost)
    ]
    return [
        {name: np.concatenate([block[name] for block in own]) for name in own[0]} for own in zip(*blocks, strict=True)
    ]
