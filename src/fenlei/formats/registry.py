"""Which module reads and writes which kind of file."""

from importlib import import_module
from typing import Any


def _each(name: str, suffixes: str) -> dict[str, str]:
    return dict.fromkeys(suffixes.split(), name)


_MARC = ".mrc .marc .iso .marcxml .xml"
TABLES = (
    _each("delimited.reader", ".csv .tsv .tab .psv .txt .data .utf8 .pos .neg")
    | _each("delimited.reader", ".train .dev .val .valid .validation .eval .test .ris .ciw .enw .nbib")
    | _each("json.reader", ".jsonl .ndjson .json")
    | _each("excel.reader", ".xlsx .xlsm .xlsb .xls .ods")
    | _each("parquet", ".parquet .pq")
    | _each("arff", ".arff")
)
READERS = (
    TABLES
    | _each("documents.document", ".html .htm .xhtml .pdf .docx")
    | _each("documents.warc", ".warc")
    | _each("marc.reader", _MARC)
)
WRITERS = (
    _each("delimited.writer", ".csv .tsv .txt")
    | _each("json.writer", ".jsonl .ndjson .json")
    | _each("excel.writer", ".xlsx")
    | _each("parquet", ".parquet")
    | _each("marc.writer", _MARC)
)
SEEKING = ("excel.reader", "excel.writer", "parquet")  # these compress themselves, and cannot be read as a stream


def module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")
