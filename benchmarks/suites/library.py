"""Class trees, and tens of thousands of classes."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from harness import Table, duration, read_jsonl
from peer_text import PEERS, characters_and_words
from sklearn.svm import LinearSVC

import fenlei

LEVELS = 4
OMIKUJI = Path(__file__).parents[1] / "peer_omikuji.py"
OWN_PROGRAM = """
import json, pathlib, sys, fenlei

job, out = map(pathlib.Path, sys.argv[1:])
rows, queries = json.loads(job.read_text())
answers = fenlei.train([text for text, _ in rows], [labels for _, labels in rows]).predict(queries, top=5)
out.write_text(json.dumps([[candidate.label for candidate in answer.candidates] for answer in answers]))
"""


def rows_of(path):
    """Each text with its label or labels, from JSON Lines or from Annif's TSV."""
    if path.suffix == ".jsonl":
        return [(row["text"], row.get("labels") or row["label"]) for row in read_jsonl(path)]
    with path.open(encoding="utf-8") as lines:
        cells = [line.split("\t") for line in lines]
    return [(text, [uri.strip("<>") for uri in uris.split()]) for text, uris in cells]


def run(bench):
    yield by_level(bench)
    yield exact_numbers(bench)
    yield many_classes(bench)


def by_level(bench):
    table = Table(
        "Class trees",
        "Accuracy of the likeliest class at each level, on the test rows whose class is that deep: one fenlei model / "
        "sklearn-bigrams trained separately for that level.",
        ("Corpus", *(f"Level {level + 1}" for level in range(LEVELS))),
    )
    jobs = {
        "clc-papers": ("clc-papers", "clc", None),
        "clc-papers with the scheme": ("clc-papers", "clc", bench.unpacked("library/clc-scheme.jsonl")),
        "csl": ("csl", "path", None),
    }
    for name, (corpus, kind, scheme) in jobs.items():
        train, test = bench.split(corpus)
        model = fenlei.train(train, taxonomy=kind, scheme=scheme)
        table.rows.append((name, *level_accuracies(model, train, test)))
    return table


def level_accuracies(model, train, test):
    """A cell for each level, empty where no test row is that deep."""
    taxonomy = model.labelling.taxonomy
    train_paths = [taxonomy.path(taxonomy.labels(label)[0]) for _, label in rows_of(train)]
    test_paths = [taxonomy.path(taxonomy.labels(label)[0]) for _, label in rows_of(test)]
    ours = fenlei.evaluate(model, test)["levels"]
    vectorizer = PEERS["sklearn-bigrams"].vectorizer()
    vectors = vectorizer.fit_transform(characters_and_words(text) for text, _ in rows_of(train))
    queries = vectorizer.transform(characters_and_words(text) for text, _ in rows_of(test))
    for level in range(LEVELS):
        train_rows = [row for row, path in enumerate(train_paths) if len(path) > level]
        test_rows = [row for row, path in enumerate(test_paths) if len(path) > level]
        if not test_rows:
            yield ""
            continue
        truths = np.array([test_paths[row][level] for row in test_rows])
        peer = LinearSVC().fit(vectors[train_rows], [train_paths[row][level] for row in train_rows])
        yield f"{ours[level]['accuracy']:.1%} / {peer.score(queries[test_rows], truths):.1%}"


def exact_numbers(bench):
    table = Table(
        "Exact numbers",
        "How often the first candidate, or one of the first five, is exactly the test row's class: a class tree / a "
        "flat fenlei model of the same records. A row with several classes counts if any is found.",
        ("Corpus", "First", "Among five"),
    )
    scheme = bench.unpacked("library/clc-scheme.jsonl")
    papers = bench.split("clc-papers")
    *links, vocabulary = (bench.unpacked(f"library/annif-makupalat/{part}.tsv") for part in ("train", "test", "vocab"))
    jobs = {
        "clc-papers": (*papers, "clc", None),
        "clc-papers with the scheme": (*papers, "clc", scheme),
        "annif-makupalat": (*links, "ddc", vocabulary),
    }
    for name, (train, test, kind, scheme) in jobs.items():
        tree = fenlei.train(train, taxonomy=kind, scheme=scheme)
        texts, truths = zip(*classes_of(tree, test), strict=True)
        flat = fenlei.train(*zip(*classes_of(tree, train), strict=True))
        ours, theirs = (found_shares(model.predict(list(texts), 5), truths) for model in (tree, flat))
        table.rows.append((name, *(f"{own:.1%} / {other:.1%}" for own, other in zip(ours, theirs, strict=True))))
    return table


def classes_of(tree, path):
    """Each text with its class or classes, as the tree writes them. What is no class is left out, as in training."""
    read = tree.labelling.labels
    for text, cell in rows_of(path):
        with suppress(fenlei.InputError):
            yield text, [read(one)[0] for one in cell] if isinstance(cell, list) else read(cell)[0]


def found_shares(answers, truths):
    """Of the rows for which the first candidate is right, and of those for which any is."""
    right = [
        [candidate.label in ([truth] if isinstance(truth, str) else truth) for candidate in answer.candidates]
        for answer, truth in zip(answers, truths, strict=True)
    ]
    return np.mean([any(row[:1]) for row in right]), np.mean([any(row) for row in right])


def many_classes(bench):
    table = Table(
        "Many classes",
        "One Python process that trains and then predicts the test rows; the two commands also save and load the "
        "model. Omikuji has its defaults, on tf-idf of words.",
        ("Corpus", "Tool", "P@1", "F1@5", "Time", "Peak memory, MB"),
    )
    model, job, out = (bench.scratch / name for name in ("many.fenlei", "job.json", "many.jsonl"))
    corpora = {
        "annif-makupalat": [bench.unpacked(f"library/annif-makupalat/{part}.tsv") for part in ("train", "test")],
        "finna-titles": bench.split("finna-titles"),
    }
    for corpus, (train, test) in corpora.items():
        truths = [set(labels) for _, labels in rows_of(test)]
        runs = [bench.fenlei("train", train, "-o", model), bench.fenlei("predict", model, test, "--top", 5, "-o", out)]
        ranked = [[candidate["label"] for candidate in answer["candidates"]] for answer in read_jsonl(out)]
        table.rows.append((corpus, "fenlei, two commands", *ranking_figures(ranked, truths, runs)))

        job.write_text(json.dumps([rows_of(train), [text for text, _ in rows_of(test)]]))
        for tool, program in {"fenlei": ["-c", OWN_PROGRAM], "Omikuji": [OMIKUJI]}.items():
            runs = [bench.python(*program, job, out, repeats=2)]
            table.rows.append((corpus, tool, *ranking_figures(json.loads(out.read_text()), truths, runs)))
    return table


def ranking_figures(ranked, truths, runs):
    """P@1, F1@5, the time and the peak memory."""
    pairs = list(zip(ranked, truths, strict=True))
    precision = np.mean([bool(truth & set(best[:1])) for best, truth in pairs])
    f1 = np.mean([2 * len(truth & set(best)) / (len(best) + len(truth)) for best, truth in pairs])
    seconds, peak = sum(run.seconds for run in runs), max(run.peak_mb for run in runs)
    return f"{precision:.3f}", f"{f1:.4f}", duration(seconds), f"{peak:.0f}"
