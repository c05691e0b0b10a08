"""JSON Lines: one object a line, always UTF-8."""

import codecs
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from fenlei.core.cells import is_list, is_text
from fenlei.core.errors import InputError
from fenlei.core.options import Reading
from fenlei.core.predictions import Predictions
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.core.writing import Writing
from fenlei.formats.memory import table_of
from fenlei.formats.streams import opened


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    first = 1
    with opened(path) as file:
        while block := file.read(BATCH_BYTES) + file.readline():
            table = _parse(block.removeprefix(codecs.BOM_UTF8), f"{path}", first)
            if len(table):
                yield Records(table, str(path), first, encodings=("UTF-8",))
            first += len(table)


def _parse(block: bytes, source: str, first: int) -> Any:
    with suppress(pa.ArrowInvalid):
        options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1)
        table = pyarrow.json.read_json(pa.BufferReader(block), options)
        table.validate(full=True)
        if all(
            is_text(cells) or pa.types.is_int64(cells.type) or (is_list(cells) and cells.type.value_type == pa.string())
            for cells in table.columns
        ):
            return table
    rows = []
    for number, line in enumerate(filter(bytes.strip, block.split(b"\n")), first):
        try:
            rows.append(json.loads(line.decode(), parse_int=str, parse_float=str).copy() | {})
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{source}, row {number}: not a JSON object in UTF-8 ({error}). Mend or remove it."
            ) from None
    return table_of(rows)


def write(results: Iterable[tuple[Records, Predictions]], path: Path, suffix: str, writing: Writing) -> None:
    with path.open("w", encoding="utf-8") as file:
        for _, predictions in results:
            file.writelines(json.dumps(answer.to_json(), ensure_ascii=False) + "\n" for answer in predictions)
