"""Which module reads and writes which kind of file."""

from importlib import import_module
from typing import Any


def _each(name: str, suffixes: str) -> dict[str, str]:
    return dict.fromkeys(suffixes.split(), name)


_MARC = _each("marc", ".mrc .marc .iso .marcxml .xml")
TABLES = (
    _each("delimited", ".csv .tsv .tab .txt .data .train .valid .test")
    | _each("jsonl", ".jsonl .ndjson .json")
    | _each("workbook", ".xlsx .xlsm .xlsb .xls .ods")
    | _each("parquet", ".parquet .pq")
    | _each("arff", ".arff")
)
READERS = TABLES | _each("document", ".html .htm .xhtml .pdf .docx") | _each("warc", ".warc") | _MARC
WRITERS = (
    _each("delimited_writing", ".csv .tsv .txt")
    | _each("json_writing", ".jsonl .ndjson .json")
    | _each("workbook_writing", ".xlsx")
    | _each("parquet", ".parquet")
    | _MARC
)
SEEKING = ("workbook", "workbook_writing", "parquet")  # these compress themselves, and cannot be read as a stream


def module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")
