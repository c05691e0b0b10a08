"""Training rows whose label is probably wrong: a model that never saw the row is sure of another."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import InputError, require
from fenlei.core.json_values import Json, to_json
from fenlei.core.keywords import TrainKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.predictions import REVIEW, Predictions
from fenlei.core.records import DOUBTFUL, Records
from fenlei.core.sparse import Sparse
from fenlei.core.summaries import ReadSummary
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.decision.rule import MAX_CANDIDATES
from fenlei.engine.factory import open_engine
from fenlei.evaluation.examples import examples
from fenlei.features.schema.sniffer import read
from fenlei.formats import Data, is_piped, labelled
from fenlei.prediction.review import in_order, with_sampling
from fenlei.training.fit_result import fit
from fenlei.training.plan import check_options, plan_training

MIN_DOUBT = 0.5


@dataclass(frozen=True)
class Suspect:
    id: str
    place: Message
    label: str | list[str]
    predicted: str | list[str] | None
    doubt: float
    text: str


@dataclass(frozen=True, eq=False)
class Audit:
    """`suspects` are JSON values, the most doubtful first; `records` and `answers` are the same rows, to write out."""

    checked: int
    suspects: list[Json]
    records: Records
    answers: Predictions
    reading: ReadSummary


@lists_keywords
def audit(data: Data, labels: Any = None, *, doubt: float = MIN_DOUBT, **options: Unpack[TrainKeywords]) -> Audit:
    """List the rows whose label is probably wrong.

    Args:
        data: Labelled rows, as for `train`.
        labels: A label or a list of labels for each row, unless `data` holds them.
        doubt: The least doubt, from 0 to 1, of a row that is listed.
        **options: The options of `train`.

    >>> fenlei.audit("complaints.csv").checked
    150
    """
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    check_options(train_options)
    require(0 < doubt <= 1, Message("doubt must lie between 0 and 1."))
    data = labelled(data, labels)
    require(
        not is_piped(data),
        Message("An audit reads its data twice, which a pipe does not allow. Save it to a file first."),
    )
    with open_engine(run_options) as engine:
        corpus = read_corpus(data, engine, read_options=read_options, train_options=train_options)
        fitted = fit(corpus, plan_training(corpus, train_options, all_folds=True))
    checked = fitted.tuned.validation
    if checked is None:
        raise InputError(
            Message(
                "{rows:,} rows are too few to check each against the others. Label more of them first.",
                rows=len(corpus),
            )
        )
    # A label is checked against the other labels, not against their ancestors.
    answers = fitted.decision.flat().decide(checked.scores, checked.evidence, MAX_CANDIDATES)
    doubts = np.where(checked.evidence, _doubts(answers, checked.labels), 0)
    order = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts >= doubt)]
    rows = checked.rows[order]
    records = _read_again(data, read_options, corpus.counts.positions[rows])
    records = replace(records, table=with_sampling(records.table, [DOUBTFUL] * len(rows)))
    ids = [corpus.counts.ids[row] for row in rows.tolist()]
    answers = replace(answers.take(order), ids=ids, status=np.full(len(rows), REVIEW), top=3)
    suspects = _suspects(corpus, rows, doubts[order], records=records, answers=answers)
    return Audit(
        checked=len(checked.rows), suspects=to_json(suspects), records=records, answers=answers, reading=corpus.summary
    )


def _doubts(answers: Predictions, labels: Sparse) -> Floats:
    """With one label, how far the best class is ahead of the given one. With several, the surest disagreement."""
    given, probabilities = labels.holds(answers.ranked), answers.probabilities
    best_other = np.where(given, 0, probabilities).max(axis=1)
    if not answers.multilabel:
        return best_other - np.where(given, probabilities, 0).max(axis=1)
    all_are_candidates = given.sum(axis=1) == labels.lengths
    weakest_given = np.where(all_are_candidates, np.where(given, probabilities, 1).min(axis=1), 0)
    return 2 * np.maximum(best_other, 1 - weakest_given) - 1


def _read_again(data: Data, read_options: ReadOptions, positions: Ints) -> Records:
    """Training keeps no text, so the few rows that are wanted are fetched from the input."""
    wanted, batches = np.sort(positions), []
    for records in read(data, read_options):
        start = records.position - 1
        first, last = np.searchsorted(wanted, [start, start + len(records)])
        batches.append(records.take(wanted[first:last] - start))
    return in_order(batches, np.searchsorted(wanted, positions))


def _suspects(corpus: Corpus, rows: Ints, doubts: Floats, *, records: Records, answers: Predictions) -> list[Suspect]:
    shown = examples(records, corpus.columns, np.arange(len(records)))
    suspects = []
    for at, (row, answer) in enumerate(zip(rows.tolist(), answers, strict=True)):
        given = list(corpus.labels.of_row(row))
        suspect = Suspect(
            id=answer.id,
            place=corpus.counts.place(row),
            label=given if answers.multilabel else given[0],
            predicted=answer.predicted,
            doubt=round(float(doubts[at]), 4),
            text=shown[at].text,
        )
        suspects.append(suspect)
    return suspects
