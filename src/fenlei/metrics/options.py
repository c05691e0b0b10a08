"""The options of an evaluation."""

from contextlib import suppress
from dataclasses import dataclass
from math import inf

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.options import Options, option


@dataclass(frozen=True)
class PartialRange:
    """The part of a ROC curve that a partial AUC is taken over."""

    axis: str
    low: float
    high: float

    @classmethod
    def parse(cls, text: str) -> "PartialRange":
        axis, _, bounds = text.rpartition(":")
        with suppress(ValueError):
            low, high = sorted(map(float, bounds.split("-")))
            if axis in ("", "specificity", "sensitivity") and 0 <= low < high <= 1:
                return cls(axis or "specificity", low, high)
        raise InputError(Message("partial cannot be {text!r}. Give a range such as specificity:0.9-1.", text=text))


@dataclass(frozen=True)
class EvalOptions(Options):
    positive: str | None = option(None, Message("The class that counts as positive, against all the others."), "CLASS")
    beta: float = option(1.0, Message("How much more recall matters than precision to F-beta."))
    cost_fp: float | None = option(None, Message("The cost of a false positive. Finds the cheapest cut-off."))
    cost_fn: float | None = option(None, Message("The cost of a false negative. Of the two, one left out is 1."))
    min_sensitivity: float | None = option(None, Message("Find the best cut-off with at least this sensitivity."))
    min_specificity: float | None = option(None, Message("Find the best cut-off with at least this specificity."))
    min_precision: float | None = option(None, Message("Find the best cut-off with at least this precision."))
    partial: str | None = option(None, Message("A partial AUC, as in specificity:0.9-1 or sensitivity:0.8-1."), "RANGE")
    points: bool = option(False, Message("List every point of the ROC curve, with its cut-off and counts."))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.positive is not None:
            object.__setattr__(self, "positive", str(self.positive).strip())
        require(1e-6 <= self.beta <= 1e6, Message("beta must be above 0, as in 0.5 or 2."))
        require(all(0 < cost < inf for cost in self.costs or ()), Message("cost_fp and cost_fn must be above 0."))
        for name, floor in self.floors.items():
            require(0 <= floor <= 1, Message("min_{name} must lie between 0 and 1, as in 0.9.", name=name))
        _ = self.span  # refuses a bad range before any work is done

    @property
    def costs(self) -> tuple[float, float] | None:
        if self.cost_fp is None and self.cost_fn is None:
            return None
        return (1.0 if self.cost_fp is None else self.cost_fp, 1.0 if self.cost_fn is None else self.cost_fn)

    @property
    def floors(self) -> dict[str, float]:
        floors = {name: getattr(self, f"min_{name}") for name in ("sensitivity", "specificity", "precision")}
        return {name: floor for name, floor in floors.items() if floor is not None}

    @property
    def span(self) -> PartialRange | None:
        return None if self.partial is None else PartialRange.parse(self.partial)

    @property
    def needs_scores(self) -> bool:
        return bool(self.costs or self.floors or self.partial or self.points)
