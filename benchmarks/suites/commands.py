"""Each command and method as a whole process, on a small and a large input, beside its peer."""

from pathlib import Path

import numpy as np
import pyarrow.csv
from harness import RACE, Table, duration, race, read_jsonl, speedup

CORPORA = ("thucnews-titles", "sogou")
METHODS = {"svm": "svm", "bayes": "bayes", "rocchio": "rocchio", "knn": "knn", "cart": "cart:prune=false"}
TEST_ROWS = 5000
QUICK_SECONDS = 5  # a slower peer is timed only once
SCORE_PEERS = {"pandas and scikit-learn": "metrics", "Polars and rapidstats": "rapid_metrics"}
HEADER = ("Job", "fenlei", "Peer's time", "Ratio")


def run(bench):
    yield from text_methods(bench)
    yield table_methods(bench)
    yield scores(bench)


def timed_row(bench, job, *, ours, theirs, script="peer_commands.py"):
    """A row under HEADER, from each side's arguments."""
    return row(job, own_seconds=bench.fenlei(*ours).seconds, peer_seconds=peer_time(bench, script, *theirs))


def peer_time(bench, script, *arguments):
    command = Path(__file__).parents[1] / script, *arguments
    seconds = bench.python(*command, repeats=1).seconds
    return min(seconds, bench.python(*command).seconds) if seconds < QUICK_SECONDS else seconds


def row(job, *, own_seconds, peer_seconds):
    return job, duration(own_seconds), duration(peer_seconds), speedup(own_seconds, peer_seconds)


def text_methods(bench):
    methods = Table(
        "Each method on text",
        "Beside rjieba with scikit-learn's classifier or, for kNN, sparse_dot_topn. Trees are unpruned. "
        "fenlei also validates and calibrates.",
        HEADER,
    )
    others = Table(
        "The other commands",
        "With the SVM. The peer's `audit` is `cross_val_predict` on vectors made once,"
        " and its `evaluate` gives no intervals.",
        HEADER,
    )
    own, peer, out = (bench.scratch / name for name in ("own.fenlei", "peer.pickle", "out.jsonl"))
    for corpus in CORPORA:
        train, test = bench.split(corpus)
        other_commands = {
            "evaluate": ([own, test], [peer, test]),
            "show": ([own], [peer]),
            "features": ([train], [train]),
            "audit": ([train], [train]),
        }
        for method, spec in METHODS.items():
            trained = timed_row(
                bench,
                f"train {method}, {corpus}",
                ours=("train", train, "-o", own, "--method", spec),
                theirs=("train", method, train, peer),
            )
            predicted = timed_row(
                bench,
                f"predict {method}, {corpus}",
                ours=("predict", own, test, "-o", out),
                theirs=("predict", peer, test, out),
            )
            methods.rows += [trained, predicted]
            if method == "svm":
                for job, (ours, theirs) in other_commands.items():
                    others.rows.append(timed_row(bench, f"{job}, {corpus}", ours=(job, *ours), theirs=(job, *theirs)))
    return methods, others


def table_methods(bench):
    table = Table(
        "Each method on tables",
        "From CSV, beside scikit-learn as `peer_tables.py` sets it up. Trees are unpruned. "
        f"covertype is split at random, with {TEST_ROWS:,} rows to predict. fenlei's training also validates and "
        "calibrates, and scikit-learn's kNN does its work only when it predicts.",
        (*HEADER, "Accuracy", "Peer's accuracy"),
    )
    own, peer = bench.scratch / "own.fenlei", bench.scratch / "peer.pickle"
    own_out, peer_out = bench.scratch / "out.jsonl", bench.scratch / "out.csv"
    tables = {
        "adult": ("income", bench.unpacked("tables/adult-train.csv"), bench.unpacked("tables/adult-test.csv")),
        "covertype": ("class", *covertype(bench)),
    }
    for name, (label, train, test) in tables.items():
        truths = last_column(test)
        for method, spec in METHODS.items():
            trained = timed_row(
                bench,
                f"train {method}, {name}",
                ours=("train", train, "-o", own, "--label", label, "--method", spec),
                theirs=("train", method, train, peer),
                script="peer_tables.py",
            )
            predicted = timed_row(
                bench,
                f"predict {method}, {name}",
                ours=("predict", own, test, "-o", own_out),
                theirs=("predict", peer, test, peer_out),
                script="peer_tables.py",
            )
            own_accuracy = np.mean(np.equal([answer["predicted"] for answer in read_jsonl(own_out)], truths))
            peer_accuracy = np.mean(np.equal(last_column(peer_out), truths))
            table.rows += [(*trained, "", ""), (*predicted, f"{own_accuracy:.1%}", f"{peer_accuracy:.1%}")]
    return table


def last_column(path):
    """The labels of a CSV file. Those of adult's test rows end in a full stop."""
    _, *lines = path.read_text().splitlines()
    return [line.rpartition(",")[2].strip(" .") for line in lines if line]


def covertype(bench):
    header, *lines = bench.unpacked("tables/covertype.csv").read_text().splitlines()
    np.random.default_rng(0).shuffle(lines)
    for part, rows in ("train", lines[TEST_ROWS:]), ("test", lines[:TEST_ROWS]):
        path = bench.scratch / f"covertype-{part}.csv"
        path.write_text("\n".join([header, *rows, ""]))
        yield path


def scores(bench):
    table = Table(
        "Judging scores",
        "`metrics` on a CSV file. The peers give the AUC, the average precision and a cut-off, with no intervals.",
        RACE,
    )
    path, random = bench.scratch / "scores.csv", np.random.default_rng(0)
    for rows in 1000, 100_000, 5_000_000:
        truth = (random.random(rows) < 0.3).astype(int)
        pyarrow.csv.write_csv(pyarrow.table({"truth": truth, "score": random.normal(size=rows) + truth}), path)
        ours = bench.fenlei("metrics", path, "--truth", "truth", "--score", "score").seconds
        for peer, function in SCORE_PEERS.items():
            theirs = peer_time(bench, "peer_commands.py", function, path)
            table.rows.append(race(f"{rows:,} rows", ours=ours, peer=peer, theirs=theirs))
    return table
