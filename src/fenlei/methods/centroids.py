"""Rocchio on a table: the nearest centroid, corrected for the classes' sizes (Tibshirani et al. 2002).

A class scores ln prior - distance² / 2. That is naive Bayes with one variance for all the classes, so it is scored so.
"""

from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.core.features import Examples, Names
from fenlei.core.protocols import Shards
from fenlei.features.tabular.attributes import category_counts
from fenlei.features.tabular.moments import Moments
from fenlei.methods.bayes import Bayes, BayesDescription, BayesScorer
from fenlei.methods.likelihoods import Likelihoods, normal_curves
from fenlei.methods.linear import strongest

FLAG_VARIANCE = 1 / 4  # puts 0 and 1 as far apart as two values of a category


@dataclass(frozen=True, eq=False)
class CentroidScorer(BayesScorer, tag="centroids"):
    """A number is measured in its deviations within the classes. Two values of a category are 2 apart."""

    likelihoods: Likelihoods

    @classmethod
    def fit(cls, shards: Shards[Examples], *, balanced: bool = False) -> "CentroidScorer":
        moments = shards.sum(Moments.by_class)
        means, variances = normal_curves(moments, pooled=True)
        variances[moments.flags] = FLAG_VARIANCE
        distances = Likelihoods(means, variances, tuple(map(_category_scores, category_counts(shards))))
        return cls(Bayes(balanced=balanced).of_terms(shards), binary=False, likelihoods=distances)

    def describe(self, names: Names, top: int) -> BayesDescription:
        """The numbers that are high, and the values that are common, in each class."""
        centroids = self.likelihoods
        scores = np.vstack([centroids.means / np.sqrt(centroids.variances), *centroids.tables])
        leads, columns = scores - scores.mean(axis=1, keepdims=True), np.arange(len(scores))
        named = replace(names, terms=[*names.numbers, *names.category_values])
        strongest_by_class = (strongest(columns, own, named, count=top) for own in leads.T)
        return BayesDescription(terms=dict(zip(names.classes, strongest_by_class, strict=False)))


def _category_scores(counts: Ints) -> Floats:
    """Values x classes: minus half the squared distance from a value to a class's mix of values."""
    shares = ratio(counts, counts.sum(axis=0))
    return np.asarray(2 * shares - 1 - (shares**2).sum(axis=0))
