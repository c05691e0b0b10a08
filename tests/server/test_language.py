"""The language of the server's answers."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from string import Formatter

import catalogue
import pytest
from english_words import english_words
from serving import APPLES

import fenlei
from fenlei.search import build_index

pytest.importorskip("fastapi")
pytest.importorskip("httpx")

import httpx
from starlette.testclient import TestClient

from fenlei.server import create_app
from fenlei.server.guard import MAX_BYTES

ADDRESS = "http://127.0.0.1"
CLASSIFY = "/api/models/新闻/classify"
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
JSON = {"Content-Type": "application/json"}
FIELDS = "text texts record records top explain decimal date order body output labels documents limit str"


@pytest.fixture(scope="module")
def paths(tmp_path_factory, news):
    folder = tmp_path_factory.mktemp("served")
    fenlei.train(*news(60), method="bayes").save(folder / "新闻.fenlei")
    build_index(APPLES).save(folder / "苹果.index")
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def app(paths):
    return create_app(paths)


@pytest.fixture(scope="module")
def http(app):
    return TestClient(app, ADDRESS)


@pytest.mark.parametrize(
    ("browser", "system", "forced", "switch", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "en", "", "", "zh"),
        ("en-GB,zh", "zh_CN", "", "", "en"),
        ("en;q=0.4, fr, ZH-Hant-TW; q=0.6", "en", "", "", "zh"),
        ("zh;q=0,en;q=0.1", "zh_CN", "", "", "en"),
        ("zh;q=much,en;q=0.1", "zh_CN", "", "", "en"),
        ("fr,*", "zh_CN", "", "", "zh"),
        ("zha", "en", "", "", "en"),
        ("", "zh_CN", "", "", "zh"),
        ("en", "en", "zh", "", "zh"),
        ("zh", "zh_CN", "en", "", "en"),
        ("en", "en", "en", "zh", "zh"),
        ("zh", "en", "", "fr", "zh"),
    ],
)
def test_which_language_is_spoken(http, monkeypatch, browser, system, forced, switch, language):
    monkeypatch.setenv("LANGUAGE", system)
    monkeypatch.setenv("FENLEI_LANGUAGE", forced)
    answer = http.get("/nowhere", headers={"Accept-Language": browser, "X-Fenlei-Language": switch})
    assert answer.json()["title"] == {"en": "Not Found", "zh": "未找到"}[language]
    assert answer.headers["Content-Language"] == language
    assert answer.headers["Vary"] == "Accept-Language, X-Fenlei-Language"


@pytest.mark.parametrize(
    ("status", "path", "parts"),
    [
        (404, "/nowhere", {}),
        (404, "/api/models/别的/classify", {"json": {"text": "足球"}}),
        (404, "/v1/projects/别的/suggest", {"data": {"text": "足球"}}),
        (405, "/health", {}),
        (405, "/static/page.js", {}),
        (413, CLASSIFY, {"content": b" " * (MAX_BYTES + 1)}),
        (415, CLASSIFY, {"content": "足球"}),
        (403, CLASSIFY, {"headers": {"Sec-Fetch-Site": "cross-site"}}),
        (400, CLASSIFY, {"headers": {"Host": "office.test"}}),
        (400, CLASSIFY, {"content": "{", "headers": JSON}),
        (400, CLASSIFY, {"headers": JSON}),
        (400, CLASSIFY, {"json": {}}),
        (400, CLASSIFY, {"json": []}),
        (400, CLASSIFY, {"json": {"文本": "足球"}}),
        (400, CLASSIFY, {"json": {"text": 1, "texts": 1, "top": 0, "explain": "也许"}}),
        (400, f"{CLASSIFY}-file", {"content": "坏", "headers": {"Content-Type": "multipart/form-data"}}),
        (400, "/api/indexes/苹果/marked", {"json": {"output": "表", "labels": ["甲"]}}),
        (400, "/v1/projects/新闻/suggest", {"data": {"limit": "多"}}),
        (400, "/v1/projects/新闻/suggest-batch", {"json": {"documents": [{}]}}),
    ],
)
def test_an_error_is_chinese_and_keeps_its_shape(http, status, path, parts):
    english = http.post(path, **parts).json()
    chinese = http.post(path, **parts | {"headers": parts.get("headers", {}) | CHINESE}).json()
    assert english["status"] == status
    assert chinese | {"title": "", "detail": ""} == english | {"title": "", "detail": ""}
    assert not english_words(f"{chinese['title']} {chinese['detail']}", FIELDS)
    assert not re.search("[。，：]", english["detail"])


def test_the_token_is_asked_for_in_chinese(paths):
    answer = TestClient(create_app(paths[:1], token="secret"), ADDRESS).get("/", headers=CHINESE)
    assert (answer.status_code, answer.headers["Content-Language"]) == (401, "zh")
    assert not english_words(answer.json()["detail"])


def test_requests_at_the_same_time_keep_their_own_languages(app):
    """The file is read and classified on pools of threads, which write the column `problem`."""
    files = {"file": ("甲.csv", "id,text,note\n1,股票上涨,x\n2,芯片\n3,足球,x\n")}

    async def ask(languages):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=ADDRESS) as client:
            calls = (
                client.post(f"{CLASSIFY}-file", files=files, data={"output": "jsonl"}, headers={"Accept-Language": own})
                for own in languages
            )
            return await asyncio.gather(*calls)

    with ThreadPoolExecutor(1) as pool:  # a browser's test may have left an event loop running on this thread
        answers = pool.submit(asyncio.run, ask(["zh", "en"] * 8)).result()
    problems = [json.loads(answer.text.splitlines()[1])["problem"] for answer in answers]
    assert problems == problems[:2] * 8
    assert not english_words(problems[0])
    assert problems[1].isascii()


def test_why_a_file_was_not_reloaded_is_told_to_each_in_their_language(paths, tmp_path):
    (path := tmp_path / "新闻.fenlei").write_bytes(paths[0].read_bytes())
    app = create_app([path], report=lambda line: None)
    path.unlink()
    app.state.registry.refresh()
    http = TestClient(app, ADDRESS)
    assert http.get("/health").json()["files"]["新闻"]["problem"] == "Cannot load 新闻.fenlei: no such file or folder."
    assert not english_words(http.get("/health", headers=CHINESE).json()["files"]["新闻"]["problem"])


def test_the_api_describes_itself_in_either_language(http):
    prose = re.compile(r'"(?:summary|description)": (".*")')
    chinese, english = (
        json.dumps(http.get("/openapi.json", headers=headers).json(), indent=0, ensure_ascii=False)
        for headers in (CHINESE, {})
    )
    assert prose.sub("", chinese) == prose.sub("", english)
    assert len(prose.findall(chinese)) > 80
    assert all(re.search("[一-鿿]", text) for text in prose.findall(chinese))
    assert all(text.isascii() for text in prose.findall(english))


def test_a_page_gets_every_translation_in_a_form_that_it_can_fill_in(http):
    assert http.get("/catalogue.json").json() == {"language": "en", "messages": {}}
    messages = http.get("/catalogue.json", headers=CHINESE).json()["messages"]
    for _, templates in catalogue.page_templates():
        fields = [field for field in Formatter().parse(messages[templates[0]]) if field[1]]
        assert all(spec in ("", ",") and not conversion for _, _, spec, conversion in fields)


def test_an_unexpected_error_is_told_in_the_reader_s_language_without_its_cause(app, monkeypatch):
    monkeypatch.setattr(fenlei.Model, "predict", lambda *arguments, **options: {}["/srv/secret"])
    http = TestClient(app, ADDRESS, raise_server_exceptions=False)
    chinese, english = (http.post(CLASSIFY, json={"text": "足球"}, headers=headers) for headers in (CHINESE, {}))
    assert (chinese.status_code, chinese.headers["Content-Type"]) == (500, "application/problem+json")
    assert (chinese.json()["title"], chinese.headers["Content-Language"]) == ("服务器内部错误", "zh")
    assert chinese.json()["detail"].startswith("服务器遇到意外错误")
    assert english.json()["title"] == "Internal Server Error"
    assert "secret" not in chinese.text + english.text
