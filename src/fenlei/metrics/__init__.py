"""How good a classifier is. The functions load on first use, so that training and `--help` do not pay for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'fenlei.metrics' has no attribute {name!r}")
    return getattr(import_module("fenlei.metrics.functions"), name)
