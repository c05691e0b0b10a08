"""Train again with pseudo-labels for the unlabelled rows, and keep the result unless validation shows harm.

Each fold gets pseudo-labels of its own, made without its held rows, and only labels that a person gave are validated.
"""

from dataclasses import replace

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools
from fenlei.core.errors import listed, require
from fenlei.corpus.corpus import Corpus
from fenlei.decision.rule import Decision
from fenlei.decision.validation import ValidationSet
from fenlei.engine.threads import parallel_imap
from fenlei.kernels.sparse import column_counts
from fenlei.kernels.terms import UNIT
from fenlei.model.summary import EncoderSummary, SelfTrainingSummary
from fenlei.training.classifier import Classifier, fit_classifier
from fenlei.training.fitting import select_rows, term_statistics
from fenlei.training.plan import TrainingPlan
from fenlei.training.pseudo_labels import Teacher

MAX_POOL_ROWS = 30_000
MAX_ENCODED_ROWS = 10_000
MAX_DISTILLED_ROWS = 20_000  # all that a distilled model knows of the encoder comes through these
MIN_POOL_ROWS = 3000  # that are used, however long they are
MAX_WORK = 40_000_000  # of the pool's entries x classes
MAX_COSTLY_CLASSES = 100  # beyond so many, methods do not work harder for each
ALLOWED_HARM = 2.0  # in the sum of the Brier scores: one confident error, which a few rows can show by chance


def self_train(corpus: Corpus, plan: TrainingPlan) -> tuple[Classifier, SelfTrainingSummary]:
    plain = fit_classifier(corpus, plan)
    encoder = plain.cascade.encoder if plain.cascade else None
    if plan.distil:
        teaching_only = plain.encoder and EncoderSummary(plain.encoder.name, used=plain.encoder.used)
        plain = replace(fit_classifier(corpus, replace(plan, encoder=None)), encoder=teaching_only)
    most = MAX_POOL_ROWS if not encoder else MAX_DISTILLED_ROWS if plan.distil else MAX_ENCODED_ROWS
    pool = _sample(corpus, plan, most)
    unused = SelfTrainingSummary(int(plan.pool.sum()), rows=0, used=False, distilled=False)
    notes = [] if encoder else _unmatched_names(corpus, plan, pool)
    if not pool.any():
        return plain, unused

    config = plan.configs[0] if plan.task.has_text else plain.tuned.config
    every_layer = encoder and plan.encoder and replace(encoder, layers=plan.encoder.layers)
    teacher = Teacher(corpus, config, labelled=plan.rows, pool=pool, encoder=every_layer)
    teaching_rows = [plan.rows, *(plan.rows & ~fold for fold in plan.folds if (fold & plan.rows).any())]
    final, *_ = progress.track(
        parallel_imap(teacher.label, teaching_rows), "Labelling", "folds", total=len(teaching_rows)
    )
    student_plan = replace(
        plan, configs=[config], challenger=None, teacher=teacher, encoder=None if plan.distil else encoder
    )
    student = fit_classifier(corpus, student_plan)
    student = replace(student, encoder=student.encoder or plain.encoder, notes=plain.notes)
    kept = student if len(final.rows) and not _harms(student, plain, plan.decision) else plain
    summary = replace(
        unused,
        rows=len(final.rows),
        used=kept is student,
        distilled=kept is student and plan.distil and encoder is not None,
    )
    return replace(kept, notes=kept.notes + notes), summary


def _sample(corpus: Corpus, plan: TrainingPlan, most: int) -> Bools:
    """The first rows that are affordable, which are as good as random. A copy would only echo its original."""
    counts, pool = corpus.counts, plan.pool.copy()
    if plan.task.has_text:
        pool &= ~np.isin(counts.fingerprints, counts.fingerprints[corpus.labels.known])
        rows = np.flatnonzero(pool)
        pool[rows[1:]] = counts.fingerprints[rows[1:]] != counts.fingerprints[rows[:-1]]
    row_work = counts.entries / len(corpus) * min(plan.task.classes, MAX_COSTLY_CLASSES)
    affordable = most if plan.encoder else np.clip(MAX_WORK / max(row_work, 1), MIN_POOL_ROWS, most)
    return pool & (np.cumsum(pool) <= affordable)


def _unmatched_names(corpus: Corpus, plan: TrainingPlan, pool: Bools) -> list[str]:
    """A note on the classes that have no labelled row, and no word that the pool holds."""
    if corpus.labelling.taxonomy:
        return []
    in_pool = corpus.shards.sum(lambda shard: column_counts(select_rows(shard, pool, names=False).features.terms)) > 0
    in_pool &= corpus.counts.vectorizer.vocabulary.kinds == UNIT
    table = term_statistics(corpus, plan.rows).table
    matched = table.by_class(in_pool[table.cells.indices].astype(float)) > 0
    matched |= column_counts(corpus.labels.without_unseen().take(plan.rows)) > 0
    names = [name for name, found in zip(corpus.classes, matched, strict=True) if not found]
    advice = "Describe them in words that the texts use, or add --encoder auto."
    require(matched.any(), f"No unlabelled row holds a word of any class's name or description. {advice}")
    return (
        [f"Nothing is known of these classes, whose words no unlabelled row holds: {listed(names)}. {advice}"]
        if names
        else []
    )


def _harms(student: Classifier, plain: Classifier, decision: Decision) -> bool:
    before, after = plain.tuned.validation, student.tuned.validation
    if before is None or after is None:
        return False
    return _loss(after, decision) > _loss(before, decision) + ALLOWED_HARM


def _loss(validation: ValidationSet, decision: Decision) -> float:
    """The sum of the rows' Brier scores, less that of giving no answer at all. It suits every kind of task."""
    if not validation.evidence.any():
        return 0
    candidates = decision.calibrated(validation.with_evidence()).candidates(validation)
    return float(np.sum((candidates.probabilities - candidates.right) ** 2) - candidates.right.sum())
