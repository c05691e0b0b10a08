"""Which module reads and writes which kind of file."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from fenlei.core.options import Reading
from fenlei.core.records import Records
from fenlei.formats.streams import suffix_of


def _each(name: str, suffixes: str) -> dict[str, str]:
    return dict.fromkeys(suffixes.split(), name)


TABLES = _each("delimited", ".csv .tsv .txt") | _each("jsonl", ".jsonl .ndjson") | _each("arff", ".arff")
READERS = (
    TABLES
    | _each("document", ".html .htm .xhtml .pdf .docx")
    | _each("warc", ".warc")
    | _each("marc", ".mrc .marc .iso .marcxml .xml")
)
WRITERS = _each("delimited", ".csv .tsv") | _each("jsonl", ".jsonl") | _each("marc", ".mrc .marc .iso .marcxml .xml")


def module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


def is_table(path: Path) -> bool:
    """Whether a file in a folder holds rows. A .txt file there is one document."""
    return suffix_of(path) in TABLES and suffix_of(path) != ".txt"


def read_table(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    yield from module(TABLES[suffix_of(path)]).read(path, reading, expected)
