"""The names and keywords of a list of classes as rows of a corpus, which always train and are never validated on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.cells import Texts
from fenlei.core.errors import require
from fenlei.core.features import Features
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.features.label_matrix import Labels

if TYPE_CHECKING:
    from fenlei.corpus.corpus import Corpus


def class_texts(descriptions: Mapping[str, str]) -> Texts:
    return Texts.of(_class_text(label, description) for label, description in descriptions.items())


def _class_text(label: str, description: str) -> str:
    """The label counts too, unless it is a code, or is in another script than its description."""
    name = label.replace("_", " ")
    if description in (label, ""):
        return name
    is_word = not any(map(str.isdigit, name)) and len(name) > 1 and name.isascii() == description.isascii()
    return f"{name}, {description}" if is_word and name not in description else description


def with_class_names(corpus: "Corpus", descriptions: Mapping[str, str]) -> "Corpus":
    """With these rows in place of any earlier ones. Terms that the corpus has not counted are passed over."""
    labelling = corpus.labelling
    require(
        corpus.columns.text, Message("A list of classes describes texts, and there is no column of text. Give --text.")
    )
    require(
        not (labelling.taxonomy and labelling.taxonomy.codes),
        Message("Give either scheme or classes, not both: a scheme's names already describe its classes."),
    )
    return _with_names(corpus, descriptions)


def without_class_names(corpus: "Corpus") -> "Corpus":
    """The classes that only a name stood for go too."""
    return _with_names(corpus, {})


def _with_names(corpus: "Corpus", descriptions: Mapping[str, str]) -> "Corpus":
    counts, labelling, size = corpus.counts, corpus.labelling, len(corpus)
    texts = class_texts(descriptions)
    terms, _ = counts.vectorizer.vocabulary.count(texts)
    last = counts.spans[-1]

    def extended(features: Features, span: slice) -> Features:
        own = features if span.stop <= size else features.take(slice(max(size - span.start, 0)))
        return _with_rows(own, terms, texts) if span == last else own

    *spans, final = (slice(min(span.start, size), min(span.stop, size)) for span in counts.spans)
    counts = replace(
        counts,
        shards=counts.shards.map(extended, counts.spans),
        spans=[*spans, slice(final.start, size + len(texts))],
        name_ids=list(descriptions),
    )
    own = [labelling.labels(label) or (label,) for label in descriptions]
    names = Labels.of(labelling, own, np.arange(len(own)), held=np.zeros(len(own), bool))
    relabelled = {row: corpus.labels.of_row(row) for row in np.flatnonzero(corpus.labels.known).tolist()}
    return replace(corpus, counts=counts, name_labels=names).with_labels([relabelled.get(row) for row in range(size)])


def _with_rows(features: Features, terms: Sparse, texts: Texts) -> Features:
    """The new rows' numbers and categories are missing."""
    below = (0, len(terms)), (0, 0)
    return replace(
        features,
        terms=Sparse.stack([features.terms, terms]),
        numbers=np.pad(features.numbers, below, constant_values=np.nan),
        categories=np.pad(features.categories, below, constant_values=-1),
        texts=None if features.texts is None else np.concatenate([features.texts, texts.to_objects()]),
    )
