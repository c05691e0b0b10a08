"""Which terms and attributes tell most about the class."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fenlei.core.errors import require
from fenlei.core.features import Examples, Names
from fenlei.core.json_values import Json, inlined, optional_key, to_json
from fenlei.core.keywords import RunKeywords, lists_keywords
from fenlei.core.messages import Message, listed
from fenlei.core.options import SELECTORS, ReadOptions, RunOptions, TrainOptions
from fenlei.core.summaries import ReadSummary
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.engine.factory import open_engine
from fenlei.features.text.selection import SCORES
from fenlei.formats import Data, labelled
from fenlei.kernels.sparse import transpose
from fenlei.kernels.terms import LENGTH
from fenlei.training.fitting import term_statistics

if TYPE_CHECKING:
    from fenlei.methods.tree.measures import TableMeasures

USUAL_TERMS = 30


@dataclass(frozen=True)
class RankedTerm:
    term: str
    score: float
    class_: str  # the one with the largest share of documents that hold the term
    documents: int


@dataclass(frozen=True, kw_only=True)
class FeatureRanking:
    read: ReadSummary = inlined()
    rows: int
    classes: int
    terms_by: str | None = optional_key()
    terms: list[RankedTerm] | None = optional_key()
    attributes_by: str | None = optional_key()
    table: "TableMeasures | None" = inlined(default=None)


@lists_keywords
def rank_features(
    data: Data,
    labels: Any = None,
    *,
    by: str | None = None,
    top: int | None = None,
    terms: str = "standard",
    **options: Unpack[RunKeywords],
) -> Json:
    """The best `terms` of texts and the `attributes` of a table, best first, as `fenlei features --json` gives them.

    Args:
        data: Labelled rows, as for `train`.
        labels: A label or a list of labels for each row, unless `data` holds them.
        by: chi2, gain, gain-ratio, gini, mi or df. By default, chi2 for terms and gain for attributes.
        top: How many to list. By default, 30 terms and all attributes.
        terms: With "plain", the terms are the words between spaces.
        **options: How to read the data and where to run, as for `train`.

    >>> fenlei.rank_features("buys-computer.csv", label="class_buy_computer")["attributes"][0]["attribute"]
    'age'
    """
    require(
        by in (None, *SELECTORS),
        Message("Cannot rank by {by!r}. Choose one of: {choices}.", by=by, choices=listed(SELECTORS)),
    )
    require(top is None or top > 0, Message("top must be 1 or more."))
    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    with open_engine(run_options) as engine:
        corpus = read_corpus(
            labelled(data, labels), engine, read_options=read_options, train_options=TrainOptions(terms=terms)
        )
        ranking = FeatureRanking(read=corpus.summary, rows=len(corpus), classes=len(corpus.classes))
        if corpus.columns.text:
            ranking = replace(ranking, terms_by=by or "chi2", terms=_terms(corpus, by or "chi2", top or USUAL_TERMS))
        if corpus.columns.attributes:
            ranking = replace(ranking, attributes_by=by or "gain", table=_attributes(corpus, by or "gain", top))
        return to_json(ranking)


def _terms(corpus: Corpus, by: str, top: int) -> list[RankedTerm]:
    statistics, vocabulary = term_statistics(corpus, corpus.training_rows), corpus.counts.vectorizer.vocabulary
    scores, by_term = SCORES[by](statistics.table), transpose(statistics.table.cells)

    def ranked(term: int) -> RankedTerm:
        classes, held = by_term.row(term)
        return RankedTerm(
            term=vocabulary.terms[term],
            score=float(scores[term]),
            class_=corpus.classes[classes[np.argmax(held / statistics.table.sizes[classes])]],
            documents=int(statistics.documents[term]),
        )

    present = np.flatnonzero((by_term.lengths > 0) & (vocabulary.kinds != LENGTH))
    return [ranked(term) for term in present[np.argsort(-scores[present], kind="stable")[:top]].tolist()]


def _attributes(corpus: Corpus, by: str, top: int | None) -> "TableMeasures":
    from fenlei.methods.tree.measures import measure_attributes

    columns, values = corpus.columns, corpus.counts.vectorizer.categories.values
    names = Names(corpus.classes, numbers=columns.numbers, categories=columns.categories, values=values)
    measured = corpus.shards.gather(lambda parts: measure_attributes(Examples.stack(parts), names))
    sign = 1 if by == "gini" else -1  # the Gini index is what a split leaves, so less is better
    ranked = sorted(measured.attributes, key=lambda attribute: sign * getattr(attribute, by.replace("-", "_")))
    return replace(measured, attributes=ranked[:top])
