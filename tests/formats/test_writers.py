"""The same table back, with its answers."""

import csv
import io
import json
import random
import re
import zipfile
from dataclasses import replace
from datetime import date, datetime, time

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from tables import HEADER, ROWS, answered, answers, batches, cells, lines

import fenlei
from fenlei import formats
from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.write_options import WriteOptions
from fenlei.formats.answers import explanation_line
from fenlei.formats.json.writer import json_lines

openpyxl = pytest.importorskip("openpyxl")

ADDED = ("predicted", "confidence", "status", "reason")
SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json", ".csv.gz", ".jsonl.zst"]
AWKWARD = [*"=+-@'\",;|\\ \n\t字😀a01.", "\r\n", "_x000D_", "<r>", "</r>", "&amp;", "\x01", "NA"]


def write(results, path, **options):
    formats.write(results, path, WriteOptions(**options))
    return path


def csv_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


@pytest.mark.parametrize("seed", range(24))
def test_json_lines_are_exactly_to_json(seed):
    classes = ["网络", 'a"b\\', "001", "x\ny"]
    predictions = answers(
        200,
        classes,
        seed,
        multilabel=seed % 2 == 1,
        dtype=[np.float32, np.float64][seed // 2 % 2],
        top=1 + seed % 5,
        ids=[(), range(7, 207), [f'"{row}\t号' for row in range(200)]][seed % 3],
        class_names=["名", "", '"', "d"] if seed // 4 % 2 else (),
        problems={199: 'a "bad" row', 3: "坏"} if seed // 8 % 2 else {},
    )
    predictions.confidence[:100] = np.arange(100) / 1e4 + 0.00005  # halfway, where rounding methods part
    expected = "".join(json.dumps(answer.to_json(), ensure_ascii=False) + "\n" for answer in predictions)
    assert json_lines(predictions).decode().splitlines() == expected.splitlines()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_table_is_read_back(tmp_path, suffix, seed):
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices(AWKWARD, k=rng.randrange(5)))

    names = ("text", "=备注", "label")
    rows = [tuple(word() for _ in names) for _ in range(150)] + [("<r>x</r>", "-5", "'-5")]
    results = [
        (Records(pa.table(list(zip(*run, strict=True)), names), "a"), answers(len(run), ["=A", "001", "-1"], seed))
        for run in (rows[:70], rows[70:])
    ]
    header, *back = cells(write(results, tmp_path / f"out{suffix}", with_input=True))
    picks = [header.index(name) for name in (*names, *ADDED)]
    back = [[row[at] or "" for at in picks] for row in back]
    assert [tuple(row[:3]) for row in back] == rows
    expected = [answer.to_json() for _, predictions in results for answer in predictions]
    assert [(row[3] or None, float(row[4]), row[5], row[6] or None) for row in back] == [
        tuple(map(row.get, ADDED)) for row in expected
    ]


def test_a_csv_opens_in_excel_and_runs_nothing(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "+x", "-x", " =2", "\t=3", "＝4", "'=5", "a;=6", "-5", "+3.2", "-", "汉字"]
    path = write(answered(texts), tmp_path / "out.csv")
    assert path.read_bytes().startswith("\ufefftext,predicted,confidence,status,reason\r\n'=1+1,".encode())
    assert [row[0] for row in csv_rows(path)[1:]] == ["'" + text for text in texts[:8]] + texts[8:]
    assert b'"a;=6"' in path.read_bytes()
    sheet = openpyxl.load_workbook(write(answered(texts), tmp_path / "out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(text, "s") for text in texts]


def test_a_csv_keeps_its_titles_gaps_headings_and_semicolons(tmp_path):
    table = [["一月"], ["", " text ", "text"], list(ROWS[0]), ["", "", ""], list(ROWS[1])]
    (source := tmp_path / "in.csv").write_text(lines(table, ";"), "gbk")
    back = csv_rows(write(answered(source, encoding="gbk"), tmp_path / "out.csv"), delimiter=";")
    assert [row[:3] for row in back] == table
    assert back[1][3:] == list(ADDED) and back[3] == [""] * 7


@pytest.mark.parametrize("macros", [False, True])
def test_a_workbook_comes_back_with_every_cell_in_its_place(tmp_path, macros):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        if macros:  # which cannot be amended, and is written afresh
            book.add_vba_project(io.BytesIO(b"macros"), is_stream=True)
        book.add_worksheet("底稿").very_hidden()
        book.add_worksheet("说明").write("C3", "内部资料")
        sheet, secret = book.add_worksheet("一月"), book.add_worksheet("旧")
        secret.write("A1", 7)
        secret.hide()
        sheet.activate()
        sheet.merge_range("B1:D1", "一月投诉")
        sheet.write_row("B3", ["id", "text", "when", "other"])
        others = [1.5, "001", True, time(8, 30), 7, date(2026, 1, 2)]
        for at, (row, other) in enumerate(zip(ROWS * 4, others * 4, strict=True)):
            sheet.write_row(3 + at + (at > 2), 1, [at, row[1], datetime(2026, 1, 1 + at, 9), other])
    results = answered(source)
    before, after = map(openpyxl.load_workbook, [source, write(results, tmp_path / "out.xlsx")])
    assert [(sheet.title, sheet.sheet_state) for sheet in after] == [
        (sheet.title, sheet.sheet_state) for sheet in before
    ]
    for sheet in before:
        for cell in (cell for row in sheet for cell in row):
            assert after[sheet.title][cell.coordinate].value == cell.value
    sheet, expected = after["一月"], list(results[0][1])
    assert after.active.title == "一月" and str(sheet.merged_cells) == "B1:D1"
    assert [cell.value for cell in sheet[3][5:]] == list(ADDED) and not any(cell.value for cell in sheet[7])
    filled = [row for row in sheet.iter_rows(min_row=4) if row[2].value]
    assert [(row[5].value, row[7].value) for row in filled] == [(each.predicted, each.status) for each in expected]
    assert [row[2].fill.fgColor.rgb == "FFFFEB9C" for row in filled] == [each.status == "review" for each in expected]
    assert {each.status for each in expected} >= {"review", "accepted"}


def test_an_xlsx_file_keeps_all_but_gains_its_answers(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet("R&D")
        sheet.write_row("A1", ["id", "text", "share"], book.add_format({"bold": True}))
        own, percent = book.add_format({"num_format": "000", "bg_color": "red"}), book.add_format({"num_format": "0%"})
        for row in range(1, 31):
            sheet.write(row, 0, row, own)
            sheet.write(row, 1, ROWS[row % 6][1])
            sheet.write_formula(row, 2, f"=A{row + 1}/100", percent, row / 100)
        sheet.write_formula("D5", '=IF(A5>0,"","wrong")', None, "")
        sheet.write_blank("F5", None, percent)
        sheet.write_url("B2", "https://example.org/1", string="宽带断了")
        sheet.write_comment("B3", "已回访")
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column("D:XFD", options={"hidden": True})
        sheet.insert_chart("A40", chart := book.add_chart({"type": "line"}))
        chart.add_series({"values": "='R&D'!$C$2:$C$31"})
    classes = ["=1+1", " <a> & _x0041_\x01\r"]
    results = [(records, answers(30, classes)) for records in batches(source)]
    output = write(results, tmp_path / "out.xlsx")
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(output) as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/styles.xml"}
    before, after = (openpyxl.load_workbook(path).active for path in (source, output))
    for cell in (cell for row in before["A1:D31"] for cell in row):
        kept = after[cell.coordinate]
        assert (kept.value, kept.number_format, kept.font.b) == (cell.value, cell.number_format, cell.font.b)
    assert (after["B2"].hyperlink.target, after["B3"].comment.text) == ("https://example.org/1", "已回访")
    assert after.row_dimensions[4].hidden and {cell.fill.fgColor.rgb for cell in after["A"][1:]} == {"FFFF0000"}
    hidden = [(span.min, span.max) for span in after.column_dimensions.values() if span.hidden]
    assert hidden == [(4, 4), (9, 16384)] and after["E1"].font.b
    assert {cell.data_type for cell in after["E"] if cell.value} == {"s"}
    header, *rows = cells(output)
    assert header[4:] == ADDED and [row[2] for row in rows] == [str(row / 100) for row in range(1, 31)]
    assert [row[4] for row in rows] == results[0][1].predicted


@pytest.mark.parametrize("as_table", [False, True])
def test_sorting_in_excel_moves_the_answers_with_their_rows(tmp_path, as_table):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(at, 0, row)
        if as_table:
            sheet.add_table("A1:C7", {"columns": [{"header": name} for name in HEADER]})
        else:
            sheet.autofilter("A1:C7")
    sheet = openpyxl.load_workbook(write(answered(source), tmp_path / "out.xlsx")).active
    if as_table:
        (table,) = sheet.tables.values()
        assert (table.ref, table.autoFilter.ref, table.column_names) == ("A1:G7", "A1:G7", [*HEADER, *ADDED])
    else:
        assert sheet.auto_filter.ref == "A1:G7"


@pytest.mark.parametrize(("area", "named"), [("A1:C7", "$A$1:$G$7"), ("A:C", "$A$1:$G$1048576")])
def test_a_filters_hidden_name_takes_in_the_answers_too(tmp_path, area, named):
    book = openpyxl.Workbook()
    book.create_sheet("other!", 0).auto_filter.ref = "A1:C7"
    sheet = book["Sheet"]
    for row in [HEADER, *ROWS]:
        sheet.append(row)
    sheet.auto_filter.ref = area
    book.save(source := tmp_path / "in.xlsx")
    output = write(answered(source), tmp_path / "out.xlsx")
    with zipfile.ZipFile(output) as archive:
        names = re.findall("([^>]+)</definedName>", archive.read("xl/workbook.xml").decode())
    assert names == ["'other!'!$A$1:$C$7", f"'Sheet'!{named}"]
    assert openpyxl.load_workbook(output)["Sheet"].auto_filter.ref == named.replace("$", "")


def test_a_tables_row_of_totals_gains_no_answer(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        columns = [{"header": name, "total_string": "Total"} for name in HEADER]
        book.add_worksheet().add_table("A1:C8", {"data": ROWS, "columns": columns, "total_row": True})
    sheet = openpyxl.load_workbook(write(answered(source), tmp_path / "out.xlsx")).active
    assert [cell.value for cell in sheet[8]] == ["Total"] * 3 + [None] * 4 and sheet["F7"].value
    assert sheet.tables["Table1"].ref == "A1:G8"


def test_no_answer_lands_in_the_range_of_an_array_formula(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active["D2"] = openpyxl.worksheet.formula.ArrayFormula("D2:F2", "=LEN(A2:C2)")
    book.save(source := tmp_path / "in.xlsx")
    sheet = openpyxl.load_workbook(write(answered(source), tmp_path / "out.xlsx")).active
    assert [cell.value for cell in sheet[1]] == [*HEADER, None, None, None, *ADDED]


@pytest.mark.parametrize("header", [["text"], []])
def test_a_merged_range_hides_no_answer(tmp_path, header):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", [*header, ROWS[0][1], None, ROWS[1][1]])
        sheet.merge_range(len(header), 0, len(header), 2, ROWS[0][1])
    results = answered(source)
    sheet = openpyxl.load_workbook(write(results, tmp_path / "out.xlsx")).active
    assert [cell.value for cell in sheet["D"]] == ["predicted", *results[0][1].predicted]


def test_a_sheet_from_a_program_that_writes_prefixes_and_no_places(tmp_path):
    plain = write(answered({"text": [row[1] for row in ROWS]}), tmp_path / "plain.xlsx")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(source := tmp_path / "in.xlsx", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            if name == "xl/worksheets/sheet1.xml":
                xml = re.sub(r"<(/?)(?=\w)", r"<\1x:", re.sub(r' r="\w+"', "", xml)).replace("xmlns=", "xmlns:x=")
            new.writestr(name, xml)
    results = answered(source)
    sheet = openpyxl.load_workbook(write(results, tmp_path / "out.xlsx")).active
    assert [cell.value for cell in sheet["A"]] == ["text", *(row[1] for row in ROWS)]
    assert [cell.value for cell in sheet["F"]] == ["predicted.1", *results[0][1].predicted]


def test_a_sheet_without_a_header_gains_one(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        book.add_worksheet().write_column(0, 0, [ROWS[0][1], None, ROWS[1][1]])
    back = cells(write(answered(source), tmp_path / "out.xlsx"))
    assert back[0] == ("text", *ADDED) and [row[0] for row in back[1:]] == [ROWS[0][1], None, ROWS[1][1]]


def test_a_note_says_when_only_a_workbooks_values_were_kept(tmp_path):
    def notes(rows):
        with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
            book.add_worksheet().write_column(0, 0, rows)
        return [note.code for note in formats.write(answered(source), tmp_path / "out.xlsx", WriteOptions())]

    assert notes([ROWS[0][1], ROWS[1][1]]) == ["values-only"]
    assert notes(["text", ROWS[0][1], ROWS[1][1]]) == []


def test_parquet_keeps_its_types_and_a_workbook_loses_no_digits(tmp_path):
    table = pa.table(
        {
            "id": [2**60 + 1, None],
            "kind": pa.array(["b", "a"]).dictionary_encode(),
            "x": pa.array([float("inf"), 0.5], pa.float32()),
            "day": [date(1850, 1, 2), date(2026, 1, 2)],
            "tags": [["a", "b"], []],
            "about": [{"a": 1}, None],
            "raw": [b"\xff", b""],
        }
    )
    pyarrow.parquet.write_table(table, source := tmp_path / "in.parquet")
    back = pyarrow.parquet.read_table(write(answered(source), tmp_path / "out.parquet"))
    assert back.select(table.column_names).equals(table)
    expected = (str(2**60 + 1), "b", "inf", "1850-01-02", "a|b", '{"a": 1}', "ff")
    for name in ("out.xlsx", "out.csv"):
        assert cells(write(answered(source), tmp_path / name))[1][:7] == expected


def test_a_text_too_long_for_a_cell_is_not_cut_silently(tmp_path):
    with pytest.raises(InputError, match=r"Cell A3.*40,000 characters"):
        write(answered(["a", "字" * 40_000]), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES[:5])
def test_predicting_twice_loses_nothing(tmp_path, suffix):
    data = {"text": ["a", "b"], "status": ["open", "closed"]}
    once = write(answered(data), tmp_path / f"once{suffix}", with_input=True)
    twice = write(answered(once), tmp_path / f"twice{suffix}", with_input=True)
    first, second = batches(once)[0].table.to_pydict(), batches(twice)[0].table.to_pydict()
    assert first["status"] == ["open", "closed"] and first.items() <= second.items()
    assert second["status.2"] == first["status.1"] and "predicted.1" in second


@pytest.mark.parametrize("suffix", SUFFIXES[:4])
def test_columns_that_only_a_later_batch_has(tmp_path, suffix):
    results = [
        (Records(pa.table({"text": ["a"], "n": [1]}), "a"), answers(1)),
        (Records(pa.table({"n": ["x"], "more": ["m"]}), "b"), answers(1, problems={0: "unreadable"})),
    ]
    header, *rows = cells(write(results, tmp_path / f"out{suffix}"))
    assert header == ("text", "n", "more", *ADDED, "problem")
    assert [[row[at] or "" for at in (0, 1, 2, -1)] for row in rows] == [
        ["a", "1", "", ""],
        ["", "x", "m", "unreadable"],
    ]


def test_paths_names_candidates_and_explanations(tmp_path):
    predictions = replace(
        answers(1, ["A", "B"], multilabel=True, class_names=["甲", "乙"]),
        ranked=np.array([[1, 0]]),
        probabilities=np.array([[0.9, 0.61234]]),
        chosen=np.array([[True, True]]),
        confidence=np.array([0.6]),
        status=np.array([0]),
        explanations=[{"terms": [{"term": "宽带", "weight": 1.234}]}],
    )
    records = Records(pa.table({"text": ["宽带"]}), "folder", names=["a/1.txt"])
    assert csv_rows(write([(records, predictions)], tmp_path / "out.csv", candidates=True, separator=";")) == [
        ["file", "text", "predicted", "predicted_name", "confidence", "status", "reason", "candidates", "explanation"],
        ["a/1.txt", "宽带", "B;A", "乙;甲", "0.6", "accepted", "", "B 乙 (0.9); A 甲 (0.6123)", "宽带 (1.23)"],
    ]
    assert explanation_line({"path": ["age = youth", "student = no"]}) == "age = youth → student = no"
    neighbour = {"id": "7", "labels": ["A", "B"], "similarity": 0.5}
    assert explanation_line({"neighbours": [neighbour]}) == "nearest: 7 (A/B, 0.50)"


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("suffix", SUFFIXES[:5])
def test_a_review_pile_reads_back_as_corrections(tmp_path, suffix, has_id):
    (original := tmp_path / "train.csv").write_text(lines([HEADER, *ROWS]), "utf-8")
    new = {"text": [row[1] for row in ROWS]} | ({"id": [row[0] for row in ROWS]} if has_id else {})
    ((records, predictions),) = fenlei.train(original).stream(new, ReadOptions())
    unsure = np.array([3, 0])
    pile = records.take(unsure)
    pile = replace(pile, table=pile.table.append_column("label", pa.array(["服务", None])))
    path = write([(pile, predictions.take(unsure))], tmp_path / f"pile{suffix}", with_input=True)
    (back,) = batches(path)
    assert back.corrected and ("id" in back.table.column_names) == has_id
    model = fenlei.train([original, path])
    assert "服务" in model.classes and model.summary["rows"] == (6 if has_id else 7)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows_still_make_a_file(tmp_path, suffix):
    ((records, predictions),) = answered(["a"])
    for results in ([], [(records.take(np.arange(0)), predictions[:0])]):
        with pytest.raises(InputError, match="holds no rows"):
            cells(write(results, tmp_path / f"out{suffix}"))


@pytest.mark.parametrize("name", ["out.xls", "out", "out.xlsx.gz"])
def test_an_output_that_cannot_be_written(tmp_path, name):
    with pytest.raises(InputError, match=r"(?i)end its name in"):
        write([], tmp_path / name)
