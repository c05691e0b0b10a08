"""What fenlei's commands do, written with rjieba, pandas and scikit-learn.

    python peer_commands.py FUNCTION ARGUMENT...

Each function imports only what it needs, and uses all the cores where scikit-learn can.
"""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

WORDS = {"token_pattern": r"\w+"}
CLASSIFIERS = {
    "svm": ("sklearn.svm", "LinearSVC", {}),
    "bayes": ("sklearn.naive_bayes", "MultinomialNB", {"alpha": 0.01}),
    "knn": (
        "sklearn.neighbors",
        "KNeighborsClassifier",
        {"n_neighbors": 20, "metric": "cosine", "weights": "distance"},
    ),
    "rocchio": ("peer_centroids", "Centroids", {}),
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
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import cross_val_predict

    texts, labels = segmented(data)
    vectors = TfidfVectorizer(**WORDS, sublinear_tf=True).fit_transform(texts)
    print((cross_val_predict(classifier("svm"), vectors, labels, n_jobs=-1) != labels).nonzero())


def compare(way, data):
    """`pipelines` cross-validates a pipeline for each method, as scikit-learn's guide does; `counts` counts once."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    rows, labels = segmented(data)
    if way == "counts":
        rows = CountVectorizer(**WORDS).fit_transform(rows)
        weights = TfidfTransformer(sublinear_tf=True)
    else:
        weights = TfidfVectorizer(**WORDS, sublinear_tf=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = {
        method: cross_val_score(make_pipeline(weights, classifier(method, 1)), rows, labels, cv=folds, n_jobs=-1).mean()
        for method in ("rocchio", "bayes", "knn", "svm")
    }
    print(json.dumps(scores))


def metrics(data):
    """The AUC, the average precision and Youden's cut-off, from one sorted curve. fenlei also gives their intervals."""
    import numpy as np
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
    import socket

    import peer_text
    import uvicorn
    from fastapi import FastAPI

    app, pipeline = FastAPI(), loaded(model)

    @app.post("/api/models/{name}/classify")
    async def classify(name: str, body: dict[str, str | list[str]]):
        texts = body.get("texts") or [body["text"]]
        return pipeline.predict([peer_text.rjieba_words(text) for text in texts]).tolist()

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Ready at http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
