"""The best cut-off of a score, by each rule. Rows at the cut-off or beyond are called positive."""

from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.estimates import defined
from fenlei.core.json_values import optional_key
from fenlei.core.messages import Message
from fenlei.metrics.intervals import quotient
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.sweep import Sweep

TIE = 1e-12
MAX_TIES = 10
MAX_POINTS = 10_000


@dataclass(frozen=True, kw_only=True)
class Cutoff:
    cut: float | None  # None calls no row positive
    next_score: float | None  # the nearest that it leaves out
    tp: float  # these four are whole unless the rows have sampling weights
    fp: float
    fn: float
    tn: float
    sensitivity: float
    specificity: float
    precision: float | None


@dataclass(frozen=True, kw_only=True)
class BestCutoffs:
    """The value that a rule reaches, the cut-offs that tie for it with the strictest first, and the rule's setting."""

    value: float | None
    ties: int
    best: list[Cutoff]
    beta: float | None = optional_key()
    cost_fp: float | None = optional_key()
    cost_fn: float | None = optional_key()
    floor: float | None = optional_key()


class _Cutoffs:
    """The cut-off that calls no row positive, and those at some places in a sweep, which may be of negated scores."""

    def __init__(self, sweep: Sweep, places: Ints, *, negated: bool) -> None:
        self.all_cuts, self.places, self.sign = sweep.cuts, places, -1 if negated else 1
        chosen = sweep.take(places)
        self.sweep = Sweep(np.append(np.nan, chosen.cuts), np.append(0, chosen.tp), np.append(0, chosen.fp))
        self.positives, self.negatives = sweep.tp[-1].item(), sweep.fp[-1].item()

    def rates(self, places: int | slice) -> dict[str, Floats]:
        tp, fp = self.sweep.tp[places], self.sweep.fp[places]
        return {
            "sensitivity": tp / self.positives,
            "specificity": (self.negatives - fp) / self.negatives,
            "precision": quotient(tp, tp + fp),
        }

    def at(self, place: int) -> Cutoff:
        tp, fp, rates = self.sweep.tp[place].item(), self.sweep.fp[place].item(), self.rates(place)
        following = self.places[place - 1] + 1 if place else 0
        return Cutoff(
            cut=defined(self.sign * self.sweep.cuts[place]),
            next_score=defined(self.sign * self.all_cuts[following].item()) if following < len(self.all_cuts) else None,
            tp=tp,
            fp=fp,
            fn=self.positives - tp,
            tn=self.negatives - fp,
            sensitivity=float(rates["sensitivity"]),
            specificity=float(rates["specificity"]),
            precision=defined(rates["precision"]),
        )


def all_cutoffs(sweep: Sweep, negated: bool = False) -> list[Cutoff]:
    """The points of the ROC curve, from the origin."""
    require(
        len(sweep.cuts) <= MAX_POINTS,
        Message(
            "A score has {count:,} different values, and points lists at most {limit:,}. "
            "Round the scores, or use fenlei.metrics.roc_curve.",
            count=len(sweep.cuts),
            limit=MAX_POINTS,
        ),
    )
    return list(map(_Cutoffs(sweep, np.arange(len(sweep.cuts)), negated=negated).at, range(len(sweep.cuts) + 1)))


def best_cutoffs(sweep: Sweep, eval_options: EvalOptions, negated: bool = False) -> dict[str, BestCutoffs]:
    """By the name of each rule."""
    # By every rule, a cut-off that adds only negatives is worse than the one before it.
    cutoffs = _Cutoffs(sweep, np.flatnonzero(sweep.positives), negated=negated)
    sweep, rates = cutoffs.sweep, cutoffs.rates(slice(None)) if eval_options.floors else {}
    tp, fp, positives, negatives = sweep.tp, sweep.fp, cutoffs.positives, cutoffs.negatives

    def highest(values: Floats, tiebreak: Floats | None = None) -> BestCutoffs:
        top = float(values.max())
        if top == -np.inf:
            return BestCutoffs(value=None, ties=0, best=[])
        tolerance = TIE * max(abs(top), TIE**0.25)
        tied = np.flatnonzero(values >= top - tolerance)
        if tiebreak is not None:
            tied = tied[tiebreak[tied] == tiebreak[tied].max()]
        return BestCutoffs(value=top, ties=len(tied), best=[cutoffs.at(at) for at in tied[:MAX_TIES]])

    youden = (tp * negatives - fp * positives) / (positives * negatives)
    f_beta = sweep.f_beta(eval_options.beta, positives)
    found = {"youden": highest(youden), "f_beta": replace(highest(f_beta), beta=eval_options.beta)}
    if eval_options.costs:
        cost_fp, cost_fn = eval_options.costs
        costs = cost_fp * fp + cost_fn * (positives - tp)
        found["cost"] = replace(highest(-costs), value=float(costs.min()), cost_fp=cost_fp, cost_fn=cost_fn)
    for name, floor in eval_options.floors.items():
        aim = rates["specificity" if name == "sensitivity" else "sensitivity"]
        allowed = rates[name] >= floor - TIE
        found[f"min_{name}"] = replace(highest(np.where(allowed, aim, -np.inf), youden), floor=floor)
    return found
