"""The options of a random forest and of gradient boosting.

Loading any model imports this module, so the kernels and LightGBM are imported only when they are needed.
"""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from fenlei.core.errors import optional, require
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.method import Method, Scorer, SelfValidation, Task
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.methods.ensemble.scorer import Ensemble
from fenlei.methods.tree.weights import training_rows

Validate = Literal["none", "enough", "all"]  # of the rows


@dataclass(frozen=True)
class EnsembleMethod(Method):
    max_depth: int | None = option(None, Message("The most tests on the way to a leaf."))
    terms: int = option(1000, Message("Of a text, the trees choose among this many terms."))
    seed: int | None = option(None, Message("For the samples of rows and columns. Usually that of the training."))
    task_seed: int = field(default=0, repr=False)
    multilabel: bool = field(default=False, repr=False)

    attributes = "raw"
    weightings = ("counts",)
    validates_itself = True

    def _require_positive(self, *names: str) -> None:
        require(self.seed is None or self.seed >= 0, Message("seed must be 0 or more."))
        for name in "max_depth", "terms", *names:
            value = getattr(self, name)
            require(value is None or value > 0, Message("{name} must be more than 0.", name=name))

    def for_task(self, task: Task) -> Self:
        return replace(self, multilabel=task.multilabel, task_seed=task.seed)

    @property
    def chosen_seed(self) -> int:
        return (self.task_seed if self.seed is None else self.seed) % 2**31

    def train(self, shards: Shards[Examples]) -> Ensemble:
        return shards.gather(lambda parts: self._fit(training_rows(parts), "none")[0])

    def train_and_validate(self, shards: Shards[Examples], *, all_rows: bool) -> tuple[Scorer, SelfValidation | None]:
        return shards.gather(lambda parts: self._fit(training_rows(parts), "all" if all_rows else "enough"))

    @abstractmethod
    def _fit(self, examples: Examples, validate: Validate) -> tuple[Ensemble, SelfValidation | None]: ...


@dataclass(frozen=True)
class Forest(EnsembleMethod):
    """Breiman 2001."""

    trees: int = option(100, Message("How many trees to grow."))
    columns: float | None = option(
        None, Message("The share of the columns tried at a node. Usually their square root.")
    )
    min_leaf: int = option(1, Message("The fewest rows in a leaf."))

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("trees", "min_leaf")
        require(self.columns is None or 0 < self.columns <= 1, Message("columns is a share: above 0 and at most 1."))

    def _fit(self, examples: Examples, validate: Validate) -> tuple[Ensemble, SelfValidation | None]:
        from fenlei.methods.ensemble.forest_fit import fit_forest

        return fit_forest(examples, self, validate=validate != "none")


@dataclass(frozen=True)
class Boost(EnsembleMethod):
    """Gradient-boosted trees (Friedman 2001), trained by LightGBM (Ke et al. 2017)."""

    rounds: int = option(1000, Message("The most rounds. Training stops sooner when validation rows no longer gain."))
    rate: float = option(0.1, Message("The learning rate."))
    leaves: int = option(31, Message("The most leaves in a tree."))
    min_leaf: int | None = option(None, Message("The fewest rows in a leaf. Usually 20, and fewer in a small table."))

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("rounds", "rate", "min_leaf")
        require(2 <= self.leaves <= 2**17, Message("leaves must lie between 2 and 131072."))

    def _fit(self, examples: Examples, validate: Validate) -> tuple[Ensemble, SelfValidation | None]:
        optional("lightgbm", "boost")
        from fenlei.methods.ensemble.boost_fit import fit_boost

        return fit_boost(examples, self, all_folds=validate == "all")
