"""One text at a time: in Python, over HTTP, and under a minute of load. Everything stays on loopback."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from harness import RACE, SERVE, Bench, Table, duration, race, serving

import fenlei
from fenlei.search import build_index

CORPORA = ("thucnews-titles", "sogou")
TEXTS, CLIENTS, SOAK_SECONDS, SAMPLES = 1000, 32, 60, 6


def run(bench: Bench) -> Iterator[Table]:
    yield from latency(bench)
    yield soak(bench)


def latency(bench: Bench) -> Iterator[Table]:
    in_python = Table(
        "One text in Python",
        f"The median over {TEXTS:,} test texts, one a call. The peer is rjieba, TfidfVectorizer and LinearSVC.",
        RACE,
    )
    over_http = Table(
        "Over HTTP",
        "The same texts, from one client on a kept-alive loopback connection, whose own time is included. "
        "The peer is the same pipeline behind FastAPI and Uvicorn, and gives labels alone.",
        (*RACE, "fenlei's 99th percentile"),
    )
    for name in CORPORA:
        texts = bench.texts(name, "test")[0][:TEXTS]
        model = fenlei.load(_model(bench, name))
        pipeline = _pipeline(*bench.texts(name, "train"))
        ours = median(_times(lambda text, model=model: model.predict([text])[0], texts))
        theirs = median(_times(lambda text, pipeline=pipeline: pipeline.predict([text])[0], texts))
        in_python.rows.append(race(name, ours=ours, peer="scikit-learn pipeline", theirs=theirs))
        over_http.rows += _over_http(bench, name, texts)
    yield from (in_python, over_http)


def _over_http(bench: Bench, name: str, texts: list[str]) -> Iterator[tuple[str, ...]]:
    saved = bench.scratch / "peer.pickle"
    bench.peer("train", "svm", bench.unpacked(f"text/{name}/train.jsonl"), saved, repeats=1)
    jobs = {"one text": [{"text": text} for text in texts], f"{TEXTS:,} texts": [{"texts": texts}] * 9}

    def timed(*command: object) -> list[list[float]]:
        with serving(*command) as (address, _), closing(HTTPConnection(address)) as client:
            ask = partial(_post, client, f"models/{name}/classify")
            return [_times(lambda body: ask(**body), bodies) for bodies in jobs.values()]

    both = timed(*SERVE, _model(bench, name)), timed(*bench.peer_command("serve", saved))
    for job, ours, theirs in zip(jobs, *both, strict=True):
        slowest = duration(quantiles(ours, n=100, method="inclusive")[-1])
        yield *race(f"{job}, {name}", ours=median(ours), peer="FastAPI", theirs=median(theirs)), slowest


def soak(bench: Bench) -> Table:
    name = CORPORA[0]
    texts, index = bench.texts(name, "test")[0], bench.scratch / "titles.index"
    build_index(texts).save(index)
    calls: list[Callable[[HTTPConnection, str], Any]] = [
        *[lambda client, text: _post(client, f"models/{name}/classify", text=text)] * 5,
        lambda client, text: _post(client, f"models/{name}/classify", record={"text": text}, explain=True),
        lambda client, text: _post(client, f"models/{name}/classify", texts=[text] * 20),
        lambda client, text: _post(client, "indexes/titles/search", query=text, assume_relevant=5),
    ]
    with serving(*SERVE, _model(bench, name), index) as (address, process), ThreadPoolExecutor(CLIENTS) as pool:
        deadline = time.monotonic() + SOAK_SECONDS

        def keep_asking(number: int) -> tuple[int, int]:
            answered = errors = 0
            with closing(HTTPConnection(address, timeout=10)) as client:
                for call, text in zip(cycle(calls), cycle(texts[number::CLIENTS])):
                    if time.monotonic() > deadline:
                        break
                    try:
                        call(client, text)
                        answered += 1
                    except (OSError, HTTPException):
                        errors += 1
                        client.close()
            return answered, errors

        clients, memory = pool.map(keep_asking, range(CLIENTS)), []
        for _ in range(SAMPLES):
            time.sleep(SOAK_SECONDS / SAMPLES)
            memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024)
        answered, errors = map(sum, zip(*clients, strict=True))
    return Table(
        "The server under load",
        f"{CLIENTS} clients ask without a pause for {SOAK_SECONDS} s, on the server's own cores. Of every eight calls, "
        "five are one text, one is explained, one is 20 texts, and one is a search with feedback.",
        header=("Answers", "A second", "Errors", f"Resident MB, every {SOAK_SECONDS // SAMPLES} s"),
        rows=[(f"{answered:,}", f"{answered / SOAK_SECONDS:.0f}", errors, ", ".join(f"{size:.1f}" for size in memory))],
    )


def _model(bench: Bench, name: str) -> Path:
    path = bench.scratch / f"{name}.fenlei"
    if not path.exists():
        fenlei.train(*bench.texts(name, "train")).save(path)
    return path


def _pipeline(texts: list[str], labels: list[str]) -> Any:
    import rjieba
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(tokenizer=rjieba.cut, token_pattern=None, sublinear_tf=True)
    return make_pipeline(vectorizer, LinearSVC()).fit(texts, labels)


def _times(call: Callable[[Any], Any], inputs: list[Any]) -> list[float]:
    call(inputs[0])
    times = []
    for given in inputs:
        start = time.perf_counter()
        call(given)
        times.append(time.perf_counter() - start)
    return times


def _post(client: HTTPConnection, path: str, **body: Any) -> Any:
    client.request("POST", f"/api/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"})
    response = client.getresponse()
    if response.status != 200:
        raise HTTPException(response.read())
    return json.load(response)
