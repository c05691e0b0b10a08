"""Fit weights on some rows of a corpus, and score the others. Nothing of the others leaks in."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools
from fenlei.core.features import Examples, Features, Scores
from fenlei.core.method import Method, Scorer, Task
from fenlei.core.protocols import Shards
from fenlei.corpus.corpus import Corpus
from fenlei.features.tabular.moments import Moments
from fenlei.features.tabular.scaling import Scaling
from fenlei.features.text.length_jitter import LengthJitter
from fenlei.features.text.selection import Selection
from fenlei.features.text.weighting import TermStatistics, Weighting
from fenlei.methods.scoring import score


@dataclass(frozen=True)
class FitConfig:
    method: Method
    weighting: str
    selection: Selection | None
    task: Task = field(compare=False)


@dataclass(frozen=True, eq=False)
class Vectors:
    """Some rows of a corpus, weighted by what those rows alone say."""

    corpus: Corpus
    rows: Bools
    weighting: Weighting
    sums_by_class: bool = False  # whether the method does

    @classmethod
    def fit(cls, corpus: Corpus, rows: Bools, config: FitConfig, *, statistics: TermStatistics) -> "Vectors":
        kinds = corpus.counts.vectorizer.vocabulary.kinds
        min_df = 1 if corpus.unlabelled_rows.any() else corpus.counts.min_df  # the labelled rows may be very few
        weighting = Weighting.fit(statistics, kinds, config.weighting, min_df=min_df, selection=config.selection)
        if config.task.multilabel:
            weighting = weighting.for_multilabel(kinds)
        if config.task.has_attributes and config.method.attributes != "raw":
            scaling = Scaling.fit(moments(corpus, rows), angles=config.method.attributes == "angles")
            weighting = replace(weighting, scaling=scaling)
        return cls(corpus, rows, weighting, sums_by_class=config.method.sums_by_class)

    @cached_property
    def shards(self) -> Shards[Examples]:
        weighting, rows = self.weighting, self.rows
        as_counted = not (self.corpus.columns.text or weighting.scaling)  # then a large table need not be copied
        if as_counted and rows.all():
            return self.corpus.shards
        if as_counted and self.sums_by_class:
            return self.corpus.shards.view(lambda examples: _labelled_only(examples, rows))
        counts = self.corpus.counts
        jitter = LengthJitter.where_needed(counts.vectorizer.vocabulary, weighting, counts.entries / len(counts))

        def vectors(examples: Examples) -> Examples:
            selected = select_rows(examples, rows)
            return weighting.examples(jitter.apply(selected) if jitter else selected)

        return self.corpus.shards.map(vectors)


class ScoredRows(NamedTuple):
    scores: list[Scores]  # of each scorer, in the corpus's order
    evidence: Bools


def score_rows(corpus: Corpus, rows: Bools, *, weighting: Weighting, scorers: Iterable[Scorer]) -> ScoredRows:
    def scored(scorer: Scorer) -> tuple[Scores, Bools]:
        def score_shard(examples: Examples) -> tuple[Scores, Bools]:
            features, evidence = weighting.apply(select_rows(examples, rows, names=False).features)
            return score(scorer, features), evidence

        scores, evidence = zip(*corpus.shards.each(score_shard), strict=True)
        return Scores.stack(scores), np.concatenate(evidence)

    scores, evidence = zip(*map(scored, scorers), strict=True)
    return ScoredRows(list(scores), evidence[0])


def evidence_of(corpus: Corpus, rows: Bools, weighting: Weighting) -> Bools:
    """Which of some rows hold any, in the corpus's order."""

    def of_shard(examples: Examples) -> Bools:
        return weighting.evidence(select_rows(examples, rows, names=False).features)

    return np.concatenate(list(corpus.shards.each(of_shard)))


def texts_of(corpus: Corpus, rows: Bools) -> Array:
    texts = corpus.shards.each(lambda examples: select_rows(examples, rows, names=False).features.kept_texts)
    return np.concatenate(list(texts))


def select_rows(examples: Examples, rows: Bools, names: bool = True) -> Examples:
    """The part of a shard that a mask over the corpus selects, and with `names` the rows made of a scheme's names."""
    mask = _mask(examples, rows, names)
    return examples if mask.all() else examples.take(np.flatnonzero(mask))


def _labelled_only(examples: Examples, rows: Bools) -> Examples:
    """The whole shard, with no labels on the rows that are not selected."""
    labels = examples.labels
    return replace(examples, labels=replace(labels, ends=np.where(_mask(examples, rows), labels.ends, labels.starts)))


def term_statistics(corpus: Corpus, rows: Bools) -> TermStatistics:
    def of_shard(examples: Examples) -> TermStatistics:
        terms_only = replace(examples, features=Features.of_terms(examples.features.terms))
        return TermStatistics.of(select_rows(terms_only, rows))

    return corpus.shards.sum(of_shard)


def moments(corpus: Corpus, rows: Bools) -> Moments:
    """Of some rows' numbers, as one class."""

    def of_shard(examples: Examples) -> Moments:
        return Moments.overall(examples.features.numbers, _mask(examples, rows))

    return corpus.shards.sum(of_shard)


def _mask(examples: Examples, rows: Bools, names: bool = True) -> Bools:
    return np.append(rows, names)[np.minimum(examples.rows, len(rows))]
