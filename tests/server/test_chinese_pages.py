"""Both pages in a Chinese browser, where nothing may be left in English."""

import subprocess
import sys

import pytest
from english_words import english_words
from pages import downloaded, opened, upload, workbook
from serving import APPLES, address_of, serving

import fenlei
from fenlei.search import build_index

pytest.importorskip("fastapi")
expect = pytest.importorskip("playwright.sync_api").expect

TRAINING = 120_000  # milliseconds; the first training may have to compile
OTHER_SHEET = [["填表人", "电话"], ["甲", "1"]]
# Hidden views, choices and hints count too.
ALL_WORDS = """() => {
    const main = document.body.cloneNode(true);
    main.querySelector("noscript").remove();
    const hints = [...main.querySelectorAll("*")].flatMap((node) => [node.placeholder, node.title, node.ariaLabel]);
    const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) hints.push(walker.currentNode.data);
    return hints.join(" ");
}"""


def assert_chinese(page, allowed=""):
    assert not english_words(page.evaluate(ALL_WORDS), allowed)
    assert page.locator("html").get_attribute("lang") == "zh-CN"


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory, news):
    folder = tmp_path_factory.mktemp("page")
    fenlei.train(*news(), method="bayes").save(folder / "新闻.fenlei")
    loans = [{"金额": amount, "label": "大额" if amount > 5000 else "小额"} for amount in range(10, 20_000, 250)]
    fenlei.train(loans, method="cart").save(folder / "贷款.fenlei")
    phones = [("请回电13812345678", "回电"), ("请回电", "其他")] * 20
    fenlei.train(*map(list, zip(*phones, strict=True)), method="cart").save(folder / "电话.fenlei")
    build_index(APPLES).save(folder / "苹果.index")
    with serving(*sorted(folder.iterdir())) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with opened(browser, address, locale="zh-CN") as page:
        yield page


def test_texts_and_records(page):
    page.get_by_label("文本", exact=True).fill("今天下雨，芯片。")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_contain_text("科技")
    assert_chinese(page, "bayes")
    page.locator("#model").select_option("贷款")
    for amount, shown in ("9000", "决策路径"), ("很多", "操作未成功"), ("1,234", "表示哪个数"):
        page.get_by_label("金额").fill(amount)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#answer")).to_contain_text(shown)
        assert_chinese(page, "cart")
    page.locator("#model").select_option("电话")
    page.get_by_label("文本", exact=True).fill("请回电13912345678")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer .path")).to_be_visible()  # it tests a term that JSON spells in English
    assert_chinese(page, "cart")


def test_untidy_files_and_the_language_switch(page):
    page.get_by_role("link", name="文件分类").click()
    files = {
        "月报.xlsx": workbook(一月=[["月报"], ["编号", "文本"], ["甲", "足球比赛"]], 说明=OTHER_SHEET),
        "缺列.csv": "编号,文本,备注\n1,股票上涨,=1+1\n2,芯片\n3,足球,无\n",
        "两列.xlsx": workbook(一月=OTHER_SHEET),
        "损坏.xlsx": "不是工作簿",
    }
    upload(page, files)
    noted, ragged, asked, refused = page.locator("#outcome article").all()
    expect(noted.locator(".notice")).to_contain_text(["表头", "说明"])
    expect(ragged.locator(".notice")).to_contain_text(["存在问题", "缺列.csv", "单引号"])
    expect(asked).to_contain_text("文本在哪些列？")
    expect(refused.get_by_role("alert")).to_contain_text("损坏.xlsx")
    assert_chinese(page, "bayes classified problem text")

    page.get_by_role("button", name="English").click()
    expect(noted).to_contain_text("read 一月 and not 说明")
    expect(refused.get_by_role("alert")).to_contain_text("That did not work")
    assert not set("。，：") & set(page.locator("#outcome").inner_text())
    page.get_by_role("link", name="API reference").click()
    expect(page.locator("#swagger")).to_contain_text("List models")


def test_search_and_the_api_page(page):
    page.get_by_role("link", name="检索").click()
    page.locator("#query").fill("果园")
    page.keyboard.press("Enter")
    page.locator("#hits").get_by_role("button", name="相关", exact=True).first.click()
    expect(page.locator("#marks li")).to_have_count(1)
    assert_chinese(page, "bayes mac iphone")
    page.get_by_role("link", name="接口文档").click()
    expect(page.locator("#swagger")).to_contain_text("列出模型")


@pytest.fixture
def labelling_address(browser, tmp_path):
    command = [sys.executable, "-m", "fenlei", "label", "--project", str(tmp_path / "甲.project"), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield address_of(server)
        finally:
            server.kill()


def test_labelling(browser, labelling_address, news, tmp_path):
    labels = dict(zip(*news(120), strict=True))
    with opened(browser, labelling_address, locale="zh-CN") as page:
        upload(page, {"损坏.xlsx": "不是工作簿"})
        expect(page.locator("#outcome").get_by_role("alert")).to_be_visible()
        assert_chinese(page, "project")
        upload(page, {"月报.xlsx": workbook(一月=[["月报"], ["编号", "文本"], *enumerate(labels)], 说明=OTHER_SHEET)})
        expect(page.locator("#outcome")).to_contain_text("表头")
        assert_chinese(page, "project")
        page.get_by_role("button", name="English").click()
        expect(page.locator("#outcome")).to_contain_text("above the header")
        page.get_by_role("button", name="中文").click()
        expect(page.locator("#outcome")).to_contain_text("表头")
        page.reload()  # a hidden view is translated only when it shows again

        page.get_by_role("link", name="类别", exact=True).click()
        for count, label in enumerate(["体育", "财经", "科技"], 1):
            page.locator("#new-class [name=label]").fill(label)
            page.keyboard.press("Enter")
            expect(page.locator("#class-list li")).to_have_count(count)
        page.locator("#class-list input").first.fill("财经")
        page.keyboard.press("Enter")
        expect(page.locator("#error")).to_contain_text("已存在")
        assert_chinese(page, "project")

        with fenlei.Project.open(tmp_path / "甲.project") as project:
            for row in project.next(60, wait=False):
                project.label(row.id, labels[row.text])
        page.get_by_role("link", name="标注", exact=True).click()
        page.locator("#choices button").first.click()
        expect(page.locator("#last")).to_contain_text("已保存")
        report = page.get_by_role("button", name="评估报告")
        expect(report).to_be_enabled(timeout=TRAINING)
        page.get_by_role("link", name="已标注").click()
        expect(page.locator("#listed")).to_contain_text("随机抽取")
        assert_chinese(page, "project")
        saved = downloaded(page, report, tmp_path)
    with opened(browser, saved.as_uri()) as page:
        expect(page.locator("main")).to_contain_text("标注项目的随机样本")
        assert not english_words(page.locator("main").inner_text(), "project svm bayes rocchio")
