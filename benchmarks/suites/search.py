"""Search beside bm25s: the quality of the ranking, and the time to index and to answer."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from harness import RACE, Bench, Table, race

from fenlei.search import build_index

COLLECTIONS = ("cranfield", "med")
ASSUMED, JUDGED, QUERIES = 5, 10, 1000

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
        for tool, rank in ("fenlei", ranker(build_index(corpus))), ("bm25s", _peer_ranker(_rows(corpus))):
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
    return corpus, [(row["text"], relevant[row["_id"]]) for row in _rows(questions) if relevant[row["_id"]]]


def ranker(index) -> Ranker:
    return lambda query, **options: [hit.id for hit in index.search(query, len(index), **options)]


def mean_precisions(rank: Ranker, queries: Sequence[tuple[str, set[str]]]) -> list[float]:
    """With no feedback; with assumed feedback; and on the unjudged documents, after and before judged feedback."""
    columns: list[list[float]] = [[], [], [], []]
    for query, relevant in queries:
        plain = rank(query)
        columns[0].append(_average_precision(plain, relevant))
        columns[1].append(_average_precision(rank(query, assume_relevant=ASSUMED), relevant))
        seen = plain[:JUDGED]
        if left := relevant - set(seen):
            good, bad = [name for name in seen if name in relevant], [name for name in seen if name not in relevant]
            after = rank(query, relevant=good, irrelevant=bad)
            columns[2].append(_average_precision([name for name in after if name not in seen], left))
            columns[3].append(_average_precision(plain[JUDGED:], left))
    return [float(np.mean(column)) for column in columns]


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

    def rank(query, assume_relevant=0, relevant=(), irrelevant=()):
        words = peer.get_tokens_ids(bm25s.tokenize(query, return_ids=False, **settings)[0])
        vector = normalize(np.bincount(words, minlength=weights.shape[1])[None])[0]
        if marked := rank(query)[:assume_relevant] if assume_relevant else relevant:
            vector += (1.5 if assume_relevant else 3) * units[[ids.index(name) for name in marked]].mean(axis=0).A1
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
    texts, random = ["".join(row["text"].split()) for row in _rows(corpus)], np.random.default_rng(0)
    sources = random.choice([row for row, text in enumerate(texts) if len(text) > 100], QUERIES, replace=False)
    queries = "".join(texts[row][random.integers(len(texts[row]) - 12) :][:12] + "\n" for row in sources)
    ours = bench.python("-c", _OURS, corpus, stdin=queries)
    theirs = bench.python("-c", _THEIRS, corpus, stdin=queries)

    def found(output: str) -> str:
        lines = zip(sources, output.splitlines(), strict=True)
        return f"{np.mean([str(row + 1) in line.split() for row, line in lines]):.1%}"

    return Table(
        "Search: speed",
        f"Whole processes that read sogou's {len(texts):,} training texts, index them, and give 10 hits for each of "
        f"{QUERIES:,} queries. A query is 12 characters from a text; found is how often that text is among the hits.",
        (*RACE, "Found, fenlei / peer", "Peak MB, fenlei / peer"),
        [
            (
                *race("Index and search", ours.seconds, "bm25s with rjieba", theirs.seconds),
                f"{found(ours.output)} / {found(theirs.output)}",
                f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}",
            )
        ],
    )


def _rows(path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
