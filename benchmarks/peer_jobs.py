"""Inspecting, drift, clustering, self-training, labelling, ensembles and other tools' files, with the usual libraries.

    python peer_jobs.py FUNCTION ARGUMENT...

The suite `jobs` also calls these in its own process. Each function imports only what it needs.
"""

import json
import pickle
import sys
from pathlib import Path

import peer_text

MIN_CHARACTERS_FOR_A_POOL = 500_000  # fewer are segmented sooner than processes start


def inspect_with_polars(path):
    import polars as pl

    table = pl.read_csv(path)
    return table.schema, table.null_count(), table["label"].value_counts(), table.drop("label").n_unique()


def inspect_with_pandas(path):
    import pandas as pd

    table = pd.read_csv(path, engine="pyarrow")
    return table.dtypes, table.isna().sum(), table.label.value_counts(), table.drop(columns="label").duplicated().sum()


def segmented(texts):
    if not peer_text.is_chinese(texts):
        return texts
    if sum(map(len, texts)) < MIN_CHARACTERS_FOR_A_POOL:
        return list(map(peer_text.rjieba_words, texts))
    return peer_text.tokenize(texts, peer_text.rjieba_words)


def tfidf(**options):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True, **options)


def label_studio(path):
    tasks = json.loads(Path(path).read_bytes())
    labels = [task["annotations"][0]["result"][0]["value"]["choices"][0] for task in tasks]
    return [task["data"]["text"] for task in tasks], labels


def doccano(path):
    return columns(path, "text", "label")


def annif(path):
    return columns(path, "text", "subject_uris")


def orange(path):
    return columns(path, "text", "label", separator="\t", skip_rows_after_header=2)


def columns(path, text, label, **options):
    import polars as pl

    table = pl.read_csv(path, columns=[text, label], **options)
    return table[text].to_list(), table[label].to_list()


def ris(path):
    import rispy

    entries = rispy.load(Path(path), encoding="utf-8")
    return [entry["title"] for entry in entries], [entry["call_number"] for entry in entries]


def hugging_face(path):
    import polars as pl

    names = json.loads(pl.read_parquet_metadata(path)["huggingface"])["info"]["features"]["label"]["names"]
    table = pl.read_parquet(path)
    return table["text"].to_list(), [names[number] for number in table["label"]]


def lines(path):
    rows = [line.split(" ", 1) for line in Path(path).read_text("utf-8").splitlines()]
    return [text for _, text in rows], [label for label, _ in rows]


def train(reader, path, model):
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    texts, labels = globals()[reader](path)
    peer_text.save_pickle(make_pipeline(tfidf(), LinearSVC()).fit(segmented(texts), labels), model)


def save_baseline(data, model):
    """A pipeline of most rows, with its scores for the others."""
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    texts, labels = peer_text.read_rows(data)
    known, held, known_labels, _ = train_test_split(segmented(texts), labels, test_size=0.2, random_state=0)
    pipeline = make_pipeline(tfidf(), LinearSVC()).fit(known, known_labels)
    peer_text.save_pickle((pipeline, pipeline.decision_function(held)), model)


def drift(model, data):
    pipeline, before = peer_text.load_pickle(model)
    return differ(before, pipeline.decision_function(segmented(peer_text.read_rows(data)[0])))


def differ(before, now):
    """A chi-squared test of the answers, and a Kolmogorov-Smirnov test of their scores."""
    import numpy as np
    from scipy.stats import chi2_contingency, ks_2samp

    counts = [np.bincount(scores.argmax(axis=1), minlength=scores.shape[1]) + 1 for scores in (before, now)]
    return bool(min(chi2_contingency(counts).pvalue, ks_2samp(before.max(axis=1), now.max(axis=1)).pvalue) < 0.005)


def discover(kind, data, count):
    """Each text's group, and each group's heaviest terms."""
    import numpy as np
    from sklearn import cluster

    vectorizer = tfidf(min_df=2, stop_words="english", dtype=np.float32)
    vectors = vectorizer.fit_transform(segmented(peer_text.read_rows(data)[0]))
    means = getattr(cluster, kind)(int(count), random_state=0).fit(vectors)
    return means.labels_, vectorizer.get_feature_names_out()[np.argpartition(-means.cluster_centers_, 8)[:, :8]]


def self_training(learner):
    """Of six set-ups that were tried, Bayes is the most accurate on short texts, and SGD on long ones."""
    from sklearn.linear_model import SGDClassifier
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.semi_supervised import SelfTrainingClassifier

    if learner == "Bayes":
        return SelfTrainingClassifier(MultinomialNB(alpha=0.01), threshold=0.9)
    return SelfTrainingClassifier(SGDClassifier("modified_huber", class_weight="balanced", n_jobs=-1, random_state=0))


def self_train(learner, data, pool, model):
    import numpy as np
    from sklearn.pipeline import make_pipeline

    (texts, labels), (others, _) = peer_text.read_rows(data), peer_text.read_rows(pool)
    pipeline = make_pipeline(tfidf(min_df=2), self_training(learner))
    pipeline.fit(segmented(texts + others), np.array(labels + [-1] * len(others), object))
    peer_text.save_pickle(pipeline, model)


class MarginSampling:
    """The pool is made into vectors once. Each round fits again, and offers the rows with the narrowest margins."""

    def __init__(self, pool, *, self_trains):
        self.vectorizer, self.labels, self.self_trains = tfidf(min_df=2), {}, self_trains
        self.vectors = self.vectorizer.fit_transform(segmented(peer_text.read_rows(pool)[0]))

    def next(self, count):
        import numpy as np
        from sklearn.svm import LinearSVC

        rows, size = list(self.labels), self.vectors.shape[0]
        if self.self_trains:
            labels = np.array([self.labels.get(row, -1) for row in range(size)], object)
            self.model = self_training("Bayes").fit(self.vectors, labels)
            scores = self.model.predict_proba(self.vectors)
        else:
            self.model = LinearSVC(class_weight="balanced").fit(self.vectors[rows], list(self.labels.values()))
            scores = self.model.decision_function(self.vectors)
        second, first = np.partition(scores, -2)[:, -2:].T
        first[rows] = np.inf
        return np.argsort(first - second)[:count].tolist()

    def predict(self, texts):
        return self.model.predict(self.vectorizer.transform(segmented(texts)))


def serve_labelling(pool):
    """It fits LinearSVC again after each answer, at fenlei's addresses."""
    from fastapi import FastAPI
    from peer_commands import listen

    app, sampler = FastAPI(), MarginSampling(pool, self_trains=False)

    @app.post("/api/next")
    async def next_row():
        can_learn = len(set(sampler.labels.values())) > 2
        return {"row": {"id": 1 + (sampler.next(1)[0] if can_learn else len(sampler.labels))}}

    @app.post("/api/answer")
    async def answer(body: dict):
        sampler.labels[body["id"] - 1] = body["labels"][0]
        return await next_row()

    listen(app)


def table(path):
    """Of numbers, with the labels."""
    import polars as pl

    cells = pl.read_csv(path)
    return cells.drop("label").cast(pl.Float32).to_numpy(order="c"), cells["label"].to_numpy()


def forest(data, model):
    from sklearn.ensemble import RandomForestClassifier

    peer_text.save_pickle(RandomForestClassifier(n_jobs=-1, random_state=0).fit(*table(data)), model)


def lightgbm(data, model):
    from lightgbm import LGBMClassifier

    peer_text.save_pickle(LGBMClassifier(verbosity=-1).fit(*table(data)), model)


def lightgbm_stopping_early(data, model):
    from lightgbm import LGBMClassifier, early_stopping
    from sklearn.model_selection import train_test_split

    X, held, y, truth = train_test_split(*table(data), test_size=0.2, random_state=0)
    booster = LGBMClassifier(n_estimators=1000, verbosity=-1)
    booster.fit(X, y, eval_X=held, eval_y=truth, callbacks=[early_stopping(20, verbose=False)])
    peer_text.save_pickle(booster, model)


def predict_table(model, data, out):
    Path(out).write_text("\n".join(map(str, peer_text.load_pickle(model).predict(table(data)[0]).tolist())))


def serve(path):
    """A model of texts with its baseline, or one of a table, at fenlei's addresses."""
    from tempfile import NamedTemporaryFile

    import numpy as np
    from fastapi import FastAPI, UploadFile
    from peer_commands import listen

    app, model, recent = FastAPI(), pickle.loads(Path(path).read_bytes()), []
    if isinstance(model, tuple):
        model, before = model
    else:
        model.set_params(n_jobs=1)  # for a request's few rows, threads cost more than they save

    @app.post("/api/models/{name}/classify")
    async def classify(body: dict):
        if "records" in body:
            return model.predict(np.array([list(row.values()) for row in body["records"]], np.float32)).tolist()
        recent[:] = [model.decision_function(segmented(body["texts"]))]
        return model.classes_[recent[0].argmax(axis=1)].tolist()

    @app.post("/api/models/{name}/classify-file")
    async def classify_file(file: UploadFile):
        with NamedTemporaryFile() as saved:
            Path(saved.name).write_bytes(await file.read())
            texts, _ = globals()[Path(file.filename).stem](saved.name)
        return model.predict(segmented(texts)).tolist()

    @app.get("/health")
    async def health():
        return differ(before, recent[0])

    listen(app)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
