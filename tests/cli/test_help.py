"""Help, and Click's own sentences."""

import ast
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from wcwidth import wcswidth

from fenlei.cli import fenlei
from fenlei.cli.click_messages import CLICK_MESSAGES
from fenlei.cli.help_layout import CLOSING, OPENING, wrapped
from fenlei.core.language import LANGUAGES, using_language

COMMANDS = fenlei.list_commands(click.Context(fenlei))


def help_of(*command, language):
    with using_language(language):
        return CliRunner().invoke(fenlei, [*command, "--help"], terminal_width=78).output


@pytest.mark.parametrize("language", LANGUAGES)
def test_help_fits_the_terminal(language):
    for command in [(), *zip(COMMANDS)]:
        for line in help_of(*command, language=language).splitlines():
            assert wcswidth(line) <= 78, line
            assert not line.strip().startswith(tuple(CLOSING)) and not line.endswith(tuple(OPENING)), line


def test_the_language_is_chosen_when_help_is_shown():
    assert "Where to save the model." in help_of("train", language="en")
    assert "模型的保存路径。" in help_of("train", language="zh")
    assert "Show this help and exit." in help_of("train", language="en")


def test_lines_break_between_chinese_characters_but_not_within_a_word_or_before_a_comma():
    assert wrapped("一二三四五，六七 max-terms（八九）。", 10) == ["一二三四", "五，六七", "max-terms", "（八九）。"]
    assert wrapped("one two three\n\nfour  [default: 1]", 12) == ["one two", "three", "", "four", "[default: 1]"]


def test_wrapping_loses_nothing():
    text = "，开头（）“”[a]]（（x [ 很长的 " + "y" * 30 + "。。（"
    for width in range(1, 40):
        assert "".join(wrapped(text, width)).replace(" ", "") == text.replace(" ", "")


def test_the_installed_click_spells_its_messages_as_we_do():
    sources = (ast.parse(path.read_text("utf-8")) for path in Path(click.__file__).parent.glob("*.py"))
    literals = {node.value for source in sources for node in ast.walk(source) if isinstance(node, ast.Constant)}
    ours = {template for message in CLICK_MESSAGES for template in (message.template, message.plural) if template}
    assert ours <= literals
