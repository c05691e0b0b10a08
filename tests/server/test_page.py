"""The web page, in a real browser."""

import json

import pytest
from pages import MARKUP, opened
from serving import APPLES, serving

import fenlei
from fenlei.search import build_index

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory, news):
    folder, (texts, labels) = tmp_path_factory.mktemp("page"), news()
    fenlei.train(texts, [label.replace("科技", MARKUP) for label in labels]).save(folder / "news.fenlei")
    rows = [
        {"城市": city, "年龄": age, "label": "甲" if age < 40 else "乙"}
        for city in ("北京", MARKUP)
        for age in range(20, 60)
    ]
    fenlei.train(rows, method="bayes").save(folder / "table.fenlei")
    people = [{"姓名": name, "label": label} for name, label in [("王建国", "甲"), ("李秀英", "乙")] * 10]
    fenlei.train(people, method="bayes").save(folder / "people.fenlei")
    build_index([*({"text": text} for text in APPLES), {"text": f"🍎{MARKUP}橘子"}]).save(folder / "pages.index")
    with serving(*sorted(folder.iterdir())) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with opened(browser, address) as page:
        yield page


def test_a_text_is_classified_with_its_deciding_words_marked(page):
    page.get_by_label("Text", exact=True).fill(f"🍎{MARKUP}，芯片。")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_have_text(f"{MARKUP}Needs review")
    expect(page.locator("#answer")).to_contain_text("unlike the training rows")
    expect(page.locator(".candidates li")).to_have_count(3)
    expect(page.locator(".passage mark")).to_have_text(["芯片"])
    page.get_by_role("button", name="中文").click()
    expect(page.locator("#verdict .badge")).to_have_text("待人工复核")
    page.get_by_label("文本", exact=True).fill("。。。")
    page.get_by_role("button", name="分类").click()
    expect(page.locator("#answer .badge")).to_have_text("无法判断")
    page.reload()
    expect(page.locator("nav a")).to_have_text(["单条分类", "文件分类", "检索"])


def test_a_record_is_filled_in_and_a_slip_is_told(page):
    page.locator("#model").select_option("table")
    page.get_by_label("城市").select_option(MARKUP)
    page.get_by_label("年龄").fill("old")
    page.get_by_role("button", name="Classify").click()
    expect(page.get_by_role("alert")).to_contain_text("old")
    page.get_by_label("年龄").fill("55")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#verdict strong")).to_have_text("乙")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_name_is_typed_and_not_picked_from_a_list(page):
    page.locator("#model").select_option("people")
    page.get_by_role("textbox", name="姓名").fill("李秀英")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#verdict strong")).to_have_text("乙")
    assert "王建国" not in page.content()


def test_a_dropped_file_is_downloaded_classified(page):
    expect(page.locator("#record")).to_be_visible()
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], '投诉.jsonl')); return data }",
        '{"text": "足球比赛"}\n{"text": "股票上涨"}\n{"text": ""}\n',
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(page.locator("#outcome .badge")).to_have_text(["Accepted 2", "No evidence 1"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 投诉-classified.jsonl").click()
    lines = download.value.path().read_text("utf-8").splitlines()
    assert [json.loads(line)["predicted"] for line in lines] == ["体育", "财经", None]
    page.locator("#upload").set_input_files({"name": f"{MARKUP}.exe", "mimeType": "text/plain", "buffer": b"MZ"})
    expect(page.get_by_role("alert")).to_contain_text(f"{MARKUP}.exe: cannot read")


def test_a_call_can_be_tried_on_the_api_page(page):
    page.get_by_role("link", name="API").click()
    for path, name, answer in (
        ("/api/indexes/{name}/search", "pages", '"hits"'),
        ("/api/models/{name}/classify", "news", '"predicted"'),
    ):
        call = page.locator(".opblock", has=page.locator(f'[data-path="{path}"]'))
        call.locator(".opblock-summary-control").click()
        call.get_by_placeholder("name").fill(name)
        call.get_by_role("button", name="Execute").click()
        expect(call.locator(".live-responses-table")).to_contain_text(answer)
