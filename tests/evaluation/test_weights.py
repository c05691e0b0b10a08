"""Weighted rows and missing numbers in a table of labels or scores."""

import json

import numpy as np
import pytest
from pytest import approx
from reports import findings, sections_of
from scipy import stats
from sklearn import metrics as sk

from fenlei import InputError, metrics
from fenlei.evaluation.table import judge_table


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in leaves(item, (*path, name)).items()}


def random_table(seed, size=40):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2, size)
    labels = {name: np.where(random.random(size) < 0.75, truth, 1 - truth) for name in "pq"}
    scores = {name: ((truth + 2 * random.random(size)) / 3).round(1) for name in ("s", "t", "p_0", "p_1")}
    lists = {name: random.choice(["a", "b", "a|b", "b|c"], size) for name in ("m", "m1", "m2")}
    return {"y": truth} | labels | scores | lists


def test_a_frequency_table(cli, tmp_path):
    (tmp_path / "t.csv").write_text("truth,score,count\n0,1,33\n0,2,6\n0,3,6\n1,1,3\n1,2,2\n1,3,33\n")
    result = json.loads(
        cli("metrics", "t.csv", "--truth", "truth", "--score", "score", "--weight", "count", "--json").stdout
    )
    assert (result["rows"], result["positives"], result["weight"]["kind"]) == (83, 38, "counts")
    assert result["scores"]["score"]["auc"] == approx(0.8816, abs=5e-5)


@pytest.mark.parametrize(
    "columns",
    [
        {"truth": "y", "predicted": ["p", "q"], "score": ["s", "t"], "partial": "0.7-1", "cost_fn": 3, "beta": 2},
        {"truth": "y", "score": "s", "lower_is_positive": True},
        {"truth": "y", "score": ["p_0", "p_1"]},
        {"truth": "m", "predicted": ["m1", "m2"]},
    ],
)
def test_counts_give_what_the_rows_written_out_give(columns):
    table, counts = random_table(0), np.random.default_rng(1).integers(0, 6, 40)
    weighted = judge_table(table | {"n": counts}, weight="n", **columns)
    written_out = judge_table({name: np.repeat(cells, counts) for name, cells in table.items()}, **columns)
    found, expected = (
        {path: leaf for path, leaf in leaves(result).items() if not {"examples", "weight", "columns_read"} & set(path)}
        for result in (weighted, written_out)
    )
    assert found == approx(expected)


def test_large_counts_are_never_written_out():
    table = {"y": [1, 1, 0, 0], "p": [1, 0, 0, 0], "q": [0, 1, 0, 1], "s": [2, 1, 1, 0]}
    counts = [10**9, 10**9 - 50_000, 10**9, 1]
    result = judge_table(table | {"n": counts}, "y", ["p", "q"], score="s", weight="n")
    assert result["scores"]["s"]["auc"] == approx(sk.roc_auc_score(table["y"], table["s"], sample_weight=counts))
    wins, losses = counts[0] + 1, counts[1]
    assert result["comparisons"][0]["p"] == approx(
        2 * stats.norm.sf((wins - losses) / (wins + losses) ** 0.5), rel=1e-3
    )


@pytest.mark.filterwarnings("error")
def test_sampling_weights_give_weighted_measures_whatever_their_scale():
    table, weights = random_table(2), np.random.default_rng(3).lognormal(size=40)
    result = judge_table(table | {"w": weights}, "y", ["p", "q"], score=["s", "t"], weight="w")
    truth, score = table["y"], result["scores"]["s"]
    assert result["macro_f1"] == approx(sk.f1_score(truth, table["p"], average="macro", sample_weight=weights))
    assert result["mcc"] == approx(sk.matthews_corrcoef(truth, table["p"], sample_weight=weights))
    assert score["auc"] == approx(sk.roc_auc_score(truth, table["s"], sample_weight=weights))
    assert score["average_precision"] == approx(sk.average_precision_score(truth, table["s"], sample_weight=weights))
    assert score["brier"] == approx(sk.brier_score_loss(truth, table["s"], sample_weight=weights))
    assert (result["rows"], result["comparisons"][-1]["test"]) == (40, "bootstrap")
    scaled = judge_table(table | {"w": weights * 1024}, "y", ["p", "q"], score=["s", "t"], weight="w")
    assert leaves(scaled) == approx(leaves(result))
    assert "sampling weights" in findings(result)[-1]
    assert "抽样权重" in str(sections_of(result, "zh"))


def test_equal_sampling_weights_change_nothing():
    table, halves = random_table(4), [0.5] * 40
    plain, weighted = (metrics.judge_scores(table["y"], table["s"], weight=weight) for weight in (None, halves))
    assert leaves(weighted) == approx(leaves(plain))
    plain, weighted = (metrics.judge_labels(table["y"], table["p"], weight=weight) for weight in (None, halves))
    assert weighted["accuracy_ci"] == approx(plain["accuracy_ci"])
    assert weighted["classes"]["1"]["recall_ci"] == approx(plain["classes"]["1"]["recall_ci"])


def test_intervals_with_sampling_weights_are_as_wide_as_the_spread_of_new_samples():
    random = np.random.default_rng(5)

    def draw():
        truth = random.integers(0, 2, 2000)
        scores = truth + random.normal(size=2000)
        return truth, scores, scores > 0.5, random.uniform(0.2, 2, 2000) * np.where(truth, 1, 5)

    def by_hand(truth, scores, called, weights):
        hits, alarms = weights[called & (truth == 1)].sum(), weights[called & (truth == 0)].sum()
        accuracy = np.average(called == truth, weights=weights)
        f1 = 2 * hits / (hits + alarms + weights[truth == 1].sum())
        return sk.roc_auc_score(truth, scores, sample_weight=weights), accuracy, hits / (hits + alarms), f1

    widths = 2 * 1.96 * np.std([by_hand(*draw()) for _ in range(300)], axis=0)
    truth, scores, called, weights = draw()
    labels = metrics.judge_labels(truth, called.astype(int), weight=weights)
    auc = metrics.judge_scores(truth, scores, weight=weights)["scores"]["score"]["auc_ci"]
    intervals = [auc, labels["accuracy_ci"], labels["classes"]["1"]["precision_ci"], labels["classes"]["1"]["f1_ci"]]
    assert np.diff(intervals).ravel() == approx(widths, rel=0.15)


def test_only_the_complete_rows_are_judged_when_asked(cli, tmp_path):
    (tmp_path / "t.csv").write_text("y,a,b\n1,15,0.7\n0,0,0.1\n1,30,\n0,32,0.2\n0,NA,1.4\n1,64,2\n0,3,0.3\n1,20,0.9\n")
    command = "metrics", "t.csv", "--truth", "y", "--score", "a", "--score", "b"
    assert "--drop-missing" in cli(*command, status=2).stderr
    result = json.loads(cli(*command, "--drop-missing", "--json").stdout)
    assert (result["rows"], result["scores"]["a"]["auc"], result["scores"]["b"]["auc"]) == (6, approx(7 / 9), 1)
    assert result["left_out"]["no score"]["rows"] == 2
    assert "row 3" in result["left_out"]["no score"]["first"][0]


def test_labels_and_weights_follow_the_complete_rows():
    table = {
        "y": [1, 0, None, 1, 0, 1],
        "p": [1, 0, 0, 0, 1, 0],
        "s": [3, 1, 1, None, 2, 0],
        "n": [2, 1, 1, 5, None, 1],
    }
    result = judge_table(table, "y", "p", score="s", weight="n", drop_missing=True)
    assert (result["rows"], result["accuracy"], result["scores"]["s"]["auc"]) == (4, 0.75, approx(2 / 3))
    assert {reason: own["rows"] for reason, own in result["left_out"].items()} == {
        "no label": 1,
        "no score": 1,
        "no weight": 1,
    }
    assert result["confusions"][0]["examples"][0]["id"] == "6"


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (["1", "-2"], "row 2, column n: a weight cannot be negative"),
        (["1", "many"], "'many' in row 2"),
        (["0", ""], "no row is left"),
        (["1", "0"], "every row has the class '1'"),
        (["1", "1e10"], "more than the limit"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        judge_table({"y": [1, 0], "s": [2, 1], "n": weights}, "y", score="s", weight="n", drop_missing=True)


@pytest.mark.parametrize("weight", [[1], [1, -1], [1, np.nan], [0, 0], [1, 0], ["a", "b"]])
def test_bad_weights_are_refused_in_python(weight):
    with pytest.raises(InputError, match="weight"):
        metrics.judge_scores([1, 0], [2, 1], weight=weight)


def test_a_thousands_point_in_counts_is_not_guessed(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("y;s;n\n0;1;3.300\n0;2;6\n1;2;1.330\n")
    with pytest.raises(InputError, match="Say which mark is decimal"):
        judge_table(path, "y", score="s", weight="n")
    assert judge_table(path, "y", score="s", weight="n", decimal=",")["rows"] == 4636
    assert judge_table(path, "y", score="s", weight="n", decimal=".")["weight"]["kind"] == "sampling"
