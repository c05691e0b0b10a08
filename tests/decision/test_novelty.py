import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import fenlei
from fenlei.core.cells import Texts
from fenlei.core.errors import InputError
from fenlei.demo.samples import SAMPLES
from fenlei.features.text.vocabulary import discover
from fenlei.formats.json.writer import json_lines
from fenlei.kernels import novelty as kernels
from fenlei.kernels import terms

OFF_TOPIC = ["红烧肉怎么做才好吃？", "量子力学是研究微观粒子运动规律的物理学分支。", "学校食堂的饭菜太贵了"]
QUERIES = ["宽带断了", "话费扣多了", "客服态度差", "老收到骚扰电话", "手机屏幕坏了", "信号不好", "网速太慢了"]


def sample(name):
    return list(csv.DictReader((SAMPLES / name).read_text("utf-8-sig").splitlines()))


def reasons(model, rows):
    return [answer.reason for answer in model.predict(rows)]


def columns(rows=300, seed=0):
    random = np.random.default_rng(seed)
    age, income = random.uniform(18, 80, rows).round(), random.lognormal(8, 0.5, rows).round()
    return {
        "age": age.tolist(),
        "income": income.tolist(),
        "city": random.choice(["north", "south", "east"], rows).tolist(),
        "plan": random.choice(["basic", "plus"], rows).tolist(),
        "label": np.where(age > 50, "stays", "leaves").tolist(),
    }


@pytest.fixture(scope="module")
def router():
    return fenlei.train(SAMPLES / "complaints.csv")


@pytest.mark.parametrize("method", ["svm", "bayes", "knn", "rocchio", "c45"])
def test_other_subjects_go_to_review_and_short_queries_do_not(method):
    model = fenlei.train(SAMPLES / "complaints.csv", method=method)
    answers = model.predict(OFF_TOPIC)
    assert {(answer.status, answer.reason) for answer in answers} == {("review", "unfamiliar")}
    assert None not in answers.predicted
    assert set(reasons(model, QUERIES)) == {None}
    assert reasons(model, [row["text"] for row in sample("complaints-test.csv")]).count("unfamiliar") <= 1


@pytest.mark.parametrize(
    ("relabel", "options"),
    [
        (lambda label: [label, "投诉" if label in "网络资费" else "其他"], {}),
        (lambda label: f"{'技术' if label in '网络终端' else '经营'}/{label}", {"taxonomy": "path"}),
        (str, {"select": "chi2:500"}),
        (str, {"validation": SAMPLES / "complaints-test.csv"}),
    ],
    ids=["multi-label", "class tree", "selected terms", "own validation rows"],
)
def test_every_kind_of_model_checks(relabel, options):
    rows = [row | {"label": relabel(row["label"])} for row in sample("complaints.csv")]
    model = fenlei.train(rows, **options)
    assert reasons(model, OFF_TOPIC[1:2]) == ["unfamiliar"]
    assert "unfamiliar" not in reasons(model, QUERIES)


def test_copies_in_training_do_not_make_new_rows_unfamiliar():
    rows = [{"text": row["text"], "label": row["label"]} for row in sample("complaints.csv")]
    found = reasons(fenlei.train(rows * 3), [row["text"] for row in sample("complaints-test.csv")])
    assert found.count("unfamiliar") <= 1


def test_the_estimated_coverage_counts_unfamiliar_rows(router):
    assert 0.96 < router.summary["validation"]["coverage"] < 0.995


def test_a_few_texts_cannot_show_what_is_usual():
    model = fenlei.train(["足球比赛", "篮球比赛", "股票上涨", "基金下跌"], ["体育", "体育", "财经", "财经"])
    assert model.predict(["今晚有一场精彩的足球赛"])[0].status == "accepted"


def test_each_status_has_its_reason(news):
    texts, labels = news(20)
    never_sure = fenlei.train(texts, labels, precision=0.99)
    assert [(answer.status, answer.reason) for answer in never_sure.predict([texts[0], "???"])] == [
        ("review", "unsure"),
        ("no-evidence", None),
    ]


def test_one_text_and_a_file_agree(router, tmp_path):
    texts = (OFF_TOPIC + QUERIES + ["???"]) * 20
    answers = router.predict(texts)
    assert [router.predict([text])[0].reason for text in texts[:11]] == [answer.reason for answer in answers[:11]]
    assert [json.loads(line) for line in json_lines(answers).splitlines()] == [answer.to_json() for answer in answers]
    summary = fenlei.predict(router, texts, tmp_path / "out.csv")
    written = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["reason"] for row in written] == [answer.reason or "" for answer in answers]
    assert "60 review (60 unfamiliar)" in str(summary)


def test_a_saved_model_checks_as_before_and_a_damaged_one_is_refused(router, tmp_path):
    router.save(tmp_path / "model.fenlei")
    assert list(fenlei.load(tmp_path / "model.fenlei").predict(OFF_TOPIC)) == list(router.predict(OFF_TOPIC))
    short = replace(router.novelty.text, codes=router.novelty.text.codes[:-1])
    replace(router, novelty=replace(router.novelty, text=short)).save(tmp_path / "damaged.fenlei")
    with pytest.raises(InputError, match="'novelty' is not valid"):
        fenlei.load(tmp_path / "damaged.fenlei")


def test_the_signals_agree_with_plain_sums(router):
    texts = [*OFF_TOPIC, "宽带宽带，wifi 又断了！！", "", "broadband down again"]
    vocabulary, codes = router.vectorizer.vocabulary, router.novelty.text.codes
    counts, _, totals = vocabulary.count_with_totals(Texts.of(texts))
    scores = np.random.default_rng(0).normal(size=(len(texts), 4)).astype(np.float32)
    signals = np.empty((len(texts), kernels.SIGNALS))
    kernels.measure(counts.arrays, codes, totals, scores, signals)

    every_term, _, found = discover(Texts.of(texts))
    known = vocabulary.find(found.keys)
    familiarity = np.where(known >= 0, codes[known] & kernels.MAX_FAMILIARITY, 0)
    for signal, kind in enumerate(kernels.KINDS):
        of_kind = (found.keys & np.uint64(terms.KIND_MASK) == kind) & ~np.isin(found.keys, terms.LENGTH_KEYS)
        repeats = every_term.dense()[:, of_kind]
        assert totals[:, kind].tolist() == repeats.sum(axis=1).tolist()
        assert signals[:, signal] == pytest.approx(repeats @ familiarity[of_kind] / np.maximum(totals[:, kind], 1))
    assert np.exp(signals[:, kernels.MARGIN]) == pytest.approx(scores.max(axis=1) - scores.mean(axis=1), abs=2e-3)


@pytest.mark.parametrize("method", ["c45", "bayes", "svm", "knn"])
def test_far_numbers_and_mostly_unknown_records_are_unfamiliar(method):
    model = fenlei.train(columns(), method=method)
    usual = {"age": 40, "income": 3000, "city": "north", "plan": "plus"}
    changes = [{}, {"age": 85}, {"city": "west", "plan": None}, {"age": 400}, {"income": -90_000}]
    changes.append({"income": None, "city": "west", "plan": "gold"})
    assert reasons(model, [usual | change for change in changes]) == [None] * 3 + ["unfamiliar"] * 3
    assert reasons(model, columns(1000, seed=1)).count("unfamiliar") <= 10


def test_a_table_that_is_mostly_blank_in_training_may_stay_so():
    table, blank = columns(), np.arange(300) % 3 == 0
    for name in "income", "city", "plan":
        table[name] = [None if hidden else cell for hidden, cell in zip(blank, table[name], strict=True)]
    assert reasons(fenlei.train(table), [{"age": 40, "income": None, "city": None, "plan": None}]) == [None]


def test_a_textbook_table_has_wide_bounds_that_name_no_row():
    heat = [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71]
    model = fenlei.train({"heat": heat, "label": ["no" if degrees > 75 else "yes" for degrees in heat]})
    assert reasons(model, [{"heat": 50}, {"heat": 100}, {"heat": 300}]) == [None, None, "unfamiliar"]
    assert (model.novelty.table.lows.tolist(), model.novelty.table.highs.tolist()) == ([38], [111])


def test_later_dates_are_no_novelty():
    table = columns() | {"day": [f"2024-03-{1 + row % 28:02}" for row in range(300)]}
    model = fenlei.train(table)
    assert "day" in model.columns.numbers
    assert reasons(model, [{"age": 40, "income": 3000, "city": "north", "plan": "plus", "day": "2026-01-01"}]) == [None]


@pytest.mark.filterwarnings("error")
def test_odd_columns_leave_the_other_bounds_alone():
    odd = {"vast": [1e308, -1e308, 0, 5] * 10, "faint": [1e-320, 0, 0, 0] * 10, "lone": [0] * 39 + [99_999]}
    model = fenlei.train(odd | {"age": list(range(20, 60)), "label": list("xy") * 20})
    usual = {"vast": 1, "faint": 0, "lone": 0, "age": 40}
    assert [reason == "unfamiliar" for reason in reasons(model, [usual, usual | {"age": 400}])] == [False, True]
