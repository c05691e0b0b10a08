"""A linear SVM for each class against the rest, with the squared hinge loss."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fenlei.core.arrays import Floats, ratio
from fenlei.core.errors import require
from fenlei.core.features import Examples
from fenlei.core.messages import Message
from fenlei.core.method import BlendMember, Method, Scorer, Task
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.kernels.sparse import column_counts
from fenlei.methods.bayes import Bayes
from fenlei.methods.linear import LinearScorer, empty_blocks
from fenlei.methods.prior import Prior
from fenlei.methods.rocchio import Rocchio
from fenlei.methods.svm import descent, newton
from fenlei.methods.svm.problem import Problem, Size

COSTS = (2.0, 0.4, 10.0)  # the usual C, then others to try
TWO_CLASS_COSTS = (0.6, 2.0, 10.0)  # of texts
FEW_ROWS = 80  # in a class; with fewer, its prototype knows something that its margin does not
MIN_ROWS_FOR_PRIOR = 1000  # with fewer, its share would be mostly chance


@dataclass(frozen=True)
class Svm(Method):
    C: float | None = option(None, Message("The cost of a training error. By default it is chosen on validation rows."))
    balance: float | None = option(
        None, Message("A row's cost grows as its class's rarity to this power: 1 for texts with one label, else 0.")
    )
    blend: bool = option(True, Message("Add the scores of Bayes and Rocchio, in shares chosen on validation rows."))
    tolerance: float = option(0.05, Message("On texts, stop when a pass moves this share of what the first moved."))
    passes: int = option(100, Message("The most passes over the rows."))
    reweight: bool | None = option(
        None,
        Message(
            "After the first pass, penalise the terms with large weights less. "
            "By default, for texts with one label each and more than two classes."
        ),
    )
    costs: tuple[float, ...] = field(default=COSTS, repr=False)
    default_reweight: bool = field(default=False, repr=False)
    default_balance: float = field(default=0, repr=False)
    members: tuple[BlendMember, ...] = field(default=(), repr=False)  # worth blending in, for this task
    half_precision: bool = field(default=False, repr=False)  # a table's few weights are not worth rounding

    weightings = ("light", "supervised")
    default_logit_scale = 3.0
    ignores_faint_terms = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.C is None or 1e-9 < self.C < 1e9, Message("svm: C must be above 0."))
        require(0 <= self.tolerance < 1, Message("svm: tolerance must be 0 or more, and under 1."))
        require(
            0 <= (self.balance or 0) <= 1 and self.passes > 0,
            Message("svm: balance must lie between 0 and 1, and passes be 1 or more."),
        )

    def for_task(self, task: Task) -> "Svm":
        if task.has_attributes or task.multilabel:
            return replace(self, half_precision=task.has_text)
        bayes = Bayes(alpha=0.005, balanced=True)
        members = [BlendMember(bayes), BlendMember(bayes, units_only=True)]
        if task.rows / task.classes < FEW_ROWS:
            members.append(BlendMember(Rocchio()))
        if task.rows >= MIN_ROWS_FOR_PRIOR and self.balance is None:
            members.append(BlendMember(Prior(), offset=True))
        return replace(
            self,
            costs=TWO_CLASS_COSTS if task.classes == 2 else COSTS,
            default_reweight=task.classes > 2
            and not task.pseudo_labels,  # it would only strengthen the teacher's terms
            default_balance=1,
            members=tuple(members),
            half_precision=True,
        )

    def search_space(self) -> Sequence["Svm"]:
        return [replace(self, C=cost) for cost in self.costs[1:]] if self.C is None else []

    def blend_members(self) -> Sequence[BlendMember]:
        return self.members if self.blend else ()

    def combine(self, scorers: Iterable[tuple[Scorer, float | Floats]]) -> Scorer:
        return LinearScorer.weighted_sum(scorers) if self.half_precision else super().combine(scorers)

    def train(self, shards: Shards[Examples]) -> LinearScorer:
        sizes = shards.sum(lambda examples: column_counts(examples.labels))
        rarity = ratio(np.asarray((sizes.astype(float) ** 2).sum() / max(sizes.sum(), 1)), sizes)
        balance = self.default_balance if self.balance is None else self.balance
        problems = shards.view(partial(Problem.of, costs=(self.C or self.costs[0]) * rarity**balance))
        size = problems.sum(Problem.size, Size.plus)
        blocks = empty_blocks(len(sizes), size.width)
        if newton.suits(size):
            newton.solve(problems, size, blocks, classes=len(sizes), steps=self.passes)
        else:
            reweight = self.default_reweight if self.reweight is None else self.reweight
            descent.solve(problems, size, blocks, tolerance=self.tolerance, passes=self.passes, reweight=reweight)
        return LinearScorer(blocks, len(sizes))
