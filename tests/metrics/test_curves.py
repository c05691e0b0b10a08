import numpy as np
import pytest

from fenlei.metrics.curves import area, average_precision, curves_of
from fenlei.metrics.sweep import Sweep


@pytest.mark.parametrize("share", [0.0003, 0.4])
def test_the_few_points_of_a_long_curve_enclose_its_area(share):
    random = np.random.default_rng(0)
    truth = random.random(100_000) < share
    scores = random.normal(size=len(truth)) + 3 * truth
    scores[np.abs(scores) < 0.5] = 0  # one long step
    sweep = Sweep.of(truth, scores)
    roc, precisions = curves_of(sweep).roc, curves_of(sweep).precision_recall
    assert np.trapezoid(roc.sensitivity, roc.false_positive_rate) == pytest.approx(area(sweep), abs=0.002)
    assert np.trapezoid(precisions.precision, precisions.recall) == pytest.approx(average_precision(sweep), abs=0.02)
    assert (roc.sensitivity[-1], roc.false_positive_rate[-1]) == (1, 1)
