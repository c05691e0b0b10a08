import sys

import numpy as np
import pytest

import fenlei
from fenlei.core.errors import InputError
from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.methods.ensemble.methods import Boost
from fenlei.store import container

lightgbm = pytest.importorskip("lightgbm")


def random_rows(seed, rows, classes):
    """The first number has no gaps in the rows of seed 0, and the last tells only by its gaps."""
    random, effects = np.random.default_rng(seed), np.random.default_rng(99).normal(size=(2000, classes))
    numbers, levels = np.round(random.normal(size=(rows, 3)), 1), (3, 70, 1500)
    categories = np.column_stack([random.integers(-1, 3, rows), random.integers(-1, 70, rows), random.zipf(1.3, rows)])
    categories = (categories % [10**6, 10**6, 1500] * (categories >= 0) - (categories < 0)).astype(np.int32)
    gaps = random.random((rows, 3)) < [0.2 * seed, 0.2, 0.3]
    scores = numbers[:, :2] @ effects[:2] + effects[categories].sum(axis=1) + np.outer(gaps[:, 2], 3 * effects[5])
    numbers[gaps] = np.nan
    return Features.of_table(numbers, categories, levels), scores


@pytest.mark.parametrize(("classes", "multilabel"), [(2, False), (4, False), (3, True)])
def test_the_saved_trees_give_lightgbms_own_scores(classes, multilabel, monkeypatch, tmp_path):
    from fenlei.methods.ensemble import boost_fit

    boosters, convert = [], boost_fit.convert
    monkeypatch.setattr(
        boost_fit, "convert", lambda own, *args, **kw: boosters.extend(own) or convert(own, *args, **kw)
    )
    features, scores = random_rows(0, 1500, classes)
    labels = Sparse.one_hot(scores.argmax(axis=1), classes)
    if multilabel:
        labels = Sparse.from_lists([np.flatnonzero(row > 0).tolist() for row in scores], classes)
    scorer, _ = boost_fit.fit_boost(Examples(features, labels, np.arange(1500)), Boost(rounds=25), all_folds=False)
    container.write(scorer, tmp_path / "boost")
    new, _ = random_rows(1, 2000, classes)
    expected = np.column_stack(
        [booster.predict(scorer.binning.columns.matrix(new), num_threads=1) for booster in boosters]
    )
    probabilities = np.exp(container.read(tmp_path / "boost").scores(new).values)
    assert len(scorer.trees.subsets) and expected.std() > 0.2
    np.testing.assert_allclose(probabilities[:, -expected.shape[1] :], expected, atol=1e-6)


def test_boosting_side_by_side_is_lightgbms_cross_validation_and_then_its_training(capfd):
    from fenlei.methods.ensemble.boost_fit import PATIENCE, Boosting

    random, rows = np.random.default_rng(0), np.arange(600)
    x = random.normal(size=(600, 4))
    labels, folds = (x[:, 0] * x[:, 1] + random.normal(size=600) / 2 > 0).astype(int), [rows[::3], rows[1::3]]
    parameters = {"objective": "binary", "num_leaves": 6, "num_threads": 1, "force_col_wise": True, "verbosity": -1}
    ours = Boosting(x, range(0), weights=None, folds=folds, parameters=parameters, max_rounds=500).train(labels)
    assert not capfd.readouterr().out

    data, pairs = lightgbm.Dataset(x, labels), [(np.delete(rows, fold), fold) for fold in folds]
    history = lightgbm.cv(parameters, data, 500, folds=pairs, callbacks=[lightgbm.early_stopping(PATIENCE)])
    rounds = len(history["valid binary_logloss-mean"])
    assert PATIENCE < rounds < 400
    np.testing.assert_allclose(ours.booster.predict(x), lightgbm.train(parameters, data, rounds).predict(x))


def test_noise_stops_the_training_early():
    random = np.random.default_rng(0)
    x = random.random((600, 2))
    counts = [
        fenlei.train({"a": x[:, 0], "b": x[:, 1], "label": labels}, method="boost:rounds=60").describe()["tree_count"]
        for labels in (random.random(600) < 0.5, x[:, 0] > x[:, 1])
    ]
    assert counts[0] < 10 and counts[1] > 30


def test_only_training_needs_lightgbm(monkeypatch, tmp_path):
    table = {"a": list("xxxxyyyy"), "label": list("nnnnyyyy")}
    fenlei.train(table, method="boost").save(tmp_path / "m")
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    monkeypatch.delitem(sys.modules, "fenlei.methods.ensemble.boost_fit")
    model = fenlei.load(tmp_path / "m")
    assert model.predict({"a": ["y", "x"]}, explain=True).predicted == ["y", "n"]
    assert model.describe()["importances"] == [{"column": "a", "importance": 1}]
    with pytest.raises(InputError, match=r"\[boost\]"):
        fenlei.train(table, method="boost")


def test_adult(shared):
    model = fenlei.train(shared / "tables/adult-train.csv.gz", label="income", method="boost")
    assert fenlei.evaluate(model, shared / "tables/adult-test.csv.gz")["accuracy"] >= 0.87
