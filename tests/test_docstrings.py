"""The examples in docstrings run, in a folder that holds the demo's samples."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import fenlei
from fenlei.demo.samples import sample_files, write_missing

SOURCE = Path(fenlei.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run(name, tmp_path, monkeypatch):
    write_missing(sample_files(), tmp_path)
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(import_module(name), extraglobs={"fenlei": fenlei}, optionflags=flags)
    assert result.attempted > 0
    assert result.failed == 0
