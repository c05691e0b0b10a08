import json

import numpy as np
import pytest
from pytest import approx
from reports import findings
from sklearn import metrics as sk
from wcwidth import wcswidth

from fenlei import InputError, metrics
from fenlei.evaluation.table import judge_table


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "t.csv").write_text(text.replace(" ", "\n") + "\n", "utf-8")
        return tmp_path / "t.csv"

    return write


def test_the_positive_class_is_never_guessed(table, cli):
    path = table("y,s 阳性,0.9 阳性,0.8 阴性,0.2 阴性,0.1")
    assert "--positive: 阳性, 阴性" in cli("metrics", path, "--truth", "y", "--score", "s", status=2).stderr
    result = json.loads(cli("metrics", path, "--truth", "y", "--score", "s", "--positive", "阳性", "--json").stdout)
    assert (result["scores"]["s"]["auc"], result["scores"]["s"]["auc_ci"], result["comparisons"]) == (1, [1, 1], [])
    assert judge_table(table("y,s TRUE,2 FALSE,1"), "y", score="s")["positive"] == "TRUE"


def test_the_direction_is_never_guessed(table):
    path = table("y,s 0,0.9 0,0.8 1,0.2 1,0.1")
    result = judge_table(path, "y", score="s")
    assert result["scores"]["s"]["auc"] == 0
    assert "Reversing the scores gives 1.0" in " ".join(findings(result))
    reverse = judge_table(path, "y", score="s", lower_is_positive=True)["scores"]["s"]
    assert (reverse["auc"], reverse["cutoffs"]["youden"]["best"][0]["cut"]) == (1, 0.2)


def test_tied_cutoffs_are_all_named(table, cli):
    said = cli("metrics", table("y,s 0,1 1,2 0,3 1,4"), "--truth", "y", "--score", "s").stdout
    assert "2 cut-offs tie at Youden's index 0.5: “4 or more”, “2 or more”" in said


def test_guessing_the_commonest_class_is_called_that():
    result = judge_table({"y": [1] * 6 + [0] * 9994, "p": [0] * 10_000}, "y", "p")
    assert result["accuracy"] == result["commonest_class"]["accuracy"] == 0.9994
    assert (result["classes"]["1"]["recall"], result["classes"]["1"]["precision"], result["mcc"]) == (0, None, None)
    assert "no better than always guessing the commonest class" in " ".join(findings(result))


def test_labels_stay_text_and_every_row_is_accounted_for(table):
    result = judge_table(table("y,p 001,001 01,1 NA,NA 1, ,1"), "y", "p")
    assert list(result["classes"]) == ["001", "01", "1", "NA"]
    assert (result["rows"], result["accuracy"], result["unanswered"]) == (4, 0.5, 1)
    assert result["left_out"]["no label"]["rows"] == 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y,s 1,0.5 0, 1,0.2 0,", {}, "column s: these are not numbers: '' in row 2.*'' in row 4"),
        ("y,s 1,0.5 0,高 1,0.2", {}, "'高' in row 2"),
        ("y,s 1,0.5 1,0.2", {}, "every row has the class '1'"),
        ("y,s a,0.5 b,0.2", {"positive": "c"}, "not one of the classes: a, b"),
        ("label,s 1,0.5 0,0.2", {}, "no column 'y'"),
        ("y,s ,0.5 ,0.2", {}, "no row has a true label"),
        ("y,s 1,0.5 0,0.2", {"partial": "0.9"}, "specificity:0.9-1"),
        ("y,s 1,0.5 0,0.2", {"min_precision": 90}, "between 0 and 1"),
    ],
)
def test_bad_tables_are_refused_by_name(table, text, options, message):
    with pytest.raises(InputError, match=message):
        judge_table(table(text), "y", score="s", **options)


def test_columns_named_for_classes_are_each_judged_against_the_rest():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 90)
    scores = random.random((90, 3)) + (truth[:, None] == np.arange(3)) / 2
    scores /= scores.sum(axis=1, keepdims=True)
    columns = {f"p_{name}": scores[:, at] for at, name in enumerate("甲乙丙")}
    result = judge_table({"y": np.array(list("甲乙丙"))[truth]} | columns, "y", score=list(columns))
    for kind in "micro", "macro", "weighted":
        theirs = sk.roc_auc_score(truth, scores, multi_class="ovr", average=kind)
        assert result["against_rest"][f"{kind}_auc"] == approx(theirs)
    assert result["scores"]["p_乙"]["auc"] == approx(sk.roc_auc_score(truth == 1, scores[:, 1]))


def test_two_sets_of_labels_are_ranked_and_tested():
    truth = ["a", "b"] * 20
    result = judge_table({"y": truth, "old": ["a"] * 20 + truth[20:], "new": truth}, "y", ["old", "new"])
    assert [own["method"] for own in result["methods"]] == ["new", "old"]
    (test,) = result["comparisons"]
    assert (test["test"], test["only_b"], test["p"], test["significant"]) == ("mcnemar", 10, approx(2 / 1024), True)


def test_several_labels_in_a_cell(table):
    result = judge_table(table("y,p a|b,a b,b a,a|b c,"), "y", "p")
    assert (result["micro_f1"], result["exact_match"], result["document_f1"]) == approx((6 / 9, 1 / 4, 7 / 12))


def test_terminal_tables_align_chinese_and_obey_no_control_codes(table, cli):
    said = cli("metrics", table("y,p 体育新闻,体育新闻 ab,ab \x1b[31m红,ab"), "--truth", "y", "--predicted", "p").stdout
    lines = said.partition("Confusion matrix\n")[2].partition("\n\n")[0].splitlines()
    assert len(lines) == 4
    assert len(set(map(wcswidth, lines))) == 1
    assert "\x1b" not in said


@pytest.mark.parametrize(
    ("positive", "negative", "condition"),
    [
        (0.123456789, 0.1, "0.1234567 or more"),
        (0.99999994, 0.99999991, "0.99999994 or more"),
        (1700000009, 1700000001, "1700000009 or more"),
        (0.1 + 0.2, 0.3, "0.30000000000000004 or more"),
        (0.99999991, 0.99999994, "0.99999991 or less"),
        (-0.123456789, 0, "-0.1234567 or less"),
    ],
)
def test_a_printed_cutoff_calls_the_same_rows_positive(positive, negative, condition):
    rows = {"y": [1, 0], "s": [positive, negative]}
    result = judge_table(rows, "y", score="s", lower_is_positive=positive < negative, min_sensitivity=1)
    assert f"when “s” is {condition}: sensitivity 100.00%, specificity 100.00%." in " ".join(findings(result))


def test_the_summary_answers_each_cutoff_that_was_asked_for():
    rows = {"y": [0, 0, 1, 0, 1, 0], "s": [1, 2, 3, 4, 5, 6]}
    assert findings(judge_table(rows, "y", score="s", min_sensitivity=0.9, min_precision=0.9, cost_fp=9))[-3:] == [
        "For the lowest cost, call no row positive: sensitivity 0.00%, specificity 100.00%.",
        "For sensitivity ≥ 0.9, call a row positive when “s” is 3 or more: sensitivity 100.00%, specificity 50.00%.",
        "No cut-off of “s” reaches precision ≥ 0.9.",
    ]


def test_an_infinite_score_has_an_auc_but_is_no_cutoff():
    assert metrics.roc_auc([1, 0], [np.inf, 0]) == 1
    with pytest.raises(InputError, match="a score is infinite"):
        metrics.judge_scores([1, 0], [np.inf, 0])


def test_the_terminal_shows_the_top_of_a_long_table(table, cli):
    path = table("y,p " + " ".join(f"c{number},c{number}" for number in range(600)))
    said = cli("metrics", path, "--truth", "y", "--predicted", "p").stdout
    lines = said.partition("By class\n")[2].partition("\n\n")[0].splitlines()
    assert (len(lines), lines[-1]) == (27, "  ... --json gives the rest.")
