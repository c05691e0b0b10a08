"""Windows' code pages have characters that the standard encodings lack."""

import pytest
from tables import ROWS, batches, cells, lines

from fenlei.core.errors import InputError
from fenlei.formats.decoding import Utf8Stream
from fenlei.formats.documents.text import document_text


@pytest.mark.parametrize(
    ("name", "given", "row", "shown"),
    [
        ("big5-euro.csv", None, ("漫遊被多扣了20€", "資費"), "BIG5"),
        ("big5-euro.csv", "big5", ("漫遊被多扣了20€", "資費"), "BIG5"),
        ("gbk-euro.csv", None, ("漫游被多扣了20€", "资费"), "GB18030"),
        ("gbk-euro.csv", "gbk", ("漫游被多扣了20€", "资费"), "GBK"),
        ("gbk-euro.csv", "gb18030", ("漫游被多扣了20€", "资费"), "GB18030"),
    ],
)
def test_the_euro_sign(samples, name, given, row, shown):
    path = samples / "code-pages" / name
    assert cells(path, encoding=given)[4] == row
    assert batches(path, encoding=given)[0].encodings == (shown,)


def test_characters_that_only_windows_big5_has(save):
    table = [("標題", "類別"), ("家裏的寬頻已經兩天無法上網", "網路"), ("恒生銀行的電話費多扣了€20", "資費")]
    assert cells(save(lines(table), encoding="cp950")) == table


@pytest.mark.parametrize("text", ["元€元", "€20元", "元€5\n", "元€", "€€", "纮€"])
def test_a_euro_sign_in_gbk_wherever_the_pieces_end(text):
    data = b"\x80".join(part.encode("gbk") for part in text.split("€"))
    for cut in range(1, len(data)):
        assert b"".join(Utf8Stream([data[:cut], data[cut:]], encoding="gb18030", where="a")).decode() == text


@pytest.mark.parametrize("text", ["it costs €5", "le café coûte 5 €, c’est cher", "un café"])
def test_western_text_stays_western(save, text):
    assert cells(save(f"label,text\na,{text.replace(',', '')}", encoding="cp1252"))[1][1] == text.replace(",", "")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_chinese_with_a_broken_byte_is_not_taken_for_something_else(save, encoding):
    with pytest.raises(InputError, match="--encoding"):
        cells(save(lines(ROWS).encode(encoding) + b"7,\xff,a\n"))


def test_a_document_in_gbk_with_a_euro_sign():
    data = "这个月的漫游话费被多扣了20".encode("gbk") + b"\x80"
    assert document_text(data, None) == ("这个月的漫游话费被多扣了20€", "GB18030")
