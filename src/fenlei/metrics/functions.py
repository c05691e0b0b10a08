"""The measures, for lists and arrays. A higher score stands for the positive class."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fenlei.core.arrays import Floats
from fenlei.core.errors import require
from fenlei.core.json_values import Json, to_json
from fenlei.core.messages import Message
from fenlei.metrics import curves, delong, inputs
from fenlei.metrics.labels import label_comparisons, label_metrics
from fenlei.metrics.options import EvalOptions, PartialRange
from fenlei.metrics.reliability import calibration_of
from fenlei.metrics.scores import score_metrics
from fenlei.metrics.sweep import Sweep

LARGE = 1_000_000  # from here the compiled AUC repays the time that it takes to load


def roc_auc(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> roc_auc([1, 0, 1, 0], [0.8, 0.8, 0.3, 0.1])
    0.625
    >>> roc_auc(["ill", "well", "well"], [7.1, 5.2, 4.9], positive="ill")
    1.0
    """
    is_positive = inputs.binary(truth, positive)
    values = inputs.numbers(scores, len(is_positive))
    if len(values) < LARGE:
        return curves.area(Sweep.of(is_positive, values))
    from fenlei.metrics.auc import large_auc

    return large_auc(is_positive, values)


def auc_interval(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> Json:
    """`auc`, with DeLong's `auc_variance` and 95% interval `auc_ci`.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> auc_interval([1, 1, 0, 0], [4, 2, 3, 1])
    {'auc': 0.75, 'auc_ci': [0.057..., 1.0], 'auc_variance': 0.125}
    """
    return to_json(delong.estimate(_sweep(truth, scores, positive)))


def partial_auc(
    truth: ArrayLike, scores: ArrayLike, span: str = "specificity:0.9-1", positive: Any = None, corrected: bool = False
) -> float:
    """The area under a part of the ROC curve.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        span: A range of specificity or of sensitivity, as in "sensitivity:0.8-1".
        positive: The positive class. Booleans, and 0 and 1, need none.
        corrected: Put the area on McClish's scale, where chance is 0.5 and the best is 1.

    >>> partial_auc([1, 1, 0, 0], [4, 2, 3, 1], span="specificity:0.5-1")
    0.25
    """
    bounds = PartialRange.parse(str(span))
    raw, standardised = curves.partial_area(_sweep(truth, scores, positive), bounds)
    return standardised if corrected else raw


def roc_curve(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> tuple[Floats, Floats, Floats]:
    """False-positive rates and true-positive rates from the origin, and the cut-off of each later point.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> roc_curve([1, 0, 1], [0.9, 0.5, 0.2])
    (array([0., 0., 1., 1.]), array([0. , 0.5, 0.5, 1. ]), array([0.9, 0.5, 0.2]))
    """
    sweep = _sweep(truth, scores, positive)
    return *curves.roc_points(sweep), sweep.cuts


def precision_recall_curve(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> tuple[Floats, Floats, Floats]:
    """Precisions, recalls and their cut-offs, from the highest cut-off down.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> precision_recall_curve([1, 0], [0.9, 0.5])
    (array([1. , 0.5]), array([1., 1.]), array([0.9, 0.5]))
    """
    sweep = _sweep(truth, scores, positive)
    recall, precision = curves.precision_recall_points(sweep)
    return precision, recall, sweep.cuts


def average_precision(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> float:
    """The mean, over the positive rows, of the precision at the cut-off where each is found.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> average_precision([1, 0, 0, 1], [4, 3, 2, 1])
    0.75
    """
    return curves.average_precision(_sweep(truth, scores, positive))


def break_even(truth: ArrayLike, scores: ArrayLike, positive: Any = None) -> float:
    """The precision at the cut-off where it equals the recall.

    Args:
        truth: Each row's class.
        scores: A number for each row, higher for the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> break_even([1, 0, 0, 1], [4, 3, 2, 1])
    0.5
    """
    return curves.break_even(_sweep(truth, scores, positive))


def calibration(truth: ArrayLike, probabilities: ArrayLike, positive: Any = None) -> Json:
    """Whether stated probabilities come true: `brier`, `calibration_error`, and the bins behind it.

    Args:
        truth: Each row's class.
        probabilities: Each row's probability of the positive class.
        positive: The positive class. Booleans, and 0 and 1, need none.

    >>> result = calibration([1, 1, 1, 0], [0.75, 0.75, 0.75, 0.75])
    >>> result["brier"], result["calibration_error"]
    (0.1875, 0.0)
    """
    is_positive = inputs.binary(truth, positive)
    values = inputs.numbers(probabilities, len(is_positive))
    require(values.min() >= 0 and values.max() <= 1, Message("Probabilities must lie between 0 and 1."))
    return to_json(calibration_of(is_positive, values))


def delong_test(
    truth: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    positive: Any = None,
    *,
    second_truth: ArrayLike | None = None,
) -> Json:
    """Whether two AUCs differ: `difference`, its interval `difference_ci`, `z` and a two-sided `p`.

    Args:
        truth: Each row's class.
        first: One score for each row.
        second: Another score, for the same rows unless `second_truth` is given.
        positive: The positive class. Booleans, and 0 and 1, need none.
        second_truth: The classes of the rows of `second`, which makes the test unpaired.

    >>> test = delong_test([1, 1, 0, 0], [4, 3, 2, 1], [4, 2, 3, 1])
    >>> test["difference"], round(test["p"], 2)
    (0.25, 0.48)
    """
    if second_truth is not None:
        return to_json(delong.unpaired_test(_sweep(truth, first, positive), _sweep(second_truth, second, positive)))
    is_positive = inputs.binary(truth, positive)
    scores = {"first": inputs.numbers(first, len(is_positive)), "second": inputs.numbers(second, len(is_positive))}
    return to_json(delong.paired_tests(is_positive, scores)["first", "second"])


def mcnemar_test(truth: Any, first: Any, second: Any) -> Json:
    """Whether two sets of labels differ in accuracy. `others` holds a paired bootstrap of the other measures.

    Args:
        truth: Each row's label, or list of labels.
        first: One method's answer for each row.
        second: Another method's.

    >>> test = mcnemar_test(["a", "b"] * 4, ["a", "b"] * 4, ["a", "a"] * 4)
    >>> test["only_a"], test["only_b"], round(test["p"], 3)
    (4, 0, 0.125)
    """
    first_outcomes, second_outcomes = inputs.outcomes(truth, first, second)
    (comparison,) = label_comparisons({"first": first_outcomes, "second": second_outcomes})
    return to_json(comparison)


def judge_labels(truth: Any, predicted: Any, beta: float = 1.0, *, weight: ArrayLike | None = None) -> Json:
    """All that `fenlei metrics --predicted` gives.

    Args:
        truth: Each row's label, or list of labels.
        predicted: Each row's answer. A missing one is wrong.
        beta: How much more recall matters than precision to F-beta.
        weight: A number for each row. Whole numbers are counts of like rows; any others are sampling weights.

    >>> result = judge_labels(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    >>> result["accuracy"], result["classes"]["a"]["recall"]
    (0.75, 0.5)
    """
    (outcomes,) = inputs.outcomes(truth, predicted)
    if weight is not None:
        kept, weights = inputs.row_weights(weight, len(outcomes))
        outcomes = replace(outcomes.take(kept), weights=weights)
    return to_json(label_metrics(outcomes.confusion(), outcomes, EvalOptions(beta=beta).beta))


def judge_scores(
    truth: ArrayLike,
    scores: ArrayLike | Mapping[str, ArrayLike],
    positive: Any = None,
    *,
    beta: float = 1.0,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_precision: float | None = None,
    partial: str | None = None,
    points: bool = False,
    weight: ArrayLike | None = None,
) -> Json:
    """All that `fenlei metrics --score` gives.

    Args:
        truth: Each row's class.
        scores: A number for each row, which the result calls "score", or a dict of several such lists to compare.
        positive: The positive class. Booleans, and 0 and 1, need none.
        beta: How much more recall matters than precision to F-beta.
        cost_fp: The cost of a false positive. With either cost, the cheapest cut-off is found.
        cost_fn: The cost of a false negative. Of the two, one left out is 1.
        min_sensitivity: Find the best cut-off with at least this sensitivity.
        min_specificity: Find the best cut-off with at least this specificity.
        min_precision: Find the best cut-off with at least this precision.
        partial: The range of a partial AUC, as in "specificity:0.9-1".
        points: List every point of the ROC curve, with its cut-off and counts.
        weight: A number for each row. Whole numbers are counts of like rows; any others are sampling weights.

    >>> score = judge_scores([1, 1, 0, 0], [4, 2, 3, 1], min_sensitivity=1)["scores"]["score"]
    >>> score["auc"], score["cutoffs"]["min_sensitivity"]["best"][0]["cut"]
    (0.75, 2.0)
    """
    is_positive = inputs.binary(truth, positive)
    named = scores if isinstance(scores, Mapping) else {"score": scores}
    checked = {str(name): inputs.numbers(values, len(is_positive)) for name, values in named.items()}
    for name, values in checked.items():
        require(
            np.isfinite(values).all(),
            Message("{name}: a score is infinite, and so cannot be a cut-off. Clip the scores.", name=name),
        )
    eval_options = EvalOptions(
        beta=beta,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        min_sensitivity=min_sensitivity,
        min_specificity=min_specificity,
        min_precision=min_precision,
        partial=partial,
        points=points,
    )
    rows, weights = len(is_positive), None
    if weight is not None:
        kept, weights = inputs.row_weights(weight, rows)
        is_positive, checked = is_positive[kept], {name: values[kept] for name, values in checked.items()}
        inputs.require_both_sides(is_positive, True if positive is None else positive, Message("The rows with weight"))
        rows = int(weights.counts.sum())
    return {"rows": rows} | to_json(score_metrics(is_positive, checked, eval_options, weights=weights))


def _sweep(truth: ArrayLike, scores: ArrayLike, positive: Any) -> Sweep:
    is_positive = inputs.binary(truth, positive)
    return Sweep.of(is_positive, inputs.numbers(scores, len(is_positive)))
