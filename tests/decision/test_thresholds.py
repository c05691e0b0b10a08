import csv
import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import fenlei
from fenlei.core.features import Scores
from fenlei.decision import thresholds
from fenlei.decision.calibration import SigmoidCalibration
from fenlei.decision.multilabel import MultilabelDecision
from fenlei.decision.single_label import SingleLabelDecision
from fenlei.decision.validation import Candidates
from fenlei.store import container


@pytest.fixture
def mixed(news):
    def make(count, seed=0):
        texts, labels = news(count, seed, noise=0.05)
        pairs = [a + b for a, b in pairwise(texts)][::2]
        return texts + pairs, [[label] for label in labels] + [list(pair) for pair in pairwise(labels)][::2]

    return make


def trials(seed, rows=4000, classes=4):
    random = np.random.default_rng(seed)
    probabilities = random.random((rows, classes)).astype(np.float32)
    right = random.random((rows, classes)) < probabilities ** np.arange(1, classes + 1)
    return Candidates(np.tile(np.arange(classes), (rows, 1)), probabilities, right, right.sum(axis=0))


@pytest.mark.parametrize("multilabel", [True, False])
def test_each_class_has_its_own_threshold_also_after_reloading(tmp_path, multilabel):
    kind = MultilabelDecision if multilabel else SingleLabelDecision
    decision = kind(("A", "B"), SigmoidCalibration.fixed(1), np.array([0.2, 0.8]))
    container.write(decision, tmp_path / "d")
    shares = np.array([[0.3, 0.6], [0.1, 0.6]], np.float32)
    for rule in decision, container.read(tmp_path / "d"):
        answers = rule.decide(Scores(np.log(shares / (1 - shares))), np.ones(2, bool))
        assert answers.predicted == ([["A"], ["B"]] if multilabel else ["A", "B"])
        assert [answer.status for answer in answers] == ["accepted", "review"]


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_scut_finds_each_class_s_best_f_beta(beta):
    found = trials(0)
    for cut, scores, truth in zip(thresholds.scut(found, beta), found.probabilities.T, found.right.T, strict=True):

        def f_beta(cut, scores=scores, truth=truth):
            return (1 + beta**2) * truth[scores >= cut].sum() / (beta**2 * truth.sum() + (scores >= cut).sum())

        assert f_beta(cut) == pytest.approx(max(map(f_beta, np.linspace(0, 1, 500))), abs=0.01)


def test_scut_does_not_trust_a_rare_class():
    found = trials(0, classes=2)
    found.right[:, 1] = False
    found.right[np.argsort(found.probabilities[:, 1])[-2:], 1] = True
    cuts = thresholds.scut(replace(found, supports=found.right.sum(axis=0)), 1)
    assert cuts[1] < 0.9  # its own two rows say 0.999


def test_pcut_and_rcut():
    found, shares = trials(1), np.array([0.5, 0.25, 0.1, 0.01])
    np.testing.assert_allclose((found.probabilities >= thresholds.pcut(found, shares)).mean(axis=0), shares, atol=1e-3)
    right = np.tile([True, True, False, False], (4000, 1))
    assert thresholds.rcut(replace(found, right=right, supports=right.sum(axis=0)), 1) == 2


@pytest.mark.parametrize("method", ["svm", "rocchio", "knn", "bayes"])
def test_accepted_answers_keep_the_promise(news, method):
    model = fenlei.train(*news(2400, noise=0.5), method=method, precision=0.95)
    texts, labels = news(3000, seed=1, noise=0.5)
    answers = model.predict(texts)
    accepted = np.array([answer.status == "accepted" for answer in answers])
    assert (np.array(answers.predicted) == labels)[accepted].mean() > 0.94
    assert 0.05 < accepted.mean() < 0.9
    assert accepted.mean() == pytest.approx(model.summary["validation"]["coverage"], abs=0.12)


def test_an_unreachable_target_and_a_lone_example_give_a_usable_model(news):
    texts, labels = news(300, noise=1)
    model = fenlei.train([*texts, "猫粮狗粮"], [*labels, "宠物"], precision=0.99)
    notes = " ".join(model.summary["notes"])
    assert "only one example" in notes and "always for review" in notes
    assert set(model.describe()["cuts"].values()) == {None}
    assert {(answer.status, answer.predicted is None) for answer in model.predict(texts)} == {("review", False)}


def test_a_validation_file_is_not_trained_on_and_may_lack_a_class(news):
    texts, labels = news(200, seed=1)
    validation = [text + "鲸" for text in texts], [label.replace("科技", "别的") for label in labels]
    model = fenlei.train(*news(), validation=validation, thresholds="scut")
    assert (model.summary["rows"], model.summary["validation"]["rows"], len(model.classes)) == (150, 200, 3)
    assert "Not among the validation rows, so without a threshold of their own: 科技." in model.summary["notes"]
    assert model.predict(["鲸"])[0].status == "no-evidence"


@pytest.mark.parametrize(
    "options",
    [{"method": name} for name in ("svm", "svmtree", "rocchio", "knn", "bayes", "cart")]
    + [{"thresholds": "pcut"}, {"precision": 0.9}],
    ids=str,
)
def test_several_labels(mixed, options):
    assert fenlei.evaluate(fenlei.train(*mixed(400), **options), mixed(100, seed=1))["micro_f1"] > 0.85


def test_lists_separators_and_columns_give_the_same_model(mixed, write_jsonl):
    texts, labels = mixed(120)
    labels = list(map(sorted, labels))
    marks = {name: [int(name in row) for row in labels] for name in ("体育", "财经", "科技")}
    files = [
        write_jsonl("list.jsonl", text=texts, labels=labels),
        write_jsonl("pipe.jsonl", text=texts, label=list(map("|".join, labels))),
        write_jsonl("typed.jsonl", text=texts, label=[json.dumps(row) for row in labels]),
        write_jsonl("marks.jsonl", text=texts, **marks),
    ]
    answers = [fenlei.train(path).predict(texts).predicted for path in files]
    assert all(found == answers[0] for found in answers) and max(map(len, answers[0])) == 2


def test_a_name_with_a_bar_in_it_is_one_class():
    assert fenlei.train(["宽带", "话费"], ["网络|宽带", "资费"]).classes == ("网络|宽带", "资费")


@pytest.mark.parametrize("with_ids", [True, False])
def test_the_correction_loop(cli, news, tmp_path, write_jsonl, with_ids):
    texts, labels = news(600, noise=0.5)
    ids = {"id": [f"r{row}" for row in range(600)]} if with_ids else {}
    write_jsonl("train.jsonl", **ids, text=texts, label=labels)
    write_jsonl("new.jsonl", **ids, text=texts if with_ids else news(600, seed=1, noise=0.7)[0])
    cli("train", "train.jsonl", "-o", "m", "--precision", "0.9")
    cli("predict", "m", "new.jsonl", "--review-only", "-o", "pile.csv")
    with (tmp_path / "pile.csv").open(encoding="utf-8-sig") as file:
        pile = list(csv.DictReader(file))
    assert {(row["status"], row["label"]) for row in pile if row["sampling"] == "uncertain"} == {("review", "")}
    for row in pile[:10]:
        row["label"] = "其他"
    with (tmp_path / "pile.csv").open("w", encoding="gbk", newline="") as file:
        writer = csv.DictWriter(file, list(pile[0]))
        writer.writeheader()
        writer.writerows(pile)
    for inputs in ("train.jsonl", "pile.csv"), ("pile.csv", "train.jsonl"):
        summary = json.loads(cli("train", *inputs, "-o", "m", "--json").stdout)
        assert (summary["rows"], summary["classes"]) == (600 if with_ids else 610, 4)
        assert summary["left_out"]["no label"]["rows"] == len(pile) - 10


def test_ordinary_files_with_the_same_ids_lose_nothing(news, write_jsonl):
    files = [write_jsonl(f"{seed}.jsonl", id=range(60), text=news(60, seed)[0], label=news(60)[1]) for seed in (0, 1)]
    assert fenlei.train(files).summary["rows"] == 120


def test_audit_finds_flipped_labels_and_its_file_corrects_them(cli, news, write_jsonl):
    texts, labels = news(450, noise=0)
    flipped = ["财经" if row % 45 == 0 else label for row, label in enumerate(labels)]
    write_jsonl("a.jsonl", id=range(450), text=texts, label=flipped)
    suspects = json.loads(cli("audit", "a.jsonl", "-o", "suspects.jsonl", "--json").stdout)["suspects"]
    assert {int(row["id"]) for row in suspects} == set(range(0, 450, 45))
    assert all(
        (row["label"], row["predicted"], row["text"]) == ("财经", "体育", texts[int(row["id"])]) for row in suspects
    )
    assert json.loads(cli("train", "a.jsonl", "suspects.jsonl", "-o", "m", "--json").stdout)["rows"] == 450


def test_corrections_to_other_rows_with_the_same_ids_lose_nothing(news, write_jsonl):
    old = write_jsonl("old.jsonl", id=range(60), text=news(60)[0], label=news(60)[1])
    answers = {"predicted": ["体育"] * 9, "status": ["review"] * 9}
    pile = write_jsonl("pile.jsonl", id=range(9), text=news(9, seed=5)[0], label=news(9)[1], **answers)
    summary = fenlei.train([str(old), str(pile)]).summary
    assert summary["rows"] == 69 and "both were kept" in summary["notes"][0]


@pytest.mark.parametrize("options", [{"thresholds": "rcut"}, {"taxonomy": "path", "precision": 0.8}])
def test_one_cut_for_all_classes_misses_no_class_among_the_validation_rows(news, options):
    texts, labels = news(200, seed=1)
    model = fenlei.train(*news(), validation=(texts, [label.replace("科技", "别的") for label in labels]), **options)
    assert "a threshold of their own" not in " ".join(model.summary["notes"])


@pytest.mark.parametrize(
    ("options", "line"),
    [({"confidence": 0.8}, "a probability of 0.8 or more"), ({"precision": 0.999}, "No answer is sure enough")],
)
def test_show_gives_the_threshold_of_a_class_tree(news, cli, tmp_path, options, line):
    fenlei.train(*news(60), taxonomy="path", **options).save(tmp_path / "m.fenlei")
    assert line in cli("show", "m.fenlei").stdout


def test_rcut_is_refused_where_a_scheme_makes_a_tree(news, tmp_path):
    (tmp_path / "s.csv").write_text("code,name,parent\n产业,产业,\n财经,财经,产业\n科技,科技,产业\n", "utf-8")
    with pytest.raises(fenlei.InputError, match="rcut does not suit"):
        fenlei.train(*news(30), scheme=str(tmp_path / "s.csv"), thresholds="rcut")
