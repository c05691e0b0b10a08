"""One reading of labels for training, evaluation and `metrics`."""

import pytest

import fenlei
from fenlei import InputError
from fenlei.evaluation.table import judge_table


def data(labels):
    return {"text": [f"word{row} thing" for row in range(len(labels))], "label": labels}


def classes(labels, **options):
    return fenlei.inspect(data(labels), **options)["classes"]


def notes(found):
    return " ".join(found["notes"])


@pytest.mark.parametrize(
    "name", ["joined-labels-comma/train.txt", "fasttext-comma/several.txt", "fasttext-comma/glued.txt"]
)
def test_labels_joined_by_commas(faults, name):
    model = fenlei.train(faults / name, method="rocchio")
    assert model.classes == ("交通", "供水", "噪声")
    assert model.labelling.multilabel == ("glued" not in name)
    assert set(fenlei.evaluate(model, faults / name)["classes"]) == set(model.classes)


@pytest.mark.parametrize(
    "form", [*(f"a{mark}b" for mark in "|;；,，、/+&@_\n "), "a, b", "['a', 'b']", "['a' 'b']", '["a","b"]']
)
def test_whatever_joins_labels(form):
    assert classes(["a", "b", "c", form, form.replace("a", "c")]) == {"a": 2, "b": 3, "c": 2}


def test_two_separators_and_labels_that_never_stand_alone():
    assert classes(["a", "b", "c", "a,b", "b，c"]) == {"b": 3, "a": 2, "c": 2}
    assert classes(["a;b", "b;c", "c;a"]) == {"a": 2, "b": 2, "c": 2}


@pytest.mark.parametrize(
    "labels",
    [
        ["good", "very good", "bad", "very bad"],
        ["Austin, TX", "Dallas, TX", "Miami, FL"],
        ["网络", "网络/宽带", "资费", "资费/套餐"],
        ["体育,足球", "体育,篮球", "财经,股票", "体育"],
        ["001", "01", "1", "1.1", "1.10", "NA", "None", "a", "A"],
        ["-1", "0", "1"],
        ["+", "-"],
        ["1", "2", "3", "1-2", "2-3"],
        ["C", "C++", "C#", "sci-fi", "e-mail", "mail"],
    ],
)
def test_labels_that_stay_whole_and_apart(labels):
    assert set(classes(labels)) == set(labels)


def test_a_doubtful_separator_is_a_question():
    labels = ["Health", "Sport", "Food, Health", "Law, Order"]
    with pytest.raises(InputError, match=r"'Food, Health' one class or several.*--label-separator"):
        fenlei.train(data(labels))
    assert len(classes(labels, label_separator="")) == 4 and len(classes(labels, label_separator=",")) == 5


def test_whole_numbers_with_and_without_a_point(faults):
    folder = faults / "float-labels"
    assert fenlei.train([folder / "float.csv", folder / "int.csv"], method="rocchio").classes == ("0", "1", "2")
    result = judge_table(folder / "p.csv", "truth", "pred")
    assert (result["accuracy"], sorted(result["classes"])) == (1, ["0", "1", "2"])


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("1", "1.00"),
        ("True", "TRUE"),
        ("网络", "網絡"),
        ("網絡", "网络"),
        ("网络", "网\u200b络\ufeff"),
        ("a b", "a\xa0b"),
        ("é", "e\u0301"),
    ],
)
def test_one_label_spelled_two_ways(usual, other, tmp_path):
    assert classes([usual, usual, other, "x"]) == {usual: 3, "x": 1}
    fenlei.train(data([usual, "x"]), method="rocchio").save(tmp_path / "model")
    assert fenlei.evaluate(fenlei.load(tmp_path / "model"), data([other, "x"]))["accuracy"] == 1
    assert judge_table({"truth": [usual, "x"], "pred": [other, "x"]}, "truth", "pred")["accuracy"] == 1


def test_the_positive_class_may_be_spelled_either_way():
    result = judge_table({"truth": ["0.0", "2.0"], "score": [0.1, 0.9]}, "truth", score="score", positive="2")
    assert result["scores"]["score"]["auc"] == 1
    model = fenlei.train(data(["TRUE", "FALSE"]), method="rocchio")
    assert fenlei.evaluate(model, data([True, False]), positive="true")["positive"] == "TRUE"


def test_each_level_of_a_path_is_spelled_one_way():
    assert set(classes(["网络/宽带", "网络/宽带", "網絡/信號"], taxonomy="path")) == {"网络/宽带", "网络/信號"}


def test_error_cells_are_left_out_and_counted(faults):
    model = fenlei.train(faults / "workbooks/error-cells.xlsx", method="rocchio")
    assert model.classes == ("网络", "资费") and model.summary["left_out"]["no label"]["rows"] == 6
    assert fenlei.evaluate(model, faults / "workbooks/error-cells.xlsx")["left_out"]["no label"]["rows"] == 6


@pytest.mark.parametrize("marker", ["#REF!", "nan", "NULL", "?", "未标注"])
def test_other_markers_of_no_label(marker):
    assert classes(["a", "b", marker]) == classes(["a", "b", "a|b", marker]) | {"a": 1, "b": 1} == {"a": 1, "b": 1}
    assert judge_table({"truth": ["a", "b", marker], "pred": [*"aba"]}, "truth", "pred")["rows"] == 2
    assert marker in classes(["a", "b", marker], missing_label="")


def test_minus_one_beside_numbered_classes(tmp_path):
    with pytest.raises(InputError, match=r"is -1 a class.*--missing-label"):
        fenlei.train(data([0, 1, 2, -1]))
    assert len(classes([0, 1, 2, -1], missing_label=-1)) == 3 and len(classes([0, 1, 2, -1], missing_label="")) == 4
    assert fenlei.evaluate(fenlei.train(data([0, 1]), method="rocchio"), data([0, 1, -1]))["rows"] == 2
    fenlei.train(data(["a", "b", "todo"]), missing_label="todo", method="rocchio").save(tmp_path / "model")
    assert fenlei.evaluate(fenlei.load(tmp_path / "model"), data(["a", "b", "todo"]))["rows"] == 2


def test_texts_with_two_labels_are_counted(faults):
    assert "same text, for 5 texts" in notes(fenlei.inspect(faults / "conflicting-duplicates/train.csv"))
    rows = {"text": ["one", "two", "one", "two", "one"], "label": ["a|b", "a", "b|a", "b", "a|b"]}
    assert "for 1 text. " in notes(fenlei.inspect(rows)) and "row 2, and again in the data, row 4" in notes(
        fenlei.inspect(rows)
    )


def test_empty_lists_are_explained(faults):
    path = faults / "empty-list-unlabelled/all.jsonl"
    assert "in 18 rows, is taken to mean that none of the labels applies" in notes(fenlei.inspect(path))
    found = fenlei.inspect(path, missing_label="[]")
    assert (found["rows"], found["left_out"]["no label"]["rows"]) == (30, 18) and "empty list" not in notes(found)
    assert "in 1 row, is" in notes(fenlei.inspect(data(["['a']", "['b']", "[]"])))


@pytest.mark.parametrize(
    ("usual", "rare", "noted"),
    [("体育", "体育类", True), ("billing", "biling", True), ("体育", "教育", False), ("level 1", "level 2", False)],
)
def test_a_likely_slip(usual, rare, noted):
    found = fenlei.inspect(data([usual] * 500 + [rare] * 2))
    assert (f"{rare!r} on 2 rows may be a slip for {usual!r}" in notes(found)) == noted


@pytest.mark.parametrize(
    ("form", "kind"), [("TP3{}.1", "clc"), ("5{}.3", "ddc"), ("QA{}.5 .B7", "lcc"), ("工学/专业{}", "path")]
)
def test_labels_that_look_like_class_numbers(form, kind):
    labels = [form.format(row) for row in range(10, 30)]
    assert f"--taxonomy {kind}" in notes(fenlei.inspect(data(labels)))
    assert "--taxonomy" not in notes(fenlei.inspect(data(labels), taxonomy=kind))


def test_ratings_with_a_decimal_comma_stay_whole():
    assert set(classes(["4", "4,5", "5"])) == {"4", "4,5", "5"}


def test_a_later_file_may_join_the_labels_otherwise():
    model = fenlei.train(data([["a"], ["b"], ["a", "b"]]), method="rocchio")
    assert set(fenlei.evaluate(model, data(["a", "b", "a;b"]))["classes"]) == {"a", "b"}


def test_an_estimator_keeps_every_class_that_it_is_given():
    estimator = pytest.importorskip("fenlei.sklearn").TextClassifier(method="rocchio")
    for labels in [-1, 0, 1, 2], ["?", "a", "b", "a b"]:
        texts = data(labels)["text"]
        assert estimator.fit(texts, labels).predict(texts).tolist() == labels


def test_trailing_marks_and_other_spellings_do_not_hide_a_separator():
    assert classes(["a;", "b;", "a;b;"]) == {"a": 2, "b": 2}
    assert classes(["网络", "资费", "網絡,資費"]) == {"网络": 2, "资费": 2}


@pytest.mark.parametrize(
    "labels", [["a", "a,b", "a,c", "a,d", "b,c", "a,b,e"], ["Science", "Fiction", "Science Fiction"]]
)
def test_weak_signs_of_joined_labels_are_a_question(labels):
    assert "--label-separator" in fenlei.inspect(data(labels))["question"]
