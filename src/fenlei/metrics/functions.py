"""The measures, for lists and arrays. A higher score stands for the positive class.

`truth` is boolean or 0 and 1; for any other classes, name one with `positive`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.errors import require
from fenlei.metrics import curves, delong, inputs
from fenlei.metrics.intervals import Result, plain
from fenlei.metrics.labels import label_comparisons, label_measures
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.reliability import Reliability
from fenlei.metrics.scores import score_measures
from fenlei.metrics.sweep import Sweep

LARGE = 1_000_000  # from here the compiled AUC repays the time that it takes to load


def roc_auc(truth: Any, scores: Any, positive: Any = None) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half.

    >>> roc_auc([1, 0, 1, 0], [0.8, 0.8, 0.3, 0.1])
    0.625
    """
    marked = inputs.binary(truth, positive)
    values = inputs.numbers(scores, len(marked))
    if len(values) < LARGE:
        return curves.area(Sweep.of(marked, values))
    from fenlei.metrics.auc import large_auc

    return large_auc(marked, values)


def auc_interval(truth: Any, scores: Any, positive: Any = None) -> Result:
    """`auc`, with DeLong's `auc_variance` and 95% interval `auc_ci`."""
    return plain(delong.estimate(_sweep(truth, scores, positive)))


def partial_auc(
    truth: Any, scores: Any, span: str = "specificity:0.9-1", positive: Any = None, corrected: bool = False
) -> float:
    """The area over a range of specificity or sensitivity. `corrected` puts it on McClish's scale of 0.5 to 1."""
    bounds = EvalOptions(partial=span).span
    assert bounds
    return curves.partial_area(_sweep(truth, scores, positive), *bounds)[corrected]


def roc_curve(truth: Any, scores: Any, positive: Any = None) -> tuple[Floats, Floats, Floats]:
    """False-positive rates and true-positive rates from the origin, and the cut-off of each later point."""
    sweep = _sweep(truth, scores, positive)
    return *curves.roc_points(sweep), sweep.cuts


def precision_recall_curve(truth: Any, scores: Any, positive: Any = None) -> tuple[Floats, Floats, Floats]:
    """Precisions, recalls and their cut-offs, from the highest down."""
    sweep = _sweep(truth, scores, positive)
    recall, precision = curves.precision_recall_points(sweep)
    return precision, recall, sweep.cuts


def average_precision(truth: Any, scores: Any, positive: Any = None) -> float:
    return curves.mean_precision(_sweep(truth, scores, positive))


def break_even(truth: Any, scores: Any, positive: Any = None) -> float:
    return curves.even_point(_sweep(truth, scores, positive))


def calibration(truth: Any, probabilities: Any, positive: Any = None) -> Result:
    """`brier`, `calibration_error`, and the bins behind it."""
    marked = inputs.binary(truth, positive)
    values = inputs.numbers(probabilities, len(marked))
    require(values.min() >= 0 and values.max() <= 1, "Probabilities must lie between 0 and 1.")
    return Reliability.of(marked, values).measures()


def delong_test(truth: Any, first: Any, second: Any, positive: Any = None, *, second_truth: Any = None) -> Result:
    """Whether two AUCs differ: `difference`, its interval, `z` and `p`. With `second_truth`, on different rows."""
    if second_truth is not None:
        return plain(delong.unpaired_test(_sweep(truth, first, positive), _sweep(second_truth, second, positive)))
    marked = inputs.binary(truth, positive)
    return plain(
        delong.paired_test(*delong.placements(marked, [inputs.numbers(each, len(marked)) for each in (first, second)]))
    )


def mcnemar_test(truth: Any, first: Any, second: Any) -> Result:
    """Whether two sets of labels differ in accuracy. `others` holds a paired bootstrap of the other measures."""
    return label_comparisons(dict(zip(("first", "second"), inputs.outcomes(truth, first, second), strict=True)))[0]


def judge_labels(truth: Any, predicted: Any, beta: float = 1.0) -> Result:
    """What `fenlei metrics --predicted` gives. A row may hold a list of labels."""
    (outcomes,) = inputs.outcomes(truth, predicted)
    return label_measures(outcomes.confusion(), outcomes, EvalOptions(beta=beta).beta)


def judge_scores(truth: Any, scores: Any, positive: Any = None, **options: Any) -> Result:
    """What `fenlei metrics --score` gives, for one list of scores or a dict of several, with the same options."""
    marked = inputs.binary(truth, positive)
    named = scores if isinstance(scores, Mapping) else {"score": scores}
    checked = {str(name): inputs.numbers(values, len(marked)) for name, values in named.items()}
    for name, values in checked.items():
        require(np.isfinite(values).all(), f"{name}: a score is infinite, and so cannot be a cut-off. Clip the scores.")
    return {"rows": len(marked)} | score_measures(marked, checked, EvalOptions.only(options))


def _sweep(truth: Any, scores: Any, positive: Any) -> Sweep:
    marked = inputs.binary(truth, positive)
    return Sweep.of(marked, inputs.numbers(scores, len(marked)))
