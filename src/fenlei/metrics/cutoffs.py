"""The best cut-off of a score, by each rule. Rows at the cut-off or beyond are called positive."""

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.metrics.intervals import Result, by_row, quotient
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.sweep import Sweep

TIE = 1e-12
MAX_TIES = 10


def best_cutoffs(sweep: Sweep, eval_options: EvalOptions, sign: int = 1) -> dict[str, Result]:
    """For each rule: the value reached, and the cut-offs that tie for it, strictest first.

    A cut-off of None calls no row positive, and `next_score` is the nearest that a cut-off leaves out.
    `sign` is -1 if the scores were negated for the sweep.
    """
    sweep = Sweep(np.append(np.nan, sign * sweep.cuts), np.append(0, sweep.tp), np.append(0, sweep.fp))
    tp, fp, positives, negatives = sweep.tp, sweep.fp, int(sweep.tp[-1]), int(sweep.fp[-1])
    next_scores = np.append(sweep.cuts[1:], np.nan)
    rates = {
        "sensitivity": tp / positives,
        "specificity": (negatives - fp) / negatives,
        "precision": quotient(tp, tp + fp),
    }

    def best(merits: Floats, tiebreak: Floats | None = None) -> Result:
        if (top := float(merits.max())) == -np.inf:
            return {"value": None, "ties": 0, "best": []}
        tied = np.flatnonzero(merits >= top - TIE * max(abs(top), TIE**0.25))
        if tiebreak is not None:
            tied = tied[tiebreak[tied] == tiebreak[tied].max()]
        at = tied[:MAX_TIES]
        cells = {"cut": sweep.cuts[at], "next_score": next_scores[at]}
        cells |= {"tp": tp[at], "fp": fp[at], "fn": positives - tp[at], "tn": negatives - fp[at]}
        return {
            "value": top,
            "ties": len(tied),
            "best": by_row(cells | {name: rate[at] for name, rate in rates.items()}),
        }

    youden = (tp * negatives - fp * positives) / (positives * negatives)
    found = {
        "youden": best(youden),
        "f_beta": best(sweep.f_beta(eval_options.beta, positives)) | {"beta": eval_options.beta},
    }
    if eval_options.costs:
        cost_fp, cost_fn = eval_options.costs
        cheapest = best(-(cost_fp * fp + cost_fn * (positives - tp)))
        found["cost"] = cheapest | {"value": abs(cheapest["value"]), "cost_fp": cost_fp, "cost_fn": cost_fn}
    for name, floor in eval_options.floors.items():
        aim = rates["specificity" if name == "sensitivity" else "sensitivity"]
        found[f"min_{name}"] = best(np.where(rates[name] >= floor - TIE, aim, -np.inf), youden) | {"floor": floor}
    return found
