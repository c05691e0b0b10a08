"""Forests and boosting, trained and used as every method is."""

import pickle
from importlib.util import find_spec

import numpy as np
import pytest

import fenlei
from fenlei.core.errors import InputError
from fenlei.methods.ensemble import forest_fit

needs_lightgbm = pytest.mark.skipif(not find_spec("lightgbm"), reason="LightGBM is absent")
both = pytest.mark.parametrize("method", ["forest:trees=30", pytest.param("boost:rounds=30", marks=needs_lightgbm)])


def loans(seed, rows=600):
    random = np.random.default_rng(seed)
    debt, job = random.normal(size=rows), random.choice(["clerk", "none", "owner"], rows)
    bad = 2 * debt + 2 * (job == "none") + random.normal(size=rows) > 2
    return {"noise": random.random(rows), "debt": debt, "job": job, "label": np.where(bad, "bad", "good")}


@both
def test_validation_tells_the_accuracy_on_new_rows(method):
    model = fenlei.train(loans(0, 1500), method=method)
    validation, accuracy = model.summary["validation"], fenlei.evaluate(model, loans(1, 3000))["accuracy"]
    assert validation["rows"] == 1500
    assert accuracy > 0.84 and validation["accuracy"] == pytest.approx(accuracy, abs=0.025)


def test_a_forest_is_fitted_once(monkeypatch):
    fits, fit = [], forest_fit.fit_forest
    monkeypatch.setattr(forest_fit, "fit_forest", lambda *args, **kwargs: fits.append(1) or fit(*args, **kwargs))
    assert fenlei.train(loans(0), method="forest:trees=20", precision=0.9).summary["validation"]["rows"] == 600
    assert len(fits) == 1


def test_the_seed_of_the_training_is_the_forests():
    splits = [fenlei.train(loans(0), method="forest:trees=5", seed=seed).describe()["splits"] for seed in (0, 0, 1)]
    assert splits[0] == splits[1] != splits[2]


@both
def test_the_columns_shares_add_up_to_the_score(method):
    model = fenlei.train(loans(0), method=method)
    rows = [{"noise": 0.5, "debt": 2.5, "job": "none"}, {"noise": None, "debt": -2.0, "job": "clerk"}]
    numbers, categories = np.array([[0.5, 2.5], [np.nan, -2.0]]), np.array([[1], [0]], np.int32)
    sums = model.scorer.sums(fenlei.core.features.Features.of_table(numbers, categories, (3,)))
    for at, answer in enumerate(model.predict(rows, explain=True)):
        shares = answer.explanation["columns"]
        score = sums[at, at] / 30 if "forest" in method else sums[at, at] - sums[at, 1 - at]
        assert answer.predicted == ["bad", "good"][at]
        assert answer.explanation["baseline"] + sum(part["share"] for part in shares) == pytest.approx(score, abs=1e-4)
        assert {part["column"]: part["value"] for part in shares} == rows[at]
        assert shares[0]["column"] == "debt" and shares[0]["share"] > 0
    assert pickle.loads(pickle.dumps(model)).predict(rows).predicted == ["bad", "good"]


@both
def test_show_and_explain_on_the_command_line(method, cli, tmp_path):
    fenlei.train(loans(0), method=method).save(tmp_path / "m")
    (tmp_path / "new.csv").write_text("noise,debt,job\n0.5,3,none\n")
    lines = cli("show", "m").stdout.splitlines()
    first = next(at for at, line in enumerate(lines) if line.split() == ["column", "importance"]) + 1
    assert [line.split()[0] for line in lines[first : first + 3]] == ["debt", "job", "noise"]
    assert "debt (+" in cli("predict", "m", "new.csv", "--explain").stdout


@both
def test_a_target_precision_is_kept(method):
    model, new = fenlei.train(loans(0, 2000), method=method, precision=0.95), loans(1, 3000)
    accepted = [
        (answer.predicted, truth)
        for answer, truth in zip(model.predict(new), new["label"], strict=True)
        if answer.status == "accepted"
    ]
    assert 1500 < len(accepted) < 3000
    assert np.mean([predicted == truth for predicted, truth in accepted]) >= 0.95


@both
def test_a_cost_finds_more_of_its_class(method):
    models = (fenlei.train(loans(0), method=method, **options) for options in ({}, {"cost": "bad=10"}))
    usual, careful = (fenlei.evaluate(model, loans(1))["classes"]["bad"]["recall"] for model in models)
    assert careful > usual + 0.1


@both
def test_light_rows_count_for_little(method):
    table, trusted = loans(0, 1500), np.arange(1500) % 3 == 0
    flipped = np.where(table["label"] == "bad", "good", "bad")
    table |= {"label": np.where(trusted, table["label"], flipped), "trust": np.where(trusted, 1, 0.001)}
    assert fenlei.evaluate(fenlei.train(table, method=method, ignore="trust"), loans(1))["accuracy"] < 0.5
    assert fenlei.evaluate(fenlei.train(table, method=method, weight="trust"), loans(1))["accuracy"] > 0.82


@both
def test_a_class_tree(method):
    table = loans(0)
    table["label"] = np.char.add(np.char.add(table["label"], "/"), table["job"])
    model = fenlei.train(table, method=method, taxonomy="path")
    assert model.predict([{"noise": 0.5, "debt": -1, "job": "clerk"}], explain=True).predicted == ["good/clerk"]


@both
def test_several_labels(method):
    def table(seed):
        x = np.random.default_rng(seed).random((500, 2))
        labels = [[name for name, has in zip("pqr", [a > 0.5, b > 0.7, a + b < 0.9], strict=True) if has] for a, b in x]
        return {"a": x[:, 0], "b": x[:, 1], "labels": labels}

    model = fenlei.train(table(0), method=method)
    assert fenlei.evaluate(model, table(1))["micro_f1"] > 0.95
    answer = model.predict([{"a": 0.9, "b": 0.5}], explain=True)[0]
    assert (answer.predicted, answer.explanation["columns"][0]["column"]) == (["p"], "a")


@both
def test_a_text_beside_other_columns(method, news):
    texts, topics = news(800, noise=0)
    amount = np.random.default_rng(0).random(800)
    labels = np.where(amount > 0.6, "large", topics)
    train, test = ({"text": texts[part], "amount": amount[part], "label": labels[part]} for part in np.s_[:600, 600:])
    model = fenlei.train(train, method=method, feature="amount")
    assert fenlei.evaluate(model, test)["accuracy"] > 0.93
    columns = [entry["column"] for entry in model.describe(top=4)["importances"]]
    assert columns[0] == "amount" and len(columns) == 5


@both
def test_columns_that_tell_nothing(method):
    model = fenlei.train({"a": [1.5] * 40, "b": ["x"] * 40, "label": list("nyyy") * 10}, method=method)
    assert model.predict([{"a": 7, "b": "x"}], explain=True).predicted == ["y"]


def test_hundreds_of_classes():
    x = np.arange(3000) // 10 + 0.5
    table = {"x": x, "label": x.astype(int).astype(str)}
    assert fenlei.train(table, method="forest:trees=20").summary["validation"]["accuracy"] > 0.95
    with pytest.raises(InputError, match=r"too many for boost|lightgbm"):
        fenlei.train(table, method="boost")


@pytest.mark.parametrize(
    "spec", ["forest:trees=0", "forest:columns=3", "forest:seed=-1", "boost:leaves=1", "boost:rate=0"]
)
def test_bad_options(spec):
    with pytest.raises(InputError):
        fenlei.train({"x": ["a", "b"], "label": ["a", "b"]}, method=spec)
