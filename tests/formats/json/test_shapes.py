"""Finding the records in one JSON value."""

import json

import pytest
from tables import HEADER, ROWS, batches, cells

import fenlei
from fenlei.core.errors import InputError

OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.mark.parametrize(
    "value",
    [
        {"response": {"found": 6, "docs": OBJECTS}},
        {"data": OBJECTS, "meta": {"links": [{"next": None}]}},
        [HEADER, *ROWS],
        {"columns": HEADER, "index": list(range(6)), "data": ROWS},
        {name: {str(at): row[name] for at, row in enumerate(OBJECTS)} for name in HEADER},
    ],
)
def test_the_same_table_in_every_shape(save, value):
    assert cells(save(json.dumps(value), "a.json")) == [HEADER, *ROWS]


def test_a_lone_record_keeps_its_own_lists(save):
    assert cells(save('{"text": "rain", "spans": [{"at": 1}]}', "a.json"))[1][0] == "rain"


def test_rasa(samples):
    model = fenlei.train(samples / "json-splits/rasa.json", method="bayes")
    assert (model.classes, model.summary["rows"]) == (("交通", "供水", "噪声"), 48)


def test_splits_must_be_chosen_from(samples):
    path = samples / "json-splits/data.json"
    with pytest.raises(InputError, match=r"several lists of records: train, test.*--sheet"):
        fenlei.train(path, label="train")
    assert fenlei.train(path, sheet="train").summary["rows"] == 9
    assert len(cells(path, sheet=["train", "test"])[1:]) == 12
    with pytest.raises(InputError, match="no list 'dev'"):
        cells(path, sheet="dev")


@pytest.mark.parametrize(
    "value", [{"a": OBJECTS[:3], "b": OBJECTS[3:]}, {"a": ROWS[:3], "b": ROWS[3:]}, {"a": ["x", "y"], "b": ["z"]}]
)
def test_several_lists_are_never_one_row(save, value):
    with pytest.raises(InputError, match="several lists of records: a, b"):
        cells(save(json.dumps(value), "a.json"))


@pytest.mark.parametrize("label", [{"name": "a"}, [{"uri": "a"}], [[0, 2, "LOC"]]])
def test_a_nested_value_is_no_label(save, label):
    with pytest.raises(InputError, match="cannot be a nested value"):
        fenlei.train(save(json.dumps([row | {"label": label} for row in OBJECTS]), "a.json"))


def test_columns_of_one_name_both_stay(save):
    (records,) = batches(save('{"columns": ["a", "a", "label"], "data": [[1, 2, "x"]]}', "a.json"))
    assert records.table.to_pylist() == [{"a": 1, "a.1": 2, "label": "x"}]


def test_half_of_an_emoji_in_an_array_of_rows_is_replaced(save):
    (records,) = batches(save('[["x", "a text that was cut \\ud83d"], ["y", "another text"]]', "a.json"))
    assert records.table["text"].to_pylist() == ["a text that was cut ?", "another text"]
