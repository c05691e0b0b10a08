"""What the pages that classify a text or a file tell and ask, in a real browser."""

import random

import pytest
from pages import MARKUP, downloaded, opened, upload, workbook
from serving import serving

import fenlei

pytest.importorskip("fastapi")
expect = pytest.importorskip("playwright.sync_api").expect

LOANS = [{"金额": amount, "label": "大额" if amount > 5000 else "小额"} for amount in range(10, 20_000, 250)]
TOPICS = {"体育": "足球", "财经": "股票", "科技": "芯片"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, news):
    folder = tmp_path_factory.mktemp("models")
    fenlei.train(*news(), keep_examples=True).save(folder / "news.fenlei")
    for name in "loans", "retrained":
        fenlei.train(LOANS, method="cart").save(folder / f"{name}.fenlei")
    chance = random.Random(0)
    labels = [chance.sample(sorted(TOPICS), chance.randint(1, 2)) for _ in range(120)]
    texts = [" ".join([*map(TOPICS.get, own), f"note{number}x"]) for number, own in enumerate(labels)]
    fenlei.train(texts, labels).save(folder / "topics.fenlei")
    return folder


@pytest.fixture(scope="module")
def address(browser, folder):
    with serving(*sorted(folder.iterdir())) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with opened(browser, address) as page:
        page.locator("#model").select_option("news")
        yield page


def classify(page, **fields):
    for name, value in fields.items():
        page.locator("#record").get_by_label(name, exact=True).fill(value)
    page.keyboard.press("Control+Enter")


def test_each_dropped_file_gets_an_answer_with_what_was_read_and_noticed(page, tmp_path):
    book = workbook(一月=[["月报"], ["id", "text"], ["a", "足球比赛"]], 说明=[["填表人", "电话"], ["甲", "1"]])
    page.get_by_role("link", name="Classify a file").click()
    upload(page, {"月报.xlsx": book, "b.csv": "id,text,note\n1,股票上涨,=1+1\n2,芯片\n3,足球,x\n"})
    first, second = page.locator("#outcome article").all()
    expect(first).to_contain_text("Columns read from the sheet 一月: text (text), id (id)")
    expect(first.locator(".notice")).to_contain_text(["above the header", "月报.xlsx: read 一月 and not 说明."])
    expect(second.locator(".notice")).to_contain_text(["problem: 1", "b.csv, row 2", "apostrophe"])
    expect(first).not_to_contain_text("apostrophe")
    assert "'=1+1" in downloaded(page, second.get_by_role("link"), tmp_path).read_text("utf-8")
    assert downloaded(page, first.get_by_role("link"), tmp_path).name == "月报-classified.xlsx"
    page.get_by_role("button", name="中文").click()
    expect(first).to_contain_text("从工作表“一月”读取的列：text（文本）、id（编号）")
    expect(second).to_contain_text("已在开头加上单引号")

    first.get_by_text("换一种方式读取").click()
    first.get_by_label("工作表").fill("说明")
    first.get_by_role("button", name="按此重新读取").click()
    expect(first).to_contain_text("文本在哪些列？")
    first.get_by_label("填表人").check()
    first.get_by_role("button", name="按此重新读取").click()
    expect(first).to_contain_text("从工作表“说明”读取的列：填表人（文本）")


def test_a_file_on_other_subjects_is_said_to_have_drifted(page, news):
    page.get_by_role("link", name="Classify a file").click()
    texts = [f"{text[:2]}，春眠不觉晓，处处闻啼鸟，夜来风雨声" for text in news(200, seed=3)[0]]
    upload(page, {"poems.csv": "\n".join(["text", *texts])})
    expect(page.locator("#outcome .notice")).to_contain_text(["validated on", "unlike the training rows"])
    expect(page.locator("#model-news")).to_contain_text("answered lately")


def test_an_amount_with_two_readings_is_asked_about(page):
    page.locator("#model").select_option("loans")
    for reading, label in ("15024", "大额"), ("15.024", "小额"):
        classify(page, 金额="15,024")
        expect(page.locator("#answer strong")).to_have_text("Which number does 15,024 stand for?")
        page.get_by_role("button", name=reading, exact=True).click()
        expect(page.locator("#verdict strong")).to_have_text(label)
        page.get_by_label("金额").clear()
    page.get_by_role("link", name="Classify a file").click()
    upload(page, {"a.csv": 'id,金额\na,"15,024"\n'})
    page.locator("#outcome").get_by_role("button", name="15024").click()
    expect(page.locator("#outcome .badge")).to_have_text("Accepted 1")


def test_a_retrained_model_brings_its_columns_and_classes_and_keeps_what_was_typed(page, folder):
    page.locator("#model").select_option("retrained")
    upload(page, {"a.csv": "id,金额,期限\na,9000,3\n"})
    expect(page.locator("#outcome .badge")).to_have_count(1)
    classify(page, 金额="9000")
    expect(page.locator("#verdict strong")).to_have_text("大额")
    rows = [row | {"期限": 3} for row in LOANS] + [row | {"期限": 30, "label": MARKUP} for row in LOANS]
    fenlei.train(rows, method="cart", number="期限").save(folder / "retrained.fenlei")
    expect(page.locator("#about-model")).to_contain_text("3 classes")
    expect(page.locator("#verdict")).to_have_count(0)
    expect(page.get_by_label("金额")).to_have_value("9000")
    classify(page, 期限="30")
    expect(page.locator("#verdict strong")).to_have_text(MARKUP)
    page.get_by_role("link", name="Classify a file").click()
    expect(page.locator("#outcome")).to_contain_text("before the model was retrained")
    page.get_by_role("button", name="Classify again").click()
    expect(page.locator("#outcome")).to_contain_text("期限 (number)")


def test_similar_rows_have_their_titles(page, folder):
    nearest = fenlei.load(folder / "news.fenlei").predict(["足球比赛"], explain=True)[0].explanation["neighbours"]
    classify(page, Text="足球比赛")
    expect(page.locator(".neighbours li")).to_contain_text([row["title"] for row in nearest])


def test_an_answer_goes_when_its_text_changes(page):
    classify(page, Text="足球比赛")
    expect(page.locator(".neighbours li").first).to_contain_text("体育")
    page.keyboard.type("!")
    expect(page.locator("#answer")).to_have_text("The answer will appear here.")


def test_each_of_several_labels_is_explained(page):
    page.locator("#model").select_option("topics")
    classify(page, Text="足球 股票")
    expect(page.locator("#verdict strong")).to_have_count(2)
    for label, other in ("体育", "财经"), ("财经", "体育"):
        words = page.locator(f'h2:text-is("Deciding words for {label}") + div mark')
        expect(words.filter(has_text=TOPICS[label])).to_have_count(1)
        expect(words.filter(has_text=TOPICS[other])).to_have_count(0)
