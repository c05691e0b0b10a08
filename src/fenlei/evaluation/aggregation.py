"""From the tally of all batches to a result."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from fenlei.core.arrays import Keys
from fenlei.core.predictions import STATUSES
from fenlei.evaluation.accumulator import MetricAccumulator, Sample
from fenlei.evaluation.levels import Paths, tree_measures
from fenlei.metrics.confusion import Confusion, Pair
from fenlei.metrics.curves import thinned
from fenlei.metrics.inputs import require_both_sides
from fenlei.metrics.intervals import Result, plain, quotient, share_interval
from fenlei.metrics.labels import label_measures
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.metrics.ranks import RANK_MEASURES
from fenlei.metrics.scores import against_rest, score_measures
from fenlei.metrics.sweep import Sweep

CONFUSIONS = 10
EXAMPLES = 3
MIN_COVERAGE = 0.02  # the precision of fewer rows is mostly noise
TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)


def label_results(tally: MetricAccumulator, classes: Sequence[str], beta: float, paths: Paths | None) -> Result:
    """All that follows from the answers and their order."""
    sums, sample, rows = tally.sums, tally.sample, tally.confusion.rows
    result = label_measures(tally.confusion, sample.outcomes, beta)
    hits, answers = sums["accepted_hits"], sums["accepted_answers"]
    measures = {
        "unseen": sorted(set(result["classes"]) - set(classes)),
        "statuses": {name: sums[name.replace("-", "_")] for name in STATUSES},
        "coverage": sums["accepted"] / rows,
        "accepted_precision": quotient(hits, answers),
        "accepted_precision_ci": share_interval(hits, answers),
        "trained_on": sums["trained_on"],
        "accuracy_on_new_rows": quotient(sums["new_right"], rows - sums["trained_on"]),
        "sampled": len(sample.tickets) if len(sample.tickets) < rows else None,
    }
    if sums["ranked_rows"]:
        measures["ranking"] = {name: sums[f"rank {name}"] / sums["ranked_rows"] for name in RANK_MEASURES}
    if paths:
        measures |= tree_measures(sums)
    if paths and not sample.outcomes.multilabel:
        measures["top_level_confusion"] = tally.confusion.matrix(lambda label: paths(label)[0])
    return result | plain(measures)


def probability_results(tally: MetricAccumulator, classes: Sequence[str], positive: str | None) -> Result:
    """All that needs calibrated probabilities, but for the measures of a positive class."""
    sample = tally.sample
    by_class = against_rest(classes, sample.truths, sample.probabilities) if positive is None else {}
    return tally.reliability.measures() | _coverage(sample) | ({"against_rest": by_class} if by_class else {})


def positive_results(samples: Mapping[str, Sample], eval_options: EvalOptions) -> Result:
    """The positive class's probability as a score, from samples of the same rows."""
    truth = next(iter(samples.values())).truths[:, 0]
    require_both_sides(truth, eval_options.positive, "Among the rows judged, ")
    scores = {name: sample.probabilities[:, 0].astype(float) for name, sample in samples.items()}
    return {"positive": eval_options.positive} | score_measures(truth, scores, eval_options)


def confusions(tally: MetricAccumulator, paths: Paths | None) -> list[Result]:
    sample = tally.sample
    found = commonest_mistakes(tally.confusion, sample.outcomes, sample.tickets, paths)
    for mistake in found:
        rows = mistake["examples"]
        mistake["examples"] = [sample.examples[row] | {"confidence": float(sample.confidence[row])} for row in rows]
    return found


def commonest_mistakes(
    confusion: Confusion, sample: Outcomes, tickets: Keys, paths: Paths | None = None
) -> list[Result]:
    """Each with some rows of the sample. With several labels, it is a row's first missed and first false label.

    In a class tree, stopping above the true class is no mistake.
    """
    wrong = np.flatnonzero(~sample.exact)
    wrong = wrong[np.argsort(tickets[wrong])]
    mistakes = sample.take(wrong).mistakes()
    sizes = Counter(mistakes) if sample.multilabel else confusion.cells
    pairs = ((truth, answer) for truth, answer in sizes if answer not in (paths(truth) if paths and truth else [truth]))
    ordered = sorted(pairs, key=lambda pair: (-sizes[pair], str(pair)))
    rows: dict[Pair, list[int]] = {pair: [] for pair in ordered[:CONFUSIONS]}
    for row, pair in zip(wrong.tolist(), mistakes, strict=True):
        if pair in rows and len(rows[pair]) < EXAMPLES:
            rows[pair].append(row)
    return [
        {"truth": pair[0], "predicted": pair[1], "rows": sizes[pair], "examples": own} for pair, own in rows.items()
    ]


def _coverage(sample: Sample) -> Result:
    """Precision against the share of rows let through, as one cut on the confidence is lowered."""
    sizes = sample.outcomes.answers.lengths
    if not sizes.any():
        return {}
    places = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    confidence = np.repeat(sample.confidence, sizes)
    answers = Sweep.of(places < np.repeat(sample.hits, sizes), confidence)
    coverage, precision = Sweep.of(places == 0, confidence).tp / len(sizes), answers.tp / (answers.tp + answers.fp)
    steady = coverage >= min(MIN_COVERAGE, coverage[-1])
    coverage, precision, cuts = coverage[steady], precision[steady], answers.cuts[steady]
    reached = {target: np.flatnonzero(precision >= target) for target in TARGETS}
    return {
        "coverage_at": [
            {"precision": target, "coverage": float(coverage[at[-1]]), "confidence": float(cuts[at[-1]])}
            for target, at in reached.items()
            if len(at)
        ],
        "coverage_curve": thinned(coverage=coverage, precision=precision, confidence=cuts),
    }
