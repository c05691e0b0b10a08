"""The contracts between training and the methods."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Examples, Features, Names, Scores
from fenlei.core.options import Options
from fenlei.core.protocols import Shards
from fenlei.core.stored import Stored

if TYPE_CHECKING:
    from fenlei.core.dense_method import DenseMethod


class Scorer(Stored, ABC):
    """A trained method. Immutable."""

    quick: ClassVar[bool] = False  # whether one short row takes mere microseconds

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        """The terms, numbers and categories' levels that it takes, and the classes that it scores."""

    @abstractmethod
    def scores(self, features: Features) -> Scores:
        """Higher is likelier. Probabilities are given as logarithms."""

    @abstractmethod
    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        """Why one row was given a class."""

    @abstractmethod
    def describe(self, names: Names, top: int) -> Description:
        """What was learned."""

    @property
    def kept_rows(self) -> Ints:
        """The numbers of the training rows that its explanations may name."""
        return np.empty(0, np.int64)

    @property
    def additive(self) -> bool:
        """Whether a row's repeated columns score as their sum does, and a stored 0 as nothing."""
        return False

    def dense_scores(self, matrix: Array) -> Floats | None:
        """The scores of a dense matrix of terms, if it has a quicker way than making the rows sparse."""
        return None


class Task(NamedTuple):
    """What a method may know of the problem."""

    has_text: bool
    has_attributes: bool
    multilabel: bool
    classes: int
    rows: int
    paths: tuple[tuple[int, ...], ...]  # each class's nodes from the top down, if the classes form a tree
    seed: int = 0
    pseudo_labels: bool = False  # whether most labels are a model's own answers


class SelfValidation(NamedTuple):
    """Scores for training rows, each from a part of the fit that did not see the row."""

    rows: Ints  # their numbers in the corpus
    scores: Scores


class BlendMember(NamedTuple):
    """A method whose scores are added to another's, in a share learned on validation rows."""

    method: "Method"
    units_only: bool = False  # whether it scores only words and characters, and not their pairs, pieces or marks
    offset: bool = False  # whether it only shifts each class's score, and so is not worth naming


@dataclass(frozen=True)
class Method(Options, ABC):
    """A dataclass of a method's options. It never sees files, label names or thresholds."""

    # How numbers and categories reach it: as they are, or folded into the terms as standard scores or as angles.
    attributes: ClassVar[Literal["raw", "scaled", "angles"]] = "scaled"
    weightings: ClassVar[tuple[str, ...]] = ("supervised",)  # the default, then others worth a try
    default_logit_scale: ClassVar[float] = 1.0  # turns scores into log-odds when there are too few rows to learn that
    scores_are_votes: ClassVar[bool] = False  # then their shares serve as probabilities in that case
    lazy: ClassVar[bool] = False  # whether its work is done in scoring, and grows with the training rows
    ignores_faint_terms: ClassVar[bool] = False  # whether a term with next to no weight is as good as absent
    sums_by_class: ClassVar[bool] = False  # whether, on a table, a row with no label is as good as absent
    validates_itself: ClassVar[bool] = False  # whether `train_and_validate` can take the place of folds

    @abstractmethod
    def train(self, shards: Shards[Examples]) -> Scorer: ...

    def train_and_validate(self, shards: Shards[Examples], *, all_rows: bool) -> tuple[Scorer, SelfValidation | None]:
        """As `train`, with the validation that comes out of the fit, such as a forest's out-of-bag scores.

        With `all_rows`, as many rows as can be are wanted, and not just enough to calibrate on.
        """
        return self.train(shards), None

    def for_task(self, task: Task) -> "Method":
        """The method with whatever it needs to know of the task, kept in fields that are not options (no repr)."""
        return self

    def search_space(self) -> Sequence["Method"]:
        """Other settings worth a try on validation rows, for options that the user left open."""
        return ()

    def blend_members(self) -> Sequence[BlendMember]:
        return ()

    def dense_counterpart(self) -> "DenseMethod | None":
        """The same method for an encoder's embeddings. Without one, kernel ridge regression serves."""
        return None

    def combine(self, scorers: Iterable[tuple[Scorer, float | Floats]]) -> Scorer:
        """One scorer for its own and its blend members', each with its share, or with a share for each term and
        then for the bias. They are trained as they are drawn.
        """
        ((scorer, _),) = scorers
        return scorer
