import json

import fenlei

TABLE = "编号;金额;日期;label\n" + "".join(
    f"{row};1.2{row}0,5;03/{row + 20}/2024;{'ab'[row < 2]}\n" for row in range(6)
)


def test_the_command_shows_the_schema_that_training_saves(cli, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE, "utf-8")
    found = json.loads(cli("inspect", "a.csv", "--json").stdout)
    assert found["columns"] == {"编号": "id", "金额": "number", "日期": "number", "label": "label"}
    assert (found["classes"], found["question"]) == ({"a": 4, "b": 2}, None)
    shown = "  Numbers: 金额 (as in 1.234,5), 日期 (as in 03/25/2024)\n"
    assert shown in cli("inspect", "a.csv").stdout
    assert shown in cli("train", "a.csv", "-o", "model").stdout
    assert fenlei.load(tmp_path / "model").schema.formats == found["formats"]


def test_the_schema_is_heard_before_the_training():
    heard = []
    model = fenlei.train(["one", "two"], ["a", "b"], method="rocchio", on_read=heard.append)
    assert heard[0]["columns"] == model.summary["columns"] and "method" not in heard[0]


def test_data_with_no_labels_shows_its_columns_and_the_question():
    found = fenlei.inspect({"text": ["one", "two"], "amount": [1.5, 20]})
    assert (found["columns"], found["rows"], found["classes"]) == ({"text": "text", "amount": "number"}, 2, {})
    assert "--label" in found["question"]


def test_show_gives_the_roles_and_the_formats(cli, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE, "utf-8")
    model = fenlei.train(tmp_path / "a.csv")
    assert model.describe()["formats"] == {"金额": "1.234,5", "日期": "03/25/2024"}
    model.save(tmp_path / "model")
    assert "  Numbers: 金额, 日期\n" in cli("show", "model").stdout


def test_blank_and_conflicting_texts_are_found_as_in_training():
    texts = ["Red apple", "red  APPLE", " ", "\u200b", "?!", "call 13812345678", "call 13912345678", "pear"]
    labels = ["a", "b", "a", "b", "a", "a", "b", "b"]
    heard, found = [], fenlei.inspect(texts, labels)
    fenlei.train(texts, labels, method="rocchio", on_read=heard.append)
    assert found["rows"] == 6 and found["notes"]
    assert {key: found[key] for key in heard[0]} == heard[0]


def test_a_correction_with_an_edited_text_replaces_its_row(tmp_path):
    texts = [f"the parcel number {row} came late and its box was badly torn" for row in range(4)]
    files = [tmp_path / "rows.csv", tmp_path / "review.csv"]
    files[0].write_text("id,text,label\n" + "".join(f"{row},{texts[row]},{'ab'[row % 2]}\n" for row in range(4)))
    edited = "".join(f"{row},{texts[row]} too,b,a,0.5,review\n" for row in (0, 1))
    files[1].write_text("id,text,label,predicted,confidence,status\n" + edited)
    assert fenlei.inspect(files)["classes"] == {"b": 3, "a": 1}
