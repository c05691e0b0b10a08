"""Labelled rows to a file."""

import csv
import json
from pathlib import Path

from fenlei.core.cells import strings
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.store.atomic import AnyPath, replacing

COLUMNS = ("id", "text", "label")


def write_rows(rows: list[tuple[str, str, str]], path: AnyPath) -> None:
    suffix = Path(path).suffix.lower()
    require(
        suffix in (".csv", ".jsonl"),
        Message("{path}: cannot write this kind of file. End its name in .csv or .jsonl.", path=path),
    )
    encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"  # Excel needs the mark
    with replacing(path) as temporary, temporary.open("w", encoding=encoding, errors="replace", newline="") as file:
        if suffix == ".jsonl":
            file.writelines(json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)
            return
        from fenlei.formats.delimited.formulas import guard

        guarded = (guard(strings(cells)).to_pylist() for cells in zip(*rows, strict=True))
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([COLUMNS, *zip(*guarded, strict=True)])
