"""From the tally of all batches to a result."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.errors import require
from fenlei.evaluation.levels import tree_measures
from fenlei.evaluation.tally import Sample, Tally, curve_classes
from fenlei.metrics.confusion import Pair
from fenlei.metrics.curves import thinned
from fenlei.metrics.intervals import Result, plain, quotient, share_interval
from fenlei.metrics.labels import label_measures
from fenlei.metrics.options import Judging
from fenlei.metrics.scores import against_rest, score_measures
from fenlei.metrics.sweep import Sweep

CONFUSIONS = 10
EXAMPLES = 3
TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)


def sum_up(tally: Tally, classes: Sequence[str], judging: Judging) -> Result:
    sums, sample, rows = tally.sums, tally.sample, tally.confusion.rows
    result = label_measures(tally.confusion, sample.outcomes, judging.beta)
    hits, answers = sums["accepted_hits"], sums["accepted_answers"]
    measures = {
        "unseen": sorted(set(result["classes"]) - set(classes)),
        "statuses": {name: sums[name.replace("-", "_")] for name in ("accepted", "review", "no-evidence")},
        "coverage": sums["accepted"] / rows,
        "accepted_precision": quotient(hits, answers),
        "accepted_precision_ci": share_interval(hits, answers),
        "trained_on": sums["trained_on"],
        "accuracy_on_new_rows": quotient(sums["new_right"], rows - sums["trained_on"]),
        "sampled": len(sample.tickets) if len(sample.tickets) < rows else None,
    }
    if sums["ranked_rows"]:
        names = ("p@1", "p@3", "p@5", "recall@3", "recall@5", "f1@5", "ndcg@5", "ndcg@10")
        measures["ranking"] = {name: sums[f"rank {name}"] / sums["ranked_rows"] for name in names}
    if sums["true_nodes"]:
        measures |= tree_measures(sums)
    result |= plain(measures) | tally.reliability.measures() | _coverage(sample)
    return result | {"confusions": _confusions(tally)} | _curves(sample, classes, judging, bool(sums["true_nodes"]))


def _coverage(sample: Sample) -> Result:
    """Precision against the share of rows let through, as one cut on the confidence is lowered."""
    sizes = sample.outcomes.answers.lengths
    if not sizes.any():
        return {}
    places = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    confidence = np.repeat(sample.confidence, sizes)
    answers = Sweep.of(places < np.repeat(sample.hits, sizes), confidence)
    coverage, precision = Sweep.of(places == 0, confidence).tp / len(sizes), answers.tp / (answers.tp + answers.fp)
    reached = {target: np.flatnonzero(precision >= target) for target in TARGETS}
    return {
        "coverage_at": [
            {"precision": target, "coverage": float(coverage[at[-1]]), "confidence": float(answers.cuts[at[-1]])}
            for target, at in reached.items()
            if len(at)
        ],
        "coverage_curve": thinned(coverage=coverage, precision=precision, confidence=answers.cuts),
    }


def _confusions(tally: Tally) -> list[Result]:
    """With several labels a row, a mistake is a row's first missed label and its first false one."""
    sample = tally.sample
    wrong = np.flatnonzero(~sample.outcomes.exact)
    wrong = wrong[np.argsort(sample.tickets[wrong])]
    mistakes = sample.outcomes.take(wrong).mistakes()
    sizes = Counter(mistakes) if sample.outcomes.multilabel else tally.confusion.cells
    examples: dict[Pair, list[Result]] = {pair: [] for pair in commonest_mistakes(sizes)}
    for row, pair in zip(wrong.tolist(), mistakes, strict=True):
        if pair in examples and len(examples[pair]) < EXAMPLES:
            examples[pair].append(sample.examples[row] | {"confidence": float(sample.confidence[row])})
    return [
        {"truth": pair[0], "predicted": pair[1], "rows": sizes[pair], "examples": own} for pair, own in examples.items()
    ]


def commonest_mistakes(sizes: Counter[Pair]) -> list[Pair]:
    return sorted((pair for pair in sizes if pair[0] != pair[1]), key=lambda pair: (-sizes[pair], str(pair)))[
        :CONFUSIONS
    ]


def _curves(sample: Sample, classes: Sequence[str], judging: Judging, tree: bool) -> Result:
    if judging.positive is not None:
        scores = {"probability": sample.probabilities[:, 0].astype(float)}
        return {"positive": judging.positive} | score_measures(positives(sample, judging.positive), scores, judging)
    kept = curve_classes(classes, None)
    if tree or not kept:
        return {}
    truths = sample.outcomes.truths.holds(np.array([kept]))
    return {"against_rest": found} if (found := against_rest(classes, truths, sample.probabilities)) else {}


def positives(sample: Sample, label: str) -> Bools:
    truth = sample.outcomes.truths.holds(np.array([[sample.outcomes.names.index(label)]]))[:, 0]
    require(
        truth.any() and not truth.all(),
        f"{'Every' if truth.any() else 'No'} row has the class {label!r}. ROC needs rows with it and without.",
    )
    return truth
