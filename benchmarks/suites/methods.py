"""Each text method beside scikit-learn's, through the estimators, Python and the command line."""

import json
import sys

import numpy as np
from harness import RACE, Table, race
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sparse_dot_topn import sp_matmul_topn

import fenlei
from fenlei.engine.threads import thread_count
from fenlei.sklearn import BayesClassifier, KNNClassifier, RocchioClassifier, SVMClassifier, TextVectorizer

SMALL, LARGE = "thucnews-titles", "sogou"
WHOLE_PROCESS = """
import pickle, sys
sys.path.insert(0, sys.argv[1])
import text_peers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.{} import {} as Classifier

texts, labels = text_peers.read(sys.argv[2])
model = make_pipeline(TfidfVectorizer(token_pattern=r"\\w+", sublinear_tf=True), Classifier())
pickle.dump(model.fit(text_peers.segment(texts, text_peers.by_rjieba), labels), open(sys.argv[3], "wb"))
"""


def read(bench, corpus, part):
    with bench.unpacked(f"text/{corpus}/{part}.jsonl").open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def vectors(bench, corpus):
    (texts, labels), (queries, _) = read(bench, corpus, "train"), read(bench, corpus, "test")
    vectorizer = TextVectorizer(min_df=2)
    return vectorizer.fit_transform(texts).sorted_indices(), labels, vectorizer.transform(queries).sorted_indices()


def run(bench):
    yield neighbours(bench)
    yield estimators(bench)
    yield in_process(bench)
    yield commands(bench)


def neighbours(bench):
    table = Table(
        "Exact kNN", "The 20 nearest training rows of each test row, on the same matrices, indexing included.", RACE
    )
    for corpus in "sogou", "20ng":
        known, labels, queries = vectors(bench, corpus)
        ours, (distances, _) = bench.call(lambda: KNNClassifier(k=20).fit(known, labels).kneighbors(queries))  # noqa: B023
        theirs, found = bench.call(lambda: sp_matmul_topn(queries, known.T.tocsr(), 20, n_threads=thread_count()), 1)  # noqa: B023
        np.testing.assert_allclose((1 - distances).sum(axis=1), found.sum(axis=1).A1, atol=1e-3)
        table.rows.append(race(corpus, ours, "sparse_dot_topn", theirs))
    return table


def estimators(bench):
    table = Table("Estimators", "Fit and predict on the same tf-idf matrices, in process.", RACE)
    pairs = {
        "SVM": (SVMClassifier(C=1), LinearSVC()),
        "multinomial Bayes": (BayesClassifier(), MultinomialNB()),
        "complement Bayes": (BayesClassifier(kind="complement"), ComplementNB()),
        "Bernoulli Bayes": (BayesClassifier(kind="bernoulli"), BernoulliNB()),
        "kNN": (KNNClassifier(k=20), KNeighborsClassifier(20, metric="cosine", n_jobs=-1)),
        "Rocchio": (RocchioClassifier(), NearestCentroid()),
    }
    for corpus in SMALL, LARGE:
        known, labels, queries = vectors(bench, corpus)
        for name, (ours, peer) in pairs.items():
            if name == "Rocchio" and corpus == LARGE:
                continue  # NearestCentroid makes the matrix dense, which does not fit in memory

            def job(model, known=known, labels=labels, queries=queries):
                return lambda: model.fit(known, labels).predict(queries)

            theirs = bench.call(job(peer), None if "Bayes" in name else 1)[0]
            table.rows.append(race(f"{name}, {corpus}", bench.call(job(ours))[0], type(peer).__name__, theirs))
    return table


def in_process(bench):
    sys.path.insert(0, str(bench.peers))
    from text_peers import by_rjieba, segment

    table = Table("Python", "From raw texts, in process: train with the defaults, then classify the test rows.", RACE)
    for corpus in SMALL, "hotel", "banking77", "iflytek", "csl", "shopping":
        (texts, labels), (queries, _) = read(bench, corpus, "train"), read(bench, corpus, "test")

        def peer(texts=texts, labels=labels, queries=queries):
            model = make_pipeline(TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True), LinearSVC())
            return model.fit(segment(texts, by_rjieba), labels).predict(segment(queries, by_rjieba))

        ours = bench.call(lambda: fenlei.train(texts, labels).predict(queries).predicted)[0]  # noqa: B023
        table.rows.append(race(corpus, ours, "sklearn-rjieba", bench.call(peer, 2)[0]))
    return table


def commands(bench):
    table = Table("Training the other methods", "Whole processes, beside rjieba with scikit-learn's classifier.", RACE)
    peers = {"bayes": ("naive_bayes", "MultinomialNB"), "knn": ("neighbors", "KNeighborsClassifier")}
    for corpus in SMALL, LARGE:
        train, saved = bench.unpacked(f"text/{corpus}/train.jsonl"), bench.scratch / "method"
        for method, peer in peers.items():
            ours = bench.fenlei("train", train, "-o", saved, "--method", method).seconds
            theirs = bench.python("-c", WHOLE_PROCESS.format(*peer), bench.peers, train, saved, repeats=1).seconds
            table.rows.append(race(f"{method}, {corpus}", ours, peer[1], theirs))
    return table
