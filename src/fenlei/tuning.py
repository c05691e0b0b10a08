"""Validation: score rows that the method did not see, and choose on them whatever the user left open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools, Ints
from fenlei.core.features import MANY_CLASSES, Scores
from fenlei.core.protocols import Method, Scorer
from fenlei.corpus import Corpus
from fenlei.decision.calibration import blend_shares
from fenlei.engine.memory import release_freed
from fenlei.engine.threads import stream
from fenlei.features.weighting import Weighting
from fenlei.fitting import Recipe, Vectors, score_rows, term_statistics
from fenlei.kernels.lanes import LANES
from fenlei.metrics.folds import stratified_folds

FOLDS = 5
FEWEST_ROWS = 30
ENOUGH_ROWS = 1500  # to calibrate and to choose; thresholds for each class take all the rows, up to:
MOST_ROWS = 200_000
BUDGET = 6_000_000  # of entries x blocks of classes, to spend on further folds and on other settings
MARGIN = 0.005  # the share by which another setting must beat the usual one's loss


@dataclass(frozen=True, eq=False)
class Validation:
    rows: Ints  # in the corpus
    scores: Scores
    evidence: Bools


@dataclass(frozen=True, eq=False)
class Tuned:
    recipe: Recipe
    shares: tuple[float, ...]  # of the method and its partners
    weighting: Weighting
    scorer: Scorer
    validation: Validation | None


def validation_folds(corpus: Corpus, rows: Bools, seed: int, thorough: bool) -> list[Bools]:
    """The sets of rows to hold back in turn: none if there are too few, and no more than are needed."""
    numbers = np.flatnonzero(rows)
    groups, classes = corpus.groups[numbers], corpus.labels.take(numbers).first()
    if len(np.unique(groups)) < FEWEST_ROWS:
        return []
    count = max(
        FOLDS, len(numbers) // (MOST_ROWS if thorough or len(corpus.classes) <= MANY_CLASSES else 2 * ENOUGH_ROWS)
    )
    folds = np.full(len(corpus), -1)
    folds[numbers] = stratified_folds(classes, groups, count, seed)
    wanted = -(-(MOST_ROWS if thorough else ENOUGH_ROWS) * count // len(numbers))
    affordable = count if thorough else max(1, BUDGET // _cost(corpus))
    return [folds == fold for fold in range(min(count, wanted, affordable))]


def tune(corpus: Corpus, recipe: Recipe, rows: Bools, folds: Sequence[Bools], weightings: Sequence[str]) -> Tuned:
    """Fit on `rows`, with the settings that do best on the folds. `weightings` are others that may be tried."""
    exclusive = not corpus.labelling.multilabel
    partners = recipe.method.partners() if exclusive and folds else ()
    others = [replace(recipe, method=method) for method in recipe.method.alternatives()]
    others[1:1] = [replace(recipe, weighting=name) for name in weightings]
    spare = BUDGET // (_cost(corpus) * len(folds)) - 1 if exclusive and folds else 0
    recipes = [recipe, *others[: max(spare, 0)]]

    # With nothing to choose between, the final fit need not wait for the folds.
    jobs = [*folds, *([None] if len(recipes) == 1 else [])]
    work = stream(
        lambda fold: _fit(corpus, recipe, rows) if fold is None else _try(corpus, recipes, partners, rows, fold),
        jobs,
    )
    results: list = list(progress.track(work, "Training", "fits", len(jobs)))
    shares, validation = [1.0], None
    if folds:
        held = np.concatenate([np.flatnonzero(fold) for fold in folds])
        evidence = np.concatenate([found for _, found in results[: len(folds)]])
        by_recipe = zip(*(scores for scores, _ in results[: len(folds)]), strict=True)
        members = [[Scores.stack(parts) for parts in zip(*by_fold, strict=True)] for by_fold in by_recipe]
        scores = members[0][0]
        if partners or len(recipes) > 1:
            blends = [blend_shares(scored, corpus.labels.take(held)) for scored in members]
            winner = int(np.argmin([loss * (1 + MARGIN * (at > 0)) for at, (_, loss) in enumerate(blends)]))
            recipe, shares = recipes[winner], _relative(blends[winner][0].tolist())
            scores = replace(
                scores,
                values=np.sum(
                    [share * member.values for share, member in zip(shares, members[winner], strict=True)], axis=0
                ),
            )
        validation = Validation(held, scores, evidence)
    vectors, scorer = results[-1] if len(recipes) == 1 else _fit(corpus, recipe, rows)
    if partners:
        trained = (
            (partner.train(vectors.shards), share) for partner, share in zip(partners, shares[1:], strict=True) if share
        )
        scorer = scorer.blended(shares[0], trained)
    return Tuned(recipe, tuple(shares), vectors.weighting, scorer, validation)


def _fit(corpus: Corpus, recipe: Recipe, rows: Bools) -> tuple[Vectors, Any]:
    vectors = Vectors(corpus, rows, term_statistics(corpus, rows), recipe)
    release_freed()
    return vectors, recipe.method.train(vectors.shards)


def _try(
    corpus: Corpus, recipes: Sequence[Recipe], partners: Sequence[Method], rows: Bools, fold: Bools
) -> tuple[list[list[Scores]], Bools]:
    """For each recipe, the fold's scores from its method and from each partner."""
    rest = rows & ~fold
    statistics = term_statistics(corpus, rest)
    firsts = {recipe.weighting: recipe for recipe in recipes[::-1]}
    waiting = {name: Vectors(corpus, rest, statistics, recipe, trial=True) for name, recipe in firsts.items()}
    del statistics
    release_freed()
    found: dict[Recipe, list[Scores]] = {}
    while waiting:
        name, vectors = waiting.popitem()
        alike = [recipe for recipe in recipes if recipe.weighting == name]
        methods = [*partners, *(recipe.method for recipe in alike)]
        scores, evidence = score_rows(
            corpus, vectors.weighting, (method.train(vectors.shards) for method in methods), fold
        )
        found |= {
            recipe: [own, *scores[: len(partners)]] for recipe, own in zip(alike, scores[len(partners) :], strict=True)
        }
    return [found[recipe] for recipe in recipes], evidence


def _relative(shares: list[float]) -> list[float]:
    """Scaled so that the largest is 1. If the folds found nothing to go by, the method stands alone."""
    return [share / max(shares) for share in shares] if max(shares) > 0 else [1.0] + [0.0] * (len(shares) - 1)


def _cost(corpus: Corpus) -> int:
    return max(1, (corpus.entries + 4 * len(corpus.encoder.vocabulary)) * -(-len(corpus.classes) // LANES))
