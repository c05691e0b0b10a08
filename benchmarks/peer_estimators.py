"""Rocchio and kNN on tf-idf vectors, where scikit-learn's own are not the best that one can do."""

import os

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize


class Centroids(ClassifierMixin, BaseEstimator):
    """NearestCentroid makes its matrix dense, which a large corpus does not allow."""

    def fit(self, vectors, labels):
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.means_ = np.vstack([np.asarray(vectors[codes == at].mean(axis=0)) for at in range(len(self.classes_))])
        return self

    def predict(self, vectors):
        return self.classes_[(vectors @ normalize(self.means_).T).argmax(axis=1)]


class Neighbours(ClassifierMixin, BaseEstimator):
    """By sparse_dot_topn, which is faster than KNeighborsClassifier. The vectors must have length 1."""

    def __init__(self, k=20, n_jobs=1):
        self.k, self.n_jobs = k, n_jobs

    def fit(self, vectors, labels):
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.postings_, self.labels_ = vectors.T.tocsr(), np.eye(len(self.classes_), dtype=np.float32)[codes]
        return self

    def predict(self, vectors):
        from sparse_dot_topn import sp_matmul_topn

        threads = len(os.sched_getaffinity(0)) if self.n_jobs < 0 else self.n_jobs
        cosines = sp_matmul_topn(vectors, self.postings_, self.k, n_threads=threads)
        return self.classes_[(cosines @ self.labels_).argmax(axis=1)]
