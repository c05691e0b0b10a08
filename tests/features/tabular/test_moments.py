import numpy as np
import pytest

from fenlei.core.features import Features
from fenlei.core.sparse import Sparse
from fenlei.features.tabular.moments import Moments
from fenlei.features.tabular.scaling import Scaling


def table(seed):
    random = np.random.default_rng(seed)
    numbers = random.normal(1e6, [1, 10, 1000], (200, 3))
    return np.where(random.random(numbers.shape) < 0.1, np.nan, numbers), random.integers(4, size=200)


@pytest.mark.parametrize("seed", range(3))
def test_the_moments_of_shards_add_up_to_numpy_s(seed):
    numbers, classes = table(seed)
    first, *rest = (
        Moments.of(numbers[rows], Sparse.one_hot(classes[rows], 4)) for rows in np.split(np.arange(200), [2, 90])
    )
    found = sum(rest, first)
    for label in range(4):
        own = numbers[classes == label]
        assert found.means[label] == pytest.approx(np.nanmean(own, axis=0), rel=1e-12)
        assert found.squares[label] / found.counts[label] == pytest.approx(np.nanvar(own, axis=0))
        assert np.array_equal([found.lows[label], found.highs[label]], [np.nanmin(own, axis=0), np.nanmax(own, axis=0)])


@pytest.mark.parametrize("angles", [False, True])
def test_vectors_agree_with_plain_arithmetic(angles):
    (numbers, codes), known = table(0), table(1)[0][:8]
    scaling = Scaling.fit(Moments.of(known, Sparse.one_hot(np.zeros(8, int), 1)), angles)
    features = Features(Sparse.one_hot(codes, 4), numbers, codes[:, None] - 1, (3,))
    filled = np.where(np.isnan(numbers), np.nanmean(known, axis=0), numbers)
    lows, highs = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
    turns = np.clip((filled - lows) / (highs - lows), -0.5, 1.5) * np.pi / 2
    standard = np.clip((filled - np.nanmean(known, axis=0)) / np.nanstd(known, axis=0), -8, 8)
    attributes = np.hstack([*([np.cos(turns), np.sin(turns)] if angles else [standard]), np.eye(4)[codes, 1:]])
    expected = np.hstack([np.eye(4)[codes], attributes / 2])
    np.testing.assert_allclose(scaling.apply(features).terms.dense(), expected, atol=1e-6)
