"""What fenlei's commands do, written with rjieba, pandas and scikit-learn.

    python peer_commands.py FUNCTION ARGUMENT...

Each function imports only what it needs, and uses all the cores where scikit-learn can.
"""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

WORDS = {"token_pattern": r"\w+", "dtype": np.float32}
COMPARED = ("rocchio", "bayes", "knn", "svm")
CLASSIFIERS = {
    "svm": ("sklearn.svm", "LinearSVC", {}),
    "bayes": ("sklearn.naive_bayes", "MultinomialNB", {"alpha": 0.01}),
    "knn": ("peer_estimators", "Neighbours", {}),
    "rocchio": ("peer_estimators", "Centroids", {}),
    "cart": ("sklearn.tree", "DecisionTreeClassifier", {}),
}


def classifier(method, jobs=-1):
    module, name, options = CLASSIFIERS[method]
    model = getattr(import_module(module), name)(**options)
    return model.set_params(n_jobs=jobs) if "n_jobs" in model.get_params() else model


def segmented(path):
    import peer_text

    texts, labels = peer_text.read_rows(path)
    return peer_text.tokenize(texts, peer_text.rjieba_words), labels


def loaded(model):
    return pickle.loads(Path(model).read_bytes())


def train(method, data, model):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(TfidfVectorizer(**WORDS, sublinear_tf=True), classifier(method))
    Path(model).write_bytes(pickle.dumps(pipeline.fit(*segmented(data))))


def predict(model, data, out):
    Path(out).write_text("\n".join(loaded(model).predict(segmented(data)[0])), "utf-8")


def evaluate(model, data):
    from sklearn.metrics import classification_report, confusion_matrix

    texts, labels = segmented(data)
    predicted = loaded(model).predict(texts)
    print(classification_report(labels, predicted), confusion_matrix(labels, predicted))


def show(model):
    vectorizer, svm = loaded(model).named_steps.values()
    print(vectorizer.get_feature_names_out()[(-svm.coef_).argsort()[:, :10]])


def features(data):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import chi2

    texts, labels = segmented(data)
    counter = CountVectorizer(**WORDS, binary=True)
    scores, _ = chi2(counter.fit_transform(texts), labels)
    print(counter.get_feature_names_out()[(-scores).argsort()[:30]])


def audit(data):
    from joblib import parallel_config
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import cross_val_predict

    texts, labels = segmented(data)
    vectors = TfidfVectorizer(**WORDS, sublinear_tf=True).fit_transform(texts)
    with parallel_config("threading"):
        print((cross_val_predict(classifier("svm"), vectors, labels, n_jobs=-1) != labels).nonzero())


def compare_pipelines(data):
    """A pipeline for each method, as in scikit-learn's guide."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    def accuracy(method):
        pipeline = make_pipeline(TfidfVectorizer(**WORDS, sublinear_tf=True), classifier(method, 1))
        return cross_val_score(pipeline, texts, labels, cv=five_folds(), n_jobs=-1).mean()

    texts, labels = segmented(data)
    print(json.dumps({method: accuracy(method) for method in COMPARED}))


def compare_counts(data):
    """Terms are counted once, and weighted once in each fold."""
    from joblib import Parallel, delayed
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    def accuracies(known, held):
        weights = TfidfTransformer(sublinear_tf=True)
        vectors, queries = weights.fit_transform(counts[known]), weights.transform(counts[held])
        return [classifier(method).fit(vectors, labels[known]).score(queries, labels[held]) for method in COMPARED]

    texts, labels = segmented(data)
    counts, labels = CountVectorizer(**WORDS).fit_transform(texts), np.array(labels)
    by_fold = Parallel(-1, prefer="threads")(delayed(accuracies)(*fold) for fold in five_folds().split(counts, labels))
    print(json.dumps(dict(zip(COMPARED, np.mean(by_fold, axis=0), strict=True))))


def five_folds():
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(5, shuffle=True, random_state=0)


def train_multilabel(data, model):
    from joblib import parallel_config
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer

    rows = [json.loads(line) for line in Path(data).read_bytes().splitlines()]
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(classifier("svm"), n_jobs=-1))
    with parallel_config("threading"):  # LIBLINEAR releases the GIL, and processes take a second to start
        pipeline.fit([row["text"] for row in rows], MultiLabelBinarizer().fit_transform(row["labels"] for row in rows))
    Path(model).write_bytes(pickle.dumps(pipeline))


def metrics(data):
    """The AUC, the average precision and Youden's cut-off, from one sorted curve. fenlei also gives their intervals."""
    import pandas as pd
    from sklearn.metrics import auc, confusion_matrix_at_thresholds

    table = pd.read_csv(data, engine="pyarrow")
    _, false, _, true, cuts = confusion_matrix_at_thresholds(table.truth.to_numpy(), table.score.to_numpy())
    false_rate, recall = false / false[-1], true / true[-1]
    average_precision = np.diff(recall, prepend=0) @ (true / (true + false))
    print(auc(false_rate, recall), average_precision, cuts[(recall - false_rate).argmax()])


def rapid_metrics(data):
    """The same, with Polars and rapidstats."""
    import polars as pl
    from rapidstats.metrics import average_precision, confusion_matrix_at_thresholds, roc_auc

    truth, score = pl.read_csv(data).select("truth", "score")
    youden = confusion_matrix_at_thresholds(truth, score, metrics=["informedness"])
    print(roc_auc(truth, score), average_precision(truth, score), youden["threshold"][youden["value"].arg_max()])


def train_folder(folder, model):
    import peer_text
    from sklearn.datasets import load_files

    files = load_files(folder, encoding="utf-8")
    peer_text.PEERS["sklearn-rjieba"].train(files.data, files.target, model)


def page_text(path):
    import trafilatura

    return trafilatura.extract(path.read_bytes()) or ""


def predict_pages(model, folder, out):
    from concurrent.futures import ProcessPoolExecutor

    import peer_text

    with ProcessPoolExecutor(peer_text.CORES) as pool:
        texts = list(pool.map(page_text, sorted(Path(folder).iterdir()), chunksize=16))
    Path(out).write_text("\n".join(peer_text.PEERS["sklearn-rjieba"].predict(texts, model)), "utf-8")


def serve(model):
    import peer_text
    from fastapi import FastAPI

    app, pipeline = FastAPI(), loaded(model)

    @app.post("/api/models/{name}/classify")
    async def classify(name: str, body: dict[str, str | list[str]]):
        texts = body.get("texts") or [body["text"]]
        return pipeline.predict([peer_text.rjieba_words(text) for text in texts]).tolist()

    listen(app)


def listen(app):
    import socket

    import uvicorn

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Ready at http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
