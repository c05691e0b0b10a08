"""Answers written back into the user's workbook."""

import io
import re
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from tables import HEADER, ROWS, answered, answers, batches, cells

from fenlei import formats
from fenlei.core.records import Records
from fenlei.core.write_options import WriteOptions
from fenlei.formats import batches as batches_module

SAMPLES = Path(__file__).parents[1] / "samples"
ADDED = ["predicted", "confidence", "status", "reason"]


def written(results, tmp_path):
    formats.write(results, tmp_path / "out.xlsx", WriteOptions())
    return openpyxl.load_workbook(tmp_path / "out.xlsx")


def fill(sheet, rows, top=0):
    for at, row in enumerate(rows, top):
        sheet.write_row(at, 0, row)
    return sheet


def column(sheet, heading):
    """The cells below a heading."""
    cell = next(cell for row in sheet for cell in row if cell.value == heading)
    return [below.value for below in sheet[cell.column_letter][cell.row :]]


def each_sheet(path, names):
    found = [records for name in names for records in batches(path, sheet=name)]
    return [(records, answers(len(records), seed=seed)) for seed, records in enumerate(found)]


def test_each_month_gains_its_own_answers(tmp_path):
    results = each_sheet(SAMPLES / "three-months.xlsx", ["一月", "二月", "三月"])
    for sheet, (_, predictions) in zip(written(results, tmp_path), results, strict=True):
        assert column(sheet, "predicted") == predictions.predicted and len(predictions) == 40


@pytest.mark.parametrize("macros", [False, True])
def test_sheets_of_different_shapes_in_several_batches(tmp_path, monkeypatch, macros):
    monkeypatch.setattr(batches_module, "BATCH_BYTES", 200)
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        if macros:  # which cannot be amended, and is written afresh
            book.add_vba_project(io.BytesIO(b"macros"), is_stream=True)
        fill(book.add_worksheet("a"), [HEADER, *ROWS]).autofilter("A1:C7")
        book.add_worksheet("notes").write("A1", "untouched")
        fill(book.add_worksheet("b"), [HEADER[:2], *(row[:2] for row in ROWS[:4])], top=2).autofilter("A3:B7")
    results = each_sheet(source, ["b", "a"])
    expected = [label for _, predictions in results for label in predictions.predicted]
    book = written(results, tmp_path)
    assert len(results) > 2 and column(book["b"], "predicted") + column(book["a"], "predicted") == expected
    assert [book[name].auto_filter.ref for name in "ab"] == ["A1:G7", "A3:F7"]
    assert list(book["notes"].values) == [("untouched",)]


def test_one_sheet_given_twice_becomes_a_plain_table(tmp_path):
    book = written(each_sheet(SAMPLES / "three-months.xlsx", ["一月", "一月"]), tmp_path)
    assert (book.sheetnames, book.active.max_row) == (["predictions"], 81)


def test_a_filter_reaches_past_a_note_to_the_answers(tmp_path):
    sheet = written(answered(SAMPLES / "note-beside-filter.xlsx"), tmp_path).active
    assert [cell.value for cell in sheet[1][4:]] == ADDED and sheet.auto_filter.ref == "A1:H4"


def test_a_table_reaches_past_a_note_and_keeps_a_heading_like_ours(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.add_table("A1:C7", {"data": ROWS, "columns": [{"header": name} for name in ("id", "text", "Status")]})
        sheet.write_column("E1", ["备注", "已回访"])
    sheet = written(answered(source), tmp_path).active
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref, sheet["E2"].value) == ("A1:I7", "A1:I7", "已回访")
    assert table.column_names == [cell.value for cell in sheet[1]]
    assert len({name.lower() for name in table.column_names}) == 9
    assert cells(tmp_path / "out.xlsx")[0][4:] == ("备注", *ADDED)


def test_a_table_does_not_grow_over_its_neighbour(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.add_table("A1:C7", {"data": ROWS, "columns": [{"header": name} for name in HEADER]})
        sheet.add_table("E3:E5", {"data": [["a"], ["b"]]})
    assert [table.ref for table in written(answered(source), tmp_path).active.tables.values()] == ["A1:C7", "E3:E5"]


@pytest.mark.parametrize("old, new", [(r'(<c r="\w+")', r'\1 s=""'), (r'(<c r="\w+")', r'\1 s="99"'), ("><", ">\n <")])
def test_cells_as_other_programs_write_them(tmp_path, old, new):
    with xlsxwriter.Workbook(plain := tmp_path / "plain.xlsx") as book:
        fill(book.add_worksheet(), [HEADER, *ROWS * 100])
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(source := tmp_path / "in.xlsx", "w") as after:
        for name in before.namelist():
            xml = before.read(name).decode()
            after.writestr(name, re.sub(old, new, xml) if "worksheets" in name else xml)
    formats.write(results := answered(source), tmp_path / "out.xlsx", WriteOptions())
    _, *rows = cells(tmp_path / "out.xlsx")
    assert [row[:3] for row in rows] == ROWS * 100 and [row[3] for row in rows] == results[0][1].predicted


def test_times_in_nanoseconds(tmp_path):
    table = pa.table(
        {
            "when": pa.array([86_400_000_000_001], pa.timestamp("ns")),
            "at": pa.array([3_600_000_000_001], pa.time64("ns")),
            "took": pa.array([60_000_000_001], pa.duration("ns")),
            "never": pa.array([253_402_300_800], pa.timestamp("s")),
        }
    )
    row = [cell.value for cell in written([(Records(table, "a"), answers(1))], tmp_path).active[2]]
    assert row[:4] == [datetime(1970, 1, 2), time(1), timedelta(minutes=1), "10000-01-01 00:00:00"]


@pytest.mark.parametrize(
    ("old", "new", "keeps_its_table"),
    [
        (b"<cols>", b"<cols><?note?>", True),
        (b'<row r="2"', b'<?note?><row r="2"', True),
        (b'<tableColumn id="1"', b'<!-- note --><tableColumn id="1"', True),
        (b'ref="A1:B3"', b'ref="a1:b3"', True),
        (b'<autoFilter ref="A1:B3"', b'<autoFilter ref="A1 B3"', False),
        (b' min="1"', b"", False),
        (b'<tableColumn id="1"', b'<tableColumn id="x"', False),
    ],
)
def test_odd_xml_that_can_be_read_gets_its_answers(tmp_path, old, new, keeps_its_table):
    with xlsxwriter.Workbook(tmp_path / "clean.xlsx") as workbook:
        sheet = fill(workbook.add_worksheet(), [["text", "label"], ["a", "x"], ["b", "y"]])
        sheet.set_column(0, 8, 12)
        sheet.add_table("A1:B3", {"columns": [{"header": "text"}, {"header": "label"}]})
    with zipfile.ZipFile(tmp_path / "clean.xlsx") as clean, zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd:
        for name in clean.namelist():
            odd.writestr(name, clean.read(name).replace(old, new))
    (records,) = batches(tmp_path / "odd.xlsx")
    predictions = answers(2)
    sheet = written([(records, predictions)], tmp_path).active
    assert (column(sheet, "text"), column(sheet, "predicted")) == (["a", "b"], predictions.predicted)
    assert [table.ref for table in sheet.tables.values()] == (["A1:F3"] if keeps_its_table else [])
