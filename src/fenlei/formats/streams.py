"""A file's bytes, whether or not it is compressed."""

import io
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}


def suffix_of(path: Path) -> str:
    """The extension that names the format: .csv for a.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def opened(path: Path) -> BinaryIO:
    if compression := COMPRESSIONS.get(path.suffix.lower()):
        return io.BufferedReader(pa.input_stream(path.open("rb"), compression))
    return path.open("rb")
