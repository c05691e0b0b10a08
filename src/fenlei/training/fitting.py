"""Fit weights and methods on some rows of a corpus, and score the others. Nothing of the others leaks in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.features import Examples, Features, Scores
from fenlei.core.protocols import Method, Scorer, Shards
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.features.tabular.moments import Moments
from fenlei.features.tabular.scaling import Scaling
from fenlei.features.text.selection import Selection
from fenlei.features.text.weighting import TermStatistics, Weighting
from fenlei.kernels.terms import LENGTH
from fenlei.methods.scoring import score
from fenlei.methods.svm.method import Svm

SHORT = 200  # distinct terms. A short text with several labels gives them one after another, so no part leads


@dataclass(frozen=True)
class FitConfig:
    method: Method
    weighting: str
    selection: Selection | None = None


class Vectors:
    """Some rows of a corpus, weighted by what those rows alone say."""

    def __init__(
        self, corpus: Corpus, rows: Bools, statistics: TermStatistics, config: FitConfig, trial: bool = False
    ) -> None:
        """A `trial` is only scored and never kept, so it may save memory by not renumbering its terms."""
        self.corpus, self.rows = corpus, rows
        kinds = corpus.vectorizer.vocabulary.kinds
        self.weighting = Weighting.fit(statistics, kinds, config.weighting, corpus.min_df, config.selection)
        if corpus.labelling.multilabel:
            weights = self.weighting.weights * (kinds != LENGTH)  # a length tells how many labels, and hardly which
            self.weighting = replace(self.weighting, weights=weights, short=SHORT)
        if trial and isinstance(config.method, Svm) and not config.selection and config.weighting != "counts":
            self.weighting = self.weighting.faded()
        if config.method.attributes != "raw" and corpus.columns.attributes:
            moments = corpus.shards.sum(
                lambda examples: Moments.of(examples.features.numbers, Sparse.one_hot(_mask(examples, rows) - 1, 1))
            )
            self.weighting = replace(self.weighting, scaling=Scaling.fit(moments, config.method.attributes == "angles"))

    @cached_property
    def shards(self) -> Shards[Examples]:
        weighting, rows = self.weighting, self.rows
        return self.corpus.shards.map(lambda examples: weighting.examples(pick(examples, rows)))


def score_rows(
    corpus: Corpus, weighting: Weighting, scorers: Iterable[Scorer], rows: Bools
) -> tuple[list[Scores], Bools]:
    """Each scorer's scores for some rows, in the corpus's order; and which of those rows hold evidence."""

    def scored(scorer: Scorer) -> tuple[Scores, Bools]:
        def score_shard(examples: Examples) -> tuple[Scores, Bools]:
            features, evidence = weighting.apply(pick(examples, rows, names=False).features)
            return score(scorer, features), evidence

        scores, evidence = zip(*corpus.shards.each(score_shard), strict=True)
        return Scores.stack(scores), np.concatenate(evidence)

    scores, evidence = zip(*map(scored, scorers), strict=True)
    return list(scores), evidence[0]


def pick(examples: Examples, rows: Bools, names: bool = True) -> Examples:
    """The part of a shard that a mask over the corpus selects, and with `names` the rows made of a scheme's names."""
    mask = _mask(examples, rows, names)
    return examples if mask.all() else examples.take(np.flatnonzero(mask))


def term_statistics(corpus: Corpus, rows: Bools) -> TermStatistics:
    def of_shard(examples: Examples) -> TermStatistics:
        return TermStatistics.of(pick(replace(examples, features=Features.of_terms(examples.features.terms)), rows))

    return corpus.shards.sum(of_shard)


def _mask(examples: Examples, rows: Bools, names: bool = True) -> Bools:
    return np.append(rows, names)[np.minimum(examples.rows, len(rows))]
