"""The AUC, DeLong's test, and a comparison of methods."""

import json
from functools import partial

import numpy as np
from harness import RACE, Table, duration, race

from fenlei import metrics

ROWS = 10_000_000
PEERS = {"pipelines": "sklearn-rjieba, a pipeline for each method", "counts": "the same, rewritten to count once"}
METHODS = ("rocchio", "bayes", "knn", "svm")


def scored(rows, share=0.3):
    """Truths, and two scores that are normal within each class."""
    random = np.random.default_rng(0)
    truth = random.random(rows) < share
    return truth, random.normal(size=rows) + truth, random.normal(size=rows) + 0.9 * truth


def auc(bench):
    import rapidstats.metrics

    table = Table("AUC", f"{ROWS:,} scores in NumPy arrays, in process. Both sides give the same AUC.", RACE)
    for job, share, digits in ("30% positive", 0.3, 15), ("1% positive", 0.01, 15), ("30% positive, many ties", 0.3, 2):
        truth, scores, _ = scored(ROWS, share)
        scores = scores.round(digits)
        ours, found = bench.call(partial(metrics.roc_auc, truth, scores))
        theirs, expected = bench.call(partial(rapidstats.metrics.roc_auc, truth, scores))
        assert abs(found - expected) < 1e-9
        table.rows.append(race(job, ours=ours, peer="rapidstats", theirs=theirs))
    return table


def reference_variance(truth, scores):
    """DeLong's variance of the AUC, from mid-ranks."""
    from scipy.stats import rankdata

    ranks, variance = rankdata(scores), 0
    for side in truth, ~truth:
        placements = (ranks[side] - rankdata(scores[side])) / (~side).sum()
        variance += placements.var(ddof=1) / side.sum()
    return variance


def delong(bench):
    table = Table(
        "DeLong's method",
        "In process. The variance is checked against one computed from SciPy's mid-ranks.",
        ("Scores", "AUC with its interval", "Paired test", "Relative error of the variance"),
    )
    for rows in ROWS // 10, ROWS:
        truth, first, second = scored(rows)
        alone, found = bench.call(partial(metrics.auc_interval, truth, first))
        paired, _ = bench.call(partial(metrics.delong_test, truth, first, second), repeats=1)
        error = abs(found["auc_variance"] / reference_variance(truth, first) - 1)
        table.rows.append((f"{rows:,}", duration(alone), duration(paired), f"{error:.0e}"))
    return table


def comparison(bench):
    data = bench.unpacked("text/sogou/train.jsonl")
    ours = bench.fenlei("compare", data, *(f"--method={name}" for name in METHODS), "--json")
    table = Table("Comparing methods", "", RACE)
    for way, peer in PEERS.items():
        theirs = bench.peer(f"compare_{way}", data, repeats=1)
        table.rows.append(race("sogou, 4 methods, 5 folds", ours=ours.seconds, peer=peer, theirs=theirs.seconds))
    found = {own["method"]: own["accuracy"] for own in json.loads(ours.output)["methods"]}
    accuracies = ", ".join(f"{name} {found[name]:.2%} ({json.loads(theirs.output)[name]:.2%})" for name in METHODS)
    table.method = f"Whole processes, on all cores. Accuracy, with the peer's in brackets: {accuracies}."
    return table


def run(bench):
    yield auc(bench)
    yield delong(bench)
    yield comparison(bench)
