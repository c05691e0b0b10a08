"""The search page, in a real browser."""

import csv
import re

import pytest
from pages import MARKUP, downloaded, opened
from serving import APPLES, serving

import fenlei

pytest.importorskip("fastapi")
expect = pytest.importorskip("playwright.sync_api").expect

LONG = f"🍎{MARKUP}橘子。\n" + "今天天气晴朗。" * 60 + "最后还是橘子。"
TEXTS = [*APPLES, LONG]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexes")
    for name in "pages", "rebuilt":
        fenlei.index(TEXTS).save(folder / f"{name}.index")
    return folder


@pytest.fixture(scope="module")
def address(browser, folder):
    with serving(*sorted(folder.iterdir())) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with opened(browser, address) as page:
        expect(page.locator("#about-index")).to_have_text("13 documents")
        yield page


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator("#words .chip").first).to_contain_text(query)


def mark(page, *marks):
    for name in marks:
        page.locator(f"#mark-{name}").click()
        expect(page.locator(f"#mark-{name}")).to_have_attribute("aria-pressed", "true")


def saved_rows(page, folder):
    with downloaded(page, page.locator("#save"), folder).open(encoding="utf-8-sig", newline="") as file:
        return {row["text"]: row["label"] for row in csv.DictReader(file)}


def test_marks_change_the_query_and_give_rows_to_train_on(page, tmp_path):
    search(page, "苹果")
    page.get_by_role("button", name="Show more").click()
    mark(page, "relevant-1", "relevant-2", "irrelevant-7")
    expect(page.locator("#words .gained", has_text="iphone")).to_be_visible()
    page.get_by_role("button", name="Update the hits").click()
    expect(page.get_by_role("button", name="Update the hits")).to_be_disabled()
    assert set(page.locator("#hits b").all_inner_texts()[:6]) == set("123456")
    page.locator("#label-relevant").fill("公司")
    assert set(fenlei.train(downloaded(page, page.locator("#save"), tmp_path)).classes) == {"公司", "irrelevant"}


def test_marks_outlast_a_reload_another_page_and_another_index(page):
    search(page, "芯片")
    mark(page, "relevant-1", "irrelevant-4")
    page.locator("#label-relevant").fill("电脑")

    def switch_and_return():
        page.locator("#index").select_option("rebuilt")
        expect(page.locator("#marks li")).to_have_count(0)
        page.locator("#index").select_option("pages")

    def visit_the_api():
        page.get_by_role("link", name="API").click()
        page.wait_for_url("**/docs", wait_until="commit")
        page.go_back()

    for leave in page.reload, visit_the_api, switch_and_return:
        leave()
        expect(page.locator("#marks b")).to_have_text(["4", "1"])
        expect(page.locator("#mark-relevant-1")).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#label-relevant")).to_have_value("电脑")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    search(other_tab, "果园")
    mark(other_tab, "relevant-7")
    expect(page.locator("#marks b")).to_have_text(["7", "4", "1"])


def test_the_list_of_marks_is_corrected_and_clearing_is_undone(page, tmp_path):
    page.get_by_role("button", name="中文").click()
    search(page, "芯片")
    mark(page, "relevant-1", "relevant-2", "relevant-4")
    listed = page.locator("#marks li")
    listed.first.get_by_role("button", name="移除").dblclick()
    listed.first.get_by_role("button", name="不相关").click()
    page.get_by_role("button", name="清空").dblclick()
    expect(listed).to_have_count(0)
    page.get_by_role("button", name="撤销").click()
    assert saved_rows(page, tmp_path) == {APPLES[0]: "相关", APPLES[1]: "不相关"}


def test_feedback_belongs_to_its_query(page, tmp_path):
    search(page, "芯片")
    mark(page, "relevant-1", "relevant-2")
    search(page, "果园")
    expect(page.locator("#hits b")).to_have_text([hit.id for hit in fenlei.index(TEXTS).search("果园")])
    expect(page.locator("#words .chip")).to_have_count(1)
    mark(page, "irrelevant-7")
    assert saved_rows(page, tmp_path) == {APPLES[0]: "relevant", APPLES[1]: "relevant", APPLES[6]: "irrelevant"}
    page.locator("#marks").get_by_role("button", name="芯片").first.click()
    expect(page.locator("#words .gained", has_text="iphone")).to_be_visible()


def test_a_double_click_marks_one_document_and_moves_nothing(page):
    search(page, "苹果")
    before = page.locator("#hits b").all_inner_texts()
    page.locator(f"#mark-relevant-{before[3]}").dblclick(delay=150)
    expect(page.locator("#words .gained").first).to_be_visible()
    expect(page.locator("#marks b")).to_have_text([before[3]])
    expect(page.locator("#hits b")).to_have_text(before)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#hits li")).to_have_count(len(TEXTS))
    assert page.locator("#hits b").all_inner_texts()[:10] == before


def test_marks_follow_their_documents_into_a_rebuilt_index(page, folder, tmp_path):
    page.locator("#index").select_option("rebuilt")
    search(page, "芯片")
    mark(page, "relevant-1", "relevant-2", "irrelevant-4")
    fenlei.index(["火箭队赢了。", "病毒在传播。", *APPLES[1:6]]).save(folder / "rebuilt.index")
    expect(page.locator("#about-index")).to_have_text("7 documents")
    expect(page.locator("#marks b")).to_have_text(["5", "3"])
    expect(page.locator("#gone")).to_contain_text("left out of the download: 1")
    expect(page.locator("#mark-relevant-3")).to_have_attribute("aria-pressed", "true")
    assert saved_rows(page, tmp_path) == {APPLES[1]: "relevant", APPLES[3]: "irrelevant"}


def test_a_hit_is_opened_read_and_marked(page):
    search(page, "橘子")
    expect(page.locator("#hits li")).not_to_contain_text("最后")
    page.get_by_role("button", name="Read").click()
    reader = page.get_by_role("dialog")
    expect(reader.locator("mark")).to_have_text(["橘子", "橘子"])
    assert reader.locator("#reader-text").text_content() == LONG
    reader.get_by_role("button", name="relevant", exact=True).click()
    page.keyboard.press("Escape")
    expect(reader).to_be_hidden()
    expect(page.locator("#mark-relevant-13")).to_have_attribute("aria-pressed", "true")


def test_with_only_negative_marks_the_strongest_words_are_shown(page):
    search(page, "苹果")
    page.get_by_role("button", name="Show more").click()
    mark(page, *(f"irrelevant-{number}" for number in range(1, 7)))
    query = fenlei.index(TEXTS).search("苹果", irrelevant=range(1, 7)).query
    against = [word for word, weight in query.items() if weight < 0]
    assert against[0] == min(query, key=query.get)
    expect(page.locator("#words .against").first).to_have_text(re.compile(f"^{against[0]}"))
