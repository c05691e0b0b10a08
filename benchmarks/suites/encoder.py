"""The pretrained encoder, beside sentence-transformers and SetFit on the same checkpoints.

Those two need PyTorch. Install them in an environment of their own, and name its interpreter in PEER_PYTHON.
Accuracy is measured with the user's cache of embeddings, and every time with an empty one.
"""

import json
import os
import random
import resource
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from harness import RACE, Table, duration, race, read_jsonl, speedup
from peer_text import PEERS
from suites import search
from suites.text import peer_result

import fenlei
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.graph import Network
from fenlei.features.embedding.language import ENGLISH, FOR_CLASSIFYING, MULTILINGUAL
from fenlei.features.embedding.standardiser import unit_length
from fenlei.features.embedding.tokenizer import Tokenizer

CHINESE = FOR_CLASSIFYING["chinese"]
CORPORA = ("thucnews-titles", "banking77", "hotel", "csl", "iflytek")
HEADLINES = "thucnews-titles"
SHOTS, SEEDS = 10, 5
# SetFit's paper takes 20 pairs of each kind for a text. banking77's 770 texts get 5, and still twice the steps.
SETFIT = ((HEADLINES, CHINESE, 20), ("banking77", ENGLISH, 5))
COMPARED = (
    (CHINESE, HEADLINES),
    (ENGLISH, "banking77"),
    (MULTILINGUAL, HEADLINES),
    ("FacebookAI/xlm-roberta-base", HEADLINES),
)
COMPARED_TEXTS = 50
PEER_TYPES = ("float32", "bfloat16")


def run(bench):
    yield accuracy(bench)
    yield searching(bench)
    if "PEER_PYTHON" not in os.environ:
        print("PEER_PYTHON is not set, so the peers that need PyTorch are left out.", file=sys.stderr)
        return
    yield agreement(bench)
    yield few_labels(bench)
    yield Table(
        "The encoder: speed",
        f"Whole processes with an empty cache, on {HEADLINES}' 10,000 training and 10,000 test rows. Both sides run "
        "bert-base-chinese. The peer is sentence-transformers with a logistic regression, in its default 32 bits and "
        "in bfloat16, which is faster only on processors that have it.",
        (*RACE, "Peak MB, fenlei / peer", "Accuracy, fenlei / peer"),
        [*training(bench), *predicting(bench)],
    )


def peer(bench, *arguments):
    script = Path(__file__).parents[1] / "peer_encoder.py"
    return bench.process(os.environ["PEER_PYTHON"], script, *arguments, repeats=1)


def with_empty_cache(bench, *arguments):
    cache = f"FENLEI_CACHE={tempfile.mkdtemp(dir=bench.scratch)}"
    return bench.process("env", cache, sys.executable, "-m", "fenlei", *arguments, repeats=1)


def share_right(answers, bench, corpus):
    _, labels = bench.texts(corpus, "test")
    return mean(answer == label for answer, label in zip(answers, labels, strict=True))


def accuracy_of(model, bench, corpus):
    return share_right(model.predict(bench.split(corpus)[1]).predicted, bench, corpus)


def accuracy(bench):
    table = Table(
        "The encoder: accuracy",
        "With --encoder auto, on each corpus's test rows, beside the best of the seven text peers. Encoded is the "
        "share of the validation rows that the terms left in doubt.",
        ("Corpus", "With the encoder", "Encoded", "Without", "Best peer", "Fewer errors than the peer"),
    )
    gains = []
    for corpus in CORPORA:
        train, _ = bench.split(corpus)
        model = fenlei.train(train, encoder="auto")
        ours, without = accuracy_of(model, bench, corpus), accuracy_of(fenlei.train(train), bench, corpus)
        theirs = max(peer_result(bench, corpus, name).accuracy for name in PEERS)
        gains.append(1 - (1 - ours) / (1 - theirs))
        encoded = f"{model.summary['encoder'].get('encoded_share', 0):.0%}"
        table.rows.append((corpus, f"{ours:.2%}", encoded, f"{without:.2%}", f"{theirs:.2%}", f"{gains[-1]:.1%}"))
    table.rows.append(("mean", "", "", "", "", f"{mean(gains):.1%}"))
    return table


def searching(bench):
    table = Table(
        "The encoder: search",
        "Mean average precision, measured as for search without it. The blend was chosen on every second query, "
        "so the others are also shown alone.",
        ("Collection", "Index", "No feedback", "The other queries", "First 5 assumed", "Judged, after (before)"),
    )
    for name in search.COLLECTIONS:
        corpus, queries = search.collection(bench, name)
        for encoder in None, "auto":
            rank = search.ranker(fenlei.index(corpus, encoder=encoder))
            plain, assumed, judged, before = (f"{value:.3f}" for value in search.mean_precisions(rank, queries))
            others = f"{search.mean_precisions(rank, queries[1::2])[0]:.3f}"
            table.rows.append((name, "blended" if encoder else "BM25", plain, others, assumed, f"{judged} ({before})"))
    return table


def agreement(bench, compared=COMPARED):
    table = Table(
        "The encoder: agreement",
        f"The lowest cosine between our vector and sentence-transformers', over {COMPARED_TEXTS} short texts.",
        ("Checkpoint", "In 32 bits", "In 8 bits, as used"),
    )
    sample, out = bench.scratch / "sample.jsonl", bench.scratch / "vectors.npy"
    for name, corpus in compared:
        texts = [text.lower() for text in bench.texts(corpus, "train")[0][::100][:COMPARED_TEXTS]]
        sample.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        peer(bench, "vectors", name, sample, out)
        encoder = Encoder.open(name)
        tokenizer = Tokenizer(encoder.checkpoint())
        network = Network(encoder.checkpoint(), encoder.layers[-1:], quantised=False)
        exact = np.array([network.mean_states(np.array(tokenizer.passages(text, 1)))[0, 0] for text in texts])
        ours = exact, encoder.embed(texts)[:, -1].astype(float)
        cosines = [(unit_length(vectors) * unit_length(np.load(out))).sum(axis=1) for vectors in ours]
        table.rows.append((name, *(f"{values.min():.5f}" for values in cosines)))
    return table


def few_rows(bench, corpus, seed):
    """A file with SHOTS training rows of each class."""
    by_label, draw = defaultdict(list), random.Random(seed)
    for row in read_jsonl(bench.split(corpus)[0]):
        by_label[row["label"]].append(json.dumps(row) + "\n")
    path = bench.scratch / f"{corpus}.few.jsonl"
    path.write_text("".join(line for label in sorted(by_label) for line in draw.sample(by_label[label], SHOTS)))
    return path


def few_labels(bench):
    table = Table(
        "The encoder: few labels",
        f"{SHOTS} random labels a class. SetFit gets the first of {SEEDS} draws. Times are the processor seconds of a "
        "whole process up to the end of training, with an empty cache.",
        ("Corpus", "fenlei", "SetFit", f"fenlei, {SEEDS} draws", "Without the encoder", "Time", "SetFit's", "Ratio"),
    )
    for corpus, checkpoint, pairs in SETFIT:
        ours, without = [], []
        for seed in range(SEEDS):
            rows = few_rows(bench, corpus, seed)
            ours.append(accuracy_of(fenlei.train(rows, encoder="auto"), bench, corpus))
            without.append(accuracy_of(fenlei.train(rows), bench, corpus))
        rows, start = few_rows(bench, corpus, seed=0), children_seconds()
        with_empty_cache(bench, "train", rows, "-o", bench.scratch / "few.fenlei", "--encoder", "auto")
        seconds = children_seconds() - start
        setfit = peer(bench, "setfit", checkpoint, rows, bench.split(corpus)[1], pairs)
        theirs = json.loads(setfit.output.splitlines()[-1])
        shares = (f"{share:.1%}" for share in (ours[0], theirs["accuracy"], mean(ours), mean(without)))
        times = duration(seconds), duration(theirs["cpu_seconds"]), speedup(seconds, theirs["cpu_seconds"])
        table.rows.append((corpus, *shares, *times))
    return table


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def training(bench):
    train, _ = bench.split(HEADLINES)
    ours = with_empty_cache(bench, "train", train, "-o", bench.scratch / "encoder.fenlei", "--encoder", "auto")
    for dtype in PEER_TYPES:
        theirs = peer(bench, "train", CHINESE, train, bench.scratch / dtype, dtype)
        yield *timed("Train", ours, theirs, dtype=dtype), ""


def predicting(bench):
    (_, test), out = bench.split(HEADLINES), bench.scratch / "out.jsonl"
    ours = with_empty_cache(bench, "predict", bench.scratch / "encoder.fenlei", test, "-o", out)
    our_accuracy = share_right([row["predicted"] for row in read_jsonl(out)], bench, HEADLINES)
    for dtype in PEER_TYPES:
        theirs = peer(bench, "predict", CHINESE, test, bench.scratch / dtype, dtype)
        their_accuracy = share_right(theirs.output.splitlines(), bench, HEADLINES)
        yield *timed("Predict", ours, theirs, dtype=dtype), f"{our_accuracy:.2%} / {their_accuracy:.2%}"


def timed(job, ours, theirs, *, dtype):
    times = race(job, ours=ours.seconds, peer=f"sentence-transformers, {dtype}", theirs=theirs.seconds)
    return *times, f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}"
