"""The exports of Label Studio and doccano."""

import csv
import json

import pytest
from tables import ROWS, batches

import fenlei


def annotation(*choices, question="topic", kind="choices", **fields):
    return {"result": [{"from_name": question, "to_name": "text", "type": kind, "value": {kind: choices}}], **fields}


def task(*annotations, **data):
    return {"id": 7, "data": {"text": "rain", **data}, "annotations": annotations}


def saved(path, rows):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            values = [
                [cell if isinstance(cell, str | int) else json.dumps(cell) for cell in row.values()] for row in rows
            ]
            csv.writer(file).writerows([rows[0], *values])
    else:
        path.write_text(json.dumps(rows) if path.suffix == ".json" else "\n".join(map(json.dumps, rows)))
    return path


def test_label_studio_trains_with_no_option(samples):
    model = fenlei.train(samples / "label-studio-json/export.json", method="bayes")
    assert (model.classes, model.summary["rows"]) == (("交通", "供水", "噪声"), 48)
    assert model.predict(["停水两天没有通知"]).predicted == ["供水"]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_which_annotation_counts(tmp_path, name):
    tasks = [
        task(annotation("a"), annotation("b"), annotation("b")),
        task(annotation("a", ground_truth=True), annotation("b"), annotation("b")),
        task(annotation("a", was_cancelled=True), annotation("b")),
        task(annotation("a"), annotation("b")),
        task() | {"predictions": [annotation("a")]},
        task(annotation(["a", "x"], kind="taxonomy")),
    ]
    (records,) = batches(saved(tmp_path / name, tasks))
    assert records.table["topic"].to_pylist() == ["b", "a", "b", None, None, "a/x"]
    assert records.roles == {"topic": "label"} and "evenly divided on 1 answer" in str(records.notes[0])


def test_several_questions_and_an_imported_label(tmp_path):
    tasks = [task(annotation("a", "b", question="label"), annotation("glad", question="mood"), label="old")]
    (records,) = batches(saved(tmp_path / "a.json", tasks))
    assert records.table.to_pylist() == [
        {"id": 7, "text": "rain", "label.1": "old", "label": ["a", "b"], "mood": "glad"}
    ]
    assert not records.roles


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_label_studio_flat_exports(tmp_path, name):
    answers = ["a", {"choices": ["a", "b"]}, [{"taxonomy": [["a", "x"]]}]]
    rows = [{"annotation_id": 1, "annotator": 1, "text": "rain", "topic": answer} for answer in answers]
    (records,) = batches(saved(tmp_path / name, rows))
    assert records.table["topic"].to_pylist() == [["a"], ["a", "b"], ["a/x"]]
    assert records.roles == {"annotation_id": "ignore", "annotator": "ignore"}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_doccano(tmp_path, name):
    labels = [["C#"], ["C#", "Java"], ["Java"]] * 2
    rows = [
        {"id": at, "text": row[1], "label": "#".join(own) if name == "a.csv" else own, "Comments": []}
        for at, (row, own) in enumerate(zip(ROWS, labels, strict=True))
    ]
    assert fenlei.train(saved(tmp_path / name, rows), method="bayes").classes == ("C#", "Java")
