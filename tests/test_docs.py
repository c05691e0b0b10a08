"""The manual is the same in both languages, its examples run, and what it shows is what the program gives."""

import re
import shutil
from importlib import import_module

import docstrings
import examples
import manual
import pytest
import reference

PAGES = {page: manual.read(page) for page in manual.pages()}
ENGLISH = [page for page in PAGES if manual.language_of(page) == "en"]
# An example runs once for both languages, unless the page shows what it prints.
TO_RUN = [
    page for page, text in PAGES.items() if examples.outputs_of(text) or (page in ENGLISH and examples.code_of(text))
]
RENEW = "run `make docs`"


def prose_of(page):
    return examples.BLOCK.sub("", PAGES[page])


def headings_of(page):
    """Each one's level and title."""
    return re.findall(r"^(#+) (.*)", prose_of(page), re.MULTILINE)


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    manual.write_demo(folder)
    return folder


def test_both_languages_have_the_same_pages():
    assert set(PAGES) == {*ENGLISH, *map(manual.in_chinese, ENGLISH)}


@pytest.mark.parametrize("page", ENGLISH)
def test_both_languages_have_the_same_headings_and_examples(page):
    chinese = manual.in_chinese(page)
    assert [level for level, _ in headings_of(page)] == [level for level, _ in headings_of(chinese)]
    assert examples.code_of(PAGES[page]) == examples.code_of(PAGES[chinese])
    assert len(examples.outputs_of(PAGES[page])) == len(examples.outputs_of(PAGES[chinese]))


def test_both_changelogs_have_as_many_entries():
    assert PAGES["CHANGELOG.md"].count("\n- ") == PAGES["CHANGELOG.zh.md"].count("\n- ")


def test_both_languages_give_the_same_measured_figures():
    english, chinese = (re.findall(r"\d+\.\d+", PAGES[f"docs/{language}/performance.md"]) for language in ("en", "zh"))
    assert sorted(english) == sorted(chinese)


@pytest.mark.parametrize("page", TO_RUN)
def test_the_examples_print_what_is_shown(page, demo_folder, tmp_path):
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    printed = examples.outputs_of(examples.with_outputs(PAGES[page], manual.language_of(page), tmp_path))
    assert examples.outputs_of(PAGES[page]) == printed, RENEW
    assert all(printed)


@pytest.mark.parametrize(
    ("shown", "printed", "alike"),
    [
        ("网络  0.9930  accepted", "网络 0.9931 accepted", True),
        ("c45  9 ms  81 kB", "c45  12 ms  82 kB", True),
        ("accuracy 94.00%", "accuracy 93.33%", False),
        ("9 accepted", "8 accepted", False),
        ("TP311.13", "TP311.12", False),
        ("网络 0.99", "资费 0.99", False),
    ],
)
def test_an_output_may_differ_only_as_it_does_between_machines(shown, printed, alike):
    assert examples.is_alike(shown, printed) == alike


@pytest.mark.parametrize("page", [page for page in PAGES if reference.GENERATED.search(PAGES[page])])
def test_the_generated_reference_is_current(page):
    assert PAGES[page] == reference.with_reference(PAGES[page], manual.language_of(page)), RENEW


@pytest.mark.parametrize("package", docstrings.PUBLIC)
def test_the_reference_has_every_public_name(package):
    module = import_module(package)
    exported = [getattr(module, name) for name in module.__all__]
    described = {entry.name for entry in docstrings.entries()}
    assert {value.__name__ for value in exported if callable(value)} <= described


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_in_the_same_language(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        path = ((manual.ROOT / page).parent / target).resolve() if target else manual.ROOT / page
        linked = path.relative_to(manual.ROOT).as_posix()
        assert path.exists(), target
        if linked in PAGES and not linked.startswith("README"):
            assert manual.language_of(linked) == manual.language_of(page), target
        if anchor:
            assert anchor in [reference.anchor_of(title) for _, title in headings_of(linked)], f"{target}#{anchor}"
