import gzip
import json
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from io import BytesIO
from itertools import groupby
from threading import Event
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from serving import APPLES, serving

import fenlei
from fenlei.decision.calibration import SigmoidCalibration
from fenlei.search import build_index

pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")

TEXTS = ["球队赢得了联赛冠军", "银行利率上涨", "", "手机芯片🍎算法"]
ROWS = [
    {"城市": city, "年龄": age, "label": "甲" if age < 40 else "乙"}
    for city in ("北京", "上海")
    for age in range(20, 60, 2)
]
NEWS = "/api/models/news/classify"
SEARCH = "/api/indexes/pages/search"


def cut(model, **cuts):
    values = np.array([cuts.get(name, 0.99) for name in model.classes], float)
    return replace(model, decision=replace(model.decision, cuts=values))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, news):
    folder = tmp_path_factory.mktemp("served")
    texts, labels = news()
    fenlei.train(texts, labels).save(folder / "news.fenlei")
    fenlei.train(ROWS, method="bayes").save(folder / "table.fenlei")
    numbers = {"体育": "G8", "财经": "F83", "科技": "TP3"}
    fenlei.train(texts, [numbers[label] for label in labels], taxonomy="clc").save(folder / "clc.fenlei")
    fenlei.train(["猫它", "它猫", "它"] * 9, ["宠物", "宠物", "其他"] * 9, method="id3").save(folder / "tree.fenlei")
    build_index(APPLES).save(folder / "pages.index")

    # A model whose scores for any text are A 0.3 and B 0.6, with thresholds of 0.2 and 0.8.
    model = cut(fenlei.train(["甲乙", "甲", "乙"], [["A", "B"], ["A"], ["B"]], method="svm"), A=0.2, B=0.8)
    model = replace(model, decision=replace(model.decision, calibration=SigmoidCalibration((0.0, 0.0, 0.0, 1.0, 0.0))))
    model.scorer.blocks[:] = 0
    model.scorer.blocks[0, -1, :2] = np.log([0.3 / 0.7, 0.6 / 0.4])
    model.save(folder / "cuts.fenlei")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with serving(*sorted(folder.iterdir())) as address:
        yield address


@pytest.fixture(scope="module")
def http(address):
    with httpx.Client(base_url=address, trust_env=False) as client:
        yield client


@pytest.fixture
def annif(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda address: pytest.importorskip("annif_client").AnnifClient(api_base=f"{address}v1/")


@pytest.mark.parametrize("name", ["news", "table", "clc"])
def test_a_long_list_is_answered_as_a_short_one(http, name):
    odd = [{"id": "甲\ud800", "text": "球队\udc00", "城市": "\ud800", "年龄": 30}]
    rows = odd + [{"id": str(at), "text": text, "城市": "广州", "年龄": None} for at, text in enumerate(TEXTS)]

    def answers(records):
        headers = {"Content-Type": "application/json"}
        reply = http.post(f"/api/models/{name}/classify", content=json.dumps({"records": records}), headers=headers)
        return [answer | {"id": None} for answer in reply.json()["predictions"]]

    assert answers(rows * 20) == answers(rows) * 20


def test_the_command_line_python_and_http_agree(http, folder, cli, write_jsonl, tmp_path):
    cli("predict", folder / "news.fenlei", write_jsonl("new.jsonl", text=TEXTS), "-o", "out.jsonl")
    written = (tmp_path / "out.jsonl").read_text("utf-8")
    expected = [json.loads(line) for line in written.splitlines()]
    assert [row["predicted"] for row in expected] == ["体育", "财经", None, "科技"]
    assert [answer.to_json() for answer in fenlei.load(folder / "news.fenlei").predict(TEXTS)] == expected
    assert http.post(NEWS, json={"texts": TEXTS}).json() == {"predictions": expected}
    assert http.post(NEWS, json={"records": [{"text": text} for text in TEXTS]}).json() == {"predictions": expected}
    assert http.post(NEWS, json={"text": TEXTS[0]}).json() == expected[0]
    assert (
        http.post(f"{NEWS}-file", files={"file": ("new.jsonl", (tmp_path / "new.jsonl").read_bytes())}).text == written
    )

    found = json.loads(
        cli("search", folder / "pages.index", "苹果", "--relevant", 1, "--irrelevant", 7, "--json").stdout
    )
    assert len(found["hits"]) == 10
    assert fenlei.load(folder / "pages.index").search("苹果", relevant=["1"], irrelevant=["7"]).to_json() == found
    assert http.post(SEARCH, json={"query": "苹果", "relevant": ["1"], "irrelevant": [7]}).json() == found


def test_thresholds_hold_after_reloading_and_over_http(http, address, annif):
    answer = http.post("/api/models/cuts/classify", json={"text": "甲乙"}).json()
    shares = {candidate["label"]: candidate["probability"] for candidate in answer["candidates"]}
    assert shares == pytest.approx({"A": 0.3, "B": 0.6}, abs=0.01)
    assert answer["predicted"] == ["A"]
    assert [result["label"] for result in annif(address).suggest("cuts", "甲乙")] == ["A"]
    ranked = annif(address).suggest("cuts", "甲乙", limit=5)
    assert [(result["label"], result["predicted"]) for result in ranked] == [("B", False), ("A", True)]


def test_annif_tells_a_best_guess_from_an_accepted_answer(news, tmp_path):
    texts, labels = news(300, noise=0.6)
    model = cut(fenlei.train(texts, labels), **dict.fromkeys(labels, 0.7))
    model.save(tmp_path / "router.fenlei")
    with serving(tmp_path / "router.fenlei") as address:
        batch = {"documents": [{"text": text} for text in news(60, seed=1, noise=0.6)[0]]}
        found = httpx.post(f"{address}v1/projects/router/suggest-batch", json=batch, trust_env=False).json()
    expected = model.predict([document["text"] for document in batch["documents"]])
    assert {answer.status for answer in expected} == {"accepted", "review"}
    assert [[(one["label"], one["status"]) for one in row["results"]] for row in found] == [
        [(answer.predicted, answer.status)] for answer in expected
    ]


def test_records_are_classified_and_deciding_words_are_placed(http):
    answer = http.post("/api/models/table/classify", json={"record": {"城市": "拉萨", "年龄": 25, "id": "x"}}).json()
    assert (answer["id"], answer["predicted"]) == ("x", "甲")
    assert "拉萨" in answer["problem"]
    described = {model["name"]: model for model in http.get("/api/models").json()["models"]}
    assert described["table"]["categories"] == {"城市": ["上海", "北京"]}
    text = "🍎，足球，🍎"
    marks = http.post(NEWS, json={"text": text, "explain": True}).json()["marks"]
    assert [text[start:end] for start, end in marks["text"]] == ["足球"]
    stump = http.post("/api/models/tree/classify", json={"text": "，猫，", "explain": True}).json()
    assert stump["marks"] == {"text": [[1, 2]]}
    assert http.post(NEWS, json={"texts": []}).json() == {"predictions": []}


def test_annifs_client_works_unchanged(address, annif):
    client = annif(address)
    assert client.api_info["version"] == fenlei.__version__
    assert {project["project_id"] for project in client.projects} == {"news", "table", "clc", "cuts", "tree"}
    project = client.get_project("news")
    assert (project["language"], project["backend"]) == ("zh", {"backend_id": "svm"})
    results = client.suggest("news", TEXTS[0])
    assert [len(results), results[0]["label"], unquote(results[0]["uri"])] == [3, "体育", "urn:fenlei:class:体育"]
    assert client.suggest("news", TEXTS[0], limit=1) == client.suggest("news", TEXTS[0], threshold=0.5) == results[:1]
    assert client.suggest("news", "") == []
    assert client.suggest("clc", TEXTS[0])[0]["notation"] == "G8"
    batch = client.suggest_batch("news", [{"text": TEXTS[0], "document_id": "a"}, {"text": "。"}], limit=2)
    assert batch == [{"results": results[:2], "document_id": "a"}, {"results": [], "document_id": None}]
    with pytest.raises(ValueError, match="No model is named 'pages'"):
        client.suggest("pages", "苹果")


def test_a_limit_of_zero_gives_no_suggestions_as_in_annif(http):
    assert http.post("/v1/projects/news/suggest", data={"text": TEXTS[0], "limit": 0}).json() == {"results": []}
    batch = http.post("/v1/projects/cuts/suggest-batch?limit=0", json={"documents": [{"text": "甲乙"}]})
    assert batch.json() == [{"results": [], "document_id": None}]


def test_a_whole_book_can_be_sent_to_suggest(http, address, annif):
    assert annif(address).suggest("news", "足球比赛" * 30_000)[0]["label"] == "体育"
    multipart = http.post("/v1/projects/news/suggest", files={"text": (None, "股票上涨" * 200_000)})
    assert multipart.json()["results"][0]["label"] == "财经"


def upload(name, content, **form):
    return {"files": {"file": (name, content)}, "data": form}


def raw(content):
    return {"content": content, "headers": {"content-type": "application/json"}}


BAD_REQUESTS = [
    (NEWS, raw(b'{"text": '), 400, "not JSON"),
    (NEWS, raw(b"\xff\xfe\x00"), 400, "pars"),
    (NEWS, raw(b"[" * 100_000), 400, "pars"),
    (NEWS, {"content": b'{"text": "a"}'}, 415, "Content-Type"),
    (NEWS, {}, 400, "body"),
    (NEWS, {"json": {}}, 400, "exactly one"),
    (NEWS, {"json": {"text": "a", "texts": ["b"]}}, 400, "exactly one"),
    (NEWS, {"json": {"text": 5}}, 400, "text: "),
    (NEWS, {"json": {"txt": "a"}}, 400, "'txt' is not one of: text"),
    (NEWS, {"json": {"text": "a", "top": 0}}, 400, "top: "),
    (NEWS, {"json": {"record": {}}}, 400, "reads: text"),
    (NEWS, {"json": {"texts": [""] * 10_001}}, 400, "at most 10000"),
    (NEWS, {"json": {"records": [{str(row): 1} for row in range(2000)]}}, 400, "cells"),
    (NEWS, {"json": {"record": dict.fromkeys(range(6000), 1)}}, 400, "6,000 columns"),
    (NEWS, raw(b" " * (11 << 20)), 413, "10 MB"),
    (NEWS, raw([b" " * (1 << 20)] * 11), 413, "10 MB"),
    ("/api/models/table/classify", {"json": {"record": {"城市": "北京", "年龄": "很大"}}}, 400, "很大"),
    ("/api/models/table/classify", {"json": {"text": "北京"}}, 400, "年龄"),
    ("/api/models/pages/classify", {"json": {"text": "a"}}, 404, "news"),
    (f"{NEWS}-file", upload("a.exe", b"MZ"), 400, "a.exe: cannot read"),
    (f"{NEWS}-file", upload("../投诉.jsonl", b"{"), 400, "^投诉.jsonl"),
    (f"{NEWS}-file", upload("a.jsonl", b""), 400, "^a.jsonl"),
    (f"{NEWS}-file", upload("a.jsonl", b"{}", output="../a.csv"), 400, "Cannot write"),
    (f"{NEWS}-file", upload("a.csv.gz", b"not packed"), 400, "a.csv.gz"),
    (f"{NEWS}-file", upload("a.csv.gz", gzip.compress(bytes(1 << 20)) * 101), 413, "100 MB"),
    (SEARCH, {"json": {"query": "苹果", "relevant": ["99"]}}, 400, "'99'"),
    (SEARCH, raw(rb'{"query": "a", "relevant": ["\ud800"]}'), 400, "d800|relevant"),
    (SEARCH, raw(b'{"query": "a", "beta": NaN}'), 400, "beta"),
    (SEARCH, {"json": {"query": "苹果", "top": 10**30}}, 400, "top: "),
    ("/api/indexes/pages/marked", {"json": {}}, 400, "nothing to save"),
    ("/v1/projects/news/suggest", {"data": {"limit": 3}}, 400, "text: "),
    ("/v1/projects/news/suggest", {"data": {"text": "a", "threshold": 2}}, 400, "threshold: "),
    ("/v1/projects/news/suggest-batch", {"json": {"documents": [{}]}}, 400, "documents.0.text"),
    (NEWS, {"json": {"text": "a"}, "headers": {"host": "other.test"}}, 400, "Host"),
    (NEWS, {"json": {"text": "a"}, "headers": {"host": "127.0.0.1.other.test:80"}}, 400, "Host"),
    (NEWS, {"json": {"text": "a"}, "headers": {"sec-fetch-site": "cross-site"}}, 403, "another site"),
]


@pytest.mark.parametrize(("path", "sent", "status", "why"), BAD_REQUESTS, ids=lambda value: str(value)[:30])
def test_a_bad_request_is_told_why_and_the_server_goes_on(http, path, sent, status, why):
    response = http.post(path, **sent)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert re.search(why, response.json()["detail"])
    assert "fenlei-" not in response.text  # the temporary folder
    assert http.post(NEWS, json={"text": TEXTS[0]}).json()["predicted"] == "体育"


def test_odd_but_valid_json_is_answered(http):
    for body in rb'{"text": "\ud800\u0000"}', rb'{"record": {"text": NaN, "id": "\ud800", "\udfff": 1e999}}':
        assert http.post(NEWS, **raw(body)).status_code in (200, 400)


def test_no_request_names_a_file_on_the_server(http, write_jsonl):
    path = str(write_jsonl("secret.jsonl", text=TEXTS[:2]))
    assert http.post(NEWS, json={"text": path}).json()["status"] == "no-evidence"
    assert http.get("/static/%2e%2e/app.py").status_code == 404
    response = http.post(f"{NEWS}-file", **upload(path, '{"text": "股票"}'.encode()))
    assert response.json()["predicted"] == "财经"
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''secret-classified.jsonl"


def test_a_table_comes_back_with_its_columns_and_the_answers(http):
    table = "编号,留言,备注\n007,球队赢得了联赛冠军,=1+1\n008,银行利率上涨,\n".encode("gbk")
    response = http.post(f"{NEWS}-file", **upload("留言.CSV", table, text="留言", encoding="gbk", output="xlsx"))
    assert json.loads(response.headers["x-fenlei-counts"]) == {"accepted": 0, "review": 2, "no-evidence": 0}
    sheet = pytest.importorskip("openpyxl").load_workbook(BytesIO(response.content)).active
    assert [row[:4] for row in sheet.values][:2] == [
        ("编号", "留言", "备注", "predicted"),
        ("007", TEXTS[0], "=1+1", "体育"),
    ]
    again = http.post(f"{NEWS}-file", **upload("留言.xlsx", response.content, text="留言"))
    assert unquote(again.headers["content-disposition"]).endswith("留言-classified.xlsx")


def test_a_document_is_named_as_it_was_sent(http):
    def classified(output):
        return http.post(f"{NEWS}-file", **upload("a.html", f"<p>{TEXTS[0]}</p>".encode(), output=output))

    assert classified("").text.splitlines()[1].startswith(f"a.html,{TEXTS[0]},体育")
    assert classified("jsonl").json()["id"] == "a.html"


def test_loopback_names_are_accepted_and_the_api_is_described(http):
    for host in "localhost:1", "LOCALHOST", "[::1]:8000":
        assert http.get("/health", headers={"host": host}).json()["status"] == "ok"
    assert "/api/models/{name}/classify" in http.get("/openapi.json").json()["paths"]


def test_another_address_needs_a_token_and_is_not_bound_without_one(folder, monkeypatch):
    from fenlei.server import running

    monkeypatch.setattr(running, "_bound", lambda *place: pytest.fail(f"it went on to bind {place}"))
    for host in "0.0.0.0", "::", "", "192.0.2.1", "localhost.test":
        with pytest.raises(fenlei.InputError, match="needs a token"):
            running.serve([folder / "news.fenlei"], host, token="")


def test_with_a_token_every_request_carries_it(folder, annif):
    with serving(folder / "news.fenlei", FENLEI_TOKEN="s3cret") as address:
        with httpx.Client(base_url=address, trust_env=False) as http:
            for offered in "", "Bearer s3cre", "Basic !", "s3cret", "Bearer é":
                assert http.get("/", headers={"authorization": offered.encode()}).status_code == 401
            assert http.get("/health", headers={"authorization": "Bearer s3cret", "host": "office.test"}).is_success
        assert annif(address.replace("//", "//anyone:s3cret@")).suggest("news", TEXTS[0])[0]["label"] == "体育"


def test_a_port_in_use_is_told(folder, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("serve", folder / "news.fenlei", "--port", taken.getsockname()[1], status=2).stderr


def test_32_clients_never_fail_while_the_model_is_replaced_and_damaged(folder, news, tmp_path, annif):
    path, (texts, labels), stop = tmp_path / "news.fenlei", news(), Event()
    path.write_bytes((folder / "news.fenlei").read_bytes())
    uris = fenlei.train(texts, [f"http://classes.test/{label}" for label in labels])

    def ask(client):
        client.request("POST", NEWS, json.dumps({"text": TEXTS[0]}), {"Content-Type": "application/json"})
        return json.load(client.getresponse())["predicted"]

    def keep_asking(address):
        with closing(HTTPConnection(urlsplit(address).netloc, timeout=30)) as client:
            answers = [ask(client)]
            while not stop.wait(0.02):
                answers.append(ask(client))
            return [*answers, ask(client)]

    with serving(path) as address, ThreadPoolExecutor(32) as pool, httpx.Client(trust_env=False) as http:

        def until(damaged):
            deadline = time.monotonic() + 30
            while bool(problem := http.get(f"{address}health").json()["files"]["news"]["problem"]) != damaged:
                assert time.monotonic() < deadline
                time.sleep(0.02)
            return problem

        clients = [pool.submit(keep_asking, address) for _ in range(32)]
        try:
            path.write_bytes(path.read_bytes()[:-100])
            assert until(damaged=True).startswith("news.fenlei is damaged")
            assert annif(address).suggest("news", TEXTS[0])[0]["label"] == "体育"
            path.unlink()
            uris.save(path)
            until(damaged=False)
            build_index(APPLES).save(path)
            assert "not a model" in until(damaged=True)
            assert annif(address).suggest("news", TEXTS[0])[0]["uri"] == "http://classes.test/体育"
        finally:
            stop.set()
        for client in clients:
            assert [label for label, _ in groupby(client.result())] == ["体育", "http://classes.test/体育"]


def test_no_request_waits_for_the_compiler(folder):
    script = """
import asyncio, sys, httpx, numba
from fenlei.server import create_app
def loaded():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("fenlei.kernels")]
    kernels = [item for module in modules for item in vars(module).values() if numba.extending.is_jitted(item)]
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}
http = httpx.AsyncClient(transport=httpx.ASGITransport(create_app([sys.argv[1]])), base_url="http://127.0.0.1")
before = loaded()
for body in eval(sys.argv[3]):
    asyncio.run(http.post(sys.argv[2], json=body)).raise_for_status()
assert loaded() == before, loaded() - before
"""
    texts = [{"text": "足球"}, {"texts": TEXTS, "explain": True}, {"records": [{"text": "足球"}, {"text": None}]}]
    for name, path, bodies in (
        ("clc.fenlei", "/api/models/clc/classify", texts),
        ("table.fenlei", "/api/models/table/classify", [{"records": ROWS, "explain": True}]),
        ("pages.index", SEARCH, [{"query": "苹果 macs"}, {"query": "苹果", "irrelevant": ["7", "8"], "top": 500}]),
    ):
        subprocess.run([sys.executable, "-c", script, folder / name, path, ascii(bodies)], check=True)
