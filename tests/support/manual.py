"""The manual's pages. `make docs` runs this to renew their generated parts and the outputs that they show.

To renew only some pages, name them: `python tests/support/manual.py docs/en/tutorials/router.md`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import examples
import reference

ROOT = Path(__file__).resolve().parents[2]


def pages():
    """Their paths from the root."""
    return [path.relative_to(ROOT).as_posix() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*/**/*.md")])]


def read(page):
    return (ROOT / page).read_text("utf-8")


def language_of(page):
    return "zh" if page.startswith("docs/zh/") or page.endswith(".zh.md") else "en"


def in_chinese(page):
    return page.replace("docs/en/", "docs/zh/") if page.startswith("docs/") else page.replace(".md", ".zh.md")


def write_demo(folder):
    examples.with_outputs("```sh\nfenlei demo .\n```", "en", folder)


def renew(page, demo_folder):
    text = reference.with_reference(read(page), language_of(page))
    if examples.outputs_of(text):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(demo_folder, folder, dirs_exist_ok=True)
            text = examples.with_outputs(text, language_of(page), folder)
    if text != read(page):
        (ROOT / page).write_text(text, "utf-8", newline="\n")
        print(f"Renewed {page}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as demo:
        write_demo(demo)
        for name in sys.argv[1:] or pages():
            renew(name, demo)
