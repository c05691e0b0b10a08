"""Validation: score rows that the method did not see, and choose on them whatever the user left open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools, Ints, sorted_distinct
from fenlei.core.features import MANY_CLASSES, Scores
from fenlei.core.protocols import Method, Scorer
from fenlei.corpus.corpus import Corpus
from fenlei.decision.calibration import blend_shares
from fenlei.engine.memory import release_freed
from fenlei.engine.threads import parallel_imap
from fenlei.features.text.weighting import Weighting
from fenlei.kernels.lanes import LANES
from fenlei.methods.svm.method import Svm
from fenlei.metrics.folds import stratified_folds
from fenlei.training.fitting import FitConfig, Vectors, score_rows, term_statistics

FOLDS = 5
MIN_ROWS = 30
ENOUGH_ROWS = 1500  # to calibrate and to choose; thresholds for each class take all the rows, up to:
MAX_ROWS = 200_000
BUDGET = 6_000_000  # of entries x blocks of classes, to spend on further folds and on other settings
MARGIN = 0.005  # the share by which another setting must beat the usual one's loss


class Trial(NamedTuple):
    """One fold's outcome."""

    scores: list[list[Scores]]  # for each recipe, from its method and then from each partner
    evidence: Bools


@dataclass(frozen=True, eq=False)
class Validation:
    rows: Ints  # in the corpus
    scores: Scores
    evidence: Bools


@dataclass(frozen=True, eq=False)
class Tuned:
    config: FitConfig
    shares: tuple[float, ...]  # of the method and its partners
    weighting: Weighting
    scorer: Scorer
    validation: Validation | None


def validation_folds(corpus: Corpus, rows: Bools, method: Method, seed: int, thorough: bool) -> list[Bools]:
    """The sets of rows to hold back in turn: none if there are too few, and no more than are needed."""
    numbers = np.flatnonzero(rows)
    groups, classes = corpus.groups[numbers], corpus.labels.take(numbers).first()
    if len(sorted_distinct(groups)) < MIN_ROWS:
        return []
    # How many rows a fold needs, at most: fewer where scoring a row costs as much as training on it, or more.
    size = ENOUGH_ROWS if method.lazy else 2 * ENOUGH_ROWS if len(corpus.classes) > MANY_CLASSES else MAX_ROWS
    count = max(FOLDS, len(numbers) // (MAX_ROWS if thorough else size))
    folds = np.full(len(corpus), -1)
    folds[numbers] = stratified_folds(classes, groups, count, seed)
    wanted = -(-(MAX_ROWS if thorough else ENOUGH_ROWS) * count // len(numbers))
    affordable = count if thorough else max(1, BUDGET // _cost(corpus))
    return [folds == fold for fold in range(min(count, wanted, affordable))]


def tune(corpus: Corpus, config: FitConfig, rows: Bools, folds: Sequence[Bools], weightings: Sequence[str]) -> Tuned:
    """Fit on `rows`, with the settings that do best on the folds. `weightings` are others that may be tried."""
    if not folds:
        vectors, scorer = _fit(corpus, config, rows)
        return Tuned(config, (1.0,), vectors.weighting, scorer, None)
    comparable = not corpus.labelling.multilabel and len(corpus.classes) <= MANY_CLASSES
    blend_members = config.method.blend_members() if comparable and config.weighting != "counts" else ()
    spare = BUDGET // (_cost(corpus) * len(folds)) - 1 if comparable else 0
    configs = [config, *_alternatives(config, weightings)[: max(spare, 0)]]

    jobs: list[Callable[[], Any]] = [partial(_try, corpus, configs, blend_members, rows, fold) for fold in folds]
    if len(configs) == 1:  # with nothing to choose between, the final fit need not wait for the folds
        jobs.append(partial(_fit, corpus, config, rows))
    results = list(progress.track(parallel_imap(call, jobs), "Training", "fits", len(jobs)))
    winner, shares, validation = _choose(corpus, folds, results[: len(folds)])
    vectors, scorer = results[-1] if len(configs) == 1 else _fit(corpus, configs[winner], rows)
    if isinstance(config.method, Svm) and corpus.columns.text:
        wanted = zip(blend_members, shares[1:], strict=True)
        scorer = scorer.blended(shares[0], ((method.train(vectors.shards), share) for method, share in wanted if share))
    return Tuned(configs[winner], tuple(shares), vectors.weighting, scorer, validation)


def _alternatives(config: FitConfig, weightings: Sequence[str]) -> list[FitConfig]:
    """The most promising first, as there may be no time for all."""
    settings = [replace(config, method=method) for method in config.method.search_space()]
    return [*settings[:1], *(replace(config, weighting=name) for name in weightings), *settings[1:]]


def _choose(corpus: Corpus, folds: Sequence[Bools], trials: Sequence[Trial]) -> tuple[int, list[float], Validation]:
    """The best recipe's number, the shares of its method and partners, and their blended scores."""
    held = np.concatenate([np.flatnonzero(fold) for fold in folds])
    evidence = np.concatenate([trial.evidence for trial in trials])
    by_recipe = zip(*(trial.scores for trial in trials), strict=True)
    members = [[Scores.stack(parts) for parts in zip(*by_fold, strict=True)] for by_fold in by_recipe]
    if len(members) == len(members[0]) == 1:
        return 0, [1.0], Validation(held, members[0][0], evidence)
    blends = [blend_shares(scored, corpus.labels.take(held)) for scored in members]
    winner = int(np.argmin([loss * (1 + MARGIN * (at > 0)) for at, (_, loss) in enumerate(blends)]))
    shares = _relative(blends[winner][0].tolist())
    values = np.sum([share * member.values for share, member in zip(shares, members[winner], strict=True)], axis=0)
    return winner, shares, Validation(held, replace(members[winner][0], values=values), evidence)


def _fit(corpus: Corpus, config: FitConfig, rows: Bools) -> tuple[Vectors, Any]:
    vectors = Vectors(corpus, rows, term_statistics(corpus, rows), config)
    release_freed()
    return vectors, config.method.train(vectors.shards)


def _try(
    corpus: Corpus, configs: Sequence[FitConfig], blend_members: Sequence[Method], rows: Bools, fold: Bools
) -> Trial:
    rest = rows & ~fold
    statistics = term_statistics(corpus, rest)
    firsts = {config.weighting: config for config in configs[::-1]}
    waiting = {name: Vectors(corpus, rest, statistics, config, trial=True) for name, config in firsts.items()}
    del statistics
    release_freed()
    found: dict[FitConfig, list[Scores]] = {}
    while waiting:
        name, vectors = waiting.popitem()
        alike = [config for config in configs if config.weighting == name]
        scorers = (method.train(vectors.shards) for method in [*blend_members, *(config.method for config in alike)])
        scores, evidence = score_rows(corpus, vectors.weighting, scorers, fold)
        for config, own in zip(alike, scores[len(blend_members) :], strict=True):
            found[config] = [own, *scores[: len(blend_members)]]
    return Trial([found[config] for config in configs], evidence)


def _relative(shares: list[float]) -> list[float]:
    """Scaled so that the largest is 1. If the folds found nothing to go by, the method stands alone."""
    return [share / max(shares) for share in shares] if max(shares) > 0 else [1.0] + [0.0] * (len(shares) - 1)


def _cost(corpus: Corpus) -> int:
    return max(1, (corpus.entries + 4 * len(corpus.vectorizer.vocabulary)) * -(-len(corpus.classes) // LANES))
