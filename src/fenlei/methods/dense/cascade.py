"""The terms answer first. Only the rows that they leave in doubt are encoded, and get a blend of both scores."""

from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats
from fenlei.core.dense_method import DenseMethod, DenseScorer
from fenlei.core.features import Scores
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, require_valid
from fenlei.decision.calibration import Calibration
from fenlei.engine.memory import release_freed
from fenlei.engine.threads import slices
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.standardiser import Standardiser
from fenlei.methods.dense import knn, ridge  # noqa: F401 (they define the scorers that a model file may name)

ROWS_AT_ONCE = 512
MIN_PROBABILITY = 1e-30


@dataclass(frozen=True, eq=False)
class DenseClassifier(Stored, tag="dense-classifier"):
    """From an encoder's vectors to scores."""

    standardiser: Standardiser
    scorer: DenseScorer

    @classmethod
    def fit(cls, method: DenseMethod, vectors: Floats, labels: Sparse, *, row_weights: Floats) -> "DenseClassifier":
        release_freed()  # the network's making and each earlier fit leave hundreds of megabytes behind
        standardiser = Standardiser.fit(vectors)
        return cls(standardiser, method.train(standardiser.apply(vectors), labels, row_weights))

    def scores(self, vectors: Floats, like: Scores) -> Scores:
        """For the classes or candidates that `like` scores."""
        values = np.empty_like(like.values)
        for run in slices(len(vectors), ROWS_AT_ONCE):
            found = self.scorer.scores(self.standardiser.apply(vectors[run]).astype(float))
            values[run] = found if like.classes is None else np.take_along_axis(found, like.classes[run], axis=1)
        return replace(like, values=values)

    def check(self) -> None:
        require_valid(self.scorer.shape[0] == len(self.standardiser.means), "scorer")


@dataclass(frozen=True)
class Mixture(Stored, tag="mixture"):
    """How the two stages' scores become probabilities, which puts settled and encoded rows on one scale."""

    of_terms: Calibration
    of_blend: Calibration
    terms_share: float
    dense_share: float
    max_doubt: float = 0.0  # rows with less are settled by the terms

    def first(self, by_terms: Scores) -> Floats:
        return _probabilities(self.of_terms, by_terms)

    def second(self, by_terms: Scores, dense: Scores) -> Floats:
        blended = self.terms_share * by_terms.values + self.dense_share * dense.values
        return _probabilities(self.of_blend, replace(by_terms, values=blended))

    def unsettled(self, by_terms: Scores, evidence: Bools) -> Bools:
        return (doubt(self.first(by_terms)) >= self.max_doubt) | ~evidence

    def scores(self, by_terms: Scores, encoded: Bools, dense: Scores) -> Scores:
        """Log-odds. `dense` has only the rows that were `encoded`."""
        probabilities = self.first(by_terms)
        probabilities[encoded] = self.second(by_terms.take(encoded), dense)
        log_odds = np.log(np.maximum(probabilities, MIN_PROBABILITY))
        if not self.of_terms.exclusive:
            log_odds -= np.log(np.maximum(1 - probabilities, MIN_PROBABILITY))
        return replace(by_terms, values=log_odds.astype(np.float32))


def doubt(probabilities: Floats) -> Floats:
    """Gini's impurity of each row, which is the squared error that it can expect."""
    return np.sum(probabilities * (1 - probabilities), axis=1)


def has_words(texts: Array) -> Bools:
    """An encoder can make something of words that training never saw, but not of signs and numbers alone."""
    return np.array([any(map(str.isalpha, text)) for text in texts], bool)


def _probabilities(calibration: Calibration, scores: Scores) -> Floats:
    probabilities = calibration.probabilities(scores.values.astype(float))
    return probabilities if scores.classes is None else np.where(scores.classes < 0, 0, probabilities)


@dataclass(frozen=True, eq=False)
class Cascade(Stored, tag="cascade"):
    encoder: Encoder
    classifier: DenseClassifier
    mixture: Mixture

    @property
    def classes(self) -> int:
        return self.classifier.scorer.shape[1]

    def refine(self, by_terms: Scores, evidence: Bools, texts: Array) -> tuple[Scores, Bools]:
        """The scores and the evidence of the whole cascade, from those of the terms."""
        encoded = self.mixture.unsettled(by_terms, evidence)
        encoded[encoded] = has_words(texts[encoded])
        vectors = self.encoder.embed(texts[encoded].tolist())
        dense = self.classifier.scores(vectors, like=by_terms.take(encoded))
        return self.mixture.scores(by_terms, encoded, dense), evidence | encoded

    def check(self) -> None:
        columns = len(self.encoder.layers) * self.encoder.width
        require_valid(self.classifier.scorer.shape[0] == columns, "classifier")
