"""Input past a limit is refused quickly, and input below it is read in flat memory."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
import tables
import xlsxwriter
from tables import batches

from fenlei.core.records import MAX_DOCUMENT_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped and measured as Linux does it")

MEGABYTE = 1 << 20
SCRIPT = """
import re, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
sys.path.insert(0, sys.argv[1])
from tables import answers
from fenlei import formats
from fenlei.features.schema import sniffer
from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions
from fenlei.core.write_options import WriteOptions
batches = sniffer.read(sys.argv[2], ReadOptions())
try:
    if sys.argv[3:]:
        formats.write(((records, answers(len(records))) for records in batches), sys.argv[3], WriteOptions())
    print(sum(map(len, batches)), "rows")
except InputError as error:
    print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def capped(*paths):
    """What comes of reading a file within 1 GB and 20 seconds, and the peak of memory in megabytes."""
    here = Path(tables.__file__).parent
    done = subprocess.run([sys.executable, "-c", SCRIPT, here, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    message, peak = done.stdout.splitlines()
    return message, int(peak) / 1024


def repeated(path, head, piece, times):
    path.write_bytes(pa.compress(head, "zstd", asbytes=True) + pa.compress(piece, "zstd", asbytes=True) * times)
    return path


@pytest.mark.parametrize("name", ["a.csv.zst", "a.jsonl.zst", "a.arff.zst"])
def test_an_endless_row(tmp_path, name):
    assert "a row of over 64 MB" in capped(repeated(tmp_path / name, b"", b"a" * MEGABYTE, 10_000))[0]


def test_an_archive_that_expands_without_end(tmp_path):
    path = repeated(tmp_path / "a.csv.zst", b"text,label\n", (b"a" * 1021 + b",b\n") * 1024, 10_000)
    assert "expands to over 256 MB and 200 times its size" in capped(path)[0]


def test_a_quote_that_never_closes(tmp_path):
    path = repeated(tmp_path / "a.csv.zst", b'text,label\na,b\n"', (b"a" * 1021 + b",b\n") * 1024, 100)
    assert "spreadsheet row 3: a quote is not closed within 64 MB" in capped(path)[0]
    path = repeated(tmp_path / "a.tsv.zst", b'text\tlabel\na\tb\n"', (b"a" * 1021 + b"\tb\n") * 1024, 100)
    assert capped(path)[0] == "102401 rows"


def test_a_wide_table_of_empty_lines(tmp_path):
    (path := tmp_path / "a.csv").write_text("a," * 5000 + "label\n" + "\n" * 3_000_000 + "1," * 5000 + "b\n")
    assert "empty or short" in capped(path)[0]


def test_records_whose_keys_all_differ(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("".join(f'{{"k{row}": 1}}\n' for row in range(100_000)))
    assert "100,000 different keys" in capped(path)[0]


def test_too_many_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("a," * 200_000 + "label\n" + "1," * 200_000 + "b\n")
    assert "over 100,000 columns" in capped(path)[0]


def test_a_workbook_that_expands_too_far(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * MEGABYTE)
        archive.filelist[0].file_size = 2 << 30
    assert "expands to over 256 MB" in capped(path)[0]


def test_a_workbook_with_a_cell_in_each_corner(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD200000", "stray")
    assert "limits for a workbook" in capped(path)[0]


def test_parquet_that_stores_a_long_text_once(tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] * 400, ["a" * (MEGABYTE // 2)])
    pyarrow.parquet.write_table(pa.table({"text": texts}), path := tmp_path / "a.parquet", store_schema=False)
    message, peak = capped(path)
    assert message == "400 rows" and peak < 200


@pytest.mark.parametrize("form", ["plain", "dictionary", "short at first", "in lists"])
def test_parquet_that_expands_is_refused_before_its_first_row(tmp_path, form):
    picks = [1] * 50 + [0] * 4000 if form == "short at first" else [0] * 4000
    texts = pa.DictionaryArray.from_arrays(picks, ["a" * 2 * MEGABYTE, "b"])
    if form == "in lists":
        texts = pa.ListArray.from_arrays([0, 2000, 4000], texts)
    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pa.table({"text": texts}), path, store_schema=form == "dictionary")
    message, peak = capped(path)
    assert "expands to over 256 MB" in message and peak < 200


@pytest.mark.parametrize(
    ("name", "head", "piece"),
    [("a.json.zst", b"[", b"{},"), ("a.json.zst", b'{"data": [', b'["a",1],'), ("a.jsonl.zst", b'{"a": [', b"[],")],
)
def test_json_that_expands_as_it_is_parsed(tmp_path, name, head, piece):
    message, peak = capped(repeated(tmp_path / name, head, piece * (MEGABYTE // len(piece)), 60))
    assert "as it is parsed" in message and peak < 400


def test_json_lines_that_hold_nothing(tmp_path):
    assert "hold no values" in capped(repeated(tmp_path / "a.jsonl.zst", b"", b"{}\n" * MEGABYTE, 30))[0]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_cell_past_the_limit_is_a_row_with_a_problem(tmp_path, name):
    texts = ["before", "a" * (MAX_DOCUMENT_BYTES + 1), "after"]
    rows = (
        ["id,text", *(f"1,{text}" for text in texts)]
        if name == "a.csv"
        else (json.dumps({"text": text}) for text in texts)
    )
    (tmp_path / name).write_text("\n".join(rows))
    found = batches(tmp_path / name)
    assert [text for records in found for text in records.table["text"].to_pylist()] == ["before", None, "after"]
    problems = {records.first + row: str(why) for records in found for row, why in records.problems.items()}
    assert problems == {2: "its cell in column text is over the limit of 32 MB"}


def test_memory_stays_flat_from_gbk_to_parquet_to_csv(tmp_path):
    row = ("1," + "家里的宽带已经两天无法上网，请尽快派人来修。" * 20 + ",网络\n").encode("gbk")
    peaks = []
    for megabytes in (40, 140):
        (source := tmp_path / "a.csv").write_bytes(b"id,text,label\n" + row * (megabytes * MEGABYTE // len(row)))
        peaks.append([capped(source, tmp_path / "b.parquet")[1], capped(tmp_path / "b.parquet", tmp_path / "c.csv")[1]])
        assert (tmp_path / "c.csv").stat().st_size > source.stat().st_size
    assert all(large < small + 50 for small, large in zip(*peaks, strict=True)), peaks
