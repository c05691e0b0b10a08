import json

import numpy as np
import pytest
from reports import findings

import fenlei
from fenlei import InputError
from fenlei.comparison import compare


def random_texts(count, seed=0, words=30):
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{word}" for word in random.integers(0, 3000, words)) for _ in range(count)]
    return texts, random.choice(["a", "b"], count).tolist()


def accuracy(*arguments, **options):
    return compare(*arguments, **options)["methods"][0]["accuracy"]


def test_selection_is_refitted_in_each_fold():
    assert 0.38 < accuracy(*random_texts(200), method="bayes", select="chi2:20") < 0.62


def test_near_copies_share_a_fold():
    texts, labels = random_texts(100, words=120)
    result = compare(texts + [f"{text} again" for text in texts] + texts, labels * 3, method="knn:k=1")
    assert result["methods"][0]["accuracy"] < 0.65
    assert result["design"]["copies"] >= 195


def test_folds_follow_a_group_column():
    texts, labels = random_texts(300, words=5)
    rows = {"text": [f"{text} user{row % 60} home{row % 60}" for row, text in enumerate(texts)]}
    rows |= {"label": labels[:60] * 5, "user": list(range(60)) * 5}
    assert accuracy(rows, method="bayes") > 0.85
    assert accuracy(rows, method="bayes", group="user") < 0.65


def test_folds_follow_time():
    """Each month has its own telling words, so only a model that has seen that month can know them."""
    texts, labels = random_texts(360, words=1)
    months = [row // 30 + 1 for row in range(360)]
    rows = {
        "text": [
            f"{label}{month} {label}{month}x {text}" for text, label, month in zip(texts, labels, months, strict=True)
        ]
    }
    rows |= {"label": labels, "day": [f"2024年{month}月5日" if month % 2 else f"2024/{month}/5" for month in months]}
    result = compare(rows, method="bayes", time="day")
    assert (result["rows"], result["design"]["only_trained_on"], result["design"]["folds"]) == (300, 60, 5)
    assert result["methods"][0]["accuracy"] < 0.65 < 0.9 < accuracy(rows, method="bayes")
    rows["day"][7] = "03/04/2024"
    with pytest.raises(InputError, match="row 8, column day: '03/04/2024'"):
        compare(rows, time="day")


def test_a_test_set_gives_what_train_and_evaluate_give(news, tmp_path):
    train, (texts, labels) = news(200, noise=0.6), news(100, seed=1, noise=0.6)
    test = [*texts, train[0][0], "足球"], [*labels, train[1][0], "新类"]
    result = compare(*train, test=test, save=tmp_path / "best.fenlei", details=True)
    assert {own["method"] for own in result["methods"]} == {"svm", "bayes", "rocchio", "knn"}
    scores = [own["accuracy"] for own in result["methods"]]
    assert scores == sorted(scores, reverse=True)
    best, again = result["methods"][0], fenlei.evaluate(fenlei.load(tmp_path / "best.fenlei"), *test)
    assert (best["confusion"], best["trained_on"], best["unseen"]) == (again["confusion"], 1, ["新类"])
    for mistake in best["confusions"]:
        assert {test[1][test[0].index(example["text"])] for example in mistake["examples"]} == {mistake["truth"]}


def test_a_range_is_ranked_and_corrected_whatever_the_order_of_the_rows(news):
    texts, labels = news(240, noise=0.3)
    result = compare(texts, labels, vary="terms=1,100,200")
    assert result["methods"][-1]["method"] == "svm terms=1"
    assert [test["significant"] for test in result["comparisons"]] == [False, True, True]
    smallest = min(result["comparisons"], key=lambda test: test["p"])
    assert smallest["p_adjusted"] == pytest.approx(3 * smallest["p"], abs=0)
    assert compare(texts[::-1], labels[::-1], vary="terms=1,100,200")["comparisons"] == result["comparisons"]
    assert {own["method"] for own in compare(texts, labels, vary="k=1..2")["methods"]} == {"knn:k=1", "knn:k=2"}


def test_several_labels_and_class_trees_have_their_own_measure(news):
    texts, labels = news(120)
    result = compare(texts, [[label, "新闻"] for label in labels], method=["svm", "knn"], folds=2)
    assert (result["measure"], result["comparisons"][0]["test"]) == ("micro_f1", "bootstrap")
    result = compare(texts, [f"新闻/{label}" for label in labels], method=["svm", "knn"], folds=2, taxonomy="path")
    first, second = (own["hierarchical_f1"] for own in result["methods"])
    assert result["comparisons"][0]["difference"] == pytest.approx(first - second)
    # An answer may stop at the parent class, and then only the ranking has it right.
    assert all(own["ranking"]["p@1"] == pytest.approx(own["accuracy"], abs=0.01) for own in result["methods"])


def test_a_class_too_small_for_the_folds_is_named(news):
    texts, labels = news(60)
    result = compare([*texts, "天气晴朗", "明日有雨"], [*labels, "天气", "天气"], method="bayes")
    assert (result["rows"], result["design"]["small_classes"]) == (62, {"天气": 2})
    assert "each of the 5 folds, so their figures are rough: “天气”" in " ".join(findings(result))
    with pytest.raises(InputError, match="too few rows of 天气"):
        compare([*texts, "天气晴朗"], ["新闻"] * 60 + ["天气"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 40}, "too few for 40 folds"),
        ({"folds": 3, "test": (["足球"], ["体育"])}, "either --test"),
        ({"vary": "k"}, "k=1,5,15"),
        ({"vary": "size=1,2"}, "No method has the option 'size'"),
        ({"vary": "k=1..999999"}, "At most 100"),
        ({"method": "svm", "vary": "k=1,2"}, "svm has no option 'k'"),
        ({"group": "user"}, "no column 'user'"),
    ],
)
def test_bad_options_are_refused(news, options, message):
    with pytest.raises(InputError, match=message):
        compare(*news(30), **options)


def test_the_command(news, write_jsonl, cli, tmp_path):
    texts, labels = news(90)
    data = write_jsonl("news.jsonl", text=texts, label=labels)
    done = cli(
        "compare", data, "--vary", "k=1,5", "--positive", "体育", "--json", "--report", "r.html", "-o", "m.fenlei"
    )
    result = json.loads(done.stdout)
    assert all(own["model_bytes"] and own["train_seconds"] and own["macro_f1"] for own in result["methods"])
    assert [test["test"] for test in result["comparisons"]] == ["mcnemar", "delong"]
    assert fenlei.load(tmp_path / "m.fenlei").summary["method"] == result["methods"][0]["method"]
    assert "Accuracy by k" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["train", "compare", "audit", "index"])
def test_an_output_that_is_a_folder_is_refused_before_anything_is_read(cli, tmp_path, command):
    (tmp_path / "out").mkdir()
    assert "out is a folder. Give a file name" in cli(command, "absent.csv", "-o", "out", status=2).stderr
