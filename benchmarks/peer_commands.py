"""What `fenlei compare` does, with sklearn-rjieba's vectors and scikit-learn's classifiers.

    python peer_comparison.py pipelines|counts PEERS_FOLDER DATA.jsonl

Either way the texts are segmented once and the folds run on all cores. `pipelines` cross-validates the peer's
pipeline with each classifier, as scikit-learn's guide does. `counts` also counts the words once for all of it.
"""

import json
import sys

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


class Centroids(ClassifierMixin, BaseEstimator):
    """NearestCentroid makes its matrix dense, which is far more than the memory at this size."""

    def fit(self, vectors, labels):
        self.classes_ = np.unique(labels)
        self.means_ = np.vstack([np.asarray(vectors[labels == name].mean(axis=0)) for name in self.classes_])
        return self

    def predict(self, vectors):
        return self.classes_[cosine_similarity(vectors, self.means_).argmax(axis=1)]


def main(way, peers, path):
    sys.path.insert(0, peers)
    import text_peers

    texts, labels = text_peers.read(path)
    rows, weights = (
        text_peers.segment(texts, text_peers.by_rjieba),
        TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True),
    )
    if way == "counts":
        rows, weights = CountVectorizer(token_pattern=r"\w+").fit_transform(rows), TfidfTransformer(sublinear_tf=True)
    classifiers = {
        "rocchio": Centroids(),
        "bayes": MultinomialNB(alpha=0.01),
        "knn": KNeighborsClassifier(20, metric="cosine", weights="distance"),
        "svm": LinearSVC(),
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = {
        name: cross_val_score(make_pipeline(weights, one), rows, np.array(labels), cv=folds, n_jobs=-1).mean()
        for name, one in classifiers.items()
    }
    print(json.dumps(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
