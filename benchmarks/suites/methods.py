"""Each text method beside scikit-learn's, through the estimators and Python."""

import sys
from functools import partial

import numpy as np
from harness import RACE, Table, duration, race
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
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
    "kNN": (KNNClassifier(k=20), KNeighborsClassifier(20, metric="cosine", n_jobs=-1)),
    "Rocchio": (RocchioClassifier(), NearestCentroid()),
}


def vectors(bench, corpus):
    (texts, labels), (queries, _) = bench.texts(corpus, "train"), bench.texts(corpus, "test")
    vectorizer = TextVectorizer(min_df=2)
    return vectorizer.fit_transform(texts).sorted_indices(), labels, vectorizer.transform(queries).sorted_indices()


def run(bench):
    sys.path.insert(0, str(bench.peers))
    yield neighbours(bench)
    yield estimators(bench)
    yield dense_estimators(bench)
    yield in_process(bench)
    yield text_estimators(bench)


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
    for corpus in SMALL, LARGE:
        known, labels, queries = vectors(bench, corpus)
        for name, (ours, peer) in PAIRS.items():
            if name == "Rocchio" and corpus == LARGE:
                continue  # NearestCentroid makes the matrix dense, which does not fit in memory

            def job(model, known=known, labels=labels, queries=queries):
                return lambda: model.fit(known, labels).predict(queries)

            theirs = bench.call(job(peer), None if "Bayes" in name else 1)[0]
            table.rows.append(race(f"{name}, {corpus}", bench.call(job(ours))[0], type(peer).__name__, theirs))
    return table


def dense_estimators(bench):
    table = Table(
        "Estimators on dense matrices",
        "Generated rows of four classes, in process; a fifth as many are predicted. scikit-learn's kNN does nothing "
        "until it predicts, so there fit and predict are timed together.",
        ("Job", "Peer", "Fit", "Ratio", "Predict", "Ratio", "Accuracy", "Peer's accuracy"),
    )
    pairs = {name: PAIRS[name] for name in ("SVM", "multinomial Bayes", "Rocchio", "kNN")}
    for rows, columns in (500, 10), (50_000, 20), (10_000, 384):
        X, y = make_classification(rows * 6 // 5, columns, n_informative=8, n_classes=4, random_state=0)
        for name, models in pairs.items():
            known, queries = np.split(X - X.min() if "Bayes" in name else X, [rows])
            fits = np.array([bench.call(partial(model.fit, known, y[:rows]))[0] for model in models])
            times, answers = zip(*(bench.call(partial(model.predict, queries)) for model in models), strict=True)
            fit, predict = (
                (duration(ours), f"{theirs / ours:.1f}x") for ours, theirs in (fits, times + fits * (name == "kNN"))
            )
            accuracies = (f"{np.mean(answer == y[rows:]):.1%}" for answer in answers)
            job, peer = f"{name}, {rows:,} x {columns}", type(models[1]).__name__
            table.rows.append((job, peer, *(("", "") if name == "kNN" else fit), *predict, *accuracies))
    return table


def in_process(bench):
    from text_peers import by_rjieba, segment

    table = Table("Python", "From raw texts, in process: train with the defaults, then classify the test rows.", RACE)
    for corpus in SMALL, "hotel", "banking77", "iflytek", "csl", "shopping":
        (texts, labels), (queries, _) = bench.texts(corpus, "train"), bench.texts(corpus, "test")

        def peer(texts=texts, labels=labels, queries=queries):
            model = make_pipeline(TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True), LinearSVC())
            return model.fit(segment(texts, by_rjieba), labels).predict(segment(queries, by_rjieba))

        ours = bench.call(lambda: fenlei.train(texts, labels).predict(queries).predicted)[0]  # noqa: B023
        table.rows.append(race(corpus, ours, "sklearn-rjieba", bench.call(peer, 2)[0]))
    return table


def text_estimators(bench):
    from text_peers import by_rjieba, segment

    table = Table("Estimators on raw texts", "Fit on the training rows, then take the test rows, in process.", RACE)
    for corpus in SMALL, LARGE:
        (texts, labels), (queries, _) = bench.texts(corpus, "train"), bench.texts(corpus, "test")
        words = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True)
        jobs = (TextVectorizer(), words, "transform"), (TextClassifier(), make_pipeline(words, LinearSVC()), "predict")

        def job(model, step, cut, texts=texts, labels=labels, queries=queries):
            return getattr(model.fit(cut(texts), labels), step)(cut(queries))

        for ours, peer, step in jobs:
            own = bench.call(partial(job, ours, step, list))[0]
            theirs = bench.call(partial(job, peer, step, partial(segment, cut=by_rjieba)), 1)[0]
            table.rows.append(race(f"{type(ours).__name__}, {corpus}", own, "sklearn-rjieba", theirs))
    return table
