"""A model and some rows in, the arithmetic of its method out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from fenlei.analysis.working.bayes import BayesWorking, bayes_working
from fenlei.analysis.working.trees import NodeWorking, tree_working
from fenlei.analysis.working.vectors import KnnWorking, RocchioWorking, knn_working, rocchio_working
from fenlei.core.errors import InputError, require
from fenlei.core.features import Examples
from fenlei.core.json_values import Json, inlined, optional_key, to_json
from fenlei.core.keywords import ReadKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import NO_EVIDENCE
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.evaluation.ground_truth import read_labels
from fenlei.features.label_cells import label_cells
from fenlei.features.schema.sniffer import read
from fenlei.formats import Data, labelled
from fenlei.methods.bayes import Bayes
from fenlei.methods.centroids import CentroidScorer
from fenlei.methods.knn import Knn
from fenlei.methods.registry import parse_method
from fenlei.methods.rocchio import Rocchio
from fenlei.methods.tree.scorer import Trees
from fenlei.model.model import Model

MAX_ROWS = 1000  # to classify
MAX_TRAINING_ROWS = 100_000
Steps = BayesWorking | RocchioWorking | KnnWorking


@dataclass(frozen=True, kw_only=True)
class RowWorking:
    id: str
    predicted: str | list[str] | None
    confidence: float
    steps: Steps | None = inlined()  # a row with no evidence has none


@dataclass(frozen=True)
class Working:
    method: str
    rows: list[RowWorking] | None = optional_key()
    nodes: list[NodeWorking] | None = optional_key()


@lists_keywords
def working(model: Model, data: Data, labels: Any = None, **options: Unpack[ReadKeywords]) -> Json:
    """A method's arithmetic, as `fenlei working --json` gives it.

    Args:
        model: Of Bayes, Rocchio, kNN, or a tree on a table.
        data: Rows to classify or, for a tree, the rows that it was trained on.
        labels: For a tree, their labels, unless `data` holds them.
        **options: How to read the data, as for `train`.

    >>> model = fenlei.train(["a a b", "b c"], ["x", "y"], method="bayes:alpha=1", terms="plain")
    >>> round(fenlei.working(model, ["a"])["rows"][0]["factors"][0]["values"]["x"], 3)
    0.5
    """
    require(
        isinstance(model, Model),
        Message("working takes a model, not {value!r:.100}. Get one from train or load.", value=model),
    )
    require(
        not model.cascade, Message("This model uses an encoder, which has no working to show. Train without --encoder.")
    )
    read_options = ReadOptions.only(options)
    if isinstance(model.scorer, Trees):
        require(
            not (model.columns.text or model.labelling.multilabel),
            Message(
                "A tree's working is for a table with one label a row. For the gains of terms, use fenlei features."
            ),
        )
        examples = _examples(model, labelled(data, labels), read_options)
        return to_json(Working(model.training.method, nodes=list(tree_working(model.scorer, examples, model.names))))
    return to_json(Working(model.training.method, rows=list(_rows(model, data, read_options))))


def _steps_of(model: Model) -> Callable[..., Steps]:
    match parse_method(model.training.method):
        case Bayes(kind=kind):
            return partial(bayes_working, kind=kind)
        case Rocchio() if isinstance(model.scorer, CentroidScorer):
            return partial(bayes_working, kind="multinomial")
        case Rocchio():
            return rocchio_working
        case Knn():
            return knn_working
    raise InputError(
        Message(
            "There is no working to show for {method}. "
            "Use predict --explain, or train with --method bayes, rocchio, knn, id3, c45 or cart.",
            method=model.training.method,
        )
    )


def _rows(model: Model, data: Data, read_options: ReadOptions) -> Iterator[RowWorking]:
    steps_of = _steps_of(model)
    for records in _batches(model, data, read_options, limit=MAX_ROWS):
        answers, _ = model.classify(records, read_options)
        features, _ = model.weighting.apply(model.vectorizer.count(records, read_options).features)
        for row, answer in enumerate(answers):
            has_evidence = answers.status[row] != NO_EVIDENCE
            steps = steps_of(model.scorer, features.take(slice(row, row + 1)), model.names) if has_evidence else None
            yield RowWorking(id=answer.id, predicted=answer.predicted, confidence=answer.confidence, steps=steps)


def _examples(model: Model, data: Data, read_options: ReadOptions) -> Examples:
    """The rows that have one of the model's classes."""
    classes, parts = model.names.classes, []
    columns, labelling = model.columns.given(read_options), model.labelling.given(read_options)
    numbering = {name: code for code, name in enumerate(classes)}
    for records in _batches(model, data, read_options, limit=MAX_TRAINING_ROWS):
        codes = read_labels(records, *label_cells(records, columns), labelling, numbering)[0].first()
        features = model.vectorizer.count(records, read_options).features
        examples = Examples(features, Sparse.one_hot(codes, len(classes)), np.arange(len(codes)))
        parts.append(examples.take(np.flatnonzero((codes >= 0) & (codes < len(classes)))))
    require(
        sum(map(len, parts)), Message("No row has one of the tree's classes. Give the rows that it was trained on.")
    )
    return Examples.stack(parts)


def _batches(model: Model, data: Data, read_options: ReadOptions, *, limit: int) -> list[Records]:
    batches = []
    for records in read(data, read_options, model.schema.expected(read_options)):
        require(
            records.numbers.stop - 1 <= limit,
            Message("working takes at most {limit:,} rows. Give it fewer.", limit=limit),
        )
        batches.append(records)
    return batches
