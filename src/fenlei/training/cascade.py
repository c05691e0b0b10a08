"""Choose on validation rows how to use the encoder: the layers, the passages, the blend and the cut, or not at all.

The choices are judged by the Brier score, which suits one label or several, and which no single row can swamp.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools, Floats
from fenlei.core.dense_method import DenseMethod
from fenlei.core.features import MANY_CLASSES, Scores
from fenlei.core.messages import Message
from fenlei.corpus.corpus import Corpus
from fenlei.decision.calibration import Calibration, SigmoidCalibration, SoftmaxCalibration
from fenlei.decision.validation import ValidationSet
from fenlei.features.embedding.encoder import Encoder
from fenlei.methods.dense.cascade import Cascade, DenseClassifier, Mixture, doubt
from fenlei.methods.dense.ridge import KernelRidge
from fenlei.model.summary import EncoderSummary
from fenlei.training.blending import Blend
from fenlei.training.embedding import EmbeddedRows, embed_rows
from fenlei.training.plan import ENOUGH_ROWS, TrainingPlan
from fenlei.training.sampling import representative_sample

MAX_ROWS = 50_000  # to learn from; more take long to encode, and the terms have nearly caught up by then
MAX_PSEUDO_LABELS = 1500  # to learn from beside those; the work grows as their square
MIN_GAIN = 0.01  # the share of the loss that the encoder must save, to be worth its time
KEPT_GAIN = 0.97  # the share of that saving which the cascade keeps
MAX_SETTLED_DOUBT = 0.2  # a probability of about 0.9: a few lucky validation rows cannot settle less than that
MIN_LONG_SHARE = 0.05  # of the texts, for their length to matter


class CascadeResult(NamedTuple):
    cascade: Cascade | None  # None if the encoder does not help
    validation: ValidationSet | None  # with the scores of the whole cascade
    summary: EncoderSummary


@dataclass(frozen=True, eq=False)
class _Setting:
    """One way of reading the texts, with the rows as it reads them."""

    encoder: Encoder
    embedded: EmbeddedRows

    def with_layers(self, layers: tuple[int, ...]) -> "_Setting":
        vectors = self.embedded.vectors[:, [self.encoder.layers.index(layer) for layer in layers]]
        return _Setting(replace(self.encoder, layers=layers), self.embedded._replace(vectors=vectors))


class _Trial(NamedTuple):
    setting: _Setting
    dense: Scores  # of the validation rows
    mixture: Mixture
    losses: Floats  # of each validation row, were it encoded


def fit_cascade(corpus: Corpus, plan: TrainingPlan, by_terms: ValidationSet | None) -> CascadeResult:
    """`by_terms` holds the validation rows as the plan's method scored them."""
    assert plan.encoder
    return _CascadeFit(corpus, plan, plan.encoder).run(by_terms)


class _CascadeFit:
    def __init__(self, corpus: Corpus, plan: TrainingPlan, encoder: Encoder) -> None:
        self.corpus, self.plan, self.encoder = corpus, plan, encoder
        self.method: DenseMethod = plan.configs[0].method.dense_counterpart() or KernelRidge()
        classes_compete = not plan.task.multilabel and plan.task.classes <= MANY_CLASSES
        self.calibration: type[Calibration] = SoftmaxCalibration if classes_compete else SigmoidCalibration
        self.training = plan.rows & (np.cumsum(plan.rows) <= MAX_ROWS)  # the corpus's order is as good as random
        pool = plan.teacher.pool if plan.teacher else np.zeros_like(plan.rows)
        self.pool = pool & (np.cumsum(pool) <= MAX_PSEUDO_LABELS)
        self.needed = np.any([self.training, self.pool, *plan.folds], axis=0)

    def run(self, by_terms: ValidationSet | None) -> CascadeResult:
        every_layer = self.read(self.encoder)
        if by_terms is None:
            return self.unchecked(every_layer.with_layers(self.encoder.layers[-1:]))

        places = representative_sample(self.corpus, by_terms.rows)
        sample = by_terms.take(places)
        to_choose_on = sample.take(self.first_folds(sample))
        setting, dense, _, _ = self.choose(every_layer, to_choose_on)
        if not np.array_equal(to_choose_on.rows, by_terms.rows):
            dense = self.held_back_scores(setting, by_terms)
        _, _, mixture, blended_losses = self.judge(setting, sample, dense.take(places))

        has_words = setting.embedded.has_words[np.searchsorted(setting.embedded.rows, by_terms.rows)]
        probabilities = mixture.first(sample.scores)
        losses = _losses(probabilities, sample)
        gains = np.where(has_words[places], losses - blended_losses, 0)
        if gains.sum() <= MIN_GAIN * losses.sum():
            return CascadeResult(None, by_terms, EncoderSummary(self.encoder.name, used=False))

        mixture = replace(mixture, max_doubt=_max_doubt(doubt(probabilities), gains))
        encoded = mixture.unsettled(by_terms.scores, by_terms.evidence) & has_words
        scores = mixture.scores(by_terms.scores, encoded, dense.take(encoded))
        validation = by_terms._replace(scores=scores, evidence=by_terms.evidence | encoded)
        return self.finish(setting, mixture, validation, encoded_share=float(encoded[places].mean()))

    def read(self, encoder: Encoder) -> _Setting:
        return _Setting(encoder, embed_rows(self.corpus, self.needed, encoder))

    def first_folds(self, by_terms: ValidationSet) -> Bools:
        """The validation rows of as few folds as are enough to choose on."""
        chosen = np.zeros(len(by_terms.rows), bool)
        for fold in self.plan.folds:
            if chosen.sum() < ENOUGH_ROWS:
                chosen |= fold[by_terms.rows]
        return chosen

    def choose(self, every_layer: _Setting, by_terms: ValidationSet) -> _Trial:
        """The last layer, unless others do clearly better. Then only the texts' openings, if the rest adds nothing."""
        layers = self.encoder.layers
        options = [option for option in dict.fromkeys([layers[-1:], layers, layers[:-1]]) if option]
        tracked = progress.track(options, Message("Choosing layers"), Message("fits"), total=len(options))
        usual, *others = (self.attempt(every_layer.with_layers(option), by_terms) for option in tracked)
        better = [other for other in others if _clearly_positive(usual.losses - other.losses)]
        best = min(better, key=lambda trial: trial.losses.sum(), default=usual)

        if self.long_share(best.setting) < MIN_LONG_SHARE:
            return best
        openings = self.read(replace(best.setting.encoder, passages=1))
        return min(self.attempt(openings, by_terms), best, key=lambda trial: trial.losses.sum())

    def long_share(self, setting: _Setting) -> float:
        """Of a sample of the rows, those that have more than one passage."""
        sample = self.needed & (np.cumsum(self.needed) <= ENOUGH_ROWS)
        openings = embed_rows(self.corpus, sample, replace(setting.encoder, passages=1))
        whole = setting.embedded.vectors[np.searchsorted(setting.embedded.rows, openings.rows)]
        return float((openings.vectors != whole).any(axis=(1, 2)).mean())

    def attempt(self, setting: _Setting, by_terms: ValidationSet) -> _Trial:
        return self.judge(setting, by_terms, self.held_back_scores(setting, by_terms))

    def held_back_scores(self, setting: _Setting, by_terms: ValidationSet) -> Scores:
        """Each validation row's dense scores, from a classifier that did not see its fold."""
        values, embedded = np.empty_like(by_terms.scores.values), setting.embedded
        for fold in self.plan.folds:
            if (held := fold[by_terms.rows]).any():
                vectors = embedded.vectors[np.searchsorted(embedded.rows, by_terms.rows[held])]
                classifier = self.classifier(setting, self.training & ~fold)
                values[held] = classifier.scores(vectors, like=by_terms.scores.take(held)).values
        return replace(by_terms.scores, values=values)

    def judge(self, setting: _Setting, by_terms: ValidationSet, dense: Scores) -> _Trial:
        mixture = _fit_mixture(by_terms, dense, self.calibration)
        return _Trial(setting, dense, mixture, losses=_losses(mixture.second(by_terms.scores, dense), by_terms))

    def classifier(self, setting: _Setting, rows: Bools) -> DenseClassifier:
        embedded = setting.embedded
        if self.plan.teacher:
            corpus, taught = self.plan.training_set(self.corpus, rows)
            embedded, rows = embedded.labelled_as(corpus), taught & (rows | self.pool)
        chosen = np.append(rows, True)[np.minimum(embedded.rows, len(rows))]  # a scheme's names always train
        vectors, labels = embedded.vectors[chosen], embedded.labels.take(chosen)
        return DenseClassifier.fit(self.method, vectors, labels, row_weights=embedded.weights[chosen])

    def unchecked(self, setting: _Setting) -> CascadeResult:
        """With too few rows to hold any back, every row is encoded and the two sets of log-odds are averaged."""
        terms_scale = self.plan.configs[0].method.default_logit_scale
        mixture = Mixture(
            of_terms=self.calibration.fixed(terms_scale),
            of_blend=self.calibration.fixed(0.5),
            terms_share=terms_scale,
            dense_share=self.method.default_logit_scale,
        )
        return self.finish(setting, mixture, None, encoded_share=1.0)

    def finish(
        self, setting: _Setting, mixture: Mixture, validation: ValidationSet | None, *, encoded_share: float
    ) -> CascadeResult:
        encoder = setting.encoder
        summary = EncoderSummary(
            encoder.name,
            used=True,
            checksum=encoder.checksum,
            layers=list(encoder.layers),
            passages=encoder.passages,
            encoded_share=round(encoded_share, 4),
        )
        return CascadeResult(Cascade(encoder, self.classifier(setting, self.training), mixture), validation, summary)


def _fit_mixture(by_terms: ValidationSet, dense: Scores, calibration: type[Calibration]) -> Mixture:
    blend = Blend.fit([dense, by_terms.scores], by_terms.labels)
    known = by_terms.with_evidence() if by_terms.evidence.any() else by_terms
    dense_share, terms_share = blend.shares
    return Mixture(
        of_terms=calibration.fit(known.scores, known.labels),
        of_blend=calibration.fit(blend.apply([dense, by_terms.scores]), by_terms.labels),
        terms_share=terms_share,
        dense_share=dense_share,
    )


def _losses(probabilities: Floats, validation: ValidationSet) -> Floats:
    """Each row's Brier score."""
    columns = np.broadcast_to(np.arange(probabilities.shape[1]), probabilities.shape)
    truth = validation.labels.holds(validation.scores.classes_at(columns))
    return np.sum((probabilities - truth) ** 2, axis=1)


def _clearly_positive(gains: Floats) -> bool:
    """Whether their mean is more than its standard error."""
    return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))


def _max_doubt(doubts: Floats, gains: Floats) -> float:
    """The highest cut at which the rows that are encoded still bring nearly all the gain."""
    order = np.argsort(-doubts, kind="stable")
    last_encoded = order[np.argmax(np.cumsum(gains[order]) >= KEPT_GAIN * gains.sum())]
    return min(float(doubts[last_encoded]), MAX_SETTLED_DOUBT)
