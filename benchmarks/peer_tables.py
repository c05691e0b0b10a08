"""Each method on a CSV table whose last column is the label, with pandas and scikit-learn.

    python peer_tables.py train   METHOD TRAIN.csv MODEL
    python peer_tables.py predict MODEL  TEST.csv  OUT.csv

Arrow reads the file, numbers are taken in 32 bits, and each method imports and prepares only what it needs.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler


def split(table):
    """The numbers and the categories."""
    return table.select_dtypes("number").to_numpy(np.float32), table.select_dtypes(exclude="number")


class Encoded:
    """A classifier of the numbers, which may be scaled, beside the encoded categories."""

    def __init__(self, classifier, encoder, scaler=None):
        self.classifier, self.encoder, self.scaler = classifier, encoder, scaler

    def matrix(self, table, step):
        numbers, categories = split(table)
        numbers = getattr(self.scaler, step)(numbers) if self.scaler else numbers
        return np.hstack([numbers, getattr(self.encoder, step)(categories)]) if categories.shape[1] else numbers

    def fit(self, table, labels):
        self.classifier.fit(self.matrix(table, "fit_transform"), labels)

    def predict(self, table):
        return self.classifier.predict(self.matrix(table, "transform"))


class MixedBayes:
    """Normal curves for numbers, and counts for categories and for columns of 0 and 1."""

    def parts(self, table):
        """Those that have any columns."""
        numbers, categories = split(table)
        codes = self.encoder.transform(categories) + 1 if categories.size else categories  # 0 is a new value
        parts = {"amounts": numbers[:, ~self.is_flag], "flags": numbers[:, self.is_flag], "categories": codes}
        return {name: part for name, part in parts.items() if part.size}

    def fit(self, table, labels):
        from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

        models = {"amounts": GaussianNB(), "flags": BernoulliNB(binarize=None), "categories": CategoricalNB()}
        numbers, categories = table.select_dtypes("number"), table.select_dtypes(exclude="number")
        self.is_flag = ((numbers.min() == 0) & (numbers.max() == 1)).to_numpy()
        self.encoder = ordinal().fit(categories) if categories.size else None
        self.models = {name: models[name].fit(part, labels) for name, part in self.parts(table).items()}
        some_model = next(iter(self.models.values()))
        self.classes, self.log_priors = some_model.classes_, np.log(some_model.class_count_ / len(labels))

    def predict(self, table):
        parts = self.parts(table)
        logs = sum(model.predict_joint_log_proba(parts[name]) - self.log_priors for name, model in self.models.items())
        return self.classes[(logs + self.log_priors).argmax(axis=1)]


def ordinal():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, dtype=np.float32)


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)


def svm():
    from sklearn.svm import LinearSVC

    return Encoded(LinearSVC(), one_hot(), StandardScaler(copy=False))


def bayes():
    return MixedBayes()


def rocchio():
    """With priors, it measures in deviations within the classes by itself."""
    from sklearn.neighbors import NearestCentroid

    return Encoded(NearestCentroid(priors="empirical"), one_hot())


def inverse_squares(distances):
    return 1 / (distances**2 + 1e-6)


def knn():
    """Euclidean distance has scikit-learn's fast search, which the cosine has not."""
    from sklearn.neighbors import KNeighborsClassifier

    return Encoded(KNeighborsClassifier(20, weights=inverse_squares, n_jobs=-1), one_hot(), StandardScaler(copy=False))


def cart():
    from sklearn.tree import DecisionTreeClassifier

    return Encoded(DecisionTreeClassifier(), ordinal())


def train(method, data, path):
    table, model = pd.read_csv(data, engine="pyarrow"), globals()[method]()
    model.fit(table.iloc[:, :-1], table.iloc[:, -1].to_numpy())
    with Path(path).open("wb") as file:
        pickle.dump(model, file, protocol=5)


def predict(path, data, out):
    with Path(path).open("rb") as file:
        model = pickle.load(file)
    pd.Series(model.predict(pd.read_csv(data, engine="pyarrow").iloc[:, :-1])).to_csv(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
