"""Labels that the machine gives to unlabelled rows, judging by some labelled rows and by no others."""

from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints
from fenlei.core.features import MANY_CLASSES, Examples, Scores
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.engine.threads import slices
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.neighbours import principal_components
from fenlei.features.embedding.standardiser import unit_length
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import column_counts
from fenlei.methods.dense.ridge import KernelRidge
from fenlei.training.embedding import EmbeddedRows, embed_rows
from fenlei.training.fitting import FitConfig, Vectors, score_rows, select_rows, term_statistics
from fenlei.training.label_spreading import Graph, embedding_graphs, spread, standardised, term_graph

MAX_LABELLED_ROWS = 10_000  # in the graphs
WEIGHT = 0.2  # of a sure pseudo-label, where a person's label has 1
MIN_CONFIDENCE = 0.02  # a row with less is left out
EQUAL_SAY_ROWS = 50  # a class; with so many labels, a model of them alone has as much say as the graphs
PRIOR_ROWS = 5  # added to each class's representative rows, for its expected size
SUREST_SHARE = 0.5  # of each class's rows, where there are no graphs to say how sure a row is
MAX_LABELS_A_ROW = 10
ENCODER_SAY = 2  # against 1 for the terms
ROWS_AT_ONCE = 512


class PseudoLabels(NamedTuple):
    rows: Ints  # their numbers in the corpus, rising
    labels: Sparse
    weights: Floats

    def added_to(self, corpus: Corpus, rows: Bools) -> tuple[Corpus, Bools]:
        """The corpus with these labels, and the labelled `rows` with these rows."""
        sources = np.arange(len(corpus))
        sources[self.rows] = len(corpus) + np.arange(len(self.rows))
        matrix = Sparse.stack([corpus.labels.matrix, self.labels]).take(sources)
        added = sources >= len(corpus)
        weights = np.ones(len(corpus)) if corpus.weights is None else corpus.weights.copy()
        weights[self.rows] = self.weights
        labels = replace(corpus.labels, matrix=matrix, known=corpus.labels.known | added)
        return replace(corpus, labels=labels, weights=weights), rows | added


class Teacher:
    """It labels the `pool` anew for each fold. What it prepares for all of them owes nothing to any label."""

    def __init__(self, corpus: Corpus, config: FitConfig, *, labelled: Bools, pool: Bools, encoder: Encoder | None):
        self.corpus, self.config, self.pool = corpus, config, pool
        members = pool | (labelled & (np.cumsum(labelled) <= MAX_LABELLED_ROWS))
        self._members = Examples.stack(list(corpus.shards.each(lambda examples: select_rows(examples, members))))
        self._embeddings = _coordinates(corpus, embed_rows(corpus, members, encoder)) if encoder else None
        self._in_pool = self._among_members(pool, names=False)
        self._graphs = self._build_graphs()
        self._answers: dict[bytes, PseudoLabels] = {}

    def label(self, rows: Bools) -> PseudoLabels:
        """From the labels of `rows` and the class names."""
        key = np.packbits(rows).tobytes()
        if key not in self._answers:
            labels, confidence = self._spread(rows) if self._graphs else self._surest(rows)
            kept = confidence >= MIN_CONFIDENCE
            weights = WEIGHT * confidence[kept]
            self._answers[key] = PseudoLabels(np.flatnonzero(self.pool)[kept], labels.take(kept), weights)
        return self._answers[key]

    def _among_members(self, rows: Bools, *, names: bool) -> Bools:
        return np.append(rows, names)[np.minimum(self._members.rows, len(rows))]

    def _build_graphs(self) -> list[Graph]:
        """Spreading needs texts, and a few classes that compete for each."""
        task = self.config.task
        if task.multilabel or task.has_attributes or task.classes > MANY_CLASSES:
            return []
        by_terms = term_graph(self._members.features.terms, self.corpus.counts.vectorizer.vocabulary.kinds)
        return [by_terms, *([] if self._embeddings is None else embedding_graphs(self._embeddings))]

    def _spread(self, rows: Bools) -> tuple[Sparse, Floats]:
        """A row's confidence is its likeliest class's lead over the next."""
        labels = self._members.labels.dense()
        labels[~self._among_members(rows, names=True)] = 0
        rows_a_class = (rows.sum() + len(self.corpus.name_labels.known)) / labels.shape[1]
        anchor = sqrt(rows_a_class / EQUAL_SAY_ROWS) * self._supervised_scores(rows)[0].values
        sizes = PRIOR_ROWS + labels[self._among_members(self.corpus.representative, names=False)].sum(axis=0)
        found = spread(self._graphs, labels, self._in_pool, prior=sizes / sizes.sum(), anchor=anchor)
        classes, probabilities = best(found, 2)
        return Sparse.one_hot(classes[:, 0], labels.shape[1]), probabilities[:, 0] - probabilities[:, 1]

    def _surest(self, rows: Bools) -> tuple[Sparse, Floats]:
        """The plain answers of a model of the labelled rows. Those that are surest for their class count."""
        scores, evidence = self._supervised_scores(rows)
        columns, values = best(scores.values, MAX_LABELS_A_ROW)
        classes, known = scores.classes_at(columns), self.corpus.labels.without_unseen().take(rows)
        chosen = np.zeros(classes.shape, bool)
        if self.config.task.multilabel:
            quotas = column_counts(known) * len(classes) / max(len(known), 1)
            chosen = _ranks_in_class(classes, values) < quotas[classes]
        if known.lengths.all():
            chosen[:, 0] = True
        chosen &= classes >= 0
        labels = Sparse.from_lengths(chosen.sum(axis=1), classes[chosen], width=known.width)
        if self.config.task.multilabel or self._embeddings is not None:  # what an encoder knows is news to the terms
            return labels, evidence.astype(float)
        leaders = np.maximum(classes[:, 0], 0)
        ranks = _ranks_in_class(leaders, values[:, 0] - values[:, 1])
        return labels, (evidence & (ranks < SUREST_SHARE * np.bincount(leaders)[leaders])).astype(float)

    def _supervised_scores(self, rows: Bools) -> tuple[Scores, Bools]:
        """The pool's standardised scores, and which of its rows hold any evidence."""
        vectors = Vectors.fit(self.corpus, rows, self.config, statistics=term_statistics(self.corpus, rows))
        scorers = [self.config.method.train(vectors.shards)]
        (scores,), evidence = score_rows(self.corpus, self.pool, weighting=vectors.weighting, scorers=scorers)
        values = standardised(scores.values)
        if self._embeddings is not None:
            by_encoder = standardised(self._dense_scores(rows, unit_length(self._embeddings), like=scores))
            values, evidence = standardised(values + ENCODER_SAY * by_encoder), np.ones_like(evidence)
        return replace(scores, values=values), evidence

    def _dense_scores(self, rows: Bools, embeddings: Floats, *, like: Scores) -> Floats:
        """For the pool's rows, and the classes or candidates that `like` scores."""
        is_teaching = self._among_members(rows, names=True)
        teaching = self._members.take(is_teaching)
        weights = np.ones(len(teaching)) if teaching.weights is None else teaching.weights
        scorer = KernelRidge().train(embeddings[is_teaching], teaching.labels, weights.astype(np.float32))
        pool, values = embeddings[self._in_pool], np.empty_like(like.values)
        for run in slices(len(pool), ROWS_AT_ONCE):
            found = scorer.scores(pool[run])
            values[run] = found if like.classes is None else np.take_along_axis(found, like.classes[run], axis=1)
        return values


def _coordinates(corpus: Corpus, embedded: EmbeddedRows) -> Floats:
    """To an encoder, bare names are more like each other than like any text. So their mean is moved to the texts'."""
    vectors, is_name = embedded.vectors, embedded.rows >= len(corpus)
    if is_name.sum() >= len(corpus.classes):
        vectors[is_name] += vectors[~is_name].mean(axis=0, dtype=float) - vectors[is_name].mean(axis=0, dtype=float)
    return principal_components(vectors)


def _ranks_in_class(classes: Ints, values: Floats) -> Ints:
    """Each value's place among those of its class, from 0 for the largest."""
    order = np.lexsort((-values.ravel(), classes.ravel()))
    ordered = classes.ravel()[order]
    ranks = np.empty(classes.size, np.int64)
    ranks[order] = np.arange(classes.size) - np.searchsorted(ordered, ordered)
    return ranks.reshape(classes.shape)
