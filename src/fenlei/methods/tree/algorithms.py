"""ID3, C4.5 and CART: one grower, with different rules for choosing a test and for pruning.

Loading any model imports this module, so the kernels are imported only when a tree is trained or used.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.method import Method
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.methods.tree.scorer import Trees
from fenlei.methods.tree.weights import training_rows

if TYPE_CHECKING:
    from fenlei.methods.tree.growing import Grower
    from fenlei.methods.tree.grown import GrownTree

MIN_LEAF = Message("The fewest rows in a leaf. A many-way split needs two branches this large.")


@dataclass(frozen=True)
class TreeMethod(Method):
    min_leaf: int = option(1, MIN_LEAF)
    max_depth: int | None = option(None, Message("The most tests on the way to a leaf."))
    terms: int = option(300, Message("With several labels a row, each label's tree chooses among this many terms."))

    attributes = "raw"
    weightings = ("counts",)
    criterion: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "min_leaf", "max_depth", "terms":
            value = getattr(self, name)
            require(value is None or value >= 1, Message("A tree's {name} must be 1 or more.", name=name))

    def train(self, shards: Shards[Examples]) -> Trees:
        from fenlei.methods.tree.fit import fit_trees

        return shards.gather(lambda parts: fit_trees(training_rows(parts), self))

    @abstractmethod
    def build(self, grower: "Grower") -> "GrownTree":
        """Grow and prune one tree."""


@dataclass(frozen=True)
class Id3(TreeMethod):
    """Quinlan 1986: the most information gain, a branch for each value, and no pruning."""

    criterion = "gain"

    def build(self, grower: "Grower") -> "GrownTree":
        return grower.grow()


@dataclass(frozen=True)
class C45(TreeMethod):
    """Quinlan 1993 and 1996."""

    min_leaf: int = option(2, MIN_LEAF)
    prune: bool = option(True, Message("Replace subtrees that are not expected to make fewer errors."))
    confidence: float = option(0.25, Message("Of the error estimates, up to 0.5. Smaller prunes more."))
    raising: bool = option(True, Message("When pruning, let a test's largest branch take its place."))

    criterion = "gain-ratio"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.confidence <= 0.5, Message("c45: confidence must be above 0 and at most 0.5."))

    def build(self, grower: "Grower") -> "GrownTree":
        from fenlei.methods.tree.pruning import by_estimated_errors

        tree = grower.grow().pruned(leaf_cost=0)
        if self.prune:
            tree = by_estimated_errors(tree, grower, confidence=self.confidence, raising=self.raising)
        return tree.with_seen_thresholds(grower.table)


@dataclass(frozen=True)
class Cart(TreeMethod):
    """Breiman, Friedman, Olshen and Stone 1984."""

    prune: bool = option(True, Message("Keep the subtree with the fewest errors plus alpha for each leaf."))
    alpha: float | None = option(None, Message("The cost of a leaf, in training errors. By default, cross-validated."))

    criterion = "gini"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.alpha is None or self.alpha >= 0, Message("cart: alpha must be 0 or more."))

    def build(self, grower: "Grower") -> "GrownTree":
        from fenlei.methods.tree.pruning import best_leaf_cost

        if not self.prune:
            return grower.grow()
        leaf_cost = best_leaf_cost(grower) if self.alpha is None else self.alpha
        return grower.grow().pruned(leaf_cost)
