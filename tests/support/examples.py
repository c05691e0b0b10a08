"""The examples in a page of the manual, and what they print.

A page's `sh` and `python` blocks run in order, in a folder of the demo's files. An `output` block shows what the last
of them before it prints. A line `<!-- first 5 lines -->` or `<!-- last 2 paragraphs -->` above it shortens it.
"""

import io
import math
import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

from fenlei.cli import fenlei as command_line

BLOCK = re.compile(
    r"^(?:<!-- (?P<end>first|last) (?P<count>\d+) (?P<unit>line|paragraph)s? -->\n+)?"
    r"```(?P<kind>\w*)\n(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
STATEMENT = re.compile(r"[^\n]*<<'?(\w+)'?[^\n]*\n.*?^\1$|[^\n]+", re.MULTILINE | re.DOTALL)  # or a here-document
PLAIN_COMMAND = re.compile(r"(?:(?P<source>.+) \| )?fenlei (?P<arguments>(?:'[^']*'|[^|<>;&$*'])*)")
COMMENT = re.compile(r"(?:^|  +)# .*", re.MULTILINE)
TIME_OR_SIZE = re.compile(r"[\d.,]+ (?:(?:ms|s|kB|MB)\b|毫秒|秒)")
DECIMAL = re.compile(r"(?<![A-Z\d])\d+\.\d+")  # but no class number


def code_of(page):
    """What is the same in both languages."""
    blocks = (block for block in BLOCK.finditer(page) if block["kind"] in ("sh", "python"))
    return [COMMENT.sub("", block["body"]) for block in blocks]


def outputs_of(page):
    return [block["body"] for block in BLOCK.finditer(page) if block["kind"] == "output"]


def with_outputs(page, language, folder):
    """Run the page's examples, and give the page with what they print in place of each outdated output."""
    names, printed = {}, ""

    def run(block):
        nonlocal printed
        if block["kind"] == "output":
            output = _shown(printed, block)
            if not is_alike(block["body"], output):
                return f"{page[block.start() : block.start('body')]}{output}```"
        if block["kind"] in ("sh", "python"):
            printed = _printed_by(block["kind"], block["body"], names)
        return block[0]

    with chdir(folder), patch.dict(os.environ, FENLEI_LANGUAGE=language, PYTHONUTF8="1"):
        return BLOCK.sub(run, page)


def is_alike(shown, printed):
    """Whether they differ only in times, sizes and the last digits of figures, as they may on another processor."""
    shown, printed = (" ".join(TIME_OR_SIZE.sub("", text).split()) for text in (shown, printed))
    if DECIMAL.split(shown) != DECIMAL.split(printed):
        return False
    return all(map(_is_close, DECIMAL.findall(shown), DECIMAL.findall(printed)))


def _is_close(figure, other):
    last_digit = 10 ** -len(figure.partition(".")[2])
    return math.isclose(float(figure), float(other), rel_tol=0.002, abs_tol=2.5 * last_digit)


def _shown(printed, block):
    text = "\n".join(line.rstrip() for line in printed.strip("\n").splitlines())
    separator = "\n\n" if block["unit"] == "paragraph" else "\n"
    parts, count = text.split(separator), int(block["count"] or 0)
    if 0 < count < len(parts):
        parts = [*parts[:count], "..."] if block["end"] == "first" else ["...", *parts[-count:]]
    return separator.join(parts) + "\n" if text else ""


def _printed_by(kind, code, names):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="\n", write_through=True)
    with redirect_stdout(terminal), redirect_stderr(terminal):
        if kind == "python":
            exec(code, names)
        else:
            for statement in STATEMENT.finditer(code.replace("\\\n", "")):
                _run_statement(statement[0])
    return terminal.buffer.getvalue().decode()


def _run_statement(statement):
    """A plain fenlei command runs in this process, which saves a second of imports."""
    if not (command := PLAIN_COMMAND.fullmatch(statement)):
        print(_bash(statement).decode(), end="")
        return
    given = _bash(command["source"]) if command["source"] else b""
    with patch("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(given)), encoding="utf-8")):
        arguments = shlex.split(command["arguments"], comments=True)
        status = command_line.main(arguments, prog_name="fenlei", standalone_mode=False)
    assert not status, statement


def _bash(statement):
    prelude = f'set -euo pipefail; exec 2>&1; fenlei() {{ {shlex.quote(sys.executable)} -m fenlei "$@"; }}\n'
    done = subprocess.run(["bash", "-c", prelude + statement], input=b"", stdout=subprocess.PIPE)
    assert done.returncode == 0, f"{statement}\n{done.stdout.decode()}"
    return done.stdout
