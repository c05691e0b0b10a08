import ast
import re
from pathlib import Path

import pytest

import fenlei

pytest.importorskip("fastapi")

from fenlei.server.remarks import Remark

SOURCE = Path(fenlei.__file__).parent
READERS = ("formats", "features", "labelling", "search")  # whose messages can reach a page


def messages_with_options():
    """Each text in the source that names an option, with X for its values. Docstrings are left out."""
    for path in (path for folder in READERS for path in sorted((SOURCE / folder).rglob("*.py"))):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        passed_over = {node.value for node in nodes if isinstance(node, ast.Expr)}
        passed_over |= {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
        for node in (node for node in nodes if isinstance(node, ast.JoinedStr | ast.Constant)):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "X" for part in parts)
            if node not in passed_over and re.search(r"[ (]--[a-z]", text):
                yield text


def test_no_message_of_a_reader_keeps_an_option():
    messages = list(messages_with_options())
    assert len(messages) > 30
    for message in messages:
        is_only_a_remedy = message.startswith(("If ", "Name ", "Give "))  # which is put after a cause
        remark = Remark.of(f"The cause. {message}" if is_only_a_remedy else message)
        assert "--" not in remark.detail, message


@pytest.mark.parametrize(
    ("message", "detail", "options"),
    [
        ("a.xlsx: read 一月 and not 二月. Choose others with --sheet.", "a.xlsx: read 一月 and not 二月.", ["sheet"]),
        ("it is not GBK; name its encoding with --encoding", "it is not GBK.", ["encoding"]),
        ("Which is the month? Give --date-order mdy. Or mend it.", "Which is the month? Or mend it.", ["date_order"]),
        ("row 2: 'ls --all' is not a number. Correct it.", "row 2: 'ls --all' is not a number. Correct it.", []),
    ],
)
def test_the_cause_stays_and_the_option_is_named_apart(message, detail, options):
    assert Remark.of(message) == Remark(detail, options)
