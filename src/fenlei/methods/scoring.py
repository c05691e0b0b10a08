"""Scoring in bounded memory, however many classes there are."""

from fenlei.core.features import MANY_CLASSES, Features, Scores
from fenlei.core.method import Scorer
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.ranking import best

CELLS = 4_000_000
KEPT = 100  # candidates of each row, where there are many classes


def score(scorer: Scorer, features: Features) -> Scores:
    classes = scorer.shape[-1]
    if classes <= MANY_CLASSES:
        return scorer.scores(features)
    runs = slices(len(features), max(CELLS // classes, 256))
    return Scores.stack(parallel_map(lambda rows: best_candidates(scorer.scores(features.take(rows))), runs))


def best_candidates(scores: Scores) -> Scores:
    """All the scores or, where there are many classes, each row's best."""
    if scores.values.shape[1] <= MANY_CLASSES:
        return scores
    columns, values = best(scores.values, KEPT)
    return Scores(values, scores.classes_at(columns))
