import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

import fenlei


@pytest.mark.parametrize(("method", "priors"), [("rocchio", "empirical"), ("rocchio:balanced=true", "uniform")])
def test_it_answers_as_scikit_learn_does_on_columns_of_unlike_sizes(method, priors):
    random = np.random.default_rng(0)
    y = random.choice(3, 4000, p=[0.7, 0.2, 0.1])
    X = (random.normal(size=(4000, 3)) + np.eye(3)[y]) * [1, 50, 1e4]
    expected = NearestCentroid(priors=priors).fit(X, y).decision_function(X[:300]).argmax(axis=1)
    assert fenlei.train(X, y, method=method).predict(X[:300]).predicted == expected.tolist()


def test_a_category_and_a_flag_count_by_the_squared_distance_to_the_mix_of_a_class():
    table = {"colour": [*"rrrb", *"bb"], "flag": [1, 1, 0, 0, 0, 0], "label": [*"aaaa", *"bb"]}
    model = fenlei.train(table, method="rocchio", category="colour", number="flag")
    (answer,) = model.predict([{"colour": "r", "flag": 1}])
    a = np.log(4 / 6) - 2 * 0.25**2 - 2 * 0.5**2
    b = np.log(2 / 6) - 2 - 2
    assert answer.confidence == pytest.approx(1 / (1 + np.exp(b - a)), abs=1e-4)
    (row,) = fenlei.working(model, [{"colour": "r", "flag": 1}])["rows"]
    assert row["posteriors"]["a"] == pytest.approx(answer.confidence, abs=1e-4)
