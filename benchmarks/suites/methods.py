"""Each text method beside scikit-learn's, through the estimators and Python."""

from functools import partial

import numpy as np
from harness import RACE, Table, duration, race, speedup
from peer_estimators import Centroids, Neighbours
from peer_text import PEERS, rjieba_words, tokenize
from sklearn.datasets import make_classification
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from sparse_dot_topn import sp_matmul_topn

import fenlei
from fenlei.engine.threads import thread_count
from fenlei.sklearn import (
    BayesClassifier,
    KNNClassifier,
    RocchioClassifier,
    SVMClassifier,
    TextClassifier,
    TextVectorizer,
)

SMALL, LARGE = "thucnews-titles", "sogou"
PAIRS = {
    "SVM": (SVMClassifier(C=1), LinearSVC()),
    "multinomial Bayes": (BayesClassifier(), MultinomialNB()),
    "complement Bayes": (BayesClassifier(kind="complement"), ComplementNB()),
    "Bernoulli Bayes": (BayesClassifier(kind="bernoulli"), BernoulliNB()),
    "kNN": (KNNClassifier(k=20), Neighbours(20, n_jobs=-1)),
    "Rocchio": (RocchioClassifier(), Centroids()),
}
# Between rows of length 1 the nearest are those of the largest cosine, and Euclidean distance has the fast search.
DENSE_PEERS = {
    "kNN": make_pipeline(Normalizer(), KNeighborsClassifier(20, algorithm="brute")),
    "Rocchio": NearestCentroid(),
}
PEER_NAMES = {Neighbours: "sparse_dot_topn", Centroids: "class means in SciPy", Pipeline: "KNeighborsClassifier"}


def name_of(peer):
    return PEER_NAMES.get(type(peer), type(peer).__name__)


def raw_texts(bench, corpus):
    """The training texts, their labels, and the test texts."""
    texts, labels = bench.texts(corpus, "train")
    queries, _ = bench.texts(corpus, "test")
    return texts, labels, queries


def vectors(bench, corpus):
    texts, labels, queries = raw_texts(bench, corpus)
    vectorizer = TextVectorizer(min_df=2)
    return vectorizer.fit_transform(texts).sorted_indices(), labels, vectorizer.transform(queries).sorted_indices()


def run(bench):
    yield neighbours(bench)
    yield estimators(bench)
    yield dense_estimators(bench)
    yield in_process(bench)
    yield text_estimators(bench)


def fit_and_predict(model, *, known, labels, queries):
    return model.fit(known, labels).predict(queries)


def own_distances(known, labels, queries):
    distances, _ = KNNClassifier(k=20).fit(known, labels).kneighbors(queries)
    return distances


def peer_similarities(known, queries):
    return sp_matmul_topn(queries, known.T.tocsr(), 20, n_threads=thread_count())


def neighbours(bench):
    table = Table(
        "Exact kNN", "The 20 nearest training rows of each test row, on the same matrices, indexing included.", RACE
    )
    for corpus in "sogou", "20ng":
        known, labels, queries = vectors(bench, corpus)
        ours, distances = bench.call(partial(own_distances, known, labels, queries))
        theirs, similarities = bench.call(partial(peer_similarities, known, queries), repeats=1)
        np.testing.assert_allclose((1 - distances).sum(axis=1), similarities.sum(axis=1).A1, atol=1e-3)
        table.rows.append(race(corpus, ours=ours, peer="sparse_dot_topn", theirs=theirs))
    return table


def estimators(bench):
    table = Table("Estimators", "Fit and predict on the same tf-idf matrices, in process.", RACE)
    for corpus in SMALL, LARGE:
        known, labels, queries = vectors(bench, corpus)
        job = partial(fit_and_predict, known=known, labels=labels, queries=queries)
        for name, (own, peer) in PAIRS.items():
            peer_is_quick = name not in ("SVM", "kNN")
            theirs, _ = bench.call(partial(job, peer), repeats=bench.repeats if peer_is_quick else 1)
            ours, _ = bench.call(partial(job, own))
            table.rows.append(race(f"{name}, {corpus}", ours=ours, peer=name_of(peer), theirs=theirs))
    return table


def dense_estimators(bench):
    table = Table(
        "Estimators on dense matrices",
        "Generated rows of four classes, in process; a fifth as many are predicted. scikit-learn's kNN does nothing "
        "until it predicts, so there fit and predict are timed together.",
        ("Job", "Peer", "Fit", "Ratio", "Predict", "Ratio", "Accuracy", "Peer's accuracy"),
    )
    for rows, columns in (500, 10), (50_000, 20), (10_000, 384):
        X, y = make_classification(rows * 6 // 5, columns, n_informative=8, n_classes=4, random_state=0)
        labels, truths = np.split(y, [rows])
        for name in "SVM", "multinomial Bayes", "Rocchio", "kNN":
            own, peer = PAIRS[name][0], DENSE_PEERS.get(name, PAIRS[name][1])
            known, queries = np.split(X - X.min() if "Bayes" in name else X, [rows])
            own_fit, _ = bench.call(partial(own.fit, known, labels))
            peer_fit, _ = bench.call(partial(peer.fit, known, labels))
            repeats = None if name == "kNN" else 100  # the first calls of under a millisecond mostly wake BLAS up
            own_predict, own_answers = bench.call(partial(own.predict, queries), repeats)
            peer_predict, peer_answers = bench.call(partial(peer.predict, queries), repeats)
            if name == "kNN":
                times = "", "", *time_and_ratio(own_fit + own_predict, peer_fit + peer_predict)
            else:
                times = *time_and_ratio(own_fit, peer_fit), *time_and_ratio(own_predict, peer_predict)
            accuracies = [f"{np.mean(answers == truths):.1%}" for answers in (own_answers, peer_answers)]
            table.rows.append((f"{name}, {rows:,} x {columns}", name_of(peer), *times, *accuracies))
    return table


def time_and_ratio(ours, theirs):
    return duration(ours), speedup(ours, theirs)


def own_training(texts, labels, queries):
    return fenlei.train(texts, labels).predict(queries).predicted


def own_classifier(texts, labels, queries):
    return TextClassifier().fit(texts, labels).predict(queries)


def own_vectorizer(texts, labels, queries):
    return TextVectorizer().fit(texts, labels).transform(queries)


def peer_classifier(texts, labels, queries):
    pipeline = make_pipeline(PEERS["sklearn-rjieba"].vectorizer(), LinearSVC())
    return pipeline.fit(tokenize(texts, rjieba_words), labels).predict(tokenize(queries, rjieba_words))


def peer_vectorizer(texts, labels, queries):
    vectorizer = PEERS["sklearn-rjieba"].vectorizer()
    return vectorizer.fit(tokenize(texts, rjieba_words), labels).transform(tokenize(queries, rjieba_words))


def in_process(bench):
    table = Table("Python", "From raw texts, in process: train with the defaults, then classify the test rows.", RACE)
    for corpus in SMALL, "hotel", "banking77", "iflytek", "csl", "shopping":
        data = raw_texts(bench, corpus)
        ours, _ = bench.call(partial(own_training, *data))
        theirs, _ = bench.call(partial(peer_classifier, *data), repeats=2)
        table.rows.append(race(corpus, ours=ours, peer="sklearn-rjieba", theirs=theirs))
    return table


def text_estimators(bench):
    table = Table("Estimators on raw texts", "Fit on the training rows, then take the test rows, in process.", RACE)
    jobs = {"TextVectorizer": (own_vectorizer, peer_vectorizer), "TextClassifier": (own_classifier, peer_classifier)}
    for corpus in SMALL, LARGE:
        data = raw_texts(bench, corpus)
        for name, (own, peer) in jobs.items():
            ours, _ = bench.call(partial(own, *data))
            theirs, _ = bench.call(partial(peer, *data), repeats=1)
            table.rows.append(race(f"{name}, {corpus}", ours=ours, peer="sklearn-rjieba", theirs=theirs))
    return table
