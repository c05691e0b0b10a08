"""The class that a user names as positive."""

from collections.abc import Sequence
from dataclasses import replace

from fenlei.core.errors import require
from fenlei.core.messages import Message, listed
from fenlei.features.labels import Labelling
from fenlei.metrics.options import EvalOptions


def with_positive_spelled(eval_options: EvalOptions, labelling: Labelling) -> EvalOptions:
    if eval_options.positive is None:
        return eval_options
    return replace(eval_options, positive=labelling.spelled(eval_options.positive))


def check_positive(eval_options: EvalOptions, classes: Sequence[str]) -> None:
    require(
        eval_options.positive is None or eval_options.positive in classes,
        Message(
            "The positive class {positive!r} is not one of the classes: {classes}. Check --positive.",
            positive=eval_options.positive,
            classes=listed(classes, 20),
        ),
    )
    require(
        eval_options.positive is not None or not eval_options.needs_scores,
        Message(
            "Cut-offs, ROC points and a partial AUC are for one class. Name it with --positive: {classes}.",
            classes=listed(classes, 20),
        ),
    )
