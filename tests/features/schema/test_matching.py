"""A model reads the columns that it remembers, says so, and never takes another in silence."""

import json
from dataclasses import replace

import pytest

import fenlei
from fenlei import InputError


def as_released(model):
    columns = replace(model.columns, strict=False, formats=(), unique_ids=False)
    return replace(model, vectorizer=replace(model.vectorizer, columns=columns))


def test_a_renamed_column_is_named_with_its_near_match(faults):
    model = fenlei.train(faults / "renamed-column/train.csv", method="rocchio")
    for own in model, as_released(model):
        with pytest.raises(InputError, match=r"no column '问题描述'.*Did you mean '问题描述（必填）'.*--text"):
            own.predict(faults / "renamed-column/new.csv")
    answers = model.predict(faults / "renamed-column/new.csv", text="问题描述（必填）")
    assert answers.predicted[:3] == ["服务", "资费", "网络"]


def test_another_usual_name_stands_in_only_for_a_released_model(complaints):
    texts, labels = zip(*complaints, strict=True)
    model = fenlei.train({"review": texts, "label": labels}, method="rocchio")
    with pytest.raises(InputError, match=r"no column 'review'.*Did you mean 'subject'"):
        model.predict({"subject": texts, "n": range(30)})
    assert as_released(model).predict({"subject": texts, "n": range(30)}).predicted == list(labels)
    assert model.predict({"text": texts, "n": range(30)}).predicted == model.predict(list(texts)).predicted


@pytest.mark.parametrize(
    ("option", "name", "near"),
    [("text", "投诉详细", "投诉详情"), ("id", "工单", "工单号"), ("text", "text", "投诉详情")],
)
def test_a_named_column_must_be_there(router, faults, option, name, near):
    with pytest.raises(InputError, match=f"no column '{name}'.*Did you mean '{near}'.*--{option}"):
        router.predict(faults / "renamed-column/same-title.csv", **{"text": "投诉详情", option: name})


def test_a_named_label_column_must_be_there(router, complaints, save):
    with pytest.raises(InputError, match=r"no column 'gold'.*Did you mean 'gold_label'"):
        fenlei.evaluate(
            router,
            save("a.csv", [("text", "gold_label", "label"), *(row + row[1:] for row in complaints)]),
            label="gold",
        )


def test_several_possible_text_columns_are_a_question(router, faults, complaints):
    with pytest.raises(InputError, match=r"标题, 投诉详情.*--text"):
        router.predict(faults / "renamed-column/same-title.csv")
    with pytest.raises(InputError, match=r"subject, 来电.*--text"):
        router.predict({"subject": ["Complaint"] * 30, "来电": [text[:6] for text, _ in complaints]})


def test_a_run_says_which_columns_it_read(router, save, complaints, cli, tmp_path):
    path = save(
        "a.xlsx",
        明细=[("工单号", "投诉内容", "城市"), *((at, text, "北京") for at, (text, _) in enumerate(complaints))],
    )
    read = [{"source": str(path), "columns": {"投诉内容": "text", "工单号": "id"}, "sheet": "明细"}]
    assert list(map(vars, router.predict(path).columns_read)) == read
    assert list(map(vars, fenlei.predict(router, path, tmp_path / "out.csv").columns_read)) == read
    router.save(tmp_path / "model")
    done = cli("predict", "model", path, "-o", "out.csv", "--json")
    assert json.loads(done.stdout)["columns_read"] == read
    assert "a.xlsx, sheet 明细: 投诉内容 (text), 工单号 (id)" in done.stderr
    result = fenlei.evaluate(router, save("b.csv", [("内容", "类别"), *complaints]))
    assert result["columns_read"][0]["columns"] == {"内容": "text", "类别": "label"}


def test_a_renamed_label_column_is_not_replaced_by_another_or_by_the_file_name(complaints, save):
    model = fenlei.train(save("a.csv", [("text", "部门"), *complaints]), label="部门", method="rocchio")
    other = save("b.csv", [("text", "责任部门", "类型"), *((*row, "来电") for row in complaints)])
    with pytest.raises(InputError, match=r"no column '部门'.*Did you mean '责任部门'"):
        fenlei.evaluate(model, other)
    months = [save(name, [("text",), *(row[:1] for row in complaints)]) for name in ("jan.csv", "feb.csv")]
    with pytest.raises(InputError, match="no column '部门'"):
        fenlei.evaluate(model, months)


@pytest.mark.parametrize("ids", [[""] * 30, ["7"] * 30, [str(row // 2) for row in range(30)], [*"abcde", *[""] * 25]])
def test_a_column_of_blank_or_repeated_values_is_no_id(router, complaints, save, ids):
    path = save("a.csv", [("ID", "text", "label"), *((name, *row) for name, row in zip(ids, complaints, strict=True))])
    model = fenlei.train(path, method="rocchio")
    assert model.columns.id is None and model.summary["columns"]["ID"] == "not an id"
    for own in model, router:
        assert [answer.id for answer in own.predict(path)] == [str(row) for row in range(1, 31)]
    assert [answer.id for answer in router.predict(path, id="ID")] == ids
    assert [answer.id for answer in fenlei.train(path, id="ID", method="rocchio").predict(path)] == ids
