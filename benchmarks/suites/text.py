"""Default training and prediction on eight text corpora, each tool as a whole process."""

import json
import sys
from statistics import mean

from harness import RACE, Table, duration, race

CORPORA = ("sogou", "20ng", "shopping", "iflytek", "csl", "thucnews-titles", "hotel", "banking77")
PEERS = ("sklearn-rjieba", "sklearn-bigrams", "fasttext-default", "fasttext-tuned")
COMPARABLE = 0.03  # within this of the best peer's accuracy


def run(bench):
    script, out = bench.peers / "text_peers.py", bench.scratch / "out.txt"
    accuracy = Table(
        "Accuracy on text",
        "Default settings, on each corpus's test rows.",
        ("Corpus", "fenlei", "Best peer", "Its accuracy", "Fewer errors"),
    )
    speed = Table(
        "Training on text",
        "Whole processes. The peer is the fastest of those within 3 points of the best peer's accuracy. "
        "Memory and file size are set beside the least of any peer.",
        (*RACE, "Peak memory, MB", "Model, MB"),
    )
    gains = []
    for corpus in CORPORA:
        train, test = (bench.unpacked(f"text/{corpus}/{part}.jsonl") for part in ("train", "test"))
        model, labels, peers = bench.scratch / f"{corpus}.fenlei", bench.texts(corpus, "test")[1], {}
        for peer in PEERS:
            saved = bench.scratch / f"{corpus}.{peer}"
            trained = bench.python(script, peer, "train", train, saved, repeats=None if "rjieba" in peer else 1)
            bench.python(script, peer, "predict", test, saved, out, repeats=1)
            right = mean(map(str.__eq__, out.read_text("utf-8").splitlines(), labels))
            peers[peer] = right, trained, saved.stat().st_size
            if corpus != CORPORA[0]:
                saved.unlink()
        ours = bench.fenlei("train", train, "-o", model)
        right = json.loads(bench.fenlei("evaluate", model, test, "--json", repeats=1).output)["accuracy"]
        best = max(peers, key=lambda peer: peers[peer][0])
        gains.append(1 - (1 - right) / (1 - peers[best][0]))
        accuracy.rows.append((corpus, f"{right:.2%}", best, f"{peers[best][0]:.2%}", f"{gains[-1]:.1%}"))
        comparable = [peer for peer in peers if peers[peer][0] >= peers[best][0] - COMPARABLE]
        fastest = min(comparable, key=lambda peer: peers[peer][1].seconds)
        memory = f"{ours.peak_mb:.0f} / {min(run.peak_mb for _, run, _ in peers.values()):.0f}"
        size = f"{model.stat().st_size / 1e6:.1f} / {min(size for *_, size in peers.values()) / 1e6:.1f}"
        speed.rows.append((*race(corpus, ours.seconds, fastest, peers[fastest][1].seconds), memory, size))
    accuracy.rows.append(("mean", "", "", "", f"{mean(gains):.1%}"))
    yield accuracy
    yield speed
    yield predicting(bench, script, out)
    yield starting(bench)


def predicting(bench, script, out):
    large, model = bench.scratch / "100mb.jsonl", bench.scratch / "sogou.fenlei"
    test = bench.unpacked("text/sogou/test.jsonl").read_bytes()
    large.write_bytes(test * -(-100_000_000 // len(test)))
    ours = bench.fenlei("predict", model, large, "-o", bench.scratch / "out.jsonl").seconds
    table = Table("Predicting a large file", "Whole processes, on sogou's test rows repeated to 100 MB.", RACE)
    for peer in "sklearn-rjieba", "fasttext-tuned":
        theirs = bench.python(script, peer, "predict", large, bench.scratch / f"sogou.{peer}", out, repeats=1)
        table.rows.append(race(f"{large.stat().st_size / 1e6:.0f} MB", ours, peer, theirs.seconds))
    return table


def starting(bench):
    empty_cache = f"NUMBA_CACHE_DIR={bench.scratch / 'cache'}"
    train = "-m", "fenlei", "train", bench.unpacked("text/hotel/train.jsonl"), "-o", bench.scratch / "first.fenlei"
    runs = {
        "`fenlei --help`": bench.fenlei("--help"),
        "One text, with the sogou model": bench.fenlei(
            "predict", bench.scratch / "sogou.fenlei", stdin="国足迎战日本队\n"
        ),
        "The first training, which compiles": bench.process("env", empty_cache, sys.executable, *train, repeats=1),
    }
    return Table(
        "Starting", "Whole processes.", ("Job", "Time"), [(job, duration(run.seconds)) for job, run in runs.items()]
    )
