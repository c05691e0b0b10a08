"""How a model was trained, and what it learned."""

from dataclasses import dataclass

from fenlei.core.explanations import Description
from fenlei.core.json_values import inlined, optional_key
from fenlei.decision.learning import DecisionSummary
from fenlei.decision.validation import Cuts


@dataclass(frozen=True)
class EncoderSummary:
    name: str
    used: bool  # False if validation found the terms as good alone
    checksum: str | None = optional_key()
    layers: list[int] | None = optional_key()
    passages: int | None = optional_key()  # how many are read of a long text
    encoded_share: float | None = optional_key()  # of the validation rows; the terms settled the others


@dataclass(frozen=True)
class SelfTrainingSummary:
    unlabelled: int
    rows: int  # of those, that got a pseudo-label
    used: bool  # False if validation found the labelled rows better alone
    distilled: bool  # whether an encoder gave the pseudo-labels, and the model does without it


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
    encoder: EncoderSummary | None = optional_key()
    self_training: SelfTrainingSummary | None = optional_key()


@dataclass(frozen=True, kw_only=True)
class ModelDescription:
    training: TrainingSummary = inlined()
    columns: dict[str, str | tuple[str, ...] | None]  # those of each role
    formats: dict[str, str]  # an example for each column of numbers or dates
    multilabel: bool
    cuts: Cuts = inlined()
    learned: Description = inlined()
