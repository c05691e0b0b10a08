"""Two stray quotes in a file of commas, and the quoted cells that look like them."""

import pytest
from tables import ROWS, cells, lines

from fenlei.core.errors import InputError


def test_ids_that_count_on_show_the_rows(samples):
    _, *rows = cells(samples / "stray-quotes/new.csv")
    assert [row[0] for row in rows] == list("12345")
    assert (rows[0][1], rows[3][1]) == ('"宽带又断了', '屏幕是6.1"')


@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n")])
def test_two_neighbouring_rows_among_rightly_quoted_ones(save, separator, end):
    table = [("text", "id"), ('"a"', "GD-8"), ('"opens', "GD-9"), ('a 5 inch"', "GD-10"), ("plain", "GD-12")]
    assert cells(save(lines(table, separator, end))) == [table[0], ("a", "GD-8"), *table[2:]]


@pytest.mark.parametrize("order", [1, -1])
def test_rows_with_only_a_label_to_go_by_are_refused(save, order):
    rows = [("text", "label"), *(row[1:] for row in ROWS), ('"又断了', "网络"), ("多扣了", "资费"), ('6.1"', "硬件")]
    with pytest.raises(InputError, match="spreadsheet row 8: a quote opens here"):
        cells(save(lines(row[::order] for row in rows)))


@pytest.mark.parametrize(
    "rows",
    [
        [("1", "Dear sir\nmy phone, broke\nplease, help"), ("2", "fine")],
        [("1", "你好\n宽带断了,请修\n很急,谢谢"), ("2", "好")],
        [("1", "a, b"), ("1", "优点\n1,房间大\n2,位置好"), ("0", "差")],
        [("7", 'a 5" disk'), ("8", "it costs\n9,200 yuan"), ("9", "fine")],
    ],
)
def test_a_cell_whose_lines_happen_to_hold_one_comma_each(save, rows):
    quoted = [(key, '"{}"'.format(text.replace('"', '""')) if len(text) > 3 else text) for key, text in rows]
    assert cells(save(lines([("id", "text"), *quoted]))) == [("id", "text"), *rows]
