"""Each command and method as a whole process, on a small and a large input, beside `peer_commands.py`."""

import json

import numpy as np
import pyarrow.csv
from harness import RACE, Table, race

CORPORA = ("thucnews-titles", "sogou")
METHODS = ("svm", "bayes", "rocchio", "knn", "cart")
TEST_ROWS = 5000
HEADER = (*RACE[:2], *RACE[3:])


def run(bench):
    yield from text_methods(bench)
    yield table_methods(bench)
    yield scores(bench)


def contest(bench, job, ours, theirs):
    """A row under HEADER. Only a quick peer is run again."""
    first = bench.peer(*theirs, repeats=1).seconds
    peer = min(first, bench.peer(*theirs).seconds) if first < 3 else first
    _, own, _, *others = race(job, bench.fenlei(*ours).seconds, "", peer)
    return job, own, *others


def spec(method):
    return "cart:prune=false" if method == "cart" else method


def text_methods(bench):
    methods = Table(
        "Each method on text",
        "Beside rjieba with scikit-learn's classifier. Trees are unpruned. fenlei also validates and calibrates.",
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
        train, test = (bench.unpacked(f"text/{corpus}/{part}.jsonl") for part in ("train", "test"))
        for method in METHODS:
            ours = "train", train, "-o", own, "--method", spec(method)
            methods.rows.append(contest(bench, f"train {method}, {corpus}", ours, ("train", method, train, peer)))
            ours = "predict", own, test, "-o", out
            methods.rows.append(contest(bench, f"predict {method}, {corpus}", ours, ("predict", peer, test, out)))
            if method == "svm":
                jobs = {"evaluate": ((own, test), (peer, test)), "show": ((own,), (peer,))}
                for job, (ours, theirs) in (jobs | dict.fromkeys(("features", "audit"), ((train,),) * 2)).items():
                    others.rows.append(contest(bench, f"{job}, {corpus}", (job, *ours), (job, *theirs)))
    return methods, others


def table_methods(bench):
    table = Table(
        "Each method on tables",
        "From CSV, beside pandas and scikit-learn with scaled numbers and one-hot categories. Trees are unpruned. "
        f"covertype is split at random, with {TEST_ROWS:,} rows to predict. fenlei's training fits twice, to validate "
        "and calibrate, and scikit-learn's kNN does its work only when it predicts.",
        (*HEADER, "Accuracy", "Peer's accuracy"),
    )
    own, peer, out = (bench.scratch / name for name in ("own.fenlei", "peer.pickle", "out.csv"))
    adult = (bench.unpacked(f"tables/adult-{part}.csv") for part in ("train", "test"))
    for name, (label, train, test) in {"adult": ("income", *adult), "covertype": ("class", *covertype(bench))}.items():
        truths = [line.rpartition(",")[2].strip(" .") for line in test.read_text().splitlines()[1:] if line]
        for method in METHODS:
            ours = "train", train, "-o", own, "--label", label, "--method", spec(method)
            trained = contest(bench, f"train {method}, {name}", ours, ("train_table", method, train, peer))
            ours = "predict", own, test, "-o", out.with_suffix(".jsonl")
            predicted = contest(bench, f"predict {method}, {name}", ours, ("predict_table", peer, test, out))
            answers = (
                [json.loads(line)["predicted"] for line in out.with_suffix(".jsonl").read_text().splitlines()],
                [line.partition(",")[2] for line in out.read_text().splitlines()[1:]],
            )
            table.rows += [(*trained, "", ""), (*predicted, *(f"{np.mean(np.equal(a, truths)):.1%}" for a in answers))]
    return table


def covertype(bench):
    header, *lines = bench.unpacked("tables/covertype.csv").read_text().splitlines()
    np.random.default_rng(0).shuffle(lines)
    for part, rows in ("train", lines[TEST_ROWS:]), ("test", lines[:TEST_ROWS]):
        (path := bench.scratch / f"covertype-{part}.csv").write_text("\n".join([header, *rows, ""]))
        yield path


def scores(bench):
    table = Table(
        "Judging scores",
        "`metrics` on a CSV file. The peer gives the AUC, the average precision and a cut-off, with no intervals.",
        HEADER,
    )
    path, random = bench.scratch / "scores.csv", np.random.default_rng(0)
    for rows in 1000, 100_000, 5_000_000:
        truth = (random.random(rows) < 0.3).astype(int)
        pyarrow.csv.write_csv(pyarrow.table({"truth": truth, "score": random.normal(size=rows) + truth}), path)
        ours = "metrics", path, "--truth", "truth", "--score", "score"
        table.rows.append(contest(bench, f"{rows:,} rows", ours, ("metrics", path)))
    return table
