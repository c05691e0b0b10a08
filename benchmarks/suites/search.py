"""Search beside bm25s: the quality of the ranking, and the time to index and to answer."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from harness import RACE, Bench, Table, race, read_jsonl

from fenlei.search import build_index

COLLECTIONS = ("cranfield", "med")
ASSUMED, JUDGED = 5, 10
QUERIES, QUERY_LENGTH = 1000, 12

Ranker = Callable[..., list[str]]  # a query and the options of `Index.search`, to all the matching ids in order


def run(bench: Bench) -> Iterator[Table]:
    yield quality(bench)
    yield speed(bench)


def quality(bench: Bench) -> Table:
    table = Table(
        "Search: mean average precision",
        f"Title and text, with each side's defaults. Judged: the first {JUDGED} hits are marked from the judgements, "
        "and only the other documents are scored. bm25s has English stop words and the Snowball stemmer; its feedback "
        "adds the mean of the unit-length BM25 vectors to the query, 1.5 times if assumed and 3 times if judged.",
        ("Collection", "Tool", "No feedback", f"First {ASSUMED} assumed relevant", "Judged, after (before)"),
    )
    for name in COLLECTIONS:
        corpus, queries = collection(bench, name)
        for tool, rank in ("fenlei", ranker(build_index(corpus))), ("bm25s", _peer_ranker(read_jsonl(corpus))):
            plain, assumed, judged, before = (f"{value:.3f}" for value in mean_precisions(rank, queries))
            table.rows.append((name, tool, plain, assumed, f"{judged} ({before})"))
    return table


def collection(bench: Bench, name: str) -> tuple[Path, list[tuple[str, set[str]]]]:
    """The documents' file, and each query with its relevant ids."""
    corpus, questions = (bench.unpacked(f"retrieval/{name}/{part}.jsonl") for part in ("corpus", "queries"))
    relevant = defaultdict(set)
    with bench.unpacked(f"retrieval/{name}/qrels.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["score"]) > 0:
                relevant[row["query-id"]].add(row["corpus-id"])
    return corpus, [(row["text"], relevant[row["_id"]]) for row in read_jsonl(questions) if relevant[row["_id"]]]


def ranker(index) -> Ranker:
    return lambda query, **options: [hit.id for hit in index.search(query, len(index), **options)]


def mean_precisions(rank: Ranker, queries: Sequence[tuple[str, set[str]]]) -> list[float]:
    """With no feedback; with assumed feedback; and on the unjudged documents, after and before judged feedback."""
    unaided, assumed, judged, before = [], [], [], []
    for query, relevant in queries:
        plain = rank(query)
        unaided.append(_average_precision(plain, relevant))
        assumed.append(_average_precision(rank(query, assume_relevant=ASSUMED), relevant))
        seen = plain[:JUDGED]
        if left := relevant - set(seen):
            good, bad = [name for name in seen if name in relevant], [name for name in seen if name not in relevant]
            after = rank(query, relevant=good, irrelevant=bad)
            judged.append(_average_precision([name for name in after if name not in seen], left))
            before.append(_average_precision(plain[JUDGED:], left))
    return [float(np.mean(column)) for column in (unaided, assumed, judged, before)]


def _average_precision(ranked: list[str], relevant: set[str]) -> float:
    places = [place for place, name in enumerate(ranked, 1) if name in relevant]
    return sum(found / place for found, place in enumerate(places, 1)) / len(relevant)


def _peer_ranker(documents: list[dict[str, str]]) -> Ranker:
    import bm25s
    import Stemmer
    from scipy.sparse import csc_matrix
    from sklearn.preprocessing import normalize

    settings = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    peer, ids = bm25s.BM25(), [row["_id"] for row in documents]
    peer.index(bm25s.tokenize([f"{row['title']} {row['text']}" for row in documents], **settings), show_progress=False)
    weights = csc_matrix((peer.scores["data"], peer.scores["indices"], peer.scores["indptr"])).tocsr()
    units = normalize(weights)

    def centroid(names):
        return units[[ids.index(name) for name in names]].mean(axis=0).A1

    def rank(query, assume_relevant=0, relevant=(), irrelevant=()):
        words = peer.get_tokens_ids(bm25s.tokenize(query, return_ids=False, **settings)[0])
        vector = normalize(np.bincount(words, minlength=weights.shape[1])[None])[0]
        if assume_relevant:
            vector += 1.5 * centroid(rank(query)[:assume_relevant])
        elif relevant:
            vector += 3 * centroid(relevant)
        return [ids[row] for row in np.argsort(-(weights @ vector), kind="stable")]

    return rank


_OURS = """
import sys
from fenlei.search import build_index
index = build_index(sys.argv[1])
print(*(" ".join(hit.id for hit in index.search(query)) for query in sys.stdin), sep="\\n")
"""
_THEIRS = """
import json, sys, bm25s, rjieba
peer = bm25s.BM25()
peer.index([rjieba.cut(json.loads(line)["text"]) for line in open(sys.argv[1], encoding="utf-8")], show_progress=False)
rows, _ = peer.retrieve([rjieba.cut(query.strip()) for query in sys.stdin], k=10, show_progress=False, n_threads=-1)
print(*(" ".join(map(str, hits + 1)) for hits in rows), sep="\\n")
"""


def speed(bench: Bench) -> Table:
    corpus = bench.unpacked("text/sogou/train.jsonl")
    texts = ["".join(row["text"].split()) for row in read_jsonl(corpus)]
    random = np.random.default_rng(0)
    sources = random.choice([row for row, text in enumerate(texts) if len(text) > 100], QUERIES, replace=False)
    queries = ""
    for row in sources:
        start = random.integers(len(texts[row]) - QUERY_LENGTH)
        queries += texts[row][start : start + QUERY_LENGTH] + "\n"
    ours = bench.python("-c", _OURS, corpus, stdin=queries)
    theirs = bench.python("-c", _THEIRS, corpus, stdin=queries)

    def found(output: str) -> str:
        lines = zip(sources, output.splitlines(), strict=True)
        return f"{np.mean([str(row + 1) in line.split() for row, line in lines]):.1%}"

    return Table(
        "Search: speed",
        f"Whole processes that read sogou's {len(texts):,} training texts, index them, and give 10 hits for each of "
        f"{QUERIES:,} queries. A query is 12 characters from a text; found is how often that text is among the hits.",
        header=(*RACE, "Found, fenlei / peer", "Peak MB, fenlei / peer"),
        rows=[
            (
                *race("Index and search", ours=ours.seconds, peer="bm25s with rjieba", theirs=theirs.seconds),
                f"{found(ours.output)} / {found(theirs.output)}",
                f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}",
            )
        ],
    )
