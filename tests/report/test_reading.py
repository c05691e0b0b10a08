"""What the report says of class trees, many classes, several labels, ranges and cut-offs."""

import numpy as np
import pytest
from reports import findings, sections_of

import fenlei
from fenlei.evaluation.table import judge_table


def section(result, title):
    return next(own for own in sections_of(result, "en") if own.title.startswith(title)).blocks


@pytest.fixture(scope="module")
def tree_result(tmp_path_factory):
    """Novels are split evenly between I24 and I23, so their answer is I2. Physics is always taken for history."""
    scheme = tmp_path_factory.mktemp("scheme") / "scheme.csv"
    scheme.write_text("code,name\nI24,小说\nI23,戏剧\nO4,物理学\nK2,中国史\n", "utf-8")
    model = fenlei.train(
        ["novel"] * 4 + ["empire", "empire", "atom"],
        ["I24", "I23"] * 2 + ["K2", "K2", "O4"],
        taxonomy="clc",
        scheme=scheme,
        method="bayes",
        confidence=0.8,
    )
    assert model.predict(["novel", "empire"]).predicted == ["I2", "K2"]
    return fenlei.evaluate(model, ["novel"] * 6 + ["empire"] * 7, ["I24"] * 6 + ["O4"] * 5 + ["K2"] * 2)


def test_a_right_parent_is_a_mistake_in_no_table(tree_result):
    assert tree_result["answers"] == {"exact": 2, "above": 6, "wrong": 5}
    branches = tree_result["branches"]
    assert branches["I24"] == {"rows": 6, "found": 0, "stopped_above": 6, "missed": 0, "precision": None}
    assert branches["I"] == {"rows": 6, "found": 6, "stopped_above": 0, "missed": 0, "precision": 1}
    assert branches["K2"]["precision"] == 2 / 7
    assert ["I24 小说", "6", "0.00%", "100.00%", "0.00%", "undefined"] in section(tree_result, "By class")[1].rows
    assert ("wrong answers", "38.46%") in section(tree_result, "Overall")[0].rows


def test_a_tree_s_weak_class_comes_first_and_numbers_have_names(tree_result):
    assert any("most often missed is “O " in sentence for sentence in findings(tree_result))
    assert [row[0][0] for row in section(tree_result, "By class")[1].rows[:2]] == ["O", "O"]
    assert section(tree_result, "Commonest")[0].mistakes[0].title == "“O4 物理学” taken for “K2 中国史”"
    assert "I 文学" in section(tree_result, "Confusion")[-1].truths


def test_among_several_labels_a_right_parent_is_not_taken_for_another():
    model = fenlei.train(["red", "blue", "grey"] * 2, [["a"], ["a/x", "b"], ["c"]] * 2, taxonomy="path")
    assert model.predict(["red"]).predicted == [["a"]]
    result = fenlei.evaluate(model, ["red"] * 2, [["c", "a/x"], ["a/x"]])
    assert [(own["truth"], own["predicted"], own["rows"]) for own in result["confusions"]] == [("c", None, 1)]
    assert (result["branches"]["a/x"]["stopped_above"], result["branches"]["c"]["missed"]) == (2, 1)


def test_of_many_classes_the_weakest_come_first():
    truth = [f"c{number}" for number in range(30)] * 3
    result = judge_table({"y": truth, "p": [label.replace("c29", "c7") for label in truth]}, "y", "p")
    assert [row[0] for row in section(result, "By class")[1].rows[3:5]] == ["c29", "c7"]


def test_each_label_of_a_mistake_has_its_own_probability(news):
    texts, labels = news(150, noise=0.2)
    model = fenlei.train(texts, [[label, "other"] if row % 9 == 0 else [label] for row, label in enumerate(labels)])
    truths = [["财经"] if row % 2 else [label, "other"] for row, label in enumerate(labels)]
    result, probabilities = fenlei.evaluate(model, texts, truths), model.predict_proba(texts)
    assert {mistake["predicted"] is None for mistake in result["confusions"]} == {True, False}
    for mistake, card in zip(result["confusions"], section(result, "Commonest")[0].mistakes, strict=True):
        for example, (caption, _) in zip(mistake["examples"], card.examples, strict=True):
            own = dict(zip(model.classes, probabilities[int(example["id"]) - 1], strict=True))
            for label, key in (mistake["truth"], "truth_probability"), (mistake["predicted"], "confidence"):
                assert example.get(key) == own.get(label)
                assert label is None or f"“{label}” was given {own[label]:.0%}" in caption


@pytest.mark.parametrize(("columns", "pairs"), [(6, 15), (30, 29)])
def test_the_correction_is_for_the_comparisons_shown(columns, pairs):
    random = np.random.default_rng(0)
    rows = {f"p{number}": (random.random(200) < 0.6 + number / 100).astype(int) for number in range(columns)}
    result = judge_table({"y": [1] * 200} | rows, "y", list(rows))
    smallest = min(result["comparisons"], key=lambda pair: pair["p"])
    assert smallest["p_adjusted"] == pytest.approx(min(1, pairs * smallest["p"]), rel=1e-9, abs=0)
    how, table = section(result, "Are the differences")
    assert sum(bool(row[0]) for row in table.rows) == len(result["comparisons"]) == pairs
    assert f"{pairs} pairs shown" in how.text


def test_a_range_is_set_against_its_best_value(news):
    result = fenlei.compare(*news(60), method="knn", vary="k=1..7", folds=2, positive="体育")
    assert [pair["measure"] for pair in result["comparisons"]] == ["accuracy"] * 6 + ["auc"] * 6


@pytest.mark.parametrize(
    ("options", "name", "point"),
    [({}, "cut-off 4 or more (Youden", (0, 2 / 3)), ({"min_sensitivity": 1}, "cut-off 2 or more (sens", (0.5, 1))],
)
def test_the_chosen_cut_off_is_on_the_roc_curve(options, name, point):
    result = judge_table({"y": [0, 1, 0, 1, 1], "s": [1, 2, 3, 4, 5]}, "y", score="s", **options)
    (marked,) = [line for line in section(result, "Curves")[0].charts[0].lines if line.style == "point"]
    assert marked.name.startswith(name)
    assert (*marked.x, *marked.y) == point
