"""JSON, Parquet, workbooks and data in memory; and the parts that a cluster reads."""

import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from tables import HEADER, ROWS, batches, cells, lines

from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions
from fenlei.features.schema import sniffer
from fenlei.formats import sources, streams
from fenlei.formats.json import lines as json_lines

TABLE = [HEADER, *ROWS]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
COLUMNS = {name: [row[name] for row in OBJECTS] for name in HEADER}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", JSON_LINES),
        ("a.jsonl", "\ufeff\n" + JSON_LINES.replace("\n", "\r\n\r\n").rstrip()),
        ("a.json", JSON_LINES),
        ("a.json", json.dumps(OBJECTS)),
        ("a.jsonl", json.dumps(OBJECTS, indent=1)),
        ("a.json", json.dumps({"count": 6, "data": OBJECTS}, indent=1)),
        ("a.json", json.dumps(COLUMNS)),
    ],
    ids=range(7),
)
def test_json_in_every_shape(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert cells(tmp_path / name) == TABLE


@pytest.mark.parametrize("sample", [1, 1 << 15])
def test_json_values_stay_as_typed(tmp_path, monkeypatch, sample):
    monkeypatch.setattr(json_lines, "SAMPLE_BYTES", sample)
    (path := tmp_path / "a.jsonl").write_text(
        '{"id": 1, "label": 1.1, "day": "2026-01-02", "x": 0.5, "about": {"a": [1.5]}}\n'
        '{"id": 123456789012345678901, "label": 1.10, "day": "2026-01-03T04:05:06", "x": 2, "about": null}\n'
    )
    assert batches(path)[0].table.to_pydict() == {
        "id": ["1", "123456789012345678901"],
        "label": ["1.1", "1.10"],
        "day": ["2026-01-02", "2026-01-03T04:05:06"],
        "x": [0.5, 2],
        "about": ['{"a": [1.5]}', None],
    }


def test_a_key_that_a_later_batch_lacks_is_blank(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 100)
    (path := tmp_path / "a.jsonl").write_text('{"text": "a", "label": "b"}\n' + '{"text": "c"}\n' * 30)
    assert cells(path) == [("text", "label"), ("a", "b"), *[("c", None)] * 30]


@pytest.mark.parametrize("sample", [1, 1 << 15])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"null", "not a JSON object"),
        (b"[1]", "not a JSON object"),
        ('{"text": "宽带"}'.encode("gbk"), "not UTF-8"),
        (b'{"text": "\xed\xa0\x80"}', "not UTF-8"),
        (b'{"text": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_json_line_is_named(tmp_path, monkeypatch, sample, line, message):
    monkeypatch.setattr(json_lines, "SAMPLE_BYTES", sample)
    (path := tmp_path / "a.jsonl").write_bytes(JSON_LINES.encode() + line)
    with pytest.raises(InputError, match=f"row 7: .*{message}"):
        cells(path)


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table({"n": pa.array([1, None], pa.int16()), "kind": pa.array(["b", "a"]).dictionary_encode()})
    pyarrow.parquet.write_table(table, path := tmp_path / "a.parquet")
    assert batches(path)[0].table.equals(table)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged or is not Parquet"):
        cells(path)


def test_no_spoiled_byte_makes_parquet_crash_or_lose_rows(tmp_path):
    pyarrow.parquet.write_table(pa.table({"n": range(6)}), path := tmp_path / "a.parquet", store_schema=False)
    sound = path.read_bytes()
    for at in range(len(sound)):
        path.write_bytes(sound[:at] + b"\x01" + sound[at + 1 :])
        with suppress(InputError):
            assert len(cells(path)) == 7


def save_book(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return path


def test_a_workbook_with_a_cover_titles_and_gaps(tmp_path):
    rows = [(), (None, "一月投诉"), (), *((None, *row) for row in [*TABLE[:3], (), *TABLE[3:]])]
    path = save_book(tmp_path / "a.xlsx", 说明=[["内部资料"]], 一月=rows, 二月=TABLE[:2])
    assert cells(path) == [*TABLE, TABLE[1]] and cells(path, sheet="2") == TABLE
    assert cells(path, sheet="二月") == TABLE[:2]
    records, _ = batches(path)
    assert "read 一月, 二月 and not 说明" in str(records.notes[-1])
    assert str(records.place(2)).endswith("sheet 一月, row 3 (spreadsheet row 8)")
    with pytest.raises(InputError, match="one of: 说明, 一月, 二月"):
        cells(path, sheet="三月")


def test_workbook_cells_keep_their_types(tmp_path):
    columns = {
        "id": [1, 2, None],
        "label": [1, "001", 2.5],
        "x": [0.5, 2, None],
        "day": [date(2026, 1, 2), None, date(1999, 3, 4)],
        "at": [datetime(2026, 1, 2, 3, 4, 5), None, None],
        "done": [True, None, False],
    }
    path = save_book(tmp_path / "a.xlsx", a=[list(columns), *zip(*columns.values(), strict=True)])
    assert batches(path)[0].table.to_pydict() == columns | {"label": ["1", "001", "2.5"]}


def test_a_merged_class_belongs_to_each_row_and_errors_are_shown(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "a", "b"])
        sheet.write_formula(3, 0, "=NA()", value="#N/A")
        sheet.write(0, 1, "label")
        sheet.merge_range(1, 1, 2, 1, "网络")
    assert cells(path)[1:] == [("a", "网络"), ("b", "网络"), ("#N/A", None)]


def test_open_document(tmp_path):
    def row(cells):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"

    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="a">{"".join(map(row, TABLE))}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    assert cells(path) == TABLE


@pytest.mark.parametrize("content", [b"", b"<html><table></table></html>", b"PK\x03\x04cut"])
def test_a_file_that_is_no_workbook(tmp_path, content):
    (tmp_path / "a.xls").write_bytes(content)
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        cells(tmp_path / "a.xls")


def test_data_in_memory():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    for data in (OBJECTS, COLUMNS, pa.table(COLUMNS), pandas.DataFrame(COLUMNS), polars.DataFrame(COLUMNS)):
        assert cells(data) == TABLE
    for kind in (list, np.array, pandas.Series, polars.Series, pa.array, iter):
        assert cells((kind(COLUMNS["text"]), kind(COLUMNS["label"]))) == [row[1:] for row in TABLE]
    assert cells(({"x": [1.0, float("nan")]}, [True, None])) == [("x", "label"), ("1", "true"), (None, None)]
    assert cells(pandas.DataFrame([[1, "a"], ["b", None]], columns=["x", "x"])) == [
        ("x", "x.1"),
        ("1", "a"),
        ("b", None),
    ]
    assert cells(np.array([[1.5, 2]])) == [("1", "2"), ("1.5", "2")]
    for data, message in [((["a"], [1, 2]), "not 2 for 1"), ([1], "Item 1"), ({"a": [1], "b": []}, "length")]:
        with pytest.raises(InputError, match=message):
            cells(data)


def test_standard_input_is_handed_on_as_it_arrives():
    script = (
        "from fenlei.features.schema import sniffer; from fenlei.core.options import ReadOptions\n"
        "for records in sniffer.read('-', ReadOptions()): print(ascii(records.table['text'].to_pylist()), flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for sent, texts in [(b"a,b\r\n\n", ["a,b", ""]), (f"{ROWS[0][1]}\n猫".encode("gbk"), [ROWS[0][1]])]:
            child.stdin.write(sent)
            child.stdin.flush()
            assert child.stdout.readline().decode().strip() == ascii(texts)
        assert child.communicate()[0].decode().strip() == ascii(["猫"])


@pytest.mark.parametrize("size", [7, 64, len(JSON_LINES.encode().splitlines(True)[0]), 300])
def test_parts_hold_every_row_once(tmp_path, monkeypatch, size):
    monkeypatch.setattr(sources, "PART_BYTES", size)
    monkeypatch.chdir(tmp_path)
    paths = [Path("a.jsonl"), Path("b.parquet"), Path("c.csv")]
    paths[0].write_text(JSON_LINES.rstrip(), "utf-8")
    pyarrow.parquet.write_table(pa.table(COLUMNS), paths[1], row_group_size=2)
    paths[2].write_text(lines(TABLE), "utf-8")
    parts = pickle.loads(pickle.dumps(sniffer.parts(paths, ReadOptions(), apart=True)))
    assert len(set(map(repr, parts))) == len(parts) >= 5
    assert all(part.path.is_absolute() and str(part.path) in repr(part) for part in parts)
    for _ in range(2):
        assert [row for part in parts for records in part for row in records.table.to_pylist()] == OBJECTS * 3
    assert str(next(iter(parts[0])).part).endswith(f"a.jsonl, bytes 0 to {size}")
