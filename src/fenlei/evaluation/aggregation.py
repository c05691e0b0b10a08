"""From the sums over all batches to a model's measures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.estimates import defined
from fenlei.core.messages import Message
from fenlei.core.predictions import ACCEPTED, STATUSES
from fenlei.evaluation.accumulator import MetricAccumulator
from fenlei.evaluation.class_structure import ClassStructure
from fenlei.evaluation.coverage import coverage_trade_off
from fenlei.evaluation.examples import Describe, Example
from fenlei.evaluation.mistakes import Mistake, commonest_mistakes
from fenlei.evaluation.results import MethodResult, ModelMetrics
from fenlei.evaluation.sample import Sample
from fenlei.metrics.against_rest import against_rest
from fenlei.metrics.inputs import require_both_sides
from fenlei.metrics.intervals import ratio, share_estimate
from fenlei.metrics.labels import LabelMetrics, label_metrics
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.scores import ScoreMetrics, score_metrics


def method_result(
    total: MetricAccumulator,
    *,
    method: str,
    classes: Sequence[str],
    structure: ClassStructure,
    eval_options: EvalOptions,
    calibrated: bool = True,
) -> MethodResult:
    """Unless `calibrated`, only what follows from the answers and their order."""
    sample = total.sample
    labels = label_metrics(total.confusion, sample.outcomes, eval_options.beta)
    result = MethodResult(
        method=method,
        labels=labels,
        model=_model_metrics(total, classes, labels),
        hierarchical=structure.metrics(total.levels, total.confusion, sample.outcomes),
        class_names=structure.class_names(total.confusion.names) or None,
    )
    if not calibrated:
        return result
    has_each_class = eval_options.positive is None
    return replace(
        result,
        calibration=total.reliability.calibration(),
        trade_off=coverage_trade_off(sample),
        against_rest=against_rest(classes, sample.truths, sample.probabilities) if has_each_class else None,
    )


def positive_scores(samples: Mapping[str, Sample], eval_options: EvalOptions) -> ScoreMetrics | None:
    """The positive class's probability as a score, if one is named, from samples of the same rows."""
    if eval_options.positive is None:
        return None
    truth = next(iter(samples.values())).truths[:, 0]
    require_both_sides(truth, eval_options.positive, Message("The rows judged"))
    scores = {name: sample.probabilities[:, 0].astype(float) for name, sample in samples.items()}
    return score_metrics(truth, scores, eval_options, of_methods=True)


def model_mistakes(
    total: MetricAccumulator, structure: ClassStructure, describe: Describe | None = None
) -> list[Mistake]:
    """`describe` is given rows of the sample. Without it, the examples are those that the sample kept."""
    sample = total.sample

    def with_confidence(rows: Ints) -> list[Example]:
        examples = describe(rows) if describe else sample.examples[rows].tolist()
        described = zip(examples, sample.mistake_probabilities[rows].tolist(), strict=True)
        return [
            replace(example, truth_probability=defined(missed), confidence=defined(false))
            for example, (missed, false) in described
        ]

    return commonest_mistakes(
        total.confusion, sample.outcomes, positions=sample.positions, structure=structure, describe=with_confidence
    )


def _model_metrics(total: MetricAccumulator, classes: Sequence[str], labels: LabelMetrics) -> ModelMetrics:
    true_classes = {name for name, own in labels.classes.items() if own.support}
    never_found = {classes[at] for at in np.flatnonzero(total.accepted_found == 0).tolist()}
    rows, statuses = int(total.confusion.rows), total.statuses.tolist()
    return ModelMetrics(
        unseen=sorted(set(total.confusion.names) - set(classes)),
        never_accepted=sorted(true_classes & never_found),
        statuses=dict(zip(STATUSES, statuses, strict=True)),
        coverage=statuses[ACCEPTED] / rows,
        accepted_precision=share_estimate(total.accepted_hits, total.accepted_answers),
        trained_on=total.trained_on,
        accuracy_on_new_rows=ratio(total.right_on_new_rows, rows - total.trained_on),
        sampled=len(total.sample) if len(total.sample) < rows else None,
        ranking=total.ranks.means(),
    )
