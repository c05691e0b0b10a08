import json
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from pytest import approx
from reports import findings
from sklearn import metrics as sk

import fenlei
from fenlei import InputError
from fenlei.evaluation import sample


@pytest.fixture(scope="module")
def model(news):
    return fenlei.train(*news(1200, noise=0.6), precision=0.9)


def test_unseen_classes_count_as_wrong():
    model = fenlei.train(["宽带无法上网", "话费多扣了"], ["A", "B"])
    result = fenlei.evaluate(model, ["宽带断了", "话费太贵", "宽带", "话费"], ["A", "B", "C", "C"])
    assert (result["rows"], result["accuracy"], result["unseen"]) == (4, 0.5, ["C"])
    assert result["classes"]["C"]["precision"] is None
    assert "Unseen in training" in " ".join(findings(result))


def test_no_row_is_dropped_silently(model, news):
    known, label = (column[0] for column in news(300, noise=0.6))
    result = fenlei.evaluate(model, [known, "。。。", "足球", "银行利率"], [label, "体育", None, "财经"])
    assert (result["rows"], result["trained_on"], result["statuses"]["no-evidence"]) == (3, 1, 1)
    assert result["left_out"] == {"no label": {"rows": 1, "first": ["the data, row 3"]}}
    assert (result["confusion"]["体育"][""], result["accuracy_on_new_rows"]) == (1, 0.5)
    with pytest.raises(InputError, match="no row has a true label"):
        fenlei.evaluate(model, ["足球"], [""])


def test_measures_follow_from_the_predictions(model, news):
    texts, labels = news(400, seed=1, noise=0.6)
    result, answers = fenlei.evaluate(model, texts, labels), model.predict(texts)
    right, accepted = np.equal(answers.predicted, labels), np.array([one.status == "accepted" for one in answers])
    assert 0 < accepted.mean() < 1
    assert result["macro_f1"] == approx(sk.f1_score(labels, answers.predicted, average="macro"))
    assert (result["coverage"], result["accepted_precision"]) == approx((accepted.mean(), right[accepted].mean()))
    bins = np.ceil(answers.confidence * 10)
    error = sum(abs((answers.confidence - right)[bins == at].sum()) for at in np.unique(bins)) / len(texts)
    assert result["calibration_error"] == approx(error, abs=1e-6)
    assert result["coverage_at"]
    for point in result["coverage_at"]:
        passed = answers.confidence >= point["confidence"]
        assert passed.mean() == approx(point["coverage"])
        assert right[passed].mean() >= point["precision"]
    sports = [{label: share for label, share, _ in one.candidates}["体育"] for one in answers]
    auc = approx(sk.roc_auc_score(np.equal(labels, "体育"), sports))
    assert result["against_rest"]["classes"]["体育"]["auc"] == auc
    assert fenlei.evaluate(model, texts, labels, positive="体育")["scores"]["probability"]["auc"] == auc
    mistake = result["confusions"][0]
    row = int(mistake["examples"][0]["id"]) - 1
    assert (labels[row], answers.predicted[row]) == (mistake["truth"], mistake["predicted"])
    assert texts[row] == mistake["examples"][0]["text"]


def test_batches_change_nothing_and_the_sample_is_bounded(model, news, write_jsonl, monkeypatch):
    texts, labels = news(600, seed=2, noise=0.6)
    labels[5], labels[590] = "新类甲", "新类乙"
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 200)
    whole = fenlei.evaluate(model, texts, labels)
    files = [
        write_jsonl(f"{at}.jsonl", text=texts[at : at + 75], label=labels[at : at + 75]) for at in range(0, 600, 75)
    ]
    parts = fenlei.evaluate(model, files)
    for key in "rows", "classes", "confusion", "confusions", "macro_f1_ci", "against_rest", "coverage_curve":
        assert parts[key] == whole[key]
    assert (parts["rows"], parts["sampled"]) == (600, 200)
    assert "sample of 200 rows" in " ".join(findings(parts))


def test_memory_stays_flat(model, news, write_jsonl, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 500)
    monkeypatch.setenv("FENLEI_THREADS", "1")
    texts, labels = news(1000, seed=3, noise=0.6)
    path, peaks = write_jsonl("part.jsonl", text=texts, label=labels), []
    for copies in 1, 6, 60:
        tracemalloc.start()
        assert fenlei.evaluate(model, [path] * copies)["rows"] == 1000 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_several_labels(news):
    def mixed(seed):
        texts, labels = news(240, seed, noise=0.4)
        pairs = [(row, (row * 7 + row // 3) % 240) for row in range(240)]
        return [texts[a] + texts[b] for a, b in pairs], [sorted({labels[a], labels[b]}) for a, b in pairs]

    model, (texts, labels) = fenlei.train(*mixed(0)), mixed(1)
    result, answers = fenlei.evaluate(model, texts, labels), model.predict(texts)
    truth, given = ([[name in row for name in model.classes] for row in side] for side in (labels, answers.predicted))
    assert result["micro_f1"] == approx(sk.f1_score(truth, given, average="micro"))
    assert result["document_f1"] == approx(sk.f1_score(truth, given, average="samples"))
    firsts = [one.candidates[0].label in own for one, own in zip(answers, labels, strict=True)]
    assert result["ranking"]["p@1"] == approx(np.mean(firsts))


def test_a_class_tree_is_judged_by_level(news):
    places = {"体育": "文体/体育", "财经": "产业/财经", "科技": "产业/科技"}
    texts, labels = news(300, noise=0.7)
    model = fenlei.train(texts, [places[label] for label in labels], taxonomy="path", confidence=0.7)
    texts, labels = news(200, seed=1, noise=0.7)
    truths = ["产业/能源/石油", *(places[label] for label in labels[1:])]
    result, answers = fenlei.evaluate(model, texts, truths), model.predict(texts, top=9)

    def line(label):
        return {"/".join(label.split("/")[: depth + 1]) for depth in range(label.count("/") + 1)}

    shared = sum(len(line(one.predicted) & line(truth)) for one, truth in zip(answers, truths, strict=True))
    depths = sum(len(line(one.predicted)) for one in answers)
    assert 1 < depths / 200 == result["mean_depth"] < 2
    assert (result["hierarchical_precision"], result["hierarchical_recall"]) == approx((shared / depths, shared / 401))
    assert sum(result["top_level_confusion"]["文体"].values()) == truths.count("文体/体育")
    assert result["confusions"]
    assert not any(mistake["predicted"] in line(mistake["truth"]) for mistake in result["confusions"])
    assert [level["rows"] for level in result["levels"]] == [200, 200, 1]
    for depth, level in enumerate(result["levels"][:2]):
        right = []
        for answer, truth in zip(answers, truths, strict=True):
            shares = Counter()
            for label, probability, _ in answer.candidates:
                shares["/".join(label.split("/")[: depth + 1])] += probability
            right.append(max(shares, key=shares.get) in line(truth))
        assert level["accuracy"] == approx(np.mean(right))


def test_a_class_number_that_cannot_be_read_is_named():
    model = fenlei.train(["程序设计", "红楼梦"], ["TP311", "I242"], taxonomy="clc")
    result = fenlei.evaluate(model, ["程序", "红楼", "设计"], ["TP311;I242", "I242", "待定"])
    assert (result["rows"], result["classes"]["TP311"]["support"], result["classes"]["I242"]["support"]) == (2, 1, 1)
    assert "row 3" in result["left_out"]["not a class number"]["first"][0]


def test_the_command(model, news, write_jsonl, cli, tmp_path):
    texts, labels = news(60, seed=4)
    data = write_jsonl("test.jsonl", text=texts, label=labels)
    model.save(tmp_path / "m.fenlei")
    result = json.loads(cli("evaluate", "m.fenlei", data, "--json", "--report", "r.html").stdout)
    assert result["accuracy"] == fenlei.evaluate(model, data)["accuracy"]
    assert {"precision", "recall", "specificity", "f1", "support"} <= result["classes"]["体育"].keys()
    assert "How much can go through" in (tmp_path / "r.html").read_text("utf-8")
    assert "also an input" in cli("evaluate", "m.fenlei", data, "--report", data, status=2).stderr
    with pytest.raises(InputError, match="Name it with --positive"):
        fenlei.evaluate(model, data, min_precision=0.9)


def test_a_path_is_not_a_model():
    with pytest.raises(InputError, match=r"takes a model, not 'm\.fenlei'"):
        fenlei.evaluate("m.fenlei", ["足球"], ["体育"])


@pytest.mark.parametrize("several", [False, True])
def test_ranking_in_a_class_tree_is_of_the_candidates_that_predict_offers(news, several):
    def filed(seed):
        texts, labels = news(240, seed, noise=0.7)
        numbers = [f"总类/{label}/{row % 4}" for row, label in enumerate(labels)]
        return texts, [
            [number, "别类/甲"][: 1 + (row % 5 == 0)] if several else number for row, number in enumerate(numbers)
        ]

    model, (texts, labels) = fenlei.train(*filed(0), taxonomy="path"), filed(1)
    ranking = fenlei.evaluate(model, texts, labels)["ranking"]
    truths = [set(own) if several else {own} for own in labels]
    for k in 1, 3, 5:
        offered = [{one.label for one in answer.candidates} for answer in model.predict(texts, top=k)]
        hits = np.array([len(truth & own) for truth, own in zip(truths, offered, strict=True)])
        assert ranking[f"p@{k}"] == approx(hits.mean() / k)
    assert 0 < ranking["recall@5"] == approx(np.mean(hits / list(map(len, truths))))


@pytest.mark.parametrize(
    ("right", "wrong", "summary"),
    [
        (100, 0, "is met."),
        (19, 1, "is met, by a margin that may be chance."),
        (17, 3, "is missed, by a margin that may be chance."),
        (10, 10, "is missed by more than chance."),
    ],
)
def test_a_target_precision_leads_the_summary(model, right, wrong, summary):
    texts, labels = (
        ["今天足球比赛我们球队冠军记者表示"] * (right + wrong) + ["。"],
        ["体育"] * right + ["财经"] * (wrong + 1),
    )
    routed, target, _, overall, *_ = findings(fenlei.evaluate(model, texts, labels))
    assert f"at a precision of {right / (right + wrong):.2%} (95% interval" in routed
    assert routed.endswith("Left for a person: 1 row.")
    assert target == f"The target of 90% {summary}"
    assert overall.startswith(f"With no review, {right} of {len(texts)} rows")
