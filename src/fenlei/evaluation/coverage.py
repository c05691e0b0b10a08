"""Precision against the share of rows let through, as one cut on the confidence is lowered."""

from dataclasses import dataclass

import numpy as np

from fenlei.evaluation.sample import Sample
from fenlei.metrics.curves import thinned
from fenlei.metrics.sweep import Sweep

MIN_COVERAGE = 0.02  # the precision of fewer rows is mostly noise
TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)


@dataclass(frozen=True)
class CoveragePoint:
    precision: float
    coverage: float
    confidence: float


@dataclass(frozen=True)
class CoverageCurve:
    coverage: list[float]
    precision: list[float]
    confidence: list[float]


@dataclass(frozen=True)
class CoverageTradeOff:
    coverage_at: list[CoveragePoint]  # for each of TARGETS that can be reached
    coverage_curve: CoverageCurve


def coverage_trade_off(sample: Sample) -> CoverageTradeOff | None:
    sizes = sample.outcomes.answers.lengths
    if not sizes.any():
        return None
    place_in_row = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    confidence = np.repeat(sample.confidence, sizes)
    answers = Sweep.of(place_in_row < np.repeat(sample.hits, sizes), confidence)
    coverage = Sweep.of(place_in_row == 0, confidence).tp / len(sizes)
    precision = answers.tp / (answers.tp + answers.fp)
    steady = coverage >= min(MIN_COVERAGE, coverage[-1])
    coverage, precision, cuts = coverage[steady], precision[steady], answers.cuts[steady]
    points = []
    for target in TARGETS:
        reached = np.flatnonzero(precision >= target)
        if len(reached):
            points.append(CoveragePoint(target, float(coverage[reached[-1]]), float(cuts[reached[-1]])))
    return CoverageTradeOff(points, CoverageCurve(*thinned(coverage, precision, cuts)))
