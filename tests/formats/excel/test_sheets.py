"""Loading cells: limits, formulas, and web pages under a workbook's name."""

import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from tables import HEADER, ROWS, batches, cells, lines

import fenlei
from fenlei.core.errors import InputError
from fenlei.formats.excel.sheets import load_sheets

SAMPLES = Path(__file__).parents[1] / "samples"


def saved(path, *sheets):
    """Each sheet is its cells by name, after a small table."""
    with xlsxwriter.Workbook(path) as book:
        for extra in sheets:
            sheet = book.add_worksheet()
            for at, row in enumerate([HEADER, *ROWS]):
                sheet.write_row(at, 0, row)
            for name, value in extra.items():
                sheet.write(name, value)
    return path


def notes(path):
    return " ".join(str(note) for records in batches(path) for note in records.notes)


def test_a_far_cell_is_named():
    with pytest.raises(InputError, match=r"far-cell.xlsx.*reaches to XFD1001.*stray cell"):
        load_sheets(SAMPLES / "far-cell.xlsx")


@pytest.mark.parametrize(
    "sheets, message",
    [
        ([{"F1048576": 1}], "reaches to F1048576"),
        ([{"ALL2000": 1}] * 2, "Sheet2 reaches to ALL2000"),
        ([{"XFD1048576": 1}], "stray cell"),
        pytest.param([{"XFD3000": 1}], "0.68 GB", marks=pytest.mark.skipif(sys.platform != "linux", reason="no cap")),
    ],
)
def test_sheets_that_span_far_more_than_they_hold_are_refused(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        load_sheets(saved(tmp_path / "a.xlsx", *sheets))


def test_a_stray_cell_that_costs_little_is_read(tmp_path):
    assert cells(saved(tmp_path / "a.xlsx", {"Z3000": "x"}))[-1][-1] == "x"


def test_a_long_text_merged_over_many_rows_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", range(20_000))
        sheet.merge_range("B2:B20000", "x" * 32_000)
    with pytest.raises(InputError, match="unmerge"):
        load_sheets(path)


def test_formulas_with_no_saved_result_are_pointed_out():
    assert "as in C2, have no saved result" in notes(SAMPLES / "unsaved-formulas.xlsx")


@pytest.mark.parametrize("result, unsaved", [(0, True), ("宽带", False), (7, False)])
def test_formulas_whose_results_are_all_left_at_zero(tmp_path, result, unsaved):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "宽带", "话费"])
        sheet.write_formula("B2", "=LEN(A2)", None, 0)
        sheet.write_formula("B3", "=A2", None, result)
    assert ("as in B2, have no saved result" in notes(path)) == unsaved


def test_a_formula_whose_saved_result_is_blank_is_no_cause_for_a_note(tmp_path):
    book = openpyxl.Workbook()
    for row in [("text", "remark"), ("宽带", '=""')]:
        book.active.append(row)
    book.save(tmp_path / "plain.xlsx")
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="B2"', b'<c r="B2" t="str"'))
    assert "no saved result" in notes(tmp_path / "plain.xlsx")
    assert "no saved result" not in notes(tmp_path / "a.xlsx")


def test_a_web_page_saved_as_xls_trains():
    assert fenlei.train(SAMPLES / "export.xls").classes == ("TU991", "X593")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_web_table_with_spans_inside_a_page_layout(tmp_path, encoding):
    page = """
    <html><style>td {color: red}</style><table><tr><td><table>
      <thead><tr><th colspan=3>一月的投诉</th></tr><tr><th>label<th>id<th>text</thead>
      <tr><td rowspan=2>网络<td>001<td>宽带<b>断了</b><br>已经
         两天 &amp; 没人修
      <tr><td>2<td>地铁里手机没有信号
      <tr><td>资费<td>&nbsp;<td>话费多扣了
    </table></table>"""
    (path := tmp_path / "a.xls").write_text(page, encoding)
    assert cells(path) == [
        ("label", "id", "text"),
        ("网络", "001", "宽带断了\n已经 两天 & 没人修"),
        ("网络", "2", "地铁里手机没有信号"),
        ("资费", None, "话费多扣了"),
    ]


def test_the_xml_of_excel_2003(tmp_path):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    (path := tmp_path / "a.xls").write_text(
        f"""<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet ss:Name="一月"><Table>
        <Row><Cell><Data>id</Data></Cell><Cell><Data>text</Data></Cell></Row>
        <Row ss:Index="3"><Cell ss:Index="2"><Data ss:Type="String">宽带断了</Data></Cell></Row>
        </Table></Worksheet></Workbook>""",
        "utf-8",
    )
    assert cells(path, sheet="一月") == [("id", "text"), (None, "宽带断了")]


@pytest.mark.parametrize("separator, encoding", [("\t", "gbk"), (",", "utf-8-sig"), ("\t", "utf-16")])
def test_a_text_table_saved_as_xls(tmp_path, separator, encoding):
    (path := tmp_path / "a.xls").write_text(lines([HEADER, *ROWS], separator), encoding)
    assert cells(path) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    "page, message",
    [
        ("<p>请先登录</p>", "no plain table"),
        ("<table><tr><td colspan=999999999>a<td>b</table>", "reaches to"),
        ('<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet>', "damaged"),
    ],
)
def test_markup_that_cannot_be_read(tmp_path, page, message):
    (path := tmp_path / "a.xls").write_text(page, "utf-8")
    with pytest.raises(InputError, match=message):
        load_sheets(path)


def test_a_control_character_after_a_line_break_in_a_web_page(save):
    (records,) = batches(save("<table><tr><td>text<td>label<tr><td>one<br>two\x1b<td>x</table>", "a.xls"))
    assert records.cells(0) == ["one\ntwo\x1b", "x"]
