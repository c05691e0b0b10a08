"""No cell of a CSV that we write is a formula to a spreadsheet."""

import pytest

from fenlei.core.cells import strings
from fenlei.formats.delimited.formulas import guard, unguard


@pytest.mark.parametrize("text", ["\n=1+1", "\r\n=1+1", " \n\n @SUM(A1)", "\u3000-x", "\xa0+x", "'\n=1"])
def test_a_formula_after_blank_space_is_guarded_and_read_back(text):
    assert guard(strings([text])).to_pylist() == ["'" + text]
    assert unguard("'" + text) == text


def test_a_text_after_a_line_break_is_left_alone():
    assert guard(strings(["\nhello", "a\n=1"])).to_pylist() == ["\nhello", "a\n=1"]
