"""What a scorer learned of each feature, as `coef_` and `feature_importances_` give it.

A scorer that has no such thing raises AttributeError, which is how scikit-learn's selectors find out.
"""

from typing import NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fenlei.core.arrays import Floats, ratio
from fenlei.core.messages import tr
from fenlei.core.method import Scorer
from fenlei.methods.bayes import BayesScorer
from fenlei.methods.ensemble.scorer import Ensemble
from fenlei.methods.sparse_linear import TermScorer
from fenlei.methods.tree.measures import entropy, gini
from fenlei.methods.tree.scorer import Trees


class LinearWeights(NamedTuple):
    coef: Floats  # classes x features
    intercept: Floats

    def as_one_row(self, factor: float = 1.0) -> "LinearWeights":
        """Of two classes, scikit-learn gives one row: how far the second class leads the first."""
        if len(self.intercept) != 2:
            return self
        return LinearWeights(*(factor * np.diff(part, axis=0) for part in self))


class HasCoefficients:
    def _linear_weights(self) -> LinearWeights:
        raise NotImplementedError

    @property
    def coef_(self) -> Floats:
        """Classes x features: what a feature adds to a class's score. Two classes share one row."""
        check_is_fitted(self)
        return self._linear_weights().coef

    @property
    def intercept_(self) -> Floats:
        check_is_fitted(self)
        return self._linear_weights().intercept


def linear_weights(scorer: Scorer) -> LinearWeights:
    scorer = scorer.terms if isinstance(scorer, BayesScorer) else scorer
    if not isinstance(scorer, TermScorer):
        raise AttributeError(tr("Only the linear methods have coef_ and intercept_: svm, bayes and rocchio."))
    return LinearWeights(scorer.weights().T.astype(float), scorer.bias.astype(float))


def importances(scorer: Scorer, method: str) -> Floats:
    """Of the scorer's numbers, then its categories, then its terms. They add up to 1, unless nothing is tested."""
    terms, numbers, levels, _ = scorer.shape
    attributes = numbers + len(levels)
    if isinstance(scorer, Ensemble):
        columns = np.append(np.arange(attributes), attributes + scorer.binning.columns.used_terms)
        return np.bincount(columns, scorer.importances, attributes + terms)
    if not isinstance(scorer, Trees):
        raise AttributeError(tr("Only trees, forests and boosting have feature_importances_."))
    counts, tests = scorer.counts.astype(float), scorer.columns >= 0
    impurities = counts.sum(axis=1) * (gini if method == "cart" else entropy)(counts)
    children = slice(scorer.roots, None)
    falls = impurities - np.bincount(scorer.parents[children], impurities[children], len(counts))
    totals = np.bincount(scorer.columns[tests], np.maximum(falls[tests], 0), attributes + terms)
    return ratio(totals.astype(float), np.asarray(totals.sum()))
