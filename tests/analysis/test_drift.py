import json

import numpy as np
import pytest

import fenlei
from fenlei import report
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE
from fenlei.decision.drift import AnswerStatistics, Observations, find_drift
from fenlei.demo.samples import SAMPLES

WEATHER = "明天台风登陆沿海，<b>暴雨</b>持续，请联系13800138000"
CLASSES = ("a", "b", "c", "d")


@pytest.fixture(scope="module")
def model(news):
    return fenlei.train(*news(900), precision=0.9)


@pytest.fixture(scope="module")
def usual(news):
    return news(400, seed=1)[0]


@pytest.fixture(scope="module")
def mixed(usual):
    return usual + [WEATHER] * 100


def simulated(rows, seed, *, shares=(0.4, 0.3, 0.2, 0.1), fall=0.0, unfamiliar=0.03, unsure_in_d=0.0):
    random = np.random.default_rng(seed)
    answers, confidence = random.choice(4, rows, p=shares), random.beta(4, 0.6, rows) * (1 - fall)
    strays = random.random(rows) < unsure_in_d
    answers[strays], confidence[strays] = 3, 0.6
    novelty = np.where(random.random(rows) < unfamiliar, 1, random.normal(-5, 1.5, rows).clip(max=0))
    return AnswerStatistics.of(Observations(np.full(rows, ACCEPTED), confidence, novelty, answers, confidence), CLASSES)


@pytest.mark.parametrize("rows", [20, 100, 1000])
def test_chance_is_seldom_drift(rows):
    alarms = [find_drift(simulated(1500, seed), simulated(rows, 1000 + seed)).drifted for seed in range(300)]
    assert np.mean(alarms) < 0.05


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        ({"unfamiliar": 0.1}, "unfamiliar"),
        ({"fall": 0.06}, "confidence"),
        ({"shares": (0.2, 0.3, 0.2, 0.3)}, "classes"),
        ({"unsure_in_d": 0.06}, "errors"),
    ],
)
def test_each_kind_of_change_is_named(change, sign):
    assert sign in find_drift(simulated(3000, 0), simulated(1000, 1, **change)).signs


def test_a_trifle_is_no_drift_however_many_rows_show_it():
    batch = simulated(500_000, 1, shares=(0.37, 0.32, 0.2, 0.11), fall=0.01, unfamiliar=0.04)
    assert not find_drift(simulated(200_000, 0), batch).drifted


def test_easier_rows_are_no_drift():
    assert not find_drift(simulated(3000, 0, fall=0.1, unfamiliar=0.1), simulated(3000, 1)).drifted


def test_blank_texts_are_left_out_and_another_language_is_not(model, usual):
    assert fenlei.drift(model, usual + [""] * 200) == fenlei.drift(model, usual)
    english = ["the match was put off"] * 50
    assert set(model.predict(english).status) == {NO_EVIDENCE}
    result = fenlei.drift(model, english)
    assert (result["drifted"], result["unfamiliar"]) == (True, 1)


def test_a_new_subject_is_found_and_named_without_personal_numbers(model, usual, mixed):
    assert not fenlei.drift(model, usual)["drifted"]
    result = fenlei.drift(model, mixed)
    assert (result["rows"], result["drifted"]) == (500, True)
    assert result["unfamiliar"] == pytest.approx(0.21, abs=0.02)
    assert result["new_terms"][0]["rows"] == 100
    assert "台风" in [one["term"] for one in result["new_terms"]]
    assert "13800138000" not in json.dumps(result)


def test_a_table_gives_its_new_values():
    ages = list(range(20, 80)) * 2
    model = fenlei.train({"age": ages, "city": ["north", "south"] * 60, "label": [str(age > 50) for age in ages]})
    result = fenlei.drift(model, {"age": [age * 12 for age in ages], "city": ["west", "south", ""] * 40})
    assert result["drifted"] and result["new_terms"] == [{"term": "city = west", "rows": 40}]


def test_a_model_without_validation_says_so(news, tmp_path):
    model = fenlei.train(*news(9))
    with pytest.raises(fenlei.InputError, match="no validation figures"):
        fenlei.drift(model, ["足球"])
    assert fenlei.predict(model, ["足球"] * 30, tmp_path / "out.csv").drifted is None


def test_a_class_tree_at_another_confidence_has_not_drifted(news, usual):
    texts, labels = news(600, noise=0.5)
    tree = fenlei.train(texts, [f"{'文体' if name == '体育' else '产业'}/{name}" for name in labels], taxonomy="path")
    assert not fenlei.drift(tree.requiring(0.999), news(400, seed=1, noise=0.5)[0])["drifted"]


@pytest.mark.parametrize("output", ["out.csv", "parts"])
def test_predict_says_so_in_its_summary(model, usual, mixed, write_jsonl, tmp_path, output):
    calm = fenlei.predict(model, write_jsonl("usual.jsonl", text=usual), tmp_path / f"usual-{output}")
    assert (calm.drifted, calm.notes) == (False, [])
    files = [write_jsonl("a.jsonl", text=mixed[:300]), write_jsonl("b.jsonl", text=mixed[300:])]
    summary = fenlei.predict(model, files, tmp_path / output)
    assert "promised precision of 0.9 may not hold" in str(summary.notes[-1])
    assert summary.drift.unfamiliar == fenlei.drift(model, files)["unfamiliar"]


def test_the_command_and_its_report(cli, tmp_path):
    fenlei.train(SAMPLES / "complaints.csv", precision=0.95).save(tmp_path / "m.fenlei")
    arguments = "drift", "m.fenlei", SAMPLES / "books.csv", "--text", "title"
    assert "promised precision of 95% may not hold" in cli(*arguments, "--report", "r.html").stdout
    assert "Drift report" in (tmp_path / "r.html").read_text("utf-8")
    assert json.loads(cli(*arguments, "--json").stdout)["drifted"] is True


def test_the_report_keeps_values_as_text(tmp_path):
    model = fenlei.train({"kind": ["x", "y"] * 30, "label": ["a", "b"] * 30})
    report.write(fenlei.drift(model, {"kind": ["<script>"] * 30}), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "kind = &lt;script&gt;" in page and "Drift report" in page


def test_the_server_forgets_old_rows_and_an_old_model(model, usual, news):
    pytest.importorskip("fastapi")
    from fenlei.server.drift import RECENT_ROWS, RecentAnswers

    recent = RecentAnswers()
    recent.add(model, model.predict([WEATHER] * 3 * RECENT_ROWS))
    assert (recent.drift(model).rows, recent.drift(model).drifted) == (RECENT_ROWS, True)
    for _ in range(8):
        recent.add(model, model.predict(usual))
    assert (recent.drift(model).rows, recent.drift(model).drifted) == (1200, False)
    assert recent.drift(fenlei.train(*news(60))).rows == 0


def test_health_counts_every_way_in_and_holds_no_text(model, tmp_path):
    httpx = pytest.importorskip("httpx")
    from serving import serving

    model.save(tmp_path / "news.fenlei")
    with serving(tmp_path / "news.fenlei") as address, httpx.Client(base_url=address, trust_env=False) as http:
        assert http.get("/health").json()["files"]["news"]["drift"]["rows"] == 0
        assert http.post("/api/models/news/classify", json={"text": WEATHER}).json()["status"] != "accepted"
        http.post("/api/models/news/classify", json={"texts": [WEATHER] * 20})
        http.post("/v1/projects/news/suggest", data={"text": WEATHER})
        http.post("/api/models/news/classify-file", files={"file": ("a.jsonl", json.dumps({"text": WEATHER}))})
        health = http.get("/health")
    drift = health.json()["files"]["news"]["drift"]
    assert (drift["rows"], drift["drifted"], drift["unfamiliar"]) == (23, True, 1)
    assert "台风" not in health.text
