"""A measure with its interval."""

from math import isfinite
from typing import Any, NamedTuple


class Estimate(NamedTuple):
    """None stands for undefined. In JSON, an estimate called `auc` takes two keys: `auc` and `auc_ci`."""

    value: float | None
    interval: tuple[float, float] | None = None  # of 95%

    @classmethod
    def of(cls, value: Any, bounds: Any) -> "Estimate":
        """From numbers that may be NaN."""
        low, high = bounds
        return cls(defined(value), (float(low), float(high)) if isfinite(low) and isfinite(high) else None)


def defined(value: Any) -> float | None:
    return float(value) if isfinite(value) else None
