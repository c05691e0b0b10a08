import numpy as np
import pytest

from fenlei.kernels.ranking import best


@pytest.mark.parametrize("width", [1, 31, 32, 64, 1000])
@pytest.mark.parametrize("k", [1, 32, 40])
def test_it_agrees_with_a_stable_sort(width, k):
    values = np.random.default_rng(0).integers(-90, -1, (20, width)).astype(np.float32)
    np.testing.assert_array_equal(best(values, k)[0], np.argsort(-values, axis=1, kind="stable")[:, :k])
