"""Train again with pseudo-labels for the unlabelled rows, and keep the result unless validation shows harm.

Each fold gets pseudo-labels of its own, made without its held rows, and only labels that a person gave are validated.
"""

from dataclasses import replace

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools
from fenlei.core.errors import require
from fenlei.core.features import MAX_ENCODED_ROWS
from fenlei.core.messages import Message, listed
from fenlei.core.notes.training import UNMATCHED_NAMES
from fenlei.corpus.corpus import Corpus
from fenlei.engine.threads import parallel_imap
from fenlei.features.embedding.encoder import Encoder
from fenlei.kernels.sparse import column_counts
from fenlei.kernels.terms import UNIT
from fenlei.model.summary import EncoderSummary, SelfTrainingSummary
from fenlei.training.classifier import Classifier, fit_classifier
from fenlei.training.fitting import select_rows, term_statistics
from fenlei.training.plan import TrainingPlan
from fenlei.training.pseudo_labels import Teacher

MAX_POOL_ROWS = 30_000
MAX_DISTILLED_ROWS = 20_000  # all that a distilled model knows of the encoder comes through these
MIN_POOL_ROWS = 3000  # that are used, however long they are
MAX_WORK = 40_000_000  # of the pool's entries x classes
MAX_COSTLY_CLASSES = 100  # beyond so many, methods do not work harder for each
MIN_BLEND_ROWS = 1000  # of validation; on fewer, learned shares do worse than this one for each member:
MEMBER_SHARE = 0.4


def self_train(corpus: Corpus, plan: TrainingPlan) -> tuple[Classifier, SelfTrainingSummary]:
    plain = fit_classifier(corpus, plan)
    encoder = plain.cascade.encoder if plain.cascade else None  # None too if it does not help
    if plan.distil and plain.encoder:
        teaching_only = EncoderSummary(plain.encoder.name, used=plain.encoder.used)
        plain = replace(fit_classifier(corpus, replace(plan, encoder=None)), encoder=teaching_only)
    pool = _sample(corpus, plan, encoded=encoder is not None)
    notes = plain.notes + ([] if encoder else _unmatched_names(corpus, plan, pool))
    student = _fit_student(corpus, plan, plain, pool=pool, encoder=encoder) if pool.any() else plain

    teacher = student.plan.teacher
    taught = len(teacher.label(plan.rows).rows) if teacher else 0
    used = taught > 0 and not student.is_worse_than(plain, corpus)
    kept = student if used else plain
    distilled = used and plan.distil and encoder is not None
    summary = SelfTrainingSummary(int(plan.pool.sum()), rows=taught, used=used, distilled=distilled)
    return replace(kept, notes=notes, encoder=kept.encoder or plain.encoder), summary


def _fit_student(
    corpus: Corpus, plan: TrainingPlan, plain: Classifier, *, pool: Bools, encoder: Encoder | None
) -> Classifier:
    """It keeps the choices of tree or forest and of layers. Settings that suit a few rows do not suit a pool."""
    usual = plan.configs[0] if plan.task.has_text else plain.tuned.config
    config = replace(usual, method=usual.method.for_task(plan.task._replace(pseudo_labels=True)))
    every_layer = replace(encoder, layers=plan.encoder.layers) if encoder and plan.encoder else None
    teacher = Teacher(corpus, config, labelled=plan.rows, pool=pool, encoder=every_layer)
    teaching_rows = [plan.rows, *(plan.rows & ~fold for fold in plan.folds if (fold & plan.rows).any())]
    list(
        progress.track(
            parallel_imap(teacher.label, teaching_rows),
            Message("Labelling the rows"),
            Message("folds"),
            total=len(teaching_rows),
        )
    )

    can_learn_blend = sum(np.count_nonzero(fold & corpus.representative) for fold in plan.folds) >= MIN_BLEND_ROWS
    usual_shares = [0.0 if member.units_only or member.offset else MEMBER_SHARE for member in plan.blend_members]
    student_plan = replace(
        plan,
        configs=[config],
        blend_shares=() if can_learn_blend else (1.0, *usual_shares),
        challenger=None,
        teacher=teacher,
        encoder=None if plan.distil else encoder,
    )
    return fit_classifier(corpus, student_plan)


def _sample(corpus: Corpus, plan: TrainingPlan, *, encoded: bool) -> Bools:
    """The first rows that are affordable, which are as good as random. A copy would only echo its original."""
    fingerprints, pool = corpus.counts.fingerprints, plan.pool.copy()
    if plan.task.has_text:
        pool &= ~np.isin(fingerprints, fingerprints[corpus.labels.known])
        rows = np.flatnonzero(pool)
        pool[rows[1:]] = fingerprints[rows[1:]] != fingerprints[rows[:-1]]
    if encoded:
        affordable = MAX_DISTILLED_ROWS if plan.distil else MAX_ENCODED_ROWS
    else:
        row_work = corpus.counts.entries / len(corpus) * min(plan.task.classes, MAX_COSTLY_CLASSES)
        affordable = np.clip(MAX_WORK / max(row_work, 1), MIN_POOL_ROWS, MAX_POOL_ROWS)
    return pool & (np.cumsum(pool) <= affordable)


def _unmatched_names(corpus: Corpus, plan: TrainingPlan, pool: Bools) -> list[Message]:
    """A note on the classes that have no labelled row, and no word that the pool holds."""
    has_rows = column_counts(corpus.labels.without_unseen().take(plan.rows)) > 0
    if has_rows.all() or corpus.labelling.taxonomy:
        return []
    in_pool = corpus.shards.sum(lambda shard: column_counts(select_rows(shard, pool, names=False).features.terms))
    is_pool_word = (in_pool > 0) & (corpus.counts.vectorizer.vocabulary.kinds == UNIT)
    table = term_statistics(corpus, plan.rows).table
    is_known = has_rows | (table.by_class(is_pool_word[table.cells.indices].astype(float)) > 0)
    require(
        is_known.any(),
        Message(
            "No unlabelled row holds a word of any class's name or description. "
            "Describe them in words that the texts use. Or add --encoder auto."
        ),
    )
    if is_known.all():
        return []
    names = listed(corpus.classes[label] for label in np.flatnonzero(~is_known))
    return [UNMATCHED_NAMES(classes=names)]
