"""How good a classifier is. The functions load on first use, so that training and `--help` do not pay for them."""

from typing import TYPE_CHECKING

from fenlei.core.lazy import lazy_getattr

if TYPE_CHECKING:
    from fenlei.metrics.functions import *  # noqa: F403

__all__ = [  # noqa: F405
    "auc_interval",
    "average_precision",
    "break_even",
    "calibration",
    "delong_test",
    "judge_labels",
    "judge_scores",
    "mcnemar_test",
    "partial_auc",
    "precision_recall_curve",
    "roc_auc",
    "roc_curve",
]
__getattr__ = lazy_getattr(__name__, dict.fromkeys(__all__, "functions"))
