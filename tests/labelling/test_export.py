import csv
import json

import openpyxl
import pytest

import fenlei
from fenlei import InputError, Project


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_labels_and_predictions_are_told_apart_and_the_file_trains_again(tmp_path, pile, label_truly):
    path = tmp_path / "pile.csv"
    lines = [f"{number:04},{text},=1+1" for number, text in enumerate([*pile, ""])]
    path.write_text("\n".join(["编号,内容,备注", *lines]), "gbk")
    with Project.create(tmp_path / "a.project", path) as project:
        path.unlink()
        given = {row.id: pile[row.text] for row in label_truly(project, 90)}
        project.export(tmp_path / "out.csv")
        model, sample = project.model(), project.status().sample
    *rows, blank = read_csv(tmp_path / "out.csv")
    assert " ".join(blank) == "编号 内容 备注 label decided_by sampling predicted confidence status reason"
    assert (blank["decided_by"], blank["status"], blank["备注"]) == ("", "no-evidence", "'=1+1")
    assert [row["内容"] for row in rows] == list(pile)
    for row, guess in zip(rows, model.predict(list(pile)).predicted, strict=True):
        label = given.get(row["编号"])
        expected = (label, "person", label) if label else ("", "model", guess)
        assert (row["label"], row["decided_by"], row["predicted"]) == expected
    summary = fenlei.train(tmp_path / "out.csv").summary
    assert (summary["rows"], summary["validation"]["rows"]) == (90, sample)


def test_a_workbook_comes_back_with_its_formulas_even_before_there_is_a_model(tmp_path):
    book = openpyxl.Workbook()
    for row in ["text", "label"], ["宽带断了", None], ["话费多了", None]:
        book.active.append(row)
    book.create_sheet("说明")["A1"] = "=1+1"
    book.save(tmp_path / "a.xlsx")
    with Project.create(tmp_path / "a.project", tmp_path / "a.xlsx") as project:
        project.label("2", "=资费")
        for name in "out.xlsx", "out.csv":
            project.export(tmp_path / name)
    out = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, first, second = out.active.iter_rows()
    assert [cell.value for cell in header[:4]] == ["text", "label", "label.1", "decided_by"]
    assert (first[2].value, second[2].value, second[2].data_type, out["说明"]["A1"].value) == (
        None,
        "=资费",
        "s",
        "=1+1",
    )
    assert [row["label"] for row in read_csv(tmp_path / "out.csv")] == ["", "'=资费"]


def test_a_folder_and_several_labels_are_exported(tmp_path):
    (tmp_path / "mail").mkdir()
    for name, text in {"a.txt": "宽带断了，话费也多了", "b.txt": "今天天气不错", "c.txt": "宽带很慢"}.items():
        (tmp_path / "mail" / name).write_text(text, "utf-8")
    with Project.create(tmp_path / "a.project", tmp_path / "mail") as project:
        project.label("a.txt", ["网络", "资费"])
        project.label("b.txt", [])
        project.export(tmp_path / "out.jsonl")
        with pytest.raises(InputError, match="cannot write this kind"):
            project.export(project.path)
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert [(row["file"], row["label"]) for row in rows] == [("a.txt", "网络|资费"), ("b.txt", "[]"), ("c.txt", None)]
    assert [row["predicted"] for row in rows[:2]] == [["网络", "资费"], []]
