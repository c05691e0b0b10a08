"""Whether a difference is more than chance. Every p is two-sided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import copysign, erfc, inf, isnan, nan, sqrt

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.estimates import Estimate, defined
from fenlei.core.json_values import inlined
from fenlei.metrics.intervals import Z
from fenlei.metrics.weights import RowWeights, total

ALPHA = 0.05
MAX_PAIRS = 15  # of more pairs of methods than this, only those with the best method are compared
MAX_TERMS = 1_000_000  # a shorter sum takes less time than importing SciPy
NamePair = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class DifferenceTest:
    difference: Estimate
    z: float | None
    p: float | None


@dataclass(frozen=True, kw_only=True)
class McNemarTest(DifferenceTest):
    only_a: int  # rows that only the first gets right
    only_b: int


@dataclass(frozen=True, kw_only=True)
class AdjustedTest:
    """One test among several, with its p corrected for their number."""

    unadjusted: DifferenceTest = inlined()
    p_adjusted: float | None
    significant: bool


@dataclass(frozen=True, kw_only=True)
class PairComparison:
    """Two methods or columns on the same rows."""

    a: str
    b: str
    measure: str
    test: str
    result: AdjustedTest = inlined()
    others: dict[str, AdjustedTest]  # a paired bootstrap of each further measure


def pair_comparisons(
    tests: Mapping[str, Mapping[NamePair, DifferenceTest]], *, measure: str, test: str, best: str | None = None
) -> list[PairComparison]:
    """From each measure's tests of the pairs. `measure` is the main one, and `test` names how it was tested."""
    if best is not None and len(tests[measure]) > MAX_PAIRS:
        tests = {name: {pair: own[pair] for pair in own if best in pair} for name, own in tests.items()}
    others = {name: _adjusted(by_pair) for name, by_pair in tests.items()}
    main = others.pop(measure)
    return [
        PairComparison(
            a=a,
            b=b,
            measure=measure,
            test=test,
            result=result,
            others={name: by_pair[a, b] for name, by_pair in others.items() if (a, b) in by_pair},
        )
        for (a, b), result in main.items()
    ]


def z_test(difference: float, variance: float) -> DifferenceTest:
    error = sqrt(max(variance, 0))
    if isnan(difference + error):
        z = nan
    elif error:
        z = difference / error
    else:
        z = copysign(inf, difference) if difference else 0.0
    bounds = difference - Z * error, difference + Z * error
    return DifferenceTest(difference=Estimate.of(difference, bounds), z=defined(z), p=defined(erfc(abs(z) / sqrt(2))))


def bootstrap_test(difference: float, first: Floats, second: Floats) -> DifferenceTest:
    """From the two sides' measures on the same resamples."""
    differences = (first - second)[~np.isnan(first - second)]
    return z_test(difference, float(differences.var(ddof=1)) if len(differences) > 1 else nan)


def mcnemar(first_right: Bools, second_right: Bools, weights: RowWeights | None = None) -> McNemarTest:
    """The exact test, on the rows that only one of the two gets right."""
    wins, losses = int(total(first_right & ~second_right, weights)), int(total(second_right & ~first_right, weights))
    rows = int(weights.counts.sum()) if weights else len(first_right)
    tail = _fair_coin_tail(min(wins, losses), tosses=wins + losses)
    variance = (wins + losses - (wins - losses) ** 2 / rows) / rows**2
    return McNemarTest(
        difference=z_test((wins - losses) / rows, variance).difference,
        z=(wins - losses) / sqrt(max(wins + losses, 1)),
        p=min(1.0, 2 * tail),
        only_a=wins,
        only_b=losses,
    )


def holm(p_values: Sequence[float | None]) -> Floats:
    """Each p, corrected for the number of tests."""
    given = np.array(p_values, float)
    order, adjusted = np.argsort(given), np.empty(len(given))
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return np.minimum(adjusted, 1)


def _fair_coin_tail(heads: int, tosses: int) -> float:
    """The chance of at most so many heads."""
    if heads > MAX_TERMS:
        from scipy.special import betainc

        return float(betainc(tosses - heads, heads + 1, 0.5))
    steps = np.arange(heads)
    log_ways = np.append(0, np.cumsum(np.log((tosses - steps) / (steps + 1))))
    return float(np.exp(log_ways - tosses * np.log(2)).sum())


def _adjusted(tests: Mapping[NamePair, DifferenceTest]) -> dict[NamePair, AdjustedTest]:
    p_values = holm([test.p for test in tests.values()]).tolist()
    return {
        pair: AdjustedTest(unadjusted=test, p_adjusted=defined(p), significant=p < ALPHA)
        for (pair, test), p in zip(tests.items(), p_values, strict=True)
    }
