"""The verdict on predicted labels."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from fenlei.core.arrays import Floats, Ints, scramble
from fenlei.metrics.confusion import Confusion, f_scores
from fenlei.metrics.intervals import Result, by_row, plain, quotient, resamples, share_interval, spread_interval
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.significance import bootstrap_test, corrected, mcnemar

SIGNED = ("mcc", "kappa")
BOOTSTRAPPED = ("micro_f1", "macro_f1", "weighted_f1", "document_f1", "balanced_accuracy", "mcc", "kappa")


def main_measure(multilabel: bool) -> str:
    return "micro_f1" if multilabel else "accuracy"


def label_measures(confusion: Confusion, sample: Outcomes, beta: float = 1.0) -> Result:
    """`sample` holds some or all of the rows, for the intervals when a row has several labels."""
    counts, multilabel, rows = confusion.counts(), sample.multilabel, confusion.rows
    if multilabel:
        (kinds,), sizes = _kinds([sample])
    else:
        kinds, sizes = Outcomes.of_cells(confusion)
    (replicates,) = _replicates([kinds], sizes, rows, beta)
    result: Result = {"rows": rows, "multilabel": multilabel, "beta": beta}
    shares = {"accuracy", "exact_match"}
    if not multilabel and counts.fp.sum() == counts.fn.sum():  # every row has one answer, so these are the accuracy
        shares |= {"micro_precision", "micro_recall", "micro_f1", "micro_f_beta", "weighted_recall"}
    for name, value in counts.overall(beta, multilabel).items():
        spread = spread_interval(float(value), replicates[name], -(name in SIGNED))
        result |= {name: value, f"{name}_ci": share_interval(confusion.exact, rows) if name in shares else spread}
    label, size = min(confusion.alone.items(), key=lambda item: (-item[1], str(item[0])), default=(None, 0))
    result["commonest_class"] = {"label": label, "accuracy": size / rows}
    result["beats_commonest_class"] = confusion.exact > size

    columns = {"support": counts.support, "tp": counts.tp, "fp": counts.fp, "fn": counts.fn, "tn": counts.tn}
    for name, share in counts.shares().items():
        columns |= {name: quotient(*share), f"{name}_ci": share_interval(*share)}
    for name, weight in f_scores(beta).items():
        columns |= {name: counts.f_beta(weight), f"{name}_ci": counts.f_beta_interval(weight)}
    classes = dict(zip(confusion.names, by_row(columns), strict=True))
    return plain(result) | {"classes": classes} | ({} if multilabel else {"confusion": confusion.matrix()})


def label_comparisons(contestants: Mapping[str, Outcomes]) -> list[Result]:
    """Every pair, on the same rows: McNemar's test of accuracy or, with several labels, a bootstrap of micro-F1."""
    if len(contestants) < 2:
        return []
    first = next(iter(contestants.values()))
    kinds, sizes = _kinds(list(contestants.values()))
    replicates = dict(zip(contestants, _replicates(kinds, sizes, len(first), 1), strict=True))
    estimates = {
        name: kind.counts(sizes[None]).overall(1, first.multilabel)
        for name, kind in zip(contestants, kinds, strict=True)
    }
    pairs = list(combinations(contestants, 2))
    tests = {"accuracy": corrected([mcnemar(contestants[a].exact, contestants[b].exact) for a, b in pairs])}
    for name in (name for name in BOOTSTRAPPED if name in estimates[pairs[0][0]]):
        gaps = {(a, b): float(estimates[a][name][0] - estimates[b][name][0]) for a, b in pairs}
        tests[name] = corrected(
            [bootstrap_test(gap, replicates[a][name], replicates[b][name]) for (a, b), gap in gaps.items()]
        )
    main = main_measure(first.multilabel)
    about = {"measure": main, "test": "bootstrap" if first.multilabel else "mcnemar"}
    return [
        plain(
            {"a": a, "b": b} | about | tests[main][at] | {"others": {n: t[at] for n, t in tests.items() if n != main}}
        )
        for at, (a, b) in enumerate(pairs)
    ]


def _kinds(contestants: Sequence[Outcomes]) -> tuple[list[Outcomes], Ints]:
    """One of each set of rows that are alike for every contestant, and the sets' sizes: far fewer to resample."""
    keys = np.sum([scramble(outcomes.keys(), seed) for seed, outcomes in enumerate(contestants)], axis=0)
    _, rows, sizes = np.unique(keys, return_index=True, return_counts=True)
    return [outcomes.take(rows) for outcomes in contestants], sizes


def _replicates(contestants: Sequence[Outcomes], sizes: Ints, rows: int, beta: float) -> list[dict[str, Floats]]:
    """Each contestant's measures on the same resamples."""
    cost = len(sizes) + contestants[0].truths.entries + 8 * len(contestants[0].names)
    blocks = [
        [outcomes.counts(weights).overall(beta, outcomes.multilabel) for outcomes in contestants]
        for weights in resamples(sizes, rows, cost)
    ]
    return [
        {name: np.concatenate([block[name] for block in own]) for name in own[0]} for own in zip(*blocks, strict=True)
    ]
