"""Class trees, and tens of thousands of classes."""

import json
import sys
from pathlib import Path

import numpy as np
from harness import Table, duration
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import fenlei

LEVELS = 4


def rows_of(path):
    with path.open(encoding="utf-8") as lines:
        if path.suffix == ".jsonl":
            return [(row["text"], row.get("labels") or row["label"]) for row in map(json.loads, lines)]
        return [(text, [uri[1:-1] for uri in uris.split()]) for text, uris in (line.split("\t") for line in lines)]


def run(bench):
    yield by_level(bench)
    yield many_classes(bench)


def by_level(bench):
    sys.path.insert(0, str(bench.peers))
    from text_peers import by_unit

    table = Table(
        "Class trees",
        "Accuracy of the best candidate at each level, on the test rows whose class is that deep: one fenlei model / "
        "sklearn-bigrams trained separately for that level.",
        ("Corpus", *(f"Level {level + 1}" for level in range(LEVELS))),
    )
    scheme = bench.unpacked("library/clc-scheme.jsonl")
    jobs = [("clc-papers", "clc", None), ("clc-papers", "clc", scheme), ("csl", "path", None)]
    for corpus, kind, scheme in jobs:
        train, test = (bench.unpacked(f"text/{corpus}/{part}.jsonl") for part in ("train", "test"))
        model = fenlei.train(train, taxonomy=kind, scheme=scheme)
        tree = model.labelling.taxonomy
        known, asked = ([tree.path(tree.labels(label)[0]) for _, label in rows_of(path)] for path in (train, test))
        # Reversed, so that each level is left with its likeliest candidate.
        ours = [
            {len(tree.path(label)): label for label, *_ in answer.candidates[::-1]}
            for answer in model.predict(test, 500)
        ]
        vectorizer = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        vectors = vectorizer.fit_transform(by_unit(text) for text, _ in rows_of(train))
        queries = vectorizer.transform(by_unit(text) for text, _ in rows_of(test))
        cells = []
        for level in range(min(LEVELS, max(map(len, asked)))):
            rows, deep = ([row for row, path in enumerate(paths) if len(path) > level] for paths in (known, asked))
            truth = np.array([asked[row][level] for row in deep])
            theirs = LinearSVC().fit(vectors[rows], [known[row][level] for row in rows]).predict(queries[deep])
            cells.append(
                f"{np.mean(truth == [ours[row].get(level + 1) for row in deep]):.1%} / {np.mean(truth == theirs):.1%}"
            )
        table.rows.append((corpus + " with the scheme" * bool(scheme), *cells, *[""] * (LEVELS - len(cells))))
    return table


def many_classes(bench):
    table = Table(
        "Many classes",
        "Whole processes that train and then predict the test rows. Omikuji has its defaults, on tf-idf of words.",
        ("Corpus", "Tool", "P@1", "F1@5", "Time", "Peak memory, MB"),
    )
    model, out = bench.scratch / "many.fenlei", bench.scratch / "many.jsonl"
    for corpus, pattern in ("annif-makupalat", "library/{}/{}.tsv"), ("finna-titles", "text/{}/{}.jsonl"):
        train, test = (bench.unpacked(pattern.format(corpus, part)) for part in ("train", "test"))
        truths = [set(labels) for _, labels in rows_of(test)]

        def add(tool, runs, ranked, corpus=corpus, truths=truths):
            pairs = list(zip(ranked, truths, strict=True))
            first = np.mean([bool(truth & set(best[:1])) for best, truth in pairs])
            five = np.mean([2 * len(truth & set(best)) / (len(best) + len(truth)) for best, truth in pairs])
            seconds, peak = sum(run.seconds for run in runs), max(run.peak_mb for run in runs)
            table.rows.append((corpus, tool, f"{first:.3f}", f"{five:.4f}", duration(seconds), f"{peak:.0f}"))

        runs = bench.fenlei("train", train, "-o", model), bench.fenlei("predict", model, test, "--top", 5, "-o", out)
        answers = map(json.loads, out.read_text("utf-8").splitlines())
        add("fenlei", runs, [[candidate["label"] for candidate in answer["candidates"]] for answer in answers])
        (job := bench.scratch / "job.json").write_text(
            json.dumps([rows_of(train), [text for text, _ in rows_of(test)]])
        )
        run = bench.python(Path(__file__).parents[1] / "peer_omikuji.py", job, out, repeats=1)
        add("Omikuji", [run], json.loads(out.read_text()))
    return table
