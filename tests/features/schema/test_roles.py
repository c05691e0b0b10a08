"""Which column is the text and which the label, where no option says."""

import pytest

import fenlei
from fenlei import InputError


def table(complaints, text="text", label="label", **more):
    texts, labels = zip(*complaints, strict=True)
    return {text: texts, label: labels} | {name: (cells * 30)[:30] for name, cells in more.items()}


@pytest.mark.parametrize(("name", "label"), [("hotline", "一级分类"), ("intent", "intent"), ("type", "type")])
def test_the_only_column_that_can_be_the_label(faults, name, label):
    found = fenlei.inspect(faults / f"common-label-names/{name}.csv")
    assert found["columns"][label] == "label" and set(found["classes"]) == {"交通", "供水", "噪声"}


def test_dates_amounts_and_constants_cannot_be_the_label(complaints):
    data = table(complaints, label="承办科室", 日期=["2024-03-01", "2024-03-02"], 金额=[20, 50, 300], 来源=["热线"])
    assert fenlei.inspect(data)["columns"]["承办科室"] == "label"
    assert fenlei.inspect(table(complaints, label="topic", city=["北京", "上海"]))["columns"]["topic"] == "label"


@pytest.mark.parametrize(("label", "other"), [("承办科室", "城市"), ("类别", "标签"), ("target", "category")])
def test_two_possible_label_columns_are_a_question(complaints, label, other):
    data = table(complaints, label=label, **{other: ["甲", "乙"]})
    with pytest.raises(InputError, match=r"which column holds the class.*--label"):
        fenlei.train(data)
    assert fenlei.inspect(data, label=other)["classes"] == {"甲": 15, "乙": 15}


def test_label_outranks_the_other_usual_names_unless_it_is_blank(complaints):
    assert fenlei.inspect(table(complaints, 类别=["甲", "乙"]))["columns"]["label"] == "label"
    assert fenlei.inspect(table(complaints, label="类别") | {"label": [""] * 30})["columns"]["类别"] == "label"


def test_the_words_after_a_table_of_measurements_are_the_label():
    data = {"length": [row / 3 for row in range(30)], "width": [row / 7 for row in range(30)], "species": [*"abc"] * 10}
    assert fenlei.inspect(data)["columns"]["species"] == "label"
    assert "--label" in fenlei.inspect(data | {"island": [*"xy"] * 15})["question"]


@pytest.mark.parametrize("titles", [["客户投诉"], [f"投诉{row}" for row in range(30)]])
def test_a_title_is_not_read_in_place_of_the_body(complaints, titles):
    data = table(complaints, text="投诉详情", 标题=titles)
    assert fenlei.train(data, method="rocchio").columns.text == ("投诉详情", "标题")
    with pytest.raises(InputError, match=r"which columns hold the text.*--text"):
        fenlei.train(data | {"客户原话": [text[::-1] for text, _ in complaints]})


def test_a_reply_beside_a_usual_text_is_not_read(complaints):
    data = table(complaints, text="投诉内容", 处理经过=[text * 2 for text, _ in complaints])
    assert fenlei.inspect(data)["columns"]["处理经过"] == "unused"


def test_two_label_columns_are_the_levels_of_a_path(complaints, tmp_path):
    data = table(complaints, label="二级分类", 一级分类=["甲"])
    data["一级分类"] = ["技术" if label == "网络" else "业务" for label in data["二级分类"]]
    assert "--taxonomy path" in fenlei.inspect(data)["question"]
    with pytest.raises(InputError, match="--taxonomy path"):
        fenlei.train(data, label=["一级分类", "二级分类"])
    fenlei.train(data, label=["一级分类", "二级分类"], taxonomy="path").save(tmp_path / "model")
    model = fenlei.load(tmp_path / "model")
    assert {"技术/网络", "业务/资费"} < set(model.classes) and not model.labelling.multilabel
    assert fenlei.evaluate(model, data)["rows"] == 30
    assert model.predict([text for text, label in complaints if label == "网络"])[0].predicted.startswith("技术")


def test_levels_may_stop_early_hold_a_slash_or_repeat_their_parent():
    data = {"text": [*"wxyz"], "a": ["Home", "Home", "I/O", "Car"], "b": ["Sofa", "", "Disk", "Car/Tyre"]}
    found = fenlei.inspect(data, label=["a", "b"], taxonomy="path")
    assert set(found["classes"]) == {"Home/Sofa", "Home", "I∕O/Disk", "Car/Tyre"}
    with pytest.raises(InputError, match="row 3, column a: this level is blank"):
        fenlei.train(data | {"a": ["Home", "Home", "", "Car"]}, label=["a", "b"], taxonomy="path")


def test_a_column_of_splits_is_no_label(complaints):
    data = table(complaints, label="y", split=["train", "test"])
    assert fenlei.inspect(data)["columns"]["y"] == "label"
    assert fenlei.inspect({name: data[name] for name in ("text", "split")})["question"]
