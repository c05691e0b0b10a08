"""Labelled texts, written as other tools export them. Each name is also that of a reader in peer_jobs.py."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq

STAMP = "2026-01-05T09:30:00.000000Z"


def write_csv(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def label_studio(path, rows):
    def task(number, text, label):
        result = {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": [label]}}
        annotation = {"id": number, "result": [result], "was_cancelled": False, "created_at": STAMP, "lead_time": 2.5}
        return {"id": number, "annotations": [annotation], "data": {"text": text}, "meta": {}, "created_at": STAMP}

    path.write_text(json.dumps([task(number, *row) for number, row in enumerate(rows, 1)]), "utf-8")


def doccano(path, rows):
    write_csv(path, [("id", "text", "label", "Comments"), *((at, *row, "[]") for at, row in enumerate(rows, 1))])


def ris(path, rows):
    entry = "TY  - JOUR\nTI  - {}\nAU  - Anonymous\nPY  - 2026\nCN  - {}\nER  - \n\n"
    path.write_text("".join(entry.format(*row) for row in rows), "utf-8")


def orange(path, rows):
    write_csv(path, [("text", "label"), ("string", "discrete"), ("meta", "class"), *rows], delimiter="\t")


def annif(path, rows):
    write_csv(path, [("text", "subject_uris"), *((text, f"<http://example.org/{label}>") for text, label in rows)])


def hugging_face(path, rows):
    numbers = {name: number for number, name in enumerate(sorted({label for _, label in rows}))}
    info = {"info": {"features": {"label": {"names": list(numbers), "_type": "ClassLabel"}}}}
    columns = {"text": [text for text, _ in rows], "label": [numbers[label] for _, label in rows]}
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(info)}), path)


def lines(path, rows):
    path.write_text("".join(f"{label} {text}\n" for text, label in rows), "utf-8")


# By title: the writer, the extension, and what fenlei must be told.
FORMATS = {
    "Label Studio": (label_studio, ".json", {}),
    "doccano": (doccano, ".csv", {}),
    "RIS": (ris, ".ris", {"label": "CN"}),
    "Orange": (orange, ".tab", {}),
    "Annif CSV": (annif, ".csv", {}),
    "Hugging Face Parquet": (hugging_face, ".parquet", {}),
    "label, space, text": (lines, ".txt", {}),
}
