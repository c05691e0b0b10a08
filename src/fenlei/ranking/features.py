"""Which terms and attributes tell most about the class."""

from dataclasses import asdict
from typing import Any

import numpy as np

from fenlei.core.errors import listed, require
from fenlei.core.features import Examples, Names
from fenlei.core.options import SELECTORS, ReadOptions, RunOptions, TrainOptions
from fenlei.corpus.corpus import Corpus, read_corpus
from fenlei.engine.factory import open_engine
from fenlei.features.text.selection import SCORES
from fenlei.formats import Data, labelled
from fenlei.kernels.sparse import transpose
from fenlei.kernels.terms import LENGTH
from fenlei.training.fitting import term_statistics

USUAL_TERMS = 30


def rank_features(
    data: Data, labels: Any = None, *, by: str | None = None, top: int | None = None, **options: Any
) -> dict[str, Any]:
    """The best `terms` of texts and the `attributes` of a table, best first, as JSON values.

    By default 30 terms are ranked by chi2, and all attributes by gain. The keywords say how to read the data.
    """
    require(by in (None, *SELECTORS), f"Cannot rank by {by!r}. Choose one of: {listed(SELECTORS)}.")
    require(top is None or top > 0, "top must be 1 or more.")
    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    with open_engine(run_options) as engine:
        corpus = read_corpus(labelled(data, labels), read_options, TrainOptions(), engine)
        ranking = corpus.summary | {"rows": len(corpus), "classes": len(corpus.classes)}
        if corpus.columns.text:
            ranking |= {"terms_by": by or "chi2", "terms": _terms(corpus, by or "chi2", top or USUAL_TERMS)}
        if corpus.columns.attributes:
            ranking |= _attributes(corpus, by or "gain", top)
        return ranking


def _terms(corpus: Corpus, by: str, top: int) -> list[dict[str, Any]]:
    """A term favours the class with the largest share of documents that hold it."""
    statistics = term_statistics(corpus, ~corpus.held)
    table, spelled = statistics.table, corpus.vectorizer.vocabulary.terms
    scores, by_term = SCORES[by](table), transpose(table.cells)

    def entry(term: int) -> dict[str, Any]:
        classes, held = by_term.row(term)
        favoured = corpus.classes[classes[np.argmax(held / table.sizes[classes])]]
        documents = int(statistics.documents[term])
        return {"term": spelled[term], "score": float(scores[term]), "class": favoured, "documents": documents}

    present = np.flatnonzero((by_term.lengths > 0) & (corpus.vectorizer.vocabulary.kinds != LENGTH))
    return [entry(term) for term in present[np.argsort(-scores[present], kind="stable")[:top]].tolist()]


def _attributes(corpus: Corpus, by: str, top: int | None) -> dict[str, Any]:
    from fenlei.methods.tree.measures import measure_attributes

    columns = corpus.columns
    names = Names(corpus.classes, (), columns.numbers, columns.categories, corpus.vectorizer.categories.values)
    measured = corpus.shards.gather(lambda parts: measure_attributes(Examples.stack(parts), names))
    sign = 1 if by == "gini" else -1  # the Gini index is what a split leaves, so less is better
    ranked = sorted(measured.attributes, key=lambda attribute: sign * getattr(attribute, by.replace("-", "_")))
    return asdict(measured) | {"attributes_by": by, "attributes": [asdict(attribute) for attribute in ranked[:top]]}
