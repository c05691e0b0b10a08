"""Inspecting, drift, discovery, self-training, labelling, ensembles and other tools' files, through each interface.

The corpora or their sizes differ from those of the other suites.
"""

import json
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import pandas as pd
import peer_jobs
from format_samples import FORMATS, write_csv
from harness import RACE, SERVE, Table, race, serving
from peer_text import load_pickle
from sklearn.datasets import make_classification
from sklearn.metrics import normalized_mutual_info_score
from suites.discovery import group_of_each_row

import fenlei

PEER = Path(peer_jobs.__file__)
INTERFACES = (
    "A command is a whole process, Python is in process, and HTTP is one client on loopback. Start-up would decide "
    "the small inputs, so they are not run as commands."
)
LARGE_BYTES = 2_000_000
REPEATED_SECONDS = 1  # a longer job is run once
LABELS, ANSWERS = 300, 20


def run(bench):
    jobs = (
        inspecting,
        drift,
        discovery,
        self_training,
        labelling,
        labelling_server,
        forests,
        boosting,
        formats,
        over_http,
    )
    yield from (job(bench) for job in jobs)


def races(bench, job, data, *, call, command, peers):
    """A row in Python and, for large data, one as a command. `peers` are a function and its arguments, by name.

    Each row comes with our result and the peer's.
    """
    is_large = data.stat().st_size > LARGE_BYTES
    timed = partial(call_seconds, bench) if is_large else bench.call
    ours, our_result = timed(call)
    our_process = process_seconds(bench, "-m", "fenlei", *command) if is_large else None
    for peer, (function, *arguments) in peers.items():
        theirs, their_result = timed(partial(function, *arguments))
        yield race(f"{job}, Python", ours, peer, theirs), our_result, their_result
        if our_process:
            theirs = process_seconds(bench, PEER, function.__name__, *arguments)
            yield race(f"{job}, command", our_process, peer, theirs), our_result, their_result


def call_seconds(bench, function):
    """With its result."""
    seconds, result = bench.call(function, repeats=1)
    return bench.call(function) if seconds < REPEATED_SECONDS else (seconds, result)


def process_seconds(bench, *arguments):
    seconds = bench.python(*arguments, repeats=1).seconds
    return min(seconds, bench.python(*arguments, repeats=1).seconds) if seconds < REPEATED_SECONDS else seconds


def rows_of(bench, corpus, part="train"):
    """Texts on one line each, with labels of one word: of clinc150, the domains."""
    texts, labels = bench.texts(corpus, part)
    return [(" ".join(text.split()), label.split("/")[0]) for text, label in zip(texts, labels, strict=True)]


def jsonl(bench, name, rows):
    path = bench.scratch / f"{name}.jsonl"
    lines = (json.dumps({"text": text, "label": label}, ensure_ascii=False) + "\n" for text, label in rows)
    path.write_text("".join(lines), "utf-8")
    return path


def shuffled(rows):
    return [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]


def accuracies(truth, *answers):
    return " / ".join(f"{np.mean(np.array(own, str) == np.array(truth, str)):.1%}" for own in answers)


def covertype(bench, rows):
    """A file to train on, and one of a fifth as many other rows."""
    cells = pd.read_csv(bench.unpacked("tables/covertype.csv"), engine="pyarrow").sample(frac=1, random_state=0)
    return _split_table(bench, "covertype", cells.rename(columns={cells.columns[-1]: "label"}), rows)


def generated(bench, rows):
    X, y = make_classification(rows + rows // 5, 30, n_informative=12, random_state=1)
    return _split_table(bench, "generated", pd.DataFrame(X.round(4)).add_prefix("x").assign(label=y), rows)


def _split_table(bench, name, cells, rows):
    train, test = (bench.scratch / f"{name}-{rows}-{part}.csv" for part in ("train", "test"))
    cells[:rows].to_csv(train, index=False)
    cells[rows : rows + rows // 5].to_csv(test, index=False)
    return train, test


def inspecting(bench):
    table = Table(
        "Inspecting a CSV file",
        f"{INTERFACES} The peers give each column's type and blanks, the classes' sizes and the number of copies. "
        "They are given UTF-8 and commas, and do not look at what a text holds.",
        RACE,
    )
    files = {}
    for corpus in "sib-simplified", "sogou":
        rows = rows_of(bench, corpus)
        write_csv(path := bench.scratch / f"{corpus}.csv", [("text", "label"), *rows])
        files[f"{len(rows):,} texts of {corpus}"] = path
    files |= {f"{rows:,} rows of covertype": covertype(bench, rows)[0] for rows in (2000, 200_000)}
    for job, data in files.items():
        peers = {"Polars": (peer_jobs.inspect_with_polars, data), "pandas": (peer_jobs.inspect_with_pandas, data)}
        found = races(bench, job, data, call=partial(fenlei.inspect, data), command=("inspect", data), peers=peers)
        table.rows += [row for row, _, _ in found]
    return table


def text_models(bench, corpus):
    """Ours, and the peer's with its baseline."""
    data = jsonl(bench, corpus, rows_of(bench, corpus))
    ours, theirs = data.with_suffix(".fenlei"), data.with_suffix(".pickle")
    if not theirs.exists():
        fenlei.train(data).save(ours)
        peer_jobs.save_baseline(data, theirs)
    return ours, theirs


def drift(bench):
    table = Table(
        "Drift beside scikit-learn",
        f"{INTERFACES} The model is of csl's abstracts, and loading it is included. The peer is sklearn-rjieba, with "
        "a chi-squared test of its answers and a Kolmogorov-Smirnov test of their scores. It lists no new terms.",
        (*RACE, "Drifted, fenlei / peer"),
    )
    ours, theirs = text_models(bench, "csl")
    batches = {
        "300 abstracts": shuffled(rows_of(bench, "csl", "test"))[:300],
        "3,582 articles": rows_of(bench, "sogou", "test"),
    }
    for job, rows in batches.items():
        data = jsonl(bench, "batch", rows)
        for row, found, drifted in races(
            bench,
            job,
            data,
            call=lambda data=data: fenlei.drift(fenlei.load(ours), data),
            command=("drift", ours, data),
            peers={"scikit-learn and SciPy": (peer_jobs.drift, theirs, data)},
        ):
            table.rows.append((*row, f"{found['drifted']} / {drifted}"))
    return table


def discovery(bench):
    table = Table(
        "Discovering groups",
        f"{INTERFACES} As many groups are sought as there are classes, and are scored by their normalised mutual "
        "information with those. The peers work on sublinear tf-idf of words, which rjieba finds in Chinese.",
        (*RACE, "NMI, fenlei / peer"),
    )
    for corpus, size in ("clinc150", 1500), ("clinc150", 15_000), ("iflytek", 1000), ("shopping", 50_000):
        rows = shuffled(rows_of(bench, corpus))[:size]
        data, labels = jsonl(bench, "pile", rows), [label for _, label in rows]
        count, agreement = len(set(labels)), partial(normalized_mutual_info_score, labels)
        for row, found, (groups, _) in races(
            bench,
            f"{size:,} of {corpus} into {count}",
            data,
            call=partial(fenlei.discover, data, groups=count),
            command=("discover", data, "--groups", count),
            peers={kind: (peer_jobs.discover, kind, data, count) for kind in ("KMeans", "MiniBatchKMeans")},
        ):
            table.rows.append((*row, f"{agreement(group_of_each_row(found)):.2f} / {agreement(groups):.2f}"))
    return table


def self_training(bench):
    table = Table(
        "Self-training",
        f"{INTERFACES} {LABELS} rows have labels. fenlei labels the pool anew for each of five folds, to validate. "
        "The peers are SelfTrainingClassifier on the tf-idf of words.",
        (*RACE, "Accuracy, fenlei / peer"),
    )
    ours, theirs = bench.scratch / "self-trained.fenlei", bench.scratch / "self-trained.pickle"
    for corpus, size in ("clinc150", 2000), ("sogou", 6000), ("shopping", 49_000):
        rows = shuffled(rows_of(bench, corpus))
        texts, truth = zip(*rows_of(bench, corpus, "test")[::3], strict=True)
        data, pool = jsonl(bench, "few", rows[:LABELS]), jsonl(bench, "pool", rows[LABELS : LABELS + size])
        for row, _, _ in races(
            bench,
            f"a pool of {size:,} of {corpus}",
            pool,
            call=lambda data=data, pool=pool: fenlei.train(data, unlabelled=pool).save(ours),
            command=("train", data, "--unlabelled", pool, "-o", ours),
            peers={
                f"self-trained {name}": (peer_jobs.self_train, name, data, pool, theirs) for name in ("Bayes", "SGD")
            },
        ):
            by_peer = load_pickle(theirs).predict(peer_jobs.segmented(texts))
            table.rows.append((*row, accuracies(truth, fenlei.load(ours).predict(texts).predicted, by_peer)))
    return table


def labelling(bench):
    table = Table(
        "Labelling in Python",
        f"After {LABELS} random labels, a round takes 10 more, learns and offers the next 10. The peers make the pool "
        "into vectors once, which is not timed, and offer the narrowest margins. They keep no file and estimate "
        "nothing.",
        (*RACE, "Accuracy, fenlei / peer"),
    )
    for corpus, size in ("clinc150", 2000), ("shopping", 50_000):
        rows = shuffled(rows_of(bench, corpus))[:size]
        texts, truth = zip(*rows_of(bench, corpus, "test")[::3], strict=True)
        pool, labels = jsonl(bench, "pool", rows), [label for _, label in rows]
        ours, answers = _our_round(bench, [text for text, _ in rows], labels, test=texts)
        for peer, self_trains in ("LinearSVC", False), ("self-trained Bayes", True):
            sampler = peer_jobs.MarginSampling(pool, self_trains=self_trains)
            theirs = _round_seconds(bench, range(LABELS), sampler.labels.__setitem__, sampler.next, labels=labels)
            row = race(f"a round, {size:,} of {corpus}", ours, peer, theirs)
            table.rows.append((*row, accuracies(truth, answers, sampler.predict(texts))))
    return table


def _our_round(bench, texts, labels, *, test):
    with fenlei.Project.create(bench.scratch / f"{len(texts)}.project", texts, classes=sorted(set(labels))) as project:

        def offer(count):
            return [int(row.id) - 1 for row in project.next(count)]

        def record(row, label):
            project.label(str(row + 1), label)

        return _round_seconds(bench, offer(LABELS), record, offer, labels=labels), project.model().predict(
            test
        ).predicted


def _round_seconds(bench, first_rows, record, offer, *, labels):
    offered = list(first_rows)

    def one_round():
        for row in offered:
            record(row, labels[row])
        offered[:] = offer(10)

    one_round()
    return bench.call(one_round)[0]


def labelling_server(bench):
    table = Table(
        "Labelling as a command and over HTTP",
        f"The first row is timed from the start of the process. Then {ANSWERS} rows are labelled, ten a second, and "
        "the median wait for the next is given. fenlei writes each label to the disk and learns in the background. "
        "The peer keeps its labels in memory, and fits LinearSVC again after each.",
        RACE,
    )
    for corpus, size in ("clinc150", 2000), ("shopping", 50_000):
        texts, labels = zip(*shuffled(rows_of(bench, corpus))[:size], strict=True)
        pool, classes = bench.scratch / "unlabelled.jsonl", bench.scratch / "classes.csv"
        pool.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts), "utf-8")
        write_csv(classes, [["label"], *zip(sorted(set(labels)))])
        options = "--classes", classes, "--project", bench.scratch / f"{corpus}.project", "--encoder", "none"
        ours = _waits((sys.executable, "-m", "fenlei", "label", pool, *options, "--port", 0), labels)
        theirs = _waits((sys.executable, PEER, "serve_labelling", pool), labels)
        for job, our_wait, their_wait in zip(("first row", "next row"), ours, theirs, strict=True):
            table.rows.append(race(f"{job}, {size:,} of {corpus}", our_wait, "FastAPI and LinearSVC", their_wait))
    return table


def _waits(command, labels):
    with httpx.Client(trust_env=False) as client:
        start = time.perf_counter()
        with serving(*command) as (address, _):

            def post(path, **body):
                return client.post(f"http://{address}/api/{path}", json={"person": "one", **body}).raise_for_status()

            response = post("next")
            first, others = time.perf_counter() - start, []
            for _ in range(ANSWERS):
                time.sleep(0.1)
                row_id = response.json()["row"]["id"]
                response = post("answer", id=row_id, action="label", labels=[labels[int(row_id) - 1]])
                others.append(response.elapsed.total_seconds())
    return first, median(others)


def forests(bench):
    table = Table(
        "Forests, from CSV",
        f"{INTERFACES} The default tries a tree and three forests. The peer grows 100 trees on all cores.",
        (*RACE, "Accuracy, fenlei / peer"),
    )
    for size in 2000, 50_000:
        files = covertype(bench, size)
        for method in None, "forest":
            job = f"{method or 'default'}, {size:,} rows of covertype"
            table.rows += _ensemble_rows(bench, job, files, method=method, peers={"RandomForest": peer_jobs.forest})
    return table


def boosting(bench):
    table = Table(
        "Boosting, from CSV",
        f"{INTERFACES} The table has 30 generated columns and two classes. `boost` is LightGBM, stopped early on "
        "folds and then fitted on all the rows. The peer is LightGBM with its 100 rounds, or stopped early on a fifth.",
        (*RACE, "Accuracy, fenlei / peer"),
    )
    peers = {"LightGBM": peer_jobs.lightgbm, "LightGBM, stopped early": peer_jobs.lightgbm_stopping_early}
    for size in 2000, 40_000:
        table.rows += _ensemble_rows(bench, f"{size:,} rows", generated(bench, size), method="boost", peers=peers)
    return table


def _ensemble_rows(bench, job, files, *, method, peers):
    (data, test), out = files, bench.scratch / "answers.jsonl"
    ours, theirs = bench.scratch / "table.fenlei", bench.scratch / "table.pickle"
    X, truth = peer_jobs.table(test)
    for row, _, _ in races(
        bench,
        f"train {job}",
        data,
        call=lambda: fenlei.train(data, method=method).save(ours),
        command=("train", data, "-o", ours, *(("--method", method) if method else ())),
        peers={name: (function, data, theirs) for name, function in peers.items()},
    ):
        yield *row, accuracies(truth, fenlei.load(ours).predict(test).predicted, load_pickle(theirs).predict(X))
    if method:
        for row, _, _ in races(
            bench,
            f"predict {job}",
            data,
            call=lambda: fenlei.predict(fenlei.load(ours), data, output=out),
            command=("predict", ours, data, "-o", out),
            peers={list(peers)[-1]: (peer_jobs.predict_table, theirs, data, bench.scratch / "answers.txt")},
        ):
            yield *row, ""


def formats(bench):
    table = Table(
        "Training from other tools' files",
        "On shopping's reviews: 1,000 in Python, and 30,000 as a command. The peer reads with json, Polars or rispy, "
        "and goes on as sklearn-rjieba. fenlei also tunes and calibrates on folds.",
        (*RACE, "Accuracy, fenlei / peer"),
    )
    rows, (texts, truth) = (
        shuffled(rows_of(bench, "shopping")),
        zip(*rows_of(bench, "shopping", "test")[::6], strict=True),
    )
    our_model, their_model = bench.scratch / "format.fenlei", bench.scratch / "format.pickle"

    def add_row(job, ours, theirs):
        answers = fenlei.load(our_model).predict(texts).predicted, load_pickle(their_model).predict(segmented)
        # Annif's label is a URI that ends in the class, and fenlei's answer a list of them.
        classes = (["".join(label or "").strip("<>").split("/")[-1] for label in own] for own in answers)
        table.rows.append((*race(job, ours, "sklearn-rjieba", theirs), accuracies(truth, *classes)))

    segmented = peer_jobs.segmented(texts)
    for title, (write, suffix, options) in FORMATS.items():
        data = bench.scratch / f"{write.__name__}{suffix}"
        write(data, rows[:1000])
        ours, _ = bench.call(lambda data=data, options=options: fenlei.train(data, **options).save(our_model))
        add_row(f"{title}, Python", ours, bench.call(partial(peer_jobs.train, write.__name__, data, their_model))[0])
        write(data, rows[:30_000])
        flags = [f"--{name}={value}" for name, value in options.items()]
        ours = process_seconds(bench, "-m", "fenlei", "train", data, *flags, "-o", our_model)
        add_row(f"{title}, command", ours, process_seconds(bench, PEER, "train", write.__name__, data, their_model))
    return table


def over_http(bench):
    table = Table(
        "Drift, files and ensembles over HTTP",
        "The median of a few calls from one client on loopback. The peers stand behind FastAPI and Uvicorn, and answer "
        "with labels alone. For an uploaded file, fenlei gives its rows back with the answers.",
        RACE,
    )
    rows = shuffled(rows_of(bench, "shopping", "test"))
    with _two_servers(*text_models(bench, "shopping")) as timed:
        texts = [text for text, _ in rows[:1000]]
        table.rows.append(timed("1,000 reviews", "POST", "/api/models/shopping/classify", json={"texts": texts}))
        table.rows.append(timed("their drift", "GET", "/health"))
        for title, (write, suffix, _) in FORMATS.items():
            for size in 100, 5000:
                write(data := bench.scratch / f"{write.__name__}{suffix}", rows[:size])
                upload = {"file": (data.name, data.read_bytes())}
                table.rows.append(
                    timed(f"{size:,} in {title}", "POST", "/api/models/shopping/classify-file", files=upload)
                )
    data, test = generated(bench, 5000)
    records = pd.read_csv(test).drop(columns="label").to_dict("records")
    for method, fit in ("forest", peer_jobs.forest), ("boost", peer_jobs.lightgbm_stopping_early):
        ours, theirs = bench.scratch / "table.fenlei", bench.scratch / "table.pickle"
        fenlei.train(data, method=method).save(ours)
        fit(data, theirs)
        with _two_servers(ours, theirs) as timed:
            for job, size in ("one record", 1), ("1,000 records", 1000):
                body = {"records": records[:size]}
                table.rows.append(timed(f"{method}, {job}", "POST", "/api/models/table/classify", json=body))
    return table


@contextmanager
def _two_servers(our_model, their_model):
    """A function that sends one request to both, and gives a row of the table."""
    with (
        serving(*SERVE, our_model) as (ours, _),
        serving(sys.executable, PEER, "serve", their_model) as (theirs, _),
        httpx.Client(trust_env=False) as client,
    ):

        def seconds(address, method, path, content):
            request = client.build_request(method, f"http://{address}{path}", **content)
            return median(client.send(request).raise_for_status().elapsed.total_seconds() for _ in range(7))

        def timed(job, method, path, **content):
            return race(job, seconds(ours, method, path, content), "FastAPI", seconds(theirs, method, path, content))

        yield timed
