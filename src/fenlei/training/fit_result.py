"""Carry out a training plan."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.arrays import Bools, sorted_distinct
from fenlei.core.messages import Message
from fenlei.core.notes.training import NAMES_NOT_LEARNED, PARENT_IS_PREFIX, TRY_ENCODER, VALIDATION_OVERLAP
from fenlei.core.predictions import Predictions
from fenlei.corpus.corpus import Corpus
from fenlei.decision.learning import fit_decision
from fenlei.decision.rule import Decision
from fenlei.decision.validation import ValidationSet
from fenlei.features.tabular.leakage import leakage_notes
from fenlei.features.text.personal import masked
from fenlei.methods.knn import Knn
from fenlei.methods.registry import spec_of
from fenlei.methods.voting import VotingScorer
from fenlei.model.model import Model
from fenlei.model.summary import SelfTrainingSummary, TrainingSummary
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.shelving import shelf_numbers
from fenlei.training.classifier import Classifier, fit_classifier
from fenlei.training.fitting import score_rows, select_rows, texts_of
from fenlei.training.novelty import fit_novelty
from fenlei.training.plan import TrainingPlan, without_scheme_names
from fenlei.training.sampling import representative_sample, sampling_notes
from fenlei.training.tuning import TuningResult

if TYPE_CHECKING:
    from fenlei.methods.dense.cascade import Cascade

TITLE_LENGTH = 60
FEW_ROWS = 2000
FEW_ROWS_A_CLASS = 100
WORTH_OF_NAMES = 0.005  # of the loss: they also give classes that no record has, which validation cannot see


@dataclass(frozen=True, eq=False)
class FitResult:
    """A classifier that is still tied to its corpus."""

    corpus: Corpus
    plan: TrainingPlan
    tuned: TuningResult
    decision: Decision
    summary: TrainingSummary
    validation: ValidationSet | None  # the rows that the decision was fitted on
    cascade: "Cascade | None"

    def predict(self, rows: Bools, top: int = 3) -> Predictions:
        """For other rows of the corpus, in its order."""
        (scores,), evidence = score_rows(self.corpus, rows, weighting=self.tuned.weighting, scorers=[self.tuned.scorer])
        if self.cascade:
            scores, evidence = self.cascade.refine(scores, evidence, texts_of(self.corpus, rows))
        return self.decision.decide(scores, evidence, top)

    def model(self) -> Model:
        corpus, weighting, scorer = self.corpus, self.tuned.weighting, self.tuned.scorer
        vectorizer, needed = corpus.counts.vectorizer, weighting.needed()
        if len(needed) < len(vectorizer.vocabulary):
            vectorizer = replace(vectorizer, vocabulary=vectorizer.vocabulary.take(needed))
            weighting = weighting.take(needed)
        keep_examples = self.plan.options.keep_examples
        if not keep_examples:
            categories = vectorizer.categories.anonymous(corpus.columns.categories, corpus.shards)
            vectorizer = replace(vectorizer, categories=categories)
        examples = self._examples() if keep_examples and not len(scorer.kept_rows) else None
        notes = corpus.summary.notes + leakage_notes(corpus.shards, corpus.columns) + self.summary.decision.notes
        decided = self.summary.decision
        novelty, score, baseline = fit_novelty(
            corpus,
            self.plan,
            columns=needed,
            decision=self.decision,
            validation=self.validation,
            score=decided.validation,
        )
        return Model(
            vectorizer=replace(vectorizer, columns=replace(vectorizer.columns, strict=True, named=())),
            labelling=corpus.labelling,
            weighting=weighting,
            scorer=scorer,
            decision=self.decision,
            examples=examples,
            ids=tuple(corpus.counts.ids) if keep_examples else (),
            titles=self._titles() if keep_examples else (),
            seen=sorted_distinct(corpus.counts.fingerprints[self.plan.rows]),
            training=replace(self.summary, decision=replace(decided, validation=score)),
            novelty=novelty,
            baseline=baseline,
            reading=replace(corpus.summary, notes=notes + _encoder_advice(self.plan)),
            cascade=self.cascade,
            shelf_numbers=self._shelf_numbers(),
        )

    def _shelf_numbers(self) -> tuple[str, ...] | None:
        labels, taxonomy = self.corpus.labels, self.corpus.labelling.taxonomy
        if not taxonomy or taxonomy.kind not in CLASS_NUMBERS:
            return None
        _, classes, _ = labels.take(self.plan.rows).without_unseen().coordinates()
        counts = np.bincount(classes, minlength=len(labels.classes)).tolist()
        return shelf_numbers(taxonomy, dict(zip(labels.classes, counts, strict=True)))

    def _titles(self) -> tuple[str, ...]:
        """One for each id. Only a row that was learned from can be a neighbour, so the others' are blank."""
        corpus, rows = self.plan.training_set(self.corpus, self.plan.rows)
        titles = [""] * (len(corpus) + len(corpus.counts.name_ids))
        for row, text in zip(np.flatnonzero(rows).tolist(), texts_of(corpus, rows), strict=True):
            titles[row] = _title(text)
        return tuple(titles)

    def _examples(self) -> VotingScorer:
        weighting, rows = self.tuned.weighting, self.plan.rows
        vectors = self.corpus.shards.map(lambda examples: weighting.examples(select_rows(examples, rows, names=False)))
        knn = Knn() if weighting.scaling else Knn().for_task(self.plan.task)
        return knn.train(vectors)


def fit(corpus: Corpus, plan: TrainingPlan) -> FitResult:
    classifier, self_training = _fit_with_pool(corpus, plan)
    if plain := without_scheme_names(corpus, plan):
        plain_corpus, plain_plan = plain
        plain_classifier, plain_self_training = _fit_with_pool(plain_corpus, plain_plan)
        if classifier.is_worse_than(plain_classifier, corpus, by_share=WORTH_OF_NAMES):
            corpus, classifier, self_training = plain_corpus, plain_classifier, plain_self_training
            classifier.notes.append(NAMES_NOT_LEARNED)
    plan, tuned, notes = classifier.plan, classifier.tuned, classifier.notes
    validation = tuned.validation
    if validation is not None:
        notes += sampling_notes(corpus, validation.rows)
        validation = validation.take(representative_sample(corpus, validation.rows))
    taught, rows = plan.training_set(corpus, plan.rows)
    labels, taxonomy = taught.labels.matrix.take(rows), corpus.labelling.taxonomy
    decision, decided = fit_decision(plan.decision, plan.goal, labels=labels, validation=validation)
    summary = TrainingSummary(
        rows=plan.task.rows,
        classes=len(corpus.classes),
        vocabulary=len(tuned.weighting.used),
        method=spec_of(tuned.config.method),
        weighting=tuned.config.weighting if plan.task.has_text else None,
        select=plan.options.select,
        taxonomy=taxonomy.kind if taxonomy else None,
        blend=tuned.blend.by_name(plan.blend_members),
        decision=decided,
        encoder=classifier.encoder,
        self_training=self_training,
    )
    if summary.taxonomy in CLASS_NUMBERS and not plan.options.scheme:
        decided.notes.append(PARENT_IS_PREFIX)
    decided.notes.extend(notes + _overlap_notes(corpus, plan))
    return FitResult(
        corpus, plan, tuned, decision=decision, summary=summary, validation=validation, cascade=classifier.cascade
    )


def _fit_with_pool(corpus: Corpus, plan: TrainingPlan) -> tuple[Classifier, SelfTrainingSummary | None]:
    if not (plan.pool.any() or plan.distil):
        return fit_classifier(corpus, plan), None
    from fenlei.training.self_training import self_train

    return self_train(corpus, plan)


def _title(text: str) -> str:
    """Masked before it is cut, as part of a number or an address would not be recognised."""
    line = masked(text.lstrip().partition("\n")[0].rstrip())
    return line if len(line) <= TITLE_LENGTH else line[:TITLE_LENGTH] + "…"


def _encoder_advice(plan: TrainingPlan) -> list[Message]:
    task = plan.task
    if plan.options.encoder or not task.has_text or task.rows >= min(FEW_ROWS, FEW_ROWS_A_CLASS * task.classes):
        return []
    return [TRY_ENCODER]


def _overlap_notes(corpus: Corpus, plan: TrainingPlan) -> list[Message]:
    """Of a validation set that the user gave. Equal table rows are not copies."""
    if not (plan.task.has_text and plan.folds and corpus.held[plan.folds[0]].any()):
        return []
    fingerprints = corpus.counts.fingerprints
    copies = np.isin(fingerprints[plan.folds[0]], fingerprints[plan.rows])
    if not copies.any():
        return []
    return [VALIDATION_OVERLAP(copies=int(copies.sum()), rows=len(copies))]
