"""Labelled rows to a file."""

import csv
import json
from pathlib import Path

from fenlei.core.errors import require
from fenlei.store.atomic import AnyPath, replacing


def write_rows(rows: list[dict[str, str]], path: AnyPath) -> None:
    suffix = Path(path).suffix.lower()
    require(suffix in (".csv", ".jsonl"), f"{path}: cannot write this kind of file. End its name in .csv or .jsonl.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            cells = ([f"'{cell}" if cell[:1] in "=+-@" else cell for cell in row.values()] for row in rows)
            csv.writer(file).writerows([rows[0], *cells])
