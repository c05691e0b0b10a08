"""The encodings of standard output and standard error.

They are UTF-8, unless the system's own is GBK or a relative. Then what people read is written in that, and data for
programs stays UTF-8. A Windows console takes Unicode whatever its code page, so there this matters only to a pipe or a
file.
"""

import codecs
import ctypes
import io
import json
import os
import sys
from typing import TextIO

CHINESE_ENCODINGS = ("gbk", "gb2312", "gb18030")  # as `codecs` names them; code page 936 is gbk
ESCAPE = "fenlei-escape"


def _escape(error: UnicodeError) -> tuple[str, int]:
    """A character that the encoding lacks is written as JSON escapes it, so none is lost and JSON stays valid."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(ESCAPE, _escape)


def prepare_for_people() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            expected = _expected_encoding(stream)
            _use(stream, expected if _is_chinese(expected) else "utf-8")


def prepare_for_json() -> None:
    """ASCII is right both for a program that expects UTF-8 and for PowerShell, which decodes a pipe as GBK."""
    if _is_chinese(sys.stdout.encoding or "") and not sys.stdout.isatty():
        _use(sys.stdout, "ascii")


def prepare_for_rows() -> None:
    """Rows have no escapes that a program would undo, so only a terminal or PYTHONIOENCODING gets them as GBK."""
    if not (sys.stdout.isatty() or os.environ.get("PYTHONIOENCODING")):
        _use(sys.stdout, "utf-8")


def _expected_encoding(stream: TextIO) -> str:
    """On Windows, `more`, `type` and PowerShell decode by the console's code page, which Python does not ask for."""
    is_chosen = os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8") == "1"
    if not (is_chosen or stream.isatty()) and (code_page := _console_code_page()):
        return f"cp{code_page}"
    return stream.encoding


def _console_code_page() -> int:
    """It is 0 where there is no Windows console."""
    if sys.platform == "win32":
        return int(ctypes.windll.kernel32.GetConsoleOutputCP())
    return 0


def _is_chinese(encoding: str) -> bool:
    try:
        return codecs.lookup(encoding).name in CHINESE_ENCODINGS
    except LookupError:  # Windows has code pages that Python lacks
        return False


def _use(stream: TextIO, encoding: str) -> None:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding=encoding, errors=ESCAPE)
