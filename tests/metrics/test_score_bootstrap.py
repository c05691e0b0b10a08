import numpy as np
import pytest

from fenlei.metrics.curves import average_precision
from fenlei.metrics.score_bootstrap import bootstrap
from fenlei.metrics.sweep import Sweep


@pytest.mark.parametrize("rows", [2000, 18_000, 60_000])
@pytest.mark.parametrize("names", ["a", "ab"])
def test_it_spreads_as_resampling_every_row_does(rows, names):
    random = np.random.default_rng(0)
    truth = np.arange(rows) < rows // 3
    scores = {name: random.normal(size=rows) + truth for name in names}
    sides = np.split(scores["a"], [rows // 3])
    resamples = (np.concatenate([random.choice(side, len(side)) for side in sides]) for _ in range(150))
    expected = [average_precision(Sweep.of(truth, own)) for own in resamples]
    found = bootstrap(truth, scores, lambda _, sweep: {"ap": average_precision(sweep)}, weights=None)["a"]["ap"]
    assert found.std() == pytest.approx(np.std(expected), rel=0.2)
