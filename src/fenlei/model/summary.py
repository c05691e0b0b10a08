"""How a model was trained, and what it learned."""

from dataclasses import dataclass

from fenlei.core.explanations import Description
from fenlei.core.json_values import inlined
from fenlei.decision.learning import DecisionSummary
from fenlei.decision.validation import Cuts


@dataclass(frozen=True)
class TrainingSummary:
    rows: int
    classes: int
    vocabulary: int
    method: str
    weighting: str | None
    select: str | None
    taxonomy: str | None
    blend: dict[str, float]  # each member's share
    decision: DecisionSummary = inlined()


@dataclass(frozen=True, kw_only=True)
class ModelDescription:
    training: TrainingSummary = inlined()
    columns: dict[str, str | tuple[str, ...] | None]  # those of each role
    formats: dict[str, str]  # an example for each column of numbers or dates
    multilabel: bool
    cuts: Cuts = inlined()
    learned: Description = inlined()
