"""Training rows whose label is probably wrong: a model that never saw the row is sure of another."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import InputError, require
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.predictions import REVIEW, Predictions
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus, read_corpus
from fenlei.decision.rule import CONSIDERED, Decision
from fenlei.decision.thresholds import EVEN
from fenlei.engine.factory import open_engine
from fenlei.evaluation.ground_truth import examples
from fenlei.formats import Data, is_piped, labelled, read
from fenlei.prediction.review import in_order
from fenlei.training.trainer import check_options, learn

MIN_DOUBT = 0.5


@dataclass(frozen=True, eq=False)
class Audit:
    """`suspects` are JSON values, the most doubtful first; `records` and `answers` are the same rows, to write out."""

    checked: int
    suspects: list[dict[str, Any]]
    records: Records
    answers: Predictions


def audit(data: Data, labels: Any = None, *, doubt: float = MIN_DOUBT, **options: Any) -> Audit:
    """List the rows whose doubt, from 0 to 1, is `doubt` or more. The other keywords are those of `train`."""
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    check_options(train_options)
    require(0 < doubt <= 1, "doubt must lie between 0 and 1.")
    data = labelled(data, labels)
    require(not is_piped(data), "An audit reads its data twice, which a pipe does not allow. Save it to a file first.")
    with open_engine(run_options) as engine:
        corpus = read_corpus(data, read_options, train_options, engine)
        learned = learn(corpus, train_options, ~corpus.held, thorough=True)
    if (checked := learned.tuned.validation) is None:
        raise InputError(
            f"{len(corpus):,} rows are too few to check each against the others. Label more of them first."
        )
    answers = _without_tree(learned.decision).decide(checked.scores, checked.evidence, CONSIDERED)
    doubts = _doubts(answers, corpus.labels.take(checked.rows)) * checked.evidence
    order = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts >= doubt)]
    rows = checked.rows[order]
    records = _read_again(data, read_options, corpus.positions[rows])
    ids = [corpus.ids[row] for row in rows.tolist()]
    answers = replace(answers.take(order), ids=ids, status=np.full(len(rows), REVIEW), top=3)
    return Audit(len(checked.rows), _suspects(corpus, rows, doubts[order], records, answers), records, answers)


def _without_tree(decision: Decision) -> Decision:
    """A label is checked against the other labels, not against their ancestors."""
    if not decision.tree:
        return decision
    cuts = np.full(decision.scored, EVEN) if decision.multilabel else None
    return replace(decision, tree=None, cuts=cuts, classes=decision.classes[: decision.scored], class_names=())


def _doubts(answers: Predictions, labels: Sparse) -> Floats:
    """With one label, how far the best class is ahead of the given one. With several, the surest disagreement."""
    given, probabilities = labels.holds(answers.ranked), answers.probabilities
    other = np.where(given, 0, probabilities).max(axis=1)
    if not answers.multilabel:
        return other - np.where(given, probabilities, 0).max(axis=1)
    weakest = np.where(given, probabilities, 1).min(axis=1) * (given.sum(axis=1) == labels.lengths)
    return 2 * np.maximum(other, 1 - weakest) - 1


def _read_again(data: Data, read_options: ReadOptions, positions: Ints) -> Records:
    """Training keeps no text, so the few rows that are wanted are fetched from the input."""
    wanted, batches = np.sort(positions), []
    for records in read(data, read_options):
        first, last = np.searchsorted(wanted, [records.position - 1, records.position - 1 + len(records)])
        batches.append(records.take(wanted[first:last] - (records.position - 1)))
    return in_order(batches, np.searchsorted(wanted, positions))


def _suspects(
    corpus: Corpus, rows: Ints, doubts: Floats, records: Records, answers: Predictions
) -> list[dict[str, Any]]:
    shown = examples(records, corpus.columns, np.arange(len(records)))
    suspects = []
    for at, (row, answer) in enumerate(zip(rows.tolist(), answers, strict=True)):
        given = [corpus.classes[label] for label in corpus.labels.row(row)[0].tolist()]
        suspects.append(
            {
                "id": answer.id,
                "place": corpus.place(row),
                "label": given if answers.multilabel else given[0],
                "predicted": answer.predicted,
                "doubt": round(float(doubts[at]), 4),
                "text": shown[at]["text"],
            }
        )
    return suspects
