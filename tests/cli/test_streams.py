"""Output where the system's encoding is GBK, as under Windows' code page 936."""

import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from fenlei.cli import fenlei, streams

MODEL = Path(__file__).parents[1] / "released" / "0.1.0" / "svm.fenlei"
RARE = "𠮷田"  # GBK lacks the first character, and GB18030 has it


class Output(io.BytesIO):
    is_terminal = False

    def isatty(self):
        return self.is_terminal


@pytest.fixture
def printed(monkeypatch, tmp_path):
    """The bytes that a command prints, on streams as Python would have opened them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FENLEI_LANGUAGE", "zh")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    Path("a.csv").write_text(f"id,text,label\n{RARE},宽带断了,{RARE}\n乙,话费多扣了,资费\n", "utf-8")

    def run(*arguments, encoding, terminal=False, code_page=0):
        output = Output()
        output.is_terminal = terminal
        with monkeypatch.context() as patch:
            patch.setattr(streams, "_console_code_page", lambda: code_page)
            patch.setattr(sys, "stdout", io.TextIOWrapper(output, encoding, write_through=True))
            patch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), encoding))
            streams.prepare_for_people()
            fenlei.main(list(map(str, arguments)), standalone_mode=False)
            return output.getvalue()

    return run


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        pytest.param({"encoding": "utf-8", "terminal": True, "code_page": 936}, "utf-8", id="Windows console"),
        pytest.param({"encoding": "cp936", "code_page": 936}, "gbk", id="pipe in cmd or PowerShell"),
        pytest.param({"encoding": "utf-8", "code_page": 936}, "gbk", id="the same where Python defaults to UTF-8"),
        pytest.param({"encoding": "cp936", "code_page": 65001}, "utf-8", id="after chcp 65001"),
        pytest.param({"encoding": "cp936"}, "gbk", id="Windows with no console"),
        pytest.param({"encoding": "cp1252", "code_page": 437}, "utf-8", id="English Windows"),
        pytest.param({"encoding": "cp1252", "code_page": 709}, "utf-8", id="a code page that Python lacks"),
        pytest.param({"encoding": "gb18030", "terminal": True}, "gb18030", id="GB18030 locale"),
        pytest.param({"encoding": "ascii"}, "utf-8", id="C locale"),
    ],
)
def test_people_get_the_encoding_that_their_system_reads(printed, system, expected):
    text = printed("inspect", "a.csv", **system).decode(expected)
    assert "已读取 2 条" in text
    assert (r"\ud842\udfb7田" if expected == "gbk" else RARE) in text


@pytest.mark.parametrize("variable", [("PYTHONIOENCODING", "utf-8"), ("PYTHONUTF8", "1")], ids=str)
def test_a_choice_of_utf8_overrides_the_code_page(printed, monkeypatch, variable):
    monkeypatch.setenv(*variable)
    assert "用法" in printed("--help", encoding="utf-8", code_page=936).decode()


@pytest.mark.parametrize(
    "arguments",
    [("inspect", "a.csv"), ("predict", MODEL, "a.csv"), ("predict", MODEL, "a.csv", "-o", f"{RARE}.csv")],
    ids=["summary", "answers", "counts"],
)
def test_json_is_the_same_whether_it_is_read_as_utf8_or_as_gbk(printed, arguments):
    usual = printed(*arguments, "--json", encoding="utf-8").decode()
    piped = printed(*arguments, "--json", encoding="cp936", code_page=936)
    shown = printed(*arguments, "--json", encoding="gbk", terminal=True).decode("gbk")
    assert RARE in usual and "田" in shown
    assert json.loads(usual) == json.loads(piped.decode()) == json.loads(piped.decode("gbk")) == json.loads(shown)


def test_rows_in_a_pipe_stay_utf8_unless_another_encoding_is_asked_for(printed, monkeypatch):
    assert printed("predict", MODEL, "a.csv", encoding="cp936", code_page=936).decode().startswith(f"{RARE}\t")
    monkeypatch.setenv("PYTHONIOENCODING", "gb18030")
    assert printed("predict", MODEL, "a.csv", encoding="gb18030").decode("gb18030").startswith(f"{RARE}\t")


def start(*arguments, **channels):
    environment = os.environ | {"FENLEI_LANGUAGE": "zh", "PYTHONIOENCODING": "cp936"}
    return subprocess.run([sys.executable, "-m", "fenlei", *map(str, arguments)], env=environment, **channels)


def test_help_and_errors_in_a_real_pipe():
    assert "显示本帮助并退出" in start("--help", capture_output=True).stdout.decode("gbk")
    assert r"没有 '\ud842\udfb7田' 这个命令" in start(RARE, capture_output=True).stderr.decode("gbk")


def test_typing_and_reading_on_a_real_terminal(printed):
    """The two characters typed are, in GBK, also valid UTF-8: only the terminal's encoding says which they are."""
    Path("b.csv").write_text("text,label\n联通,运营商\n联通,运营商\n小说,图书\n小说,图书\n", "utf-8")
    printed("train", "b.csv", "-o", "b.fenlei", encoding="utf-8")
    keyboard, terminal = pytest.importorskip("pty").openpty()
    assert "小说".encode("gbk").decode("utf-8") != "小说"
    os.write(keyboard, "小说\n\x04".encode("gbk"))
    start("predict", "b.fenlei", stdin=terminal, stdout=terminal, stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    screen = b""
    with suppress(OSError):  # which is how Linux says that the terminal has closed
        while piece := os.read(keyboard, 4096):
            screen += piece
    os.close(keyboard)
    assert "1\t图书\t" in screen.decode("gbk")
