"""Default training and prediction on eight text corpora, each tool as a whole process."""

import json
import sys
from dataclasses import dataclass
from math import ceil
from statistics import mean

from harness import RACE, Run, Table, duration, race
from peer_text import PEERS

CORPORA = ("sogou", "20ng", "shopping", "iflytek", "csl", "thucnews-titles", "hotel", "banking77")
COMPARABLE = 0.03  # within this of the best peer's accuracy
QUICK_SECONDS = 15  # a slower peer is timed only once
LARGE_FILE_BYTES = 100_000_000
LARGE_FILE_PEERS = ("sklearn-rjieba", "fasttext-tuned")


@dataclass(frozen=True)
class Result:
    tool: str
    accuracy: float
    training: Run
    model_mb: float


def run(bench):
    accuracy = Table(
        "Accuracy on text",
        "Default settings, on each corpus's test rows, beside the best of the seven peers.",
        ("Corpus", "fenlei", "Best peer", "Its accuracy", "Fewer errors"),
    )
    speed = Table(
        "Training on text",
        "Whole processes. The peer is the fastest of those within 3 points of the best peer's accuracy. "
        "Memory and file size are set beside that peer's.",
        (*RACE, "Peak memory, MB", "Model, MB"),
    )
    gains = []
    for corpus in CORPORA:
        peers = [peer_result(bench, corpus, peer) for peer in PEERS]
        ours = own_result(bench, corpus)
        best = max(peers, key=lambda peer: peer.accuracy)
        gain = 1 - (1 - ours.accuracy) / (1 - best.accuracy)
        gains.append(gain)
        accuracy.rows.append((corpus, f"{ours.accuracy:.2%}", best.tool, f"{best.accuracy:.2%}", f"{gain:.1%}"))

        comparable = [peer for peer in peers if peer.accuracy >= best.accuracy - COMPARABLE]
        fastest = min(comparable, key=lambda peer: peer.training.seconds)
        times = race(corpus, ours=ours.training.seconds, peer=fastest.tool, theirs=fastest.training.seconds)
        memory = f"{ours.training.peak_mb:.0f} / {fastest.training.peak_mb:.0f}"
        size = f"{ours.model_mb:.1f} / {fastest.model_mb:.1f}"
        speed.rows.append((*times, memory, size))
    accuracy.rows.append(("mean", "", "", "", f"{mean(gains):.1%}"))
    yield accuracy
    yield speed
    yield predicting(bench)
    yield starting(bench)


def own_result(bench, corpus):
    train, test = bench.split(corpus)
    model = bench.scratch / f"{corpus}.fenlei"
    training = bench.fenlei("train", train, "-o", model)
    evaluation = json.loads(bench.fenlei("evaluate", model, test, "--json", repeats=1).output)
    return Result(tool="fenlei", accuracy=evaluation["accuracy"], training=training, model_mb=megabytes(model))


def peer_result(bench, corpus, peer):
    train, test = bench.split(corpus)
    model, out = bench.scratch / f"{corpus}.{peer}", bench.scratch / "out.txt"
    training = bench.text_peer("train", peer, train, model, repeats=1)
    if training.seconds < QUICK_SECONDS:
        training = bench.text_peer("train", peer, train, model)
    bench.text_peer("predict", peer, test, model, out, repeats=1)
    _, labels = bench.texts(corpus, "test")
    answers = out.read_text("utf-8").splitlines()
    accuracy = mean(answer == label for answer, label in zip(answers, labels, strict=True))
    result = Result(tool=peer, accuracy=accuracy, training=training, model_mb=megabytes(model))
    if corpus != "sogou":  # whose models predict the large file
        model.unlink()
    return result


def megabytes(path):
    return path.stat().st_size / 1e6


def predicting(bench):
    large, out = bench.scratch / "100mb.jsonl", bench.scratch / "out.jsonl"
    test = bench.unpacked("text/sogou/test.jsonl").read_bytes()
    large.write_bytes(test * ceil(LARGE_FILE_BYTES / len(test)))
    ours = bench.fenlei("predict", bench.scratch / "sogou.fenlei", large, "-o", out)
    table = Table("Predicting a large file", "Whole processes, on sogou's test rows repeated to 100 MB.", RACE)
    for peer in LARGE_FILE_PEERS:
        theirs = bench.text_peer("predict", peer, large, bench.scratch / f"sogou.{peer}", out, repeats=1)
        table.rows.append(race(f"{megabytes(large):.0f} MB", ours=ours.seconds, peer=peer, theirs=theirs.seconds))
    return table


def starting(bench):
    empty_cache = f"NUMBA_CACHE_DIR={bench.scratch / 'cache'}"
    train = "-m", "fenlei", "train", bench.unpacked("text/hotel/train.jsonl"), "-o", bench.scratch / "first.fenlei"
    show_help = sys.executable, "-m", "fenlei", "--help"
    runs = {
        "`fenlei --help`": bench.process("env", "FENLEI_LANGUAGE=en", *show_help),
        "`fenlei --help`, in Chinese": bench.process("env", "FENLEI_LANGUAGE=zh", *show_help),
        "One text, with the sogou model": bench.fenlei(
            "predict", bench.scratch / "sogou.fenlei", stdin="国足迎战日本队\n"
        ),
        "The first training, which compiles": bench.process("env", empty_cache, sys.executable, *train, repeats=1),
    }
    return Table(
        "Starting",
        "Whole processes.",
        header=("Job", "Time"),
        rows=[(job, duration(run.seconds)) for job, run in runs.items()],
    )
