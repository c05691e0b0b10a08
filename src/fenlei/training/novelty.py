"""Learn what a familiar row looks like. No row of another subject is ever needed.

A validation row is measured against the training rows without itself and its copies, as a new row would be.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.features import Examples, Features
from fenlei.core.predictions import ACCEPTED, REVIEW, Predictions
from fenlei.corpus.corpus import Corpus
from fenlei.decision.drift import AnswerStatistics
from fenlei.decision.novelty import Novelty, TableNovelty, TextNovelty, unknown_cells
from fenlei.decision.rule import Decision
from fenlei.decision.validation import Routing, ValidationScore, ValidationSet
from fenlei.features.tabular.dates import DATE_FORMATS
from fenlei.features.tabular.moments import varies
from fenlei.kernels import novelty as kernels
from fenlei.kernels import terms
from fenlei.kernels.columns import LARGEST
from fenlei.kernels.sparse import column_counts
from fenlei.training.fitting import moments, select_rows
from fenlei.training.plan import TrainingPlan

MAX_ROWS = 5000  # of the validation rows, to calibrate on
MIN_ROWS = 30  # fewer cannot show what is usual for a text
MAX_LOST = 0.02  # the share of validation texts that would have been accepted, and are not
MAX_LOST_FOR_A_PROMISE = 0.025  # with a target precision, which a text on another subject would break
MAX_UNFAMILIAR = 0.05  # the share of validation texts that are unfamiliar, with those that are unsure anyway
MAX_ODD_RECORDS = 0.01  # the share of validation records that each of a table's two checks may turn away
MIN_CUT = 2.0  # where the validation rows are all alike, the least difference is still no novelty
MIN_DEVIATIONS = (1.0, 1.0, 1.0, 0.1, 0.2)  # of each signal, for the same reason
IGNORED = 1e9  # as a signal's variance
MIN_LEEWAY = 0.5  # of a column's range, on each side of it
FEW_RECORDS = 10  # n records widen the leeway by this over n, since they have shown little of the range
LEARNING_EXPONENT = 0.2  # errors on texts fall with about this power of the number of training rows

T = TypeVar("T")


class NoveltyFit(NamedTuple):
    novelty: Novelty | None
    score: ValidationScore | None  # with the coverage that is left
    baseline: AnswerStatistics | None = None  # of the validation rows, for telling drift


def fit_novelty(
    corpus: Corpus,
    plan: TrainingPlan,
    *,
    columns: Ints,
    decision: Decision,
    validation: ValidationSet | None,
    score: ValidationScore | None,
) -> NoveltyFit:
    """`columns` are the terms that the model keeps."""
    _, rows = plan.training_set(corpus, plan.rows)
    if validation is None or score is None:
        table = _fit_table(corpus, rows, sample=None) if corpus.columns.attributes else None
        return NoveltyFit(Novelty(None, table) if table else None, score)

    sample = _sample(validation)
    before = decision.decide(sample.scores, sample.evidence, top=1)
    text, table, novelty = None, None, np.zeros(len(sample.rows))
    odd = np.zeros(len(sample.rows), bool)
    if corpus.columns.attributes:
        records = _attributes(corpus, sample.rows)
        table = _fit_table(corpus, rows, sample=records)
        odd = table.unfamiliar(records)
    if corpus.columns.text and len(sample.rows) >= MIN_ROWS:
        accepted = before.status == ACCEPTED
        max_lost = MAX_LOST_FOR_A_PROMISE if plan.goal.precision else MAX_LOST
        budget = max(max_lost - float(np.mean(odd & accepted)), max_lost / 2)
        text, novelty = _fit_text(corpus, rows, columns=columns, sample=sample, accepted=accepted, budget=budget)
    novelty[odd] = np.inf
    right = decision.right_answers(sample.labels).holds(before.ranked)
    status = np.where((before.status == ACCEPTED) & (novelty > 0), REVIEW, before.status)
    return NoveltyFit(
        novelty=Novelty(text, table) if text or table else None,
        score=_without_unfamiliar(score, before, right=right, familiar=novelty <= 0),
        baseline=AnswerStatistics.of_answers(_as_final(replace(before, status=status, novelty=novelty), plan)),
    )


def _as_final(answers: Predictions, plan: TrainingPlan) -> Predictions:
    """The final model learns from more texts than a fold's did, and is a little surer. That would hide some drift."""
    if not (plan.task.has_text and plan.folds and plan.rows.any()):
        return answers
    kept = float(np.mean(~plan.folds[0][plan.rows])) ** LEARNING_EXPONENT
    return replace(
        answers, confidence=1 - kept * (1 - answers.confidence), probabilities=1 - kept * (1 - answers.probabilities)
    )


def _sample(validation: ValidationSet) -> ValidationSet:
    """In the corpus's order, which is as good as random. A row that stands for several is there several times."""
    order = np.argsort(validation.rows, kind="stable")
    picks = np.linspace(0, len(order), min(len(order), MAX_ROWS), endpoint=False).astype(int)
    return validation.take(order[picks])


def _by_shard(corpus: Corpus, rows: Ints, function: Callable[[Features, slice], T]) -> list[T]:
    """Call a function with some sorted rows' counts, where they are kept, and with their places among `rows`."""

    def of_shard(counts: Features, span: slice) -> T:
        places = slice(*np.searchsorted(rows, [span.start, span.stop]))
        return function(counts.take(rows[places] - span.start), places)

    return list(corpus.counts.shards.each(of_shard, corpus.counts.spans))


def _without_unfamiliar(
    score: ValidationScore, answers: Predictions, *, right: Bools, familiar: Bools
) -> ValidationScore:
    """The sample shows how much the routing of all the validation rows changes."""

    def routing(rows: Bools) -> tuple[float, float]:
        chosen = answers.chosen[rows]
        return float(rows.mean()), float((chosen & right[rows]).sum() / max(chosen.sum(), 1))

    accepted = answers.status == ACCEPTED
    if familiar[accepted].all():
        return score
    before, after = routing(accepted), routing(accepted & familiar)
    whole = score.routing or Routing(*before)
    coverage = max(whole.coverage + after[0] - before[0], 0)
    if whole.precision is None or not after[0]:
        return score.routed(coverage, None)
    return score.routed(coverage, min(whole.precision + after[1] - before[1], 1))


def _fit_text(
    corpus: Corpus, rows: Bools, *, columns: Ints, sample: ValidationSet, accepted: Bools, budget: float
) -> tuple[TextNovelty, Floats]:
    """Also the sample's novelty."""
    documents = _document_counts(corpus, rows, columns)
    codes = _codes(corpus, documents, most=documents.max(initial=1))
    was_trained_on = rows[sample.rows].any()  # unless the user gave the validation rows
    sample_codes = _codes(corpus, documents - 1, most=documents.max(initial=1)) if was_trained_on else codes
    totals = corpus.counts.term_totals(sample.rows)
    scores = np.ascontiguousarray(sample.scores.values, np.float32)

    def measure(counts: Features, places: slice) -> Floats:
        signals = np.empty((len(counts), kernels.SIGNALS))
        kernels.measure(counts.terms.arrays, sample_codes, totals[places], scores[places], signals)
        return signals

    signals = np.concatenate(_by_shard(corpus, sample.rows, measure))
    scales = _scales(signals, totals, occurrences=np.bincount(sample_codes, documents, minlength=256))
    novelty = np.empty(len(signals))
    kernels.combine(signals, totals, scales, novelty)
    cut = max(
        _exceeded_by(np.where(accepted, novelty, -np.inf), budget),
        _exceeded_by(np.where(sample.evidence, novelty, -np.inf), MAX_UNFAMILIAR),
        MIN_CUT,
    )
    return TextNovelty(codes[columns], scales, cut), novelty - cut


def _document_counts(corpus: Corpus, rows: Bools, columns: Ints) -> Ints:
    """How many training rows hold each term that the model keeps. Copies count as one."""
    numbers = np.flatnonzero(rows)
    distinct = np.zeros_like(rows)
    distinct[numbers[np.unique(corpus.counts.groups[numbers], return_index=True)[1]]] = True

    def of_shard(examples: Examples) -> Ints:
        return column_counts(select_rows(examples, distinct).features.terms)

    found = corpus.shards.sum(of_shard)
    documents = np.zeros_like(found)
    documents[columns] = found[columns]
    return documents


def _codes(corpus: Corpus, documents: Ints, *, most: int) -> Array:
    """Nearly every character has been seen, so what tells is how often. A pair tells by having been seen at all."""
    vocabulary, counts = corpus.counts.vectorizer.vocabulary, np.arange(most + 1)
    by_count = np.tile(np.log1p(2 * counts) / np.log1p(2 * most), (terms.KIND_MASK + 1, 1))
    by_count[terms.PAIR] = counts / (1 + counts)
    by_count[:, : corpus.counts.min_df] = 0
    table = np.rint(by_count * kernels.MAX_FAMILIARITY).astype(np.uint8)
    kinds = vocabulary.keys.astype(np.uint8) & terms.KIND_MASK
    codes = kinds << kernels.FAMILIARITY_BITS | table[kinds, np.maximum(documents, 0)]
    codes[vocabulary.kinds == terms.LENGTH] = terms.PIECE << kernels.FAMILIARITY_BITS  # passed over, as pieces are
    return np.asarray(codes, np.uint8)


def _scales(signals: Floats, totals: Ints, *, occurrences: Floats) -> Floats:
    """A mean of few terms varies by chance, so its variance is split as in a random-effects model.

    `occurrences` says how often each code is found in training.
    """
    scales = np.zeros((3, kernels.SIGNALS))
    scales[kernels.MEAN], scales[kernels.BETWEEN] = signals.mean(axis=0), signals.var(axis=0)
    levels = np.arange(kernels.MAX_FAMILIARITY + 1)
    for signal, kind in enumerate(kernels.KINDS):
        sizes = totals[:, kind]
        means, weights = signals[sizes > 0, signal], occurrences.reshape(-1, len(levels))[kind]
        if len(means) < 2 or not weights.any():  # with nothing to compare with, it is never held against a text
            scales[:, signal] = 0
            continue
        within = np.average((levels - np.average(levels, weights=weights)) ** 2, weights=weights)
        by_chance = within * np.mean(1 / sizes[sizes > 0])
        between = max(means.var() - by_chance, means.var() / 10)
        scales[:, signal] = means.mean(), between, within
    texts = len(np.unique(signals[:, : kernels.MARGIN], axis=0))
    if len(np.unique(signals[:, kernels.MARGIN])) < texts / 2:  # a tree's few leaves say nothing of a text's novelty
        scales[kernels.BETWEEN, kernels.MARGIN] = IGNORED
    scales[kernels.BETWEEN] = np.maximum(scales[kernels.BETWEEN], np.square(MIN_DEVIATIONS))
    return scales


def _exceeded_by(values: Array, share: float) -> float:
    """The value that this share of new rows is expected to exceed."""
    rank = max(round(share * (len(values) + 1)), 1)
    return float(np.partition(values, -rank)[-rank])


def _attributes(corpus: Corpus, rows: Ints) -> Features:
    numbers, categories = zip(
        *_by_shard(corpus, rows, lambda counts, _: (counts.numbers, counts.categories)), strict=True
    )
    return Features.of_table(np.concatenate(numbers), np.concatenate(categories))


def _fit_table(corpus: Corpus, rows: Bools, *, sample: Features | None) -> TableNovelty:
    """The bounds and the number of unknown cells are as wide as the validation rows need, and never tight."""
    columns, seen = corpus.columns, moments(corpus, rows)
    lows, highs = seen.lows[0], seen.highs[0]
    is_date = np.array([example in DATE_FORMATS for example in columns.formats] or [False] * len(lows), bool)
    checked = varies(highs - lows, seen.means[0]) & ~is_date  # a constant plays no part, and dates always move on
    leeway = MIN_LEEWAY + FEW_RECORDS / np.maximum(seen.counts[0], 1)
    max_unknown = len(columns.inputs) // 2
    if sample is not None:
        leeway = np.maximum(leeway, _exceeded_by(_overshoot(sample.numbers[:, checked]), MAX_ODD_RECORDS))
        max_unknown = max(max_unknown, int(_exceeded_by(unknown_cells(sample), MAX_ODD_RECORDS)))
    bounds = TableNovelty(np.full(len(lows), -np.inf), np.full(len(lows), np.inf), max_unknown)
    widths = (highs - lows)[checked]
    step = 10 ** np.floor(np.log10(widths) - 1)  # round bounds do not give away the rows at the ends
    bounds.lows[checked] = np.floor((lows[checked] - leeway[checked] * widths) / step) * step
    bounds.highs[checked] = np.ceil((highs[checked] + leeway[checked] * widths) / step) * step
    return bounds


def _overshoot(numbers: Floats) -> Floats:
    """How far each row lies outside the range of the others, at most, in widths of that range."""
    overshoot = np.zeros(len(numbers))
    for column in numbers.clip(-LARGEST, LARGEST).T:
        known = np.flatnonzero(~np.isnan(column))
        if len(known) < 3:
            continue
        for values in column[known], -column[known]:
            second, highest = np.argpartition(values, -2)[-2:]
            row, width = known[highest], values[second] - values.min()
            if varies(width, values[second]):
                overshoot[row] = max(overshoot[row], (values[highest] - values[second]) / width)
    return overshoot
