"""Whether a promised precision is kept: with few labels, and through rounds of corrections."""

import json
import random
from statistics import mean

import numpy as np
from harness import Table

import fenlei

TARGET = 0.95
SEEDS = 20
FEW_LABELS = (300, 500, 1000)
FEW_LABEL_CORPORA = ("thucnews-titles", "shopping", "hotel")
LOOP_CORPORA = ("thucnews-titles", "shopping")
LOOP_SEEDS = 5
ROUND = 500
POOL = 10_000


def run(bench):
    yield few_labels(bench)
    yield corrections(bench)


def shuffled(bench, corpus, part, seed):
    rows = [{"text": text, "label": label} for text, label in zip(*bench.texts(corpus, part), strict=True)]
    return random.Random(seed).sample(rows, min(len(rows), POOL))


def judged(model, test):
    """The accuracy, the coverage, and the precision of the accepted answers if there are any."""
    answers = model.predict([row["text"] for row in test], top=1)
    right = np.array(answers.predicted) == [row["label"] for row in test]
    accepted = answers.status == 0
    return right.mean(), accepted.mean(), right[accepted].mean() if accepted.any() else None


def few_labels(bench):
    table = Table(
        "A promise on few labels",
        f"`--precision {TARGET}` on random training rows, {SEEDS} seeds each, judged on the test rows.",
        ("Corpus", "Labels", "Over a point under the target", "No promise made", "Mean coverage"),
    )
    for corpus in FEW_LABEL_CORPORA:
        test, pools = shuffled(bench, corpus, "test", 0), [shuffled(bench, corpus, "train", at) for at in range(SEEDS)]
        for labels in FEW_LABELS:
            runs = [judged(fenlei.train(pool[:labels], precision=TARGET), test) for pool in pools]
            precisions = [precision for _, _, precision in runs if precision is not None]
            missed = sum(precision < TARGET - 0.01 for precision in precisions)
            coverage = mean(coverage for _, coverage, _ in runs)
            table.rows.append((corpus, labels, f"{missed} of {SEEDS}", SEEDS - len(precisions), f"{coverage:.0%}"))
    return table


def correction_rounds(pool, scratch, rounds=2):
    """The models from random labels, and then after each round of labelling the top of the review file."""
    first, waiting, files = pool[:ROUND], pool[ROUND:], [scratch / "round-0.jsonl"]
    write_jsonl(files[0], first)
    yield (model := fenlei.train(files, precision=TARGET))
    for number in range(1, rounds + 1):
        queue = fenlei.review_queue(model, waiting)  # the rows carry their true labels, which stand for a person's
        answers = [{"predicted": answer.predicted, "status": answer.status} for answer in queue.answers[:ROUND]]
        rows = [row | answer for row, answer in zip(queue.table.to_pylist(), answers, strict=False)]
        files.append(scratch / f"round-{number}.jsonl")
        write_jsonl(files[-1], rows)
        done = {row["text"] for row in rows}
        waiting = [row for row in waiting if row["text"] not in done]
        yield (model := fenlei.train(files, precision=TARGET))


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def corrections(bench):
    table = Table(
        "Learning from corrections",
        f"{ROUND} random labels, then two rounds of the first {ROUND} rows of the review file, beside {3 * ROUND:,} "
        f"random labels. `--precision {TARGET}`; means of {LOOP_SEEDS} seeds on test rows, the worst in brackets.",
        ("Corpus", "Coverage by round", "Change in a round", "Random labels", "Precision", "Estimate less accuracy"),
    )
    for corpus in LOOP_CORPORA:
        test, coverages, at_random, precisions, errors = shuffled(bench, corpus, "test", 0), [], [], [], []
        for seed in range(LOOP_SEEDS):
            pool = shuffled(bench, corpus, "train", seed)
            models = list(correction_rounds(pool, bench.scratch))
            accuracy, coverage, precision = zip(*(judged(model, test) for model in models), strict=True)
            coverages.append(coverage)
            precisions.append(precision[-1])
            errors.append(models[-1].summary["validation"]["accuracy"] - accuracy[-1])
            at_random.append(judged(fenlei.train(pool[: 3 * ROUND], precision=TARGET), test)[1])
        changes = 100 * np.diff(coverages)
        table.rows.append(
            (
                corpus,
                ", ".join(f"{coverage:.0%}" for coverage in np.mean(coverages, axis=0)),
                f"{changes.mean():+.1f} ({changes.min():+.1f})",
                f"{mean(at_random):.0%}",
                f"{mean(precisions):.1%} ({min(precisions):.1%})",
                f"{100 * mean(errors):+.1f} ({100 * max(errors, key=abs):+.1f})",
            )
        )
    return table
