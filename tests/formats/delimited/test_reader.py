"""Text tables as people save them."""

import csv
import gzip
import io
import random

import pyarrow as pa
import pytest
from tables import HEADER, ROWS, batches, cells, lines

import fenlei
from fenlei.core.errors import InputError
from fenlei.core.json_values import to_json
from fenlei.formats import decoding, streams
from fenlei.formats.delimited import rows as row_reading

TABLE = [HEADER, *ROWS]
PAIRS = [row[1:] for row in ROWS]


@pytest.fixture
def small_blocks(monkeypatch):
    def set_to(size):
        monkeypatch.setattr(streams, "BATCH_BYTES", size)
        monkeypatch.setattr(decoding, "STEP_BYTES", 37)

    return set_to


FORMS = {
    "commas": lines(TABLE),
    "semicolons": lines(TABLE, ";"),
    "tabs": lines(TABLE, "\t"),
    "bars": lines(TABLE, "|"),
    "crlf": lines(TABLE, end="\r\n"),
    "cr": lines(TABLE, end="\r"),
    "doubled cr": lines(TABLE, end="\r\r\n"),
    "no last newline": lines(TABLE)[:-1],
    "end-of-file mark": lines(TABLE) + "\x1a",
    "declared separator": "sep=;\r\n" + lines(TABLE, ";"),
    "all quoted": lines([f'"{cell}"' for cell in row] for row in TABLE),
    "quoted between tabs": lines(([f'"{cell}"' for cell in row] for row in TABLE), "\t"),
    "quoted with spaces": lines(([f'"{cell}"' for cell in row] for row in TABLE), ", "),
    "title": "一月投诉, 共六条\n\n" + lines(TABLE, ";"),
    "padded titles": "一月投诉,,\n导出时间,2026-01-31,\n,,\n" + lines(TABLE),
    "wide title": "# exported, by, the, night, job\n" + lines(TABLE),
    "empty rows": "\n" + lines(TABLE[:3]) + "\n,,\n  \n" + lines(TABLE[3:]) + ",,\n\n",
    "spaces around headings": lines([(" id", "text\u3000", " label "), *ROWS]),
    "trailing separators": lines([HEADER]) + lines(ROWS, end=",\n"),
    "joined files": lines(TABLE[:4]) + "\ufeff" + lines([HEADER, *TABLE[4:]]),
}


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.txt"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(save, form, name):
    assert cells(save(FORMS[form], name)) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("packing", ["", ".gz", ".zst"])
def test_encodings_and_compression_across_blocks(save, small_blocks, encoding, packing):
    small_blocks(501)
    data = lines([HEADER, *ROWS * 30]).encode(encoding)
    data = {"": data, ".gz": gzip.compress(data), ".zst": pa.compress(data, "zstd", asbytes=True)}[packing]
    path = save(data, "a.csv" + packing)
    assert cells(path) == [HEADER, *ROWS * 30]
    assert len(batches(path)) > 5


def test_big5_and_the_name_of_the_encoding(save):
    table = [("標題", "類別"), ("家裡的寬頻已經兩天無法上網", "網路"), ("這個月的電話費多扣了二十元", "資費")]
    path = save(lines(table), encoding="big5")
    assert cells(path) == table
    assert batches(path)[0].encodings == ("BIG5",)


def test_the_encoding_waits_for_text_that_is_not_ascii(save, small_blocks):
    small_blocks(400)
    table = [HEADER, *[("7", "no signal", "net")] * 200, *ROWS * 9]
    assert cells(save(lines(table), encoding="gbk")) == table


def test_a_later_byte_in_another_encoding_is_an_error(save, small_blocks):
    small_blocks(400)
    with pytest.raises(InputError, match=r"line 122: this is not UTF-8.*--encoding"):
        cells(save(lines([HEADER, *ROWS * 20]).encode() + lines(ROWS).encode("gbk")))


def test_utf16_without_a_mark_is_refused_until_named(save):
    path = save("text,label\nno signal,net\n", encoding="utf-16-le")
    with pytest.raises(InputError, match="utf-16-le"):
        cells(path)
    assert cells(path, encoding="utf-16-le") == [("text", "label"), ("no signal", "net")]
    with pytest.raises(InputError, match="no encoding 'hex'"):
        cells(path, encoding="hex")


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize(("name", "separator"), [("a.txt", "\t"), ("a.tsv", "\t"), ("a.csv", ",")])
def test_no_header_with_the_label_on_either_side(save, name, separator, count):
    pairs = PAIRS[:count]
    assert cells(save(lines(pairs, separator), name)) == [("text", "label"), *pairs]
    flipped = [pair[::-1] for pair in pairs]
    assert cells(save(lines(flipped, separator), name)) == [("label", "text"), *flipped]


def test_a_label_that_is_also_a_usual_heading_is_no_header(save):
    rows = [("review", "good book"), ("news", "rain today"), ("review", "dull film"), ("comment", "well said")]
    assert cells(save(lines(rows, "\t"), "a.tsv")) == [("label", "text"), *rows]


def test_columns_without_a_header_go_by_number(save):
    path = save(lines(ROWS))
    assert cells(path) == [("1", "2", "3"), *ROWS]
    assert fenlei.train(path, text="2", label="3").classes == ("网络", "资费")
    assert cells(path, header=True) == ROWS
    assert cells(save(lines(TABLE)), header=False) == [("1", "2", "3"), *TABLE]


@pytest.mark.parametrize("header", [("流水", "来电说明", "部门"), ("来电说明", "部门")])
def test_a_header_of_unknown_names(save, header):
    table = [header, *(row[-len(header) :] for row in ROWS)]
    assert cells(save(lines(table))) == table
    assert cells(save("一月\n" + lines(table))) == table


def test_a_header_with_a_long_name_or_one_that_is_also_a_value(save):
    table = [("您对本次上门维修的人员和结果有什么意见或者建议", "a", "label"), ("很好", "a", "甲"), ("太慢", "b", "乙")]
    assert cells(save(lines(table))) == table


def test_a_short_first_text_is_no_header(save):
    rows = [("猫", "宠物"), ("股票和基金都在上涨", "财经")]
    assert cells(save(lines(rows, "\t"), "a.txt")) == [("text", "label"), *rows]


def test_a_title_over_lines_with_no_header_is_no_class(save):
    model = fenlei.train(save("一月投诉\n\n" + lines((pair[::-1] for pair in PAIRS), "\t"), "a.tsv"))
    assert model.classes == ("网络", "资费") and model.summary["left_out"]["unreadable"]["rows"] == 1


def test_a_long_last_line_without_its_end_joins_the_others(save):
    assert len(batches(save(lines([*TABLE, ("7", "长" * 99, "网络")])[:-1]))) == 1


def test_a_separator_by_option(save):
    assert cells(save(lines(PAIRS, "_!_"), "a.txt"), separator="_!_") == [("text", "label"), *PAIRS]
    assert cells(save(lines(TABLE, "\t")), separator="\\t") == TABLE
    with pytest.raises(InputError, match="--separator"):
        fenlei.train(save(lines(PAIRS, "_!_"), "a.txt"))


def test_plain_lines_keep_their_commas_quotes_and_blanks(save):
    texts = ['"Hello, world', "", 'Bye, now"', "a;b"]
    assert cells(save("\n".join(texts) + "\n\n", "a.txt")) == [("text",), *zip(texts)]
    assert cells(save('text\nHello, world\n"two\nlines"\nBye, now\n')) == [
        *zip(["text", "Hello, world", "two\nlines", "Bye, now"])
    ]


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize(
    "texts", [['"opens', "plain", 'closes"'], ['"never closed', "b", "c"], ['a 5" disk', '"so" he said', '"whole"']]
)
def test_stray_quotes_between_tabs_are_text(save, texts, flip):
    table = [row[::flip] for row in [("text", "label"), *zip(texts, "ABA", strict=True)]]
    assert cells(save(lines(table, "\t"), "a.tsv")) == table


def test_a_stray_quote_far_down_a_quoted_file(save, small_blocks):
    small_blocks(300)
    table = [HEADER, *ROWS * 60, ("7", '"opens', "A"), *ROWS * 3, ("8", 'closes"', "B"), *ROWS]
    assert cells(save(lines(table, "\t"), "a.tsv")) == table


def test_a_lone_carriage_return_stays_in_its_text(save):
    table = [("label", "text"), ("A", "one\rtwo"), ("B", "three")]
    assert cells(save(lines(table, "\t"), "a.tsv")) == table


def test_a_row_with_too_many_cells_is_named(save):
    with pytest.raises(InputError, match=r"a\.csv, spreadsheet row 4: it has 4 cells.*3 columns"):
        cells(save(lines([*TABLE[:3], ("9", "well", " no", "网络"), *TABLE[3:]])))


def test_a_short_row_gets_a_problem(save):
    (records,) = batches(save(lines([*TABLE[:3], ("",), ("9", "cut"), *TABLE[3:]])))
    assert to_json(records.problems) == {2: "it has 2 of the table's 3 cells"}
    assert str(records.place(2, "text")).endswith("a.csv, row 3, column text (spreadsheet row 5)")


def test_unnamed_and_repeated_headings(save):
    (records,) = batches(save(",text,text,label\n0,a,b,c\n"))
    assert records.table.column_names == ["Unnamed: 0", "text", "text.1", "label"]
    assert "several columns named 'text'" in str(records.notes[0])
    assert cells(save('"text"\t"label"\n"1"\t"a"\t"b"\n"2"\t"c"\t"d"\n'))[1:] == [("1", "a", "b"), ("2", "c", "d")]


@pytest.mark.parametrize("content", ["", "\n\n", "id,text,label\n", "\ufeff", "id,text,label\n,,\n"])
def test_a_file_with_no_rows(save, content):
    with pytest.raises(InputError, match="holds no rows"):
        cells(save(content))


def test_a_cut_archive_is_an_error(save):
    with pytest.raises(InputError, match="cut short"):
        cells(save(gzip.compress(lines(TABLE * 50).encode())[:-30], "a.csv.gz"))


def test_labels_stay_as_typed_and_lookalikes_are_pointed_out(save):
    labels = ["001", "01", "1", "004.10", "NA", " 1 ", "na"]
    model = fenlei.train(save(lines([("内容", "类别"), *zip([row[1] for row in ROWS * 2], labels, strict=False)])))
    assert sorted(model.classes) == ["001", "004.10", "01", "1", "NA", "na"]
    assert any("differ only in case" in note for note in model.summary["notes"])


def test_decimal_commas(save):
    rows = [(f"{row},5", f"{9 - row},25", "low" if row < 5 else "high") for row in range(10)]
    model = fenlei.train(save(lines([("a", "b", "class"), *rows], ";")), method="bayes")
    assert model.predict([{"a": 1.5, "b": 8.25}, {"a": 8.5, "b": 1.25}]).predicted == ["low", "high"]
    assert cells(save(lines(rows, ";"))) == [("1", "2", "3"), *rows]


def test_one_column_of_truth_values_for_each_label(save):
    rows = [(row[1], str(row[2] == "网络").upper(), str(row[2] == "资费").upper(), "") for row in ROWS]
    assert fenlei.train(save(lines([("text", "网络", "资费", "备注"), *rows]))).classes == ("网络", "资费")


def test_fasttext_lines(save):
    path = save("__label__001 no signal\n\nbill  too high\t__label__1\nnot__label__x here __label__1\n", "a.txt")
    assert cells(path) == [
        ("label", "text"),
        ("001", "no signal"),
        ("1", "bill  too high"),
        ("1", "not__label__x here"),
    ]
    (records,) = batches(save("__label__a __label__b both\n__label__a one\nnone\n", "a.train"))
    assert records.table.to_pydict() == {"label": [["a", "b"], ["a"], None], "text": ["both", "one", "none"]}


def test_annif_files(save):
    (corpus,) = batches(save('"Kirja\t<urn:x:1> <http://x.test/2>\nToinen\t<urn:x:1>\nTyhjä\t\n', "a.tsv"))
    assert corpus.table.to_pydict() == {
        "text": ['"Kirja', "Toinen", "Tyhjä"],
        "labels": [["urn:x:1", "http://x.test/2"], ["urn:x:1"], []],
    }
    path = save("<urn:x:1>\ttext\t00\n<urn:x:2>\tMusic\n", "a.tsv")
    assert cells(path) == [("uri", "name", "notation"), ("urn:x:1", "text", "00"), ("urn:x:2", "Music", "")]
    assert not batches(path)[0].problems


def test_one_file_for_each_class(save):
    files = [save(lines([row[1]] for row in ROWS[at::2]), name) for at, name in enumerate(["网络.txt", "资费.txt"])]
    model = fenlei.train(files)
    assert model.predict(["宽带断了"]).predicted == ["网络"]
    labelled = fenlei.train(save(lines(TABLE)))
    assert fenlei.evaluate(labelled, files)["accuracy"] == fenlei.evaluate(model, files[1])["accuracy"] == 1
    with pytest.raises(InputError, match="which column holds the class"):
        fenlei.train(files[0])


def test_file_names_do_not_silently_replace_a_column(save):
    files = [save(lines([("text", "部门"), *PAIRS]), name) for name in ("jan.csv", "feb.csv")]
    with pytest.raises(InputError, match="--label 'file name'"):
        fenlei.train(files)
    assert fenlei.train(files, label="file name").classes == ("feb", "jan")
    assert fenlei.train(files, label="部门").classes == ("网络", "资费")


@pytest.mark.parametrize("seed", range(40))
def test_what_the_csv_module_writes_is_read_back(save, small_blocks, seed):
    rng = random.Random(seed)
    small_blocks(rng.choice([64, 300, 1 << 20]))
    separator = rng.choice(",;\t")
    marks = [*',;"\n 字a', "\r\n"] + ["\t"] * (separator != "\t")
    rows = [(f"r{row}", *("".join(rng.choices(marks, k=rng.randrange(6))) for _ in "ab")) for row in range(60)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(
        [HEADER, *rows]
    )
    assert cells(save(text.getvalue()), encoding="utf-8") == [HEADER, *rows]


@pytest.mark.parametrize("seed", range(10))
def test_arrow_agrees_with_the_csv_module_on_any_text(save, monkeypatch, seed):
    def outcome(path):
        try:
            return cells(path, separator=separator, encoding="utf-8"), [
                batch.problems for batch in batches(path, separator=separator, encoding="utf-8") if batch.problems
            ] != []
        except InputError as error:
            return str(error)

    rng = random.Random(seed)
    for _ in range(40):
        separator = rng.choice([",", "\t", "||"])
        cell = ["a", "字", "", '"a"', '"a\nb"', '"a""b"', f'"a{separator}b"'] * 6 + [
            '"',
            'a"',
            '"a',
            "\r",
            '" "',
            "\ufeff",
        ]
        rows = [rng.choices(cell, k=2) for _ in range(rng.randrange(1, 6))]
        path = save(lines([("text", "label"), *rows], separator, rng.choice(["\n", "\r\n"])))
        quick = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(row_reading, "_even_table", lambda *_: None)
            assert outcome(path) == quick, path.read_bytes()


@pytest.mark.parametrize(
    ("names", "options", "rows", "classes"),
    [
        (["label_tab_text.txt"], {}, 10_000, 10),
        (["bang_separated.txt"], {"separator": "_!_"}, 38_270, 15),
        (["fasttext_label_last.txt"], {}, 43, 6),
        (["multilabel_onehot.csv"], {}, 2000, 15),
        (["multilabel_pipe.csv"], {}, 1498, 65),
        (["pos.xls", "neg.xls"], {}, 10_677 + 10_428, 2),
    ],
)
def test_files_as_their_owners_saved_them(shared, names, options, rows, classes):
    model = fenlei.train([shared / "as-saved" / name for name in names], method="rocchio", **options)
    assert (model.summary["rows"], len(model.classes)) == (rows, classes)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_markdown_fence_around_a_table_is_no_part_of_it(save, newline):
    (records,) = batches(save(newline.join(["```csv", "text,label", "a,x", "b,y", "```"])))
    assert (records.table.to_pydict(), records.notes) == ({"text": ["a", "b"], "label": ["x", "y"]}, ())


@pytest.mark.parametrize("separator", ["\0", "\x1b"])
def test_a_separator_that_the_parsers_cannot_take_is_refused(save, separator):
    with pytest.raises(InputError, match="cannot separate"):
        batches(save(f"text{separator}label\nwords{separator}x\n"), separator=separator)


def test_a_last_row_that_starts_like_a_total_and_goes_on_in_spaces_is_a_record(save):
    text = "合计" + " " * 50_000 + "x"  # a pattern that backtracks would take days
    (records,) = batches(save(f"text,label\na,1\n{text},2\n"))
    assert records.table["text"].to_pylist() == ["a", text]
