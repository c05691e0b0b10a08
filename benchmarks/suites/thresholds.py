"""Routing at a promised precision, and several labels a text."""

import numpy as np
from harness import RACE, Table, race, read_jsonl

import fenlei

TARGETS = {"sogou": 0.98, "thucnews-titles": 0.95, "shopping": 0.97}


def routed(model, test):
    """For each test row: whether its answer is right, whether it was accepted, and its confidence."""
    answers = model.predict(test)
    right = [row.get("label") == label for row, label in zip(read_jsonl(test), answers.predicted, strict=True)]
    return np.array(right), np.array([answer.status == "accepted" for answer in answers]), answers.confidence


def run(bench):
    yield routing(bench)
    yield out_of_scope(bench)
    yield multilabel_accuracy(bench)
    yield multilabel_speed(bench)


def routing(bench):
    table = Table(
        "Routing at a promised precision",
        "On test rows. Hindsight is the coverage of the best single cut that reaches the target on those rows.",
        ("Corpus", "Target", "Precision", "Coverage", "Share of hindsight", "Calibration error"),
    )
    for corpus, target in TARGETS.items():
        train, test = bench.split(corpus)
        model = fenlei.train(train, precision=target)
        right, accepted, confidence = routed(model, test)
        taken = np.arange(1, len(right) + 1)
        right_among_taken = np.cumsum(right[np.argsort(-confidence)])
        hindsight = taken[right_among_taken >= target * taken].max() / len(right)
        error = fenlei.evaluate(model, test)["calibration_error"]
        figures = f"{right[accepted].mean():.4f}", f"{accepted.mean():.1%}", f"{accepted.mean() / hindsight:.1%}"
        table.rows.append((corpus, target, *figures, f"{error:.3f}"))
    return table


def out_of_scope(bench):
    train, test = bench.split("clinc150")
    model = fenlei.train(train, precision=0.95)
    right, accepted, _ = routed(model, test)
    strays = routed(model, bench.unpacked("text/clinc150/out-of-scope.jsonl"))[1]
    return Table(
        "Texts of no class",
        "clinc150 with `--precision 0.95`; training never sees a text of no class.",
        header=("Test rows accepted and right", "Precision", "Texts of no class not accepted"),
        rows=[(f"{(right & accepted).mean():.1%}", f"{right[accepted].mean():.4f}", f"{1 - strays.mean():.1%}")],
    )


def multilabel_accuracy(bench):
    table = Table(
        "Several labels a text", "Default options, on test rows.", ("Corpus", "Method", "Micro-F1", "Macro-F1")
    )
    for corpus, methods in ("reuters90", ("svm", "knn", "rocchio", "c45", "bayes")), ("duee", ("svm",)):
        train, test = bench.split(corpus)
        for method in methods:
            result = fenlei.evaluate(fenlei.train(train, method=method), test)
            table.rows.append((corpus, method, f"{result['micro_f1']:.4f}", f"{result['macro_f1']:.4f}"))
    return table


def multilabel_speed(bench):
    train, saved = bench.split("reuters90")[0], bench.scratch / "reuters"
    ours = bench.fenlei("train", train, "-o", saved).seconds
    theirs = bench.peer("train_multilabel", train, saved).seconds
    method = "Whole processes. Ours fits five folds for its thresholds as well; the peer fits once and has none."
    return Table(
        "Training with several labels",
        method,
        header=RACE,
        rows=[race("reuters90", ours=ours, peer="one-vs-rest LinearSVC", theirs=theirs)],
    )
