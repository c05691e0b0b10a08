"""Rocchio for scikit-learn. NearestCentroid makes its matrix dense, which a large corpus does not allow."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import cosine_similarity


class Centroids(ClassifierMixin, BaseEstimator):
    def fit(self, vectors, labels):
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.means_ = np.vstack([np.asarray(vectors[codes == at].mean(axis=0)) for at in range(len(self.classes_))])
        return self

    def predict(self, vectors):
        return self.classes_[cosine_similarity(vectors, self.means_).argmax(axis=1)]
