"""Small uploads that expand are refused before they cost the server much."""

import gzip
import io
import re
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from serving import serving

pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")
psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read as Linux gives it")

MODEL = Path(__file__).parents[1] / "released" / "0.1.0" / "svm.fenlei"
MEGABYTE = 1 << 20


def packed(head, piece):
    return gzip.compress(head) + gzip.compress(piece * (MEGABYTE // len(piece))) * 95


def parquet(value, rows):
    file, texts = io.BytesIO(), pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [value])
    pyarrow.parquet.write_table(pa.table({"text": texts}), file, store_schema=False)
    return file.getvalue()


def workbook(cells):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, column, text in [(0, 0, "text"), (1, 0, "宽带"), *cells]:
            sheet.write_string(row, column, text)
    return file.getvalue()


UPLOADS = {
    "long-value.parquet": lambda: parquet("a" * 2 * MEGABYTE, 4000),
    "many-rows.parquet": lambda: parquet("a", 10_000_000),
    "empty-objects.json.gz": lambda: packed(b"[", b"{},"),
    "many-rows.jsonl.gz": lambda: packed(b"", b'{"text":"a"}\n'),
    "many-rows.csv.gz": lambda: packed(b"text,b\n", b"a,b\n"),
    "many-lines.txt.gz": lambda: packed(b"", b"a\n"),
    "far-cell.xlsx": lambda: workbook([(1_000_000, 40, "x")]),
    "long-value.xlsx": lambda: workbook((row, 0, "宽" * 30_000) for row in range(2, 12_000)),
}


@pytest.fixture(scope="module")
def address():
    with serving(MODEL, FENLEI_THREADS="16") as address:
        yield address


@pytest.mark.parametrize("name", UPLOADS)
def test_an_upload_that_expands_is_refused_within_a_gigabyte(address, name):
    (server,) = (child for child in psutil.Process().children() if str(MODEL) in child.cmdline())
    files = {"file": (name, UPLOADS[name]())}
    response = httpx.post(f"{address}api/models/svm/classify-file", files=files, trust_env=False, timeout=120)
    status = Path(f"/proc/{server.pid}/status").read_text("ascii")
    assert response.status_code in (400, 413)
    assert name in response.json()["detail"]
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < 1 << 20
