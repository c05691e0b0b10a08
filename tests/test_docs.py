"""The manual's examples run, page by page and in order, in the folder that `fenlei demo` leaves."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from fenlei.cli import fenlei

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    return [(language, code) for language, code in BLOCK.findall(PAGES[page]) if language in ("sh", "python")]


def run(command, folder):
    environment = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", cwd=folder, env=environment)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run([sys.executable, "-m", "fenlei", "demo", "."], folder)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_the_examples_run(page, demo_folder, tmp_path):
    """The page becomes one Python program, so that its Python blocks share their names."""
    prelude = f'set -euo pipefail; fenlei() {{ {shlex.quote(sys.executable)} -m fenlei "$@"; }}\n'
    steps = [
        code if language == "python" else f"subprocess.run(['bash', '-c', {prelude + code!r}], check=True)"
        for language, code in examples(page)
    ]
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    run([sys.executable, "-c", "\n".join(["import subprocess", *steps])], tmp_path)


def anchors(path):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_every_command_and_option_is_in_the_manual():
    context, named = click.Context(fenlei), set(re.findall(r"(?<![\w-])--?[\w-]+", "\n".join(PAGES.values())))
    for name in fenlei.list_commands(context):
        assert f"`{name} " in PAGES["docs/en/reference/commands.md"]
        options = [option for option in fenlei.get_command(context, name).params if isinstance(option, click.Option)]
        assert [option.opts for option in options if named.isdisjoint(option.opts)] == [], name


def test_both_readmes_give_the_same_commands():
    english, chinese = (
        [code for language, code in examples(page) if language == "sh"] for page in ("README.md", "README.zh.md")
    )
    assert english == chinese != []
