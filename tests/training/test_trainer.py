import json
import os

import numpy as np
import pytest

import fenlei
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.corpus import sharding
from fenlei.corpus.reading import read_corpus
from fenlei.engine.local import LocalEngine
from fenlei.methods.registry import parse_method, spec_of
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training

TEXT_METHODS = [
    "svm",
    "svmtree",
    "rocchio",
    "knn",
    "knn:vote=majority",
    "bayes",
    "bayes:kind=complement",
    "bayes:kind=bernoulli",
]


@pytest.mark.parametrize("method", TEXT_METHODS)
class TestEveryMethod:
    def test_two_unsegmented_rows_are_enough(self, method):
        model = fenlei.train(["宽带无法上网", "话费多扣了"], ["网络", "资费"], method=method)
        assert model.predict(["家里宽带断", "又多扣话费"]).predicted == ["网络", "资费"]
        assert "Too few rows" in " ".join(model.summary["notes"])

    def test_one_character_words(self, method):
        model = fenlei.train(["养 猫 指南", "炒 股 指南"], ["宠物", "财经"], method=method)
        assert model.predict(["猫", "股"]).predicted == ["宠物", "财经"]

    def test_learns_explains_and_reloads(self, method, news, tmp_path):
        model = fenlei.train(*news(), method=method)
        texts, labels = news(60, seed=1)
        answers = model.predict([*texts, "足球比赛"], explain=True)
        assert np.mean(np.array(answers.predicted[:-1]) == labels) > 0.9
        np.testing.assert_allclose(answers.probabilities.sum(axis=1), 1, atol=0.05)
        assert {reason["term"] for reason in answers[-1].explanation["terms"]} & {"足球", "球", "比赛"}
        assert "球" in "".join(entry["term"] for entry in model.describe()["terms"]["体育"])
        model.save(tmp_path / "model")
        assert list(fenlei.load(tmp_path / "model").predict([*texts, "足球比赛"], explain=True)) == list(answers)

    def test_neither_row_order_nor_threads_change_the_model(self, method, news, monkeypatch):
        monkeypatch.setattr(sharding, "SHARD_ENTRIES", 2000)
        texts, labels = news(300, noise=0.6)
        first = fenlei.train(texts, labels, method=method)
        monkeypatch.setenv("FENLEI_THREADS", "1" if os.cpu_count() > 1 else "3")
        order = np.argsort(labels, kind="stable")
        second = fenlei.train([texts[row] for row in order], [labels[row] for row in order], method=method)
        queries = news(50, seed=2)[0]
        np.testing.assert_array_equal(first.predict(queries).probabilities, second.predict(queries).probabilities)


def test_one_text_and_a_file_give_the_same_answer(news, write_jsonl):
    model, texts = fenlei.train(*news()), news(40, seed=3)[0]
    from_file = model.predict(write_jsonl("new.jsonl", text=texts))
    assert [model.predict([text])[0].candidates for text in texts] == [answer.candidates for answer in from_file]


def test_labels_stay_as_typed(cli, tmp_path):
    labels = ["001", "01", "1", "004.10", "NA"]
    texts = ["苹果香蕉", "汽车火车", "足球篮球", "钢琴吉他", "老虎狮子"]
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(map("{},{}\n".format, texts, labels)), "utf-8")
    cli("train", "a.csv", "-o", "m")
    assert [row["predicted"] for row in json.loads(cli("predict", "m", "a.csv", "--json").stdout)] == labels


def test_no_evidence_and_nonsense(news, tmp_path):
    texts, labels = news()
    model = fenlei.train([f"{text}。。。 qzx" for text in texts], labels)
    (tmp_path / "empty.html").write_text("<p></p>")
    for answer in [*model.predict(["", "。。。", "qzxv 8848"]), *model.predict(tmp_path / "empty.html")]:
        assert (answer.predicted, answer.status, answer.confidence, answer.candidates) == (None, "no-evidence", 0, [])


def test_length_counts_in_the_default_weighting_alone():
    random = np.random.default_rng(0)
    sizes = np.tile([10, 12], 150)
    texts = ["".join(map(chr, random.integers(0x4E00, 0x4E40, size))) for size in sizes]
    labels = sizes.astype(str)
    model = fenlei.train(texts[:200], labels[:200])
    answers = model.predict(texts[200:], explain=True)
    assert np.mean(answers.predicted == labels[200:]) > 0.95
    assert answers[0].explanation["terms"][0]["term"].startswith("(length ")
    assert model.predict(["龙" * 10])[0].status == "no-evidence"
    for options in {"method": "bayes"}, {"method": "cart"}, {"weighting": "tfidf"}, {"select": "chi2:20"}:
        assert "length" not in str(fenlei.train(texts, labels, **options).describe()), options
    assert "length" not in str(fenlei.rank_features(texts, labels)["terms"])


def test_a_text_whose_terms_were_not_selected_still_has_evidence(news):
    model = fenlei.train(*news(), select="chi2:5")
    assert model.summary["vocabulary"] == 5
    assert model.predict(["今天"])[0].status == "accepted"


def test_shuffled_labels_score_at_chance(news):
    texts, labels = news(900)
    model = fenlei.train(texts, np.random.default_rng(0).permutation(labels), select="chi2:20")
    assert model.summary["validation"]["accuracy"] == pytest.approx(1 / 3, abs=0.06)
    assert model.predict(news(100, seed=1)[0]).confidence.mean() < 0.42


@pytest.mark.parametrize("method", ["svm", "bayes", "knn", "rocchio"])
def test_probabilities_are_calibrated(method, news):
    texts, labels = news(3000, seed=1, noise=0.65)
    answers = fenlei.train(*news(1500, noise=0.65), method=method).predict(texts)
    right = np.array(answers.predicted) == labels
    for rows in np.array_split(np.argsort(answers.confidence), 3):
        assert answers.confidence[rows].mean() == pytest.approx(right[rows].mean(), abs=0.07)


def test_held_rows_leave_no_trace_in_a_fit(news):
    train, test = news(200), ([f"{text}鲸鱼" for text in news(60, seed=1)[0]], news(60)[1])
    corpus = read_corpus(train, LocalEngine(), read_options=ReadOptions(), train_options=TrainOptions(), held=test)
    model = fit(corpus, plan_training(corpus, TrainOptions(method="rocchio"))).model()
    assert "鲸" not in model.vectorizer.vocabulary.terms
    alone = fenlei.train(*train, method="rocchio")
    np.testing.assert_allclose(model.predict(test[0]).probabilities, alone.predict(test[0]).probabilities, atol=1e-4)


def test_knn_names_its_neighbours(write_jsonl):
    data = write_jsonl(
        "a.jsonl",
        id=["a7", "b8", "c9"],
        text=["宽带无法上网", "话费多扣了", "宽带很慢"],
        label=["网络", "资费", "网络"],
    )
    model = fenlei.train(data, method="knn", keep_examples=True)
    explanation = model.predict(["宽带很慢啊"], explain=True)[0].explanation
    assert [neighbour["id"] for neighbour in explanation["neighbours"]] == ["c9", "a7"]


def test_the_summary_says_what_was_left_out(cli, tmp_path):
    (tmp_path / "a.csv").write_bytes(
        "内容,类别\n宽带无法上网，报修三天没人来,网络\n话费多扣了五十元,资费\n,资费\n没有标签,\n".encode("gbk")
    )
    printed = cli("train", "a.csv", "-o", "m").stdout
    for expected in "4 rows from a.csv (GB18030)", "1 row: no label\n  a.csv, row 4", "1 row: no text\n  a.csv, row 3":
        assert expected in printed


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("", [], "a.csv"),
        ("text,label\n", [], "a.csv"),
        ("text,label\n宽带,网络\n上网,网络\n", [], "every usable row has the class '网络'"),
        ("text,label\n宽带,网络\n话费,资费\n", ["--text", "正文"], "no column '正文'"),
        ("text,label\n宽带,网络\n话费,资费\n", ["--method", "knn:k=many"], "knn:k must be a whole number"),
        ("text,label\n宽带,网络\n话费,资费\n", ["--select", "chi2"], "chi2:5000"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_model(cli, tmp_path, content, options, expected):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    (tmp_path / "m").write_text("old")
    message = cli("train", "a.csv", "-o", "m", *options, status=2).stderr
    assert expected in message.splitlines()[-1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "m"]
    assert (tmp_path / "m").read_text() == "old"


def test_an_unlabelled_file_beside_labelled_ones_is_not_a_class(write_jsonl):
    files = [
        write_jsonl("a.jsonl", text=["宽带", "话费"], label=["网络", "资费"]),
        write_jsonl("new.jsonl", text=["信号"]),
    ]
    with pytest.raises(fenlei.InputError, match=r"new\.jsonl.*no column 'label'"):
        fenlei.train(files)


def test_no_command_writes_over_its_input(cli, tmp_path, write_jsonl):
    data = write_jsonl("a.jsonl", text=["宽带", "话费"], label=["网络", "资费"])
    before = data.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(data)
    cli("train", data, "-o", "m.jsonl")
    for command in (
        ["train", data, "-o", "link.jsonl"],
        ["predict", "m.jsonl", data, "-o", "./a.jsonl"],
        ["predict", "m.jsonl", data, "-o", "m.jsonl"],
    ):
        assert "also an input" in cli(*command, status=2).stderr
    assert data.read_bytes() == before


def test_a_failed_prediction_leaves_the_output(cli, tmp_path, write_jsonl, news):
    fenlei.train(*news()).save(tmp_path / "m")
    data = write_jsonl("new.jsonl", text=["足球"] * 3)
    data.write_text(data.read_text("utf-8") + "{cut\n", "utf-8")
    (tmp_path / "out.jsonl").write_text("old")
    assert "row 4" in cli("predict", "m", data, "-o", "out.jsonl", status=2).stderr
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_method_specs_parse_or_are_refused():
    assert spec_of(parse_method(" KNN: K = 15, vote=majority")) == "knn:k=15,vote=majority"
    random = np.random.default_rng(0)
    pieces = [
        "svm",
        "knn",
        "c45",
        "bayes",
        ":",
        ":",
        ",",
        "=",
        "=",
        "k",
        "C",
        "alpha",
        "blend",
        "kind",
        "0",
        "-1",
        "2",
        "nan",
        "1e999",
        "²",
    ]
    parsed = 0
    for _ in range(3000):
        try:
            method = parse_method("".join(random.choice(pieces, random.integers(1, 7))))
        except fenlei.InputError:
            continue
        parsed += 1
        assert parse_method(spec_of(method)) == method
    assert parsed > 20


def test_a_model_of_one_script_reads_the_other(shared):
    model = fenlei.train(shared / "text/sib-simplified/train.jsonl.gz")
    simplified, traditional = (
        fenlei.evaluate(model, shared / f"text/sib-{script}/test.jsonl.gz")["accuracy"]
        for script in ("simplified", "traditional")
    )
    assert simplified > 0.7
    assert traditional > simplified - 0.03


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_chinese_with_a_broken_byte_is_not_read_as_western_text(tmp_path, encoding):
    content = "text,label\n今天的足球比赛非常精彩,a\n我想知道如何使用手机上网,b\n".encode(encoding, "ignore")
    (tmp_path / "a.csv").write_bytes(content.replace(b",b", b"\xb5,b"))
    with pytest.raises(fenlei.InputError, match="--encoding"):
        fenlei.train(tmp_path / "a.csv")
