"""The class that a user names as positive."""

from collections.abc import Sequence
from dataclasses import replace

from fenlei.core.errors import require
from fenlei.core.messages import Message, listed
from fenlei.features.labels import Labelling
from fenlei.metrics.options import EvalOptions

UNKNOWN_POSITIVE = Message("The positive class {positive!r} is not one of the classes: {classes}. Check --positive.")
NEEDS_POSITIVE = Message(
    "Cut-offs, ROC points and a partial AUC are for one class. Name it with --positive: {classes}."
)


def with_positive_spelled(eval_options: EvalOptions, labelling: Labelling) -> EvalOptions:
    if eval_options.positive is None:
        return eval_options
    return replace(eval_options, positive=labelling.spelled(eval_options.positive))


def check_positive(eval_options: EvalOptions, classes: Sequence[str]) -> None:
    positive, named = eval_options.positive, listed(classes, 20)
    require(positive is None or positive in classes, UNKNOWN_POSITIVE(positive=positive, classes=named))
    require(positive is not None or not eval_options.needs_scores, NEEDS_POSITIVE(classes=named))
