"""The labelling page, in a real browser."""

import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from pages import MARKUP, upload
from serving import address_of

import fenlei

pytest.importorskip("fastapi")
expect = pytest.importorskip("playwright.sync_api").expect

CLASSES = ["体育", "财经", "科技"]
TRAINING = 120_000  # milliseconds; the first training may have to compile


@contextmanager
def labelling(*arguments, port=0):
    """Gives the server's process and its address. It is killed at the end, and must have printed no traceback."""
    command = [sys.executable, "-m", "fenlei", "label", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server, address_of(server)
        finally:
            server.kill()
            rest = server.communicate(timeout=20)[1]
    assert "Traceback" not in rest, rest


@pytest.fixture
def context(browser):
    """Its pages must raise no error, and make no element of a user's text."""
    with browser.new_context(locale="en-GB") as context:
        troubles = []
        context.on("weberror", lambda error: troubles.append(error.error))
        yield context
        assert not troubles
        assert all(page.locator("main img").count() == 0 for page in context.pages)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.project"


@pytest.fixture
def start(context, path, news):
    """`start(classes, labelled=0)` gives a page that shows its first row, and the server's process."""
    with ExitStack() as stack:

        def start(classes, labelled=0):
            pile = {f"{text}{MARKUP}": label for text, label in zip(*news(200), strict=True)}
            with fenlei.Project.create(path, list(pile), classes=classes) as project:
                for row in project.next(labelled):
                    project.label(row.id, pile[row.text])
            server, address = stack.enter_context(labelling("--project", path))
            page = context.new_page()
            page.goto(address)
            expect(page.locator("#row-text")).to_contain_text(MARKUP)
            return page, server

        yield start


def shown_id(page):
    return page.locator("#row-id").inner_text().split()[0].removeprefix("#")


def answer(page, *keys):
    """Press keys that end the row. Gives its id once the next one shows."""
    before = shown_id(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#row-id")).not_to_have_text(f"#{before}")
    return before


def saved(path):
    with fenlei.Project.open(path) as project:
        return {row.id: row.labels for row in project.labelled()}


def test_keys_label_skip_and_undo_and_a_reload_or_second_tab_loses_nothing(start, path, context):
    page, _ = start(CLASSES)
    first, second, skipped = (
        answer(page, "1"),
        answer(page, "Shift+Digit2", "Shift+Digit3", "Enter"),
        answer(page, "ArrowRight"),
    )
    assert saved(path) == {first: ["体育"], second: ["财经", "科技"]}
    current = shown_id(page)
    page.reload()
    expect(page.locator("#row-id")).to_have_text(f"#{current}")
    other = context.new_page()
    other.goto(page.url)
    expect(other.locator("#count")).to_have_text("2")
    expect(other.locator("#row-text")).to_be_visible()
    assert shown_id(other) not in (first, second, skipped, current)
    page.bring_to_front()
    for undone in skipped, second:
        answer(page, "ArrowLeft")
        assert shown_id(page) == undone
    assert saved(path) == {first: ["体育"]}
    page.get_by_label("Pick several labels").uncheck()
    page.keyboard.down("3")
    expect(page.locator("#row-id")).to_have_text(f"#{skipped}")
    page.keyboard.down("3")  # it is being held, which must not label the next row too
    page.keyboard.up("3")
    answer(page, "1")
    assert saved(path) == {first: ["体育"], second: ["科技"], skipped: ["体育"]}


def test_a_killed_server_keeps_what_it_confirmed_and_the_page_goes_on(start, path):
    page, server = start(CLASSES)
    confirmed = {answer(page, "2"): ["财经"] for _ in range(3)}
    waiting = shown_id(page)
    server.kill()
    server.wait()
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("#last")).to_have_text("That was not saved.")
    assert (shown_id(page), saved(path)) == (waiting, confirmed)
    with labelling("--project", path, port=re.search(r":(\d+)", page.url)[1]):
        expect(page.get_by_role("alert")).to_be_hidden()
        assert answer(page, "1") == waiting
    assert saved(path) == confirmed | {waiting: ["体育"]}


def test_hundreds_of_classes_are_typed_ahead_and_a_new_one_is_made(start, path):
    page, _ = start([f"topic_{number}" for number in range(300)])
    expect(page.locator("#choices button")).to_have_count(10)
    page.keyboard.type("top 27")
    expect(page.locator("#choices b").first).to_have_text("topic_27")
    first = answer(page, "ArrowDown", "Enter")
    page.keyboard.press("/")
    page.keyboard.type(MARKUP)
    second = answer(page, "Enter")
    assert saved(path) == {first: ["topic_127"], second: [MARKUP]}


def test_a_trained_project_suggests_estimates_is_corrected_and_downloads(start, path, tmp_path):
    page, _ = start(CLASSES, labelled=60)
    expect(page.locator("#accuracy")).to_have_text(re.compile(r"^\d+%\d+% – \d+%$"), timeout=TRAINING)
    expect(page.locator("#row-text mark").first).to_be_visible()
    expect(page.locator("#choices .first em")).to_contain_text("%")
    suggested = page.locator("#choices .first b").inner_text()
    accepted = answer(page, "Enter")
    assert saved(path)[accepted] == [suggested]
    page.get_by_label("Wanted precision").select_option("0.8")
    expect(page.locator("#coverage")).to_contain_text("%", timeout=TRAINING)

    page.get_by_placeholder("rare class").fill("芯片 算法")
    page.keyboard.press("Enter")
    expect(page.locator("#detour")).to_contain_text("芯片 算法")
    expect(page.locator("#row-text")).to_contain_text("芯片")
    found = answer(page, "3")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Labelled").click()
    expect(page.locator("#listed li").first).to_contain_text(f"#{found} · searched for")
    page.get_by_role("button", name="Change").first.click()
    expect(page.locator("#row-id")).to_have_text(f"#{found} · now: 科技")
    page.keyboard.press("1")
    expect(page.locator("#listed li").first.locator(".badge")).to_have_text("体育")

    page.get_by_role("link", name="Classes").click()
    page.locator("#class-list input").first.fill("运动")
    page.keyboard.press("Enter")
    expect(page.locator("#class-list input").first).to_have_attribute("title", "运动")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Merge into").last.focus()
    page.get_by_label("Merge into").last.select_option("财经")
    expect(page.locator("#class-list li")).to_have_count(2)

    page.get_by_role("button", name="中文").click()
    for button, name in (
        ("模型", "work.fenlei"),
        ("标注结果", "rows-labelled.parquet"),
        ("评估报告", "work-report.html"),
    ):
        with page.expect_download(timeout=TRAINING) as download:
            page.get_by_role("button", name=button).click()
        assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / name)
    assert set(fenlei.load(tmp_path / "work.fenlei").classes) == {"运动", "财经"}
    assert "准确率" in (tmp_path / "work-report.html").read_text("utf-8")


def test_a_question_about_a_file_is_answered_on_the_page(start):
    page, _ = start(["体育", "财经"])
    rows = [f"第{number}条消息说的是球赛,{number % 4 - 1}" for number in range(40)]
    page.locator('nav a[href="#data"]').click()
    page.locator("#file-options [name=kind]").select_option("labels")
    upload(page, {"old.csv": "\n".join(["text,label", *rows])})
    expect(page.locator("#outcome")).to_contain_text("What does the label -1 stand for?")
    expect(page.locator("#outcome")).not_to_contain_text("--")
    page.get_by_role("button", name="A class", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("old.csv is in.")
    assert '"-1"' in page.request.get(page.url.partition("#")[0] + "api/status").text()


def test_a_file_is_dropped_on_an_empty_project_and_classes_come_from_its_groups(context, path, news):
    with labelling("--project", path) as (_, address):
        page = context.new_page()
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(address)
        expect(page.locator("#drop")).to_be_visible()
        dropped = page.evaluate_handle(
            "text => { const data = new DataTransfer(); data.items.add(new File([text], '新闻.csv')); return data }",
            "\n".join(["内容", *news(90, noise=0)[0]]),
        )
        page.dispatch_event("main", "drop", {"dataTransfer": dropped})
        page.get_by_role("link", name="look at the groups").click()
        page.get_by_placeholder("How many?").fill("3")
        page.get_by_role("button", name="Find groups").click()
        expect(page.locator("#group-list > li")).to_have_count(3, timeout=TRAINING)
        page.locator("#group-list input").first.fill("甲")
        page.get_by_role("button", name="Add as a class").first.click()
        expect(page.locator("#class-list li")).to_have_count(1)
        for view in "Data", "Classes", "Labelled", "Labelling":
            page.get_by_role("link", name=view, exact=True).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.locator("#choices button").dblclick(delay=100)  # which must not label the next row too
        expect(page.locator("#count")).to_have_text("1")
    assert list(saved(path).values()) == [["甲"]]


def held_calls(page, name):
    """The page's calls of this name wait, in the list that is returned, until the test lets them go on."""
    held = []
    page.route(f"**/api/{name}", lambda route: held.append(route))
    return held


def let_go(page, held, number=0):
    deadline = time.monotonic() + 30
    while len(held) <= number:
        assert time.monotonic() < deadline, "the page made no such call"
        page.wait_for_timeout(10)
    with page.expect_request_finished(lambda request: request == held[number].request):
        held[number].continue_()
    page.evaluate("fetch('api/status')")  # by its answer, the page has dealt with the earlier one


def refuse_a_renaming(page):
    page.locator("#class-list input").first.fill("财经")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("already")


def test_a_refusal_outlasts_rows_that_come_in_the_background(start, path):
    page, _ = start(CLASSES)
    held = held_calls(page, "next")
    with page.expect_request("**/api/next"):
        page.reload()
    page.get_by_role("link", name="Classes", exact=True).click()
    refuse_a_renaming(page)
    asked_before = len(held)
    with fenlei.Project.open(path) as project:
        project.add_class("教育")  # the page still has no row, so a new status makes it ask again
    for number in asked_before, 0:
        let_go(page, held, number)
        expect(page.locator("#error")).to_contain_text("already")


def test_a_refusal_outlasts_an_earlier_call_and_goes_with_a_later_one(start):
    page, _ = start(CLASSES)
    page.get_by_role("link", name="Classes", exact=True).click()
    held = held_calls(page, "discover")
    page.locator("#discover").click()
    refuse_a_renaming(page)
    let_go(page, held)
    expect(page.locator("#discover")).to_be_enabled()
    expect(page.locator("#error")).to_contain_text("already")
    page.locator("#new-class [name=label]").fill("教育")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_be_hidden()


def test_what_is_typed_is_kept_while_a_class_is_added_and_if_it_is_refused(start):
    page, _ = start(CLASSES)
    page.get_by_role("link", name="Classes", exact=True).click()
    name, held = page.locator("#new-class [name=label]"), held_calls(page, "classes")
    name.fill("教育")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("体育")
    let_go(page, held)
    expect(page.locator("#class-list li")).to_have_count(4)
    expect(name).to_have_value("体育")
    page.unroute("**/api/classes")
    name.fill(" ")
    page.locator("#new-class [name=value]").fill("足球 比赛")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_be_visible()
    expect(page.locator("#new-class [name=value]")).to_have_value("足球 比赛")
