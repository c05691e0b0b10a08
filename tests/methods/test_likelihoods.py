import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

import fenlei
from fenlei.features.tabular.moments import Moments


def test_columns_of_zeros_and_ones_are_counted_and_not_given_curves(tmp_path):
    random = np.random.default_rng(0)
    X, y = (random.random((24, 3)) < 0.3).astype(int), np.arange(24) % 3
    table = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}
    fenlei.train(table | {"label": y}, method="bayes", number=list(table)).save(tmp_path / "model")
    model, expected = fenlei.load(tmp_path / "model"), BernoulliNB().fit(X, y).predict_proba(X).max(axis=1)
    assert model.predict(table).confidence == pytest.approx(expected, abs=1e-4)
    shown = [max(row["posteriors"].values()) for row in fenlei.working(model, table)["rows"]]
    assert shown == pytest.approx(expected, abs=1e-4)
    assert model.describe()["likelihoods"]["a = 1"]["0"] == pytest.approx((X[y == 0, 0].sum() + 1) / 10)


def test_one_other_value_among_many_rows_makes_a_column_no_flag():
    numbers = np.tile([[0.0, 0, 0, 1], [1, 1, 0, 2]], (50_000, 1))
    numbers[7, :2] = np.nan, 0.5
    assert Moments.overall(numbers).flags.tolist() == [True, False, False, False]
