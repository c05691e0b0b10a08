"""The options of an index and of a search."""

from dataclasses import dataclass
from math import inf

from fenlei.core.errors import require
from fenlei.core.options import Options, option

MAX_WEIGHT = 1000
MARK_LABELS = ("relevant", "irrelevant")  # the classes of marked documents, unless others are given


@dataclass(frozen=True)
class IndexOptions(Options):
    """BM25's two settings."""

    k1: float = option(2.0, "How long further repeats of a term keep raising a document's score.")
    b: float = option(0.75, "How far a document's length counts against it, from 0 to 1.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.k1 < inf and 0 <= self.b <= 1, "k1 must be 0 or more, and b must lie between 0 and 1.")


@dataclass(frozen=True)
class Feedback(Options):
    """Rocchio's formula: alpha x the query + beta x the mean of the relevant - gamma x the mean of the irrelevant."""

    relevant: tuple[str, ...] = option((), "A document that is what you want. Repeat for several.", "ID")
    irrelevant: tuple[str, ...] = option((), "A document that is not. Repeat for several.", "ID")
    assume_relevant: int = option(0, "Take the first N hits as relevant.", "N")
    alpha: float = option(1.0, "The weight of the query as typed.")
    beta: float = option(4.0, "The weight of the relevant documents. Assumed ones get half of it.")
    gamma: float = option(0.25, "The weight, subtracted, of the irrelevant documents.")
    terms: int = option(200, "How many terms the query may gain.", "N")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "alpha", "beta", "gamma":
            require(0 <= getattr(self, name) <= MAX_WEIGHT, f"{name} must lie between 0 and {MAX_WEIGHT}.")
        require(min(self.assume_relevant, self.terms) >= 0, "assume_relevant and terms must be 0 or more.")
