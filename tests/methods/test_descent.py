import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from fenlei.core.arrays import aligned_zeros
from fenlei.kernels.lanes import LANES
from fenlei.methods.svm import descent
from fenlei.methods.svm.problem import BIAS


@pytest.mark.parametrize("seed", range(3))
def test_each_class_is_rescaled_to_the_best_of_its_dual_objective(seed):
    random = np.random.default_rng(seed)
    blocks = aligned_zeros(2, 31, LANES)
    blocks[:] = random.normal(size=blocks.shape)
    ridges, rates = (random.uniform(0.1, 2, size).astype(np.float32) for size in (40, 30))
    duals = random.random((2, 40, LANES), np.float32)
    weights, own = blocks[1, :, 3].astype(float), duals[1, :, 3].astype(float)

    def loss(factor):
        penalty = (weights[:-1] ** 2 / rates).sum() + (weights[-1] / BIAS) ** 2
        return factor**2 * (penalty + ridges @ own**2) / 2 - factor * own.sum()

    descent._rescale(blocks, np.split(duals, [25], axis=1), ridges=np.split(ridges, [25]), rates=rates)
    best = minimize_scalar(loss).x
    np.testing.assert_allclose(blocks[1, :, 3], best * weights, rtol=1e-4)
    np.testing.assert_allclose(duals[1, :, 3], best * own, rtol=1e-4)
