"""The options of an index and of a search."""

from dataclasses import dataclass
from math import inf

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import Options, option

MAX_WEIGHT = 1000
MARK_LABELS = ("relevant", "irrelevant")  # the classes of marked documents, unless others are given


@dataclass(frozen=True)
class IndexOptions(Options):
    """BM25's two settings."""

    k1: float = option(2.0, Message("BM25's term frequency saturation: the higher, the more a term's repeats count."))
    b: float = option(
        0.75, Message("BM25's length normalisation, from 0 to 1: the higher, the less long documents score.")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        in_range = 0 <= self.k1 < inf and 0 <= self.b <= 1
        require(in_range, Message("k1 must be 0 or more, and b must lie between 0 and 1."))


@dataclass(frozen=True)
class Feedback(Options):
    """Rocchio's formula: alpha x the query + beta x the mean of the relevant - gamma x the mean of the irrelevant."""

    relevant: tuple[str, ...] = option((), Message("The id of a relevant document. Repeat for several."), "ID")
    irrelevant: tuple[str, ...] = option((), Message("The id of an irrelevant document. Repeat for several."), "ID")
    assume_relevant: int = option(0, Message("Pseudo-relevance feedback: take the first N hits as relevant."), "N")
    alpha: float = option(1.0, Message("The weight of the original query."))
    beta: float = option(
        4.0, Message("The weight of the relevant documents. Those only assumed relevant get half of it.")
    )
    gamma: float = option(0.25, Message("The negative weight of the irrelevant documents."))
    terms: int = option(200, Message("The most terms that feedback may add to the query."), "N")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "alpha", "beta", "gamma":
            in_range = 0 <= getattr(self, name) <= MAX_WEIGHT
            require(in_range, Message("{name} must lie between 0 and {limit}.", name=name, limit=MAX_WEIGHT))
        require(min(self.assume_relevant, self.terms) >= 0, Message("assume_relevant and terms must be 0 or more."))
