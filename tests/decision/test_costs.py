"""Costs, beta and row weights, on a rare class that overlaps a common one."""

import numpy as np
import pytest

import fenlei
from fenlei import report
from fenlei.sklearn import TextClassifier


def loans(rows, seed):
    random = np.random.default_rng(seed)
    bad = random.random(rows) < 0.05
    debt, age = random.normal(1.8 * bad, 1), random.normal(0.5 * bad, 1)
    return {"debt": debt, "age": age, "label": np.where(bad, "bad", "good")}


TRAIN, TEST = loans(4000, 0), loans(4000, 1)


def judged(**options):
    """The rare class's recall, and the cost of the errors if a miss costs 20."""
    counts = fenlei.evaluate(fenlei.train(options.pop("data", TRAIN), **options), TEST)["classes"]["bad"]
    return counts["recall"], 20 * counts["fn"] + counts["fp"]


@pytest.mark.parametrize("method", ["svm", "bayes", "knn", "rocchio", "c45"])
def test_a_cost_finds_the_rare_class_and_saves_cost(method):
    (_, plain_cost), (recall, cost) = judged(method=method), judged(method=method, cost={"bad": 20})
    assert recall > 0.55
    assert cost < 0.8 * plain_cost


def test_the_cost_comes_near_the_least_possible():
    odds = np.exp(1.8 * TEST["debt"] + 0.5 * TEST["age"] - (1.8**2 + 0.5**2) / 2) / 19
    bad, called = TEST["label"] == "bad", 20 * odds > 1
    assert judged(method="svm", cost="bad=20")[1] < 1.1 * (20 * (bad & ~called).sum() + (called & ~bad).sum())


@pytest.mark.parametrize("options", [{}, {"thresholds": "scut"}])
def test_beta_trades_precision_for_recall_with_one_label_a_row(options):
    low, usual, high = (judged(method="svm", beta=beta, **options)[0] for beta in (0.3, 1, 10))
    assert low < high > 0.8 and usual < 0.6


def test_a_row_that_may_be_the_costly_class_is_not_accepted_as_another(tmp_path):
    fenlei.train(TRAIN, method="svm", cost={"bad": 20}, precision=0.95).save(tmp_path / "m")
    answers = fenlei.load(tmp_path / "m").predict(TEST)
    let_through = np.array([(answer.predicted, answer.status) == ("good", "accepted") for answer in answers])
    assert let_through[TEST["label"] == "bad"].mean() < 0.3 < let_through.mean()


def test_with_several_labels_a_cost_lowers_the_cut(news):
    texts, labels = news(300, noise=0.6)
    plain, costly = (fenlei.train(texts, [[label] for label in labels], cost=cost) for cost in ((), "体育=9"))
    cut = plain.describe()["cuts"]["体育"]
    assert costly.describe()["cuts"] == plain.describe()["cuts"] | {"体育": pytest.approx(cut / (cut + 9 * (1 - cut)))}


@pytest.mark.parametrize(
    ("cost", "message"), [("bda=2", "not one of the classes"), ("bad", "CLASS=N"), ("bad=-1", "CLASS=N")]
)
def test_a_slip_in_a_cost_is_named(cost, message):
    with pytest.raises(fenlei.InputError, match=message):
        fenlei.train(TRAIN, cost=cost)


def test_a_met_target_names_the_class_that_is_never_found(tmp_path):
    model = fenlei.train(TRAIN, method="svm", precision=0.95, ignore="debt")
    assert "Never found among the validation rows" in " ".join(model.summary["notes"])
    result = fenlei.evaluate(model, TEST)
    assert result["accepted_precision"] > 0.95 and result["never_accepted"] == ["bad"]
    report.write(result, tmp_path / "r.html", language="en")
    assert "No row of these classes is found" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("method", ["svm", "bayes"])
def test_weights_train_as_copies_do_and_are_no_feature(method):
    counts = np.where(TRAIN["label"] == "bad", 19, 1)
    model = fenlei.train(TRAIN | {"n": counts}, weight="n", method=method)
    copies = fenlei.train({name: cells.repeat(counts) for name, cells in TRAIN.items()}, method=method)
    assert model.summary["columns"]["n"] == "weight"
    assert np.mean(np.array(model.predict(TEST).predicted) == copies.predict(TEST).predicted) > 0.98
    assert model.summary["validation"]["commonest_class"] == pytest.approx(
        counts[counts > 1].sum() / counts.sum(), abs=0.02
    )


def test_the_unit_of_weights_does_not_matter_and_a_row_with_none_is_left_out():
    weights = np.append([0, np.nan], np.random.default_rng(0).random(3998))
    small, large = (fenlei.train(TRAIN | {"w": weights * unit}, weight="w", method="svm") for unit in (1, 1e6))
    assert small.summary["left_out"]["no weight"]["rows"] == 2
    np.testing.assert_allclose(small.predict(TEST).confidence, large.predict(TEST).confidence, atol=1e-3)
    with pytest.raises(fenlei.InputError, match="row 3, column w: a weight"):
        fenlei.train(TRAIN | {"w": -weights}, weight="w")


def test_the_text_estimator_takes_both_kinds_of_weight(news):
    (texts, labels), new = news(300, noise=0.7), news(300, seed=1, noise=0.7)[0]

    def share(estimator, **weights):
        return (estimator.fit(texts, labels, **weights).predict(new) == "体育").mean()

    plain = share(TextClassifier())
    assert share(TextClassifier(class_weight={"体育": 10})) > plain + 0.15
    assert share(TextClassifier(), sample_weight=[20 if label == "体育" else 1 for label in labels]) > plain + 0.05
