"""A score for each class, each judged against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.json_values import inlined, optional_key
from fenlei.metrics import delong
from fenlei.metrics.curves import Curves, area, average_precision, break_even, curves_of
from fenlei.metrics.delong import AucEstimate
from fenlei.metrics.sweep import Sweep
from fenlei.metrics.weights import RowWeights

MAX_CURVES = 10
LARGEST_CLASSES = 3  # of more classes than MAX_CURVES, these get curves


@dataclass(frozen=True, kw_only=True)
class ClassScore:
    class_: str | None = optional_key()  # where it is listed by its column's name
    roc: AucEstimate = inlined()
    average_precision: float
    break_even: float
    curves: Curves | None = optional_key()


@dataclass(frozen=True, kw_only=True)
class AgainstRest:
    micro_auc: float
    micro_average_precision: float
    macro_auc: float
    weighted_auc: float
    macro_average_precision: float
    weighted_average_precision: float
    micro_break_even: float
    curves: Curves  # of all classes pooled
    classes: dict[str, ClassScore]


def against_rest(
    names: Sequence[str], truths: Bools, scores: Floats, *, weights: RowWeights | None = None
) -> AgainstRest | None:
    """From rows x classes of both. A class that every row has, or none, has no curve and is left out."""
    support = truths.sum(axis=0)
    usable = np.flatnonzero((support > 0) & (support < len(truths)))
    if not len(usable):
        return None
    if weights:
        support = weights.values @ truths
    by_size = usable[np.argsort(-support[usable], kind="stable")]
    drawn = by_size if len(usable) <= MAX_CURVES else by_size[:LARGEST_CLASSES]

    def class_score(at: int) -> ClassScore:
        sweep = Sweep.of(truths[:, at], scores[:, at], weights)
        return ClassScore(
            roc=delong.weighted_estimate(sweep, truths[:, at], scores[:, at], weights=weights),
            average_precision=average_precision(sweep),
            break_even=break_even(sweep),
            curves=curves_of(sweep) if at in drawn else None,
        )

    classes = {names[at]: class_score(at) for at in usable.tolist()}
    aucs = [score.roc.auc for score in classes.values()]
    precisions = [score.average_precision for score in classes.values()]
    if weights:  # as floats, since the pairs of pooled rows can be too many for 64 bits
        pooled = Sweep.of_weights(truths.ravel(), scores.ravel(), np.repeat(weights.values, len(names)).astype(float))
    else:
        pooled = Sweep.of(truths.ravel(), scores.ravel())
    return AgainstRest(
        micro_auc=area(pooled),
        micro_average_precision=average_precision(pooled),
        macro_auc=float(np.mean(aucs)),
        weighted_auc=float(np.average(aucs, weights=support[usable])),
        macro_average_precision=float(np.mean(precisions)),
        weighted_average_precision=float(np.average(precisions, weights=support[usable])),
        micro_break_even=break_even(pooled),
        curves=curves_of(pooled),
        classes=classes,
    )
