"""Tables as input: what each column is taken as, and every method on them."""

import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.naive_bayes import CategoricalNB

import fenlei
from fenlei.core.cells import strings
from fenlei.core.errors import InputError
from fenlei.features.schema.kinds import kind_of
from fenlei.features.tabular.numbers import read_numbers

METHODS = ["c45", "id3", "cart", "bayes", "knn", "rocchio", "svm"]
RANDOM = np.random.default_rng(0)


def loans(rows=300, seed=0):
    random = np.random.default_rng(seed)
    income, city = random.integers(2000, 30_000, rows), random.choice(["北京", "上海", "广州"], rows)
    return pd.DataFrame(
        {
            "客户编号": np.arange(rows) + 70_001,
            "收入": np.where(random.random(rows) < 0.03, np.nan, income),
            "城市": city,
            "有房": random.random(rows) < 0.5,
            "label": np.where(income + 8000 * (city == "上海") > 18_000, "批准", "拒绝"),
        }
    )


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("age", ["31", " 45", "?", "", "27.5", "NA", "60"], "number"),
        ("age", [*map(str, range(20, 45)), "forty"], "number"),
        ("age", list(map(str, range(20, 60))), "number"),
        ("income", [*map(str, range(100, 3000, 70))] + ["unknown"] * 30, "number"),
        ("dose", ["0", "10", "20", "30", "40", "50"], "number"),
        ("air_quality_index", ["57", "103", "88", "41", "230", "19"], "number"),
        ("late", [None] * 9001 + ["3", "5"] + [None] * 1000, "number"),
        ("late", [None] * 9001 + ["a", "b"] + [None] * 1000, "category"),
        ("opened", ["2024-01-05", "2024/2/7", "2023年12月1日", "2024-03-05 12:00:00", ""], "number"),
        ("opened", [datetime.date(2024, 1, day) for day in range(1, 9)], "number"),
        ("dependents", ["0"] * 50 + ["1", "2"] * 15 + ["3+"] * 6, "category"),
        ("area", ["010", "021", "755"] * 5, "category"),
        ("store_id", ["3", "17", "8"] * 5, "category"),
        ("member", [True, False, None], "category"),
        ("code", [f"c{value}" for value in RANDOM.integers(20_000, size=60_000)], "category"),
        ("RID", list(map(str, range(1, 15))), "identifier"),
        ("n", list(range(1, 20_001)), "identifier"),
        ("PassengerId", [892, 17, 305, 4, 66], "identifier"),
        ("phone", [str(13_800_000_000 + 7919 * row) for row in range(9)], "identifier"),
        ("card", [f"11010119900101{row:03}{'0123456789X'[row % 11]}" for row in range(33)], "identifier"),
        ("Name", [f"Surname{row}, Mrs. Given Middle (Other)" for row in range(9)], "identifier"),
        ("家庭住址", [f"北京市海淀区中关村大街{row}号院" for row in range(9)], "identifier"),
        ("seen", [f"03/{day:02}/2024 10:15:00.123456" for day in range(1, 20)], "number"),
        ("photo", [b"\xff\xd8", b"\xff\xd9"], "identifier"),
        ("备注", [f"第{row}次来电反映宽带无法上网" for row in range(9)], "text"),
        ("notes", ["", "?", None], "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds(name, cells, kind):
    assert kind_of(name, pa.chunked_array([cells])) == kind


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_a_table(method, tmp_path):
    fenlei.train(loans(), method=method).save(tmp_path / "model")
    model, test = fenlei.load(tmp_path / "model"), loans(seed=1)
    answers = model.predict(test, explain=True)
    assert np.mean(answers.predicted == test["label"]) > 0.85
    assert all(answer.explanation for answer in answers)
    json.dumps(model.describe(), allow_nan=False)
    test.to_csv(tmp_path / "test.csv", index=False)  # pandas writes True and 2000.0
    for same in test[test.columns[::-1]], pl.from_pandas(test), tmp_path / "test.csv", test.to_dict("records"):
        again = model.predict(same)
        np.testing.assert_allclose(again.probabilities, answers.probabilities, atol=1e-5)
        assert not again.problems


@pytest.mark.parametrize("method", METHODS)
def test_an_unseen_category_is_reported_and_the_other_columns_decide(method):
    model = fenlei.train(loans(), method=method)
    rich, poor = model.predict([{"收入": income, "城市": "拉萨", "有房": True} for income in (29_000, 2500)])
    assert (rich.predicted, poor.predicted) == ("批准", "拒绝")
    assert "城市 = 拉萨" in rich.problem


@pytest.mark.parametrize("method", METHODS)
def test_odd_columns_do_no_harm(method, tmp_path):
    table = loans().assign(same=0.1, one="a", blank=None, huge=RANDOM.normal(size=300) * 1e300, tiny=1e-310)
    table.loc[0, "tiny"] = 0
    table.loc[table["label"] == "批准", "half"] = 1.0
    fenlei.train(table, method=method, category="blank").save(tmp_path / "model")
    answers = fenlei.load(tmp_path / "model").predict(table.assign(same=-1e308))
    assert np.mean(answers.predicted == table["label"]) > 0.8
    assert np.isfinite(answers.probabilities).all()


@pytest.mark.parametrize("method", METHODS)
def test_text_and_columns_together(method, news):
    texts, topics = news(400, noise=0)
    urgent = np.arange(400) % 4 == 0
    table = pd.DataFrame({"text": texts, "hours": np.where(urgent, 1, 40) + np.arange(400) % 5, "label": topics})
    table.loc[urgent, "label"] = "加急"
    assert fenlei.train(table, method=method).summary["columns"]["hours"] == "unused"
    assert fenlei.train(table, method=method, feature="hours").summary["validation"]["accuracy"] > 0.85


def test_options_override_the_kinds():
    taken = fenlei.train(loans(), number="客户编号", category="收入", ignore="有房").summary["columns"]
    assert [taken[name] for name in ("客户编号", "收入", "有房")] == ["number", "category", "ignore"]
    assert fenlei.train(loans()).summary["columns"]["客户编号"] == "identifier"


def test_dates_are_in_order_whatever_their_form():
    days = pd.date_range("2023-06-01", periods=300)
    model = fenlei.train(pd.DataFrame({"day": days, "label": np.where(days.year < 2024, "old", "new")}))
    assert model.describe()["trees"][0]["outline"][1]["test"] == "<= 20231231"
    assert model.predict({"day": ["2023/12/31", "2024年1月1日", "2031-05-05T08:00:00Z"]}).predicted == [
        "old",
        "new",
        "new",
    ]
    with pytest.raises(InputError, match="row 3, column day: which part of '03/05/2024' is the month"):
        model.predict({"day": ["2024-01-01", "2024-01-02", "03/05/2024"]})


def test_a_word_among_numbers_and_a_missing_column_are_placed():
    table = loans().astype({"收入": object})
    model = fenlei.train(table)
    table.loc[41, "收入"] = "很多"
    for run in fenlei.train, model.predict:
        with pytest.raises(InputError, match="row 42, column 收入: '很多' is not a number"):
            run(table)
    with pytest.raises(InputError, match=r"row 1.*no column '城市'"):
        model.predict(loans().drop(columns="城市"))


def test_giveaways():
    table = loans()
    granted = table["label"] == "批准"
    table["结果"], table["分"] = np.where(granted, "是", "否"), granted * 50 + RANDOM.random(300)
    table["放款额"], table["放款行"] = table["收入"].fillna(1).where(granted), table["城市"].where(granted)
    table["少见"] = np.nan
    table.loc[[granted.idxmax(), granted.idxmin()], "少见"] = [1, 2]
    notes = [note for note in fenlei.train(table).summary["notes"] if "gives the class away" in note]
    assert {note.split("'")[1] for note in notes} == {"结果", "分", "放款额", "放款行"}


def test_a_rare_class_makes_no_column_a_giveaway():
    table = loans(2000).assign(label=["欺诈"] * 4 + ["正常"] * 1996)
    assert not any("away" in note for note in fenlei.train(table).summary["notes"])


def test_bayes_on_categories_agrees_with_scikit_learn():
    codes, labels = RANDOM.integers(4, size=(25, 3)), np.arange(25) % 3
    table = pd.DataFrame(codes, columns=list("abc")).astype("category")
    answers = fenlei.train(table, labels, method="bayes").predict(table)
    expected = np.take_along_axis(CategoricalNB().fit(codes, labels).predict_proba(codes), answers.ranked, axis=1)
    np.testing.assert_allclose(answers.probabilities, expected, atol=1e-5)


def test_bayes_on_numbers_is_a_normal_curve():
    """Tan et al.'s loans: income has the mean 110 and variance 2975 without default, and 90 and 25 with it."""
    table = {"income": [125, 100, 70, 120, 95, 60, 220, 85, 75, 90], "label": list("nnnnynnyny")}
    answer = fenlei.train(table, method="bayes").predict({"income": [95]})[0]
    no, yes = 0.7 * np.exp(-(15**2) / 2 / 2975) / 2975**0.5, 0.3 * np.exp(-(5**2) / 2 / 25) / 5
    assert (answer.predicted, answer.confidence) == ("y", pytest.approx(yes / (yes + no), abs=1e-5))


def test_buys_computer_by_bayes(shared):
    model = fenlei.train(shared / "tables/buys-computer.csv", label="class_buy_computer", method="bayes:alpha=0")
    answer = model.predict([{"age": "youth", "income": "medium", "student": "yes", "credit_rating": "fair"}])[0]
    assert (answer.predicted, round(answer.confidence, 4)) == ("yes", 0.8045)


@pytest.mark.parametrize("method", ["bayes", "knn:k=3"])
def test_the_gila_monster_is_a_reptile(shared, method):
    model = fenlei.train(shared / "tables/vertebrates.csv", method=method)
    assert model.summary["columns"]["名字"] == "identifier"
    cells = dict(zip(model.summary["columns"], ["毒蜥", "冷血", "鳞片", "否", "否", "否", "是", "是"], strict=False))
    assert model.predict([cells]).predicted == ["爬行类"]


@pytest.mark.parametrize("odd", [" 2.5 ", "", "NA", "n/a", "?", "缺失", "1E3", "TRUE", "５", "1,234.5", "50%", "−3"])
def test_a_cell_reads_the_same_beside_plain_numbers_as_beside_ones_that_need_the_parser(odd):
    plain, priced = (read_numbers(strings([odd, " 1.25", None, other]), str) for other in ("7", "$7"))
    np.testing.assert_array_equal(plain, priced)


def test_an_accent_is_one_category_however_it_is_composed():
    towns = ["Orl\u00e9ans", "Orle\u0301ans", "Paris", "Paris"] * 10
    model = fenlei.train({"town": towns, "label": ["a", "a", "b", "b"] * 10}, category="town", method="c45")
    assert model.vectorizer.categories.values == (("Orl\u00e9ans", "Paris"),)
