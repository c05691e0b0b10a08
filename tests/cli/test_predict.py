"""What `predict` prints."""

import pytest
from tables import HEADER, ROWS, lines

import fenlei


@pytest.fixture
def model(tmp_path):
    """Only one of its two classes has a name."""
    (tmp_path / "train.csv").write_text(lines([HEADER, *ROWS]), "utf-8")
    (tmp_path / "scheme.csv").write_text("code,name\n网络,宽带信号\n资费,\n", "utf-8")
    fenlei.train(tmp_path / "train.csv", scheme=tmp_path / "scheme.csv").save(tmp_path / "m.fenlei")
    return "m.fenlei"


def test_every_line_has_the_same_columns(cli, model):
    printed = cli("predict", model, "--top", 1, "--explain", stdin="宽带无法上网\n话费多扣了\n。。\n").stdout
    named, nameless, empty = (line.split("\t") for line in printed.splitlines())
    assert (named[1], named[4], named[5][:2], len(named)) == ("网络", "宽带信号", "网络", 7)
    assert (nameless[1], nameless[4], nameless[5][:2], len(nameless)) == ("资费", "", "资费", 7)
    assert empty == ["3", "", "0.0000", "no-evidence", "", "", ""]


def test_one_row_and_one_problem_are_singular(cli, model, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"not a PDF")
    assert "1 row, 1 no-evidence, 1 problem; wrote out.csv" in cli("predict", model, "a.pdf", "-o", "out.csv").stderr


def test_nothing_on_standard_input(cli, model):
    assert cli("predict", model, "--review-only", "--json").stdout == "[]\n"
    assert "no records to write" in cli("predict", model, "-o", "out.xml", status=2).stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_on_standard_input(cli, model, end):
    printed = cli("predict", model, stdin=f"宽带无法上网{end}话费多扣了{end}").stdout
    assert [line.split("\t")[1] for line in printed.splitlines()] == ["网络", "资费"]
