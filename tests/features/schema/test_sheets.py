"""Which sheets hold the records, where their header ends, and where their totals begin."""

import pytest

import fenlei
from fenlei import InputError
from fenlei.evaluation.table import judge_table

COVER = [("序号", "内容"), (1, "请如实填写"), (2, "每月5日前上报")]


def sheets_read(answers):
    return [each.sheet for each in answers.columns_read]


def test_a_cover_sheet_is_passed_over(router, faults):
    answers = router.predict(faults / "workbooks/cover-sheet.xlsx")
    assert (len(answers), sheets_read(answers)) == (40, ["投诉明细"])


def test_every_month_is_read(router, faults):
    path = faults / "workbooks/three-months.xlsx"
    answers = router.predict(path)
    assert (len(answers), sheets_read(answers)) == (120, ["一月", "二月", "三月"])
    assert sheets_read(router.predict(path, sheet=["三月", 1])) == ["一月", "三月"]


def test_training_and_prediction_take_each_sheet_with_the_columns(complaints, save):
    north = [("内容", "类别"), *complaints[:20]]
    south = [("南区",), ("备注", "类别", "内容"), *(("", label, text) for text, label in complaints[20:])]
    classes = [("类别", "负责人"), ("网络", "甲"), ("资费", "乙")]
    path = save("a.xlsx", 填表说明=COVER, Sheet2=classes, 北区=north, 南区=south)
    model = fenlei.train(path, method="rocchio")
    assert (model.summary["rows"], model.columns.sheets) == (30, ("北区", "南区"))
    assert "read 北区, 南区 and not 填表说明, Sheet2" in " ".join(model.summary["notes"])
    assert sheets_read(model.predict(path)) == ["北区", "南区"]


def test_sheets_that_could_each_be_the_data_are_a_question(router, complaints, save):
    texts = [row[:1] for row in complaints]
    with pytest.raises(InputError, match=r"which sheets.*甲 \(投诉内容\), 乙 \(评论\).*--sheet"):
        router.predict(save("a.xlsx", 甲=[("投诉内容",), *texts], 乙=[("评论",), *texts]))
    model = fenlei.train(save("a.csv", [("内容", "类别"), *complaints]), method="rocchio")
    with pytest.raises(InputError, match="which sheets"):
        model.predict(save("b.xlsx", Sheet1=COVER, Sheet2=[("投诉内容",), *texts]))
    rows = [("text", "label"), *complaints]
    with pytest.raises(InputError, match=r"train, test are to be learned from.*--sheet"):
        fenlei.train(save("c.xlsx", train=rows, test=rows[:9]))


def test_two_header_rows_and_a_footer(faults):
    found = fenlei.inspect(faults / "workbooks/two-header-rows.xlsx")
    assert found["columns"] == {"序号": "id", "内容": "text", "类别": "label", "备注": "empty"}
    assert (found["rows"], len(found["classes"]), found["left_out"]) == (150, 5, {})


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            [("No", "Ticket", "", "Cost", ""), ("", "body", "class", "net", "tax")],
            ["No", "body", "class", "net", "tax"],
        ),
        ([("No", "text", "label", "Q1", ""), ("", "", "", "net", "tax")], ["No", "text", "label", "net", "tax"]),
        ([("id", "text", "label", "a", "b"), ("编号", "内容", "类别", "甲", "乙")], ["id", "text", "label", "a", "b"]),
    ],
)
def test_other_headers_of_two_rows(complaints, save, header, names):
    rows = [*header, *((at, *row, at * 3, at * 5) for at, row in enumerate(complaints))]
    for path in save("a.csv", rows), save("a.xlsx", a=rows):
        found = fenlei.inspect(path)
        assert (list(found["columns"]), found["rows"], found["left_out"]) == (names, 30, {})


def test_a_first_row_with_gaps_is_no_header(complaints, save):
    rows = [
        ("id", "text", "label", ""),
        ("", "好", "其他", "急"),
        *((at, *row, "") for at, row in enumerate(complaints)),
    ]
    assert fenlei.inspect(save("a.csv", rows))["rows"] == 31


def test_a_row_of_totals_is_no_class(faults):
    found = fenlei.inspect(faults / "workbooks/totals-row.xlsx")
    assert found["classes"] == {"网络": 10, "资费": 10} and "22 (汇总)" in found["notes"][0]


@pytest.mark.parametrize(
    "footer", [[("合 计：", "共30条")], [("Grand Total", 30), ("Note: March only", "")], [("小计", 30), ("总计", 30)]]
)
def test_other_totals_are_kept_in_the_output_without_an_answer(router, complaints, save, tmp_path, footer):
    rows = [("text", "label"), *complaints[:9], ("小计", 9), *complaints[9:], *footer]
    assert fenlei.inspect(save("a.xlsx", a=rows))["rows"] == 30
    assert fenlei.predict(router, save("a.csv", rows), tmp_path / "out.csv").rows == 30
    written = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert [written[10], *written[32:]] == [f"{word},{count},,,," for word, count in [("小计", 9), *footer]]


def test_totals_under_a_table_of_scores(save):
    rows = [("case", "truth", "score"), ("a", 0, 0.1), ("b", 0, 0.3), ("c", 1, 0.6), ("d", 1, 0.9)]
    result = judge_table(save("a.csv", [*rows, ("Total", 2, 1.9), ("Average", 0.5, 0.475)]), "truth", score="score")
    assert (result["rows"], result["scores"]["score"]["auc"]) == (4, 1)


def test_total_may_be_a_class_or_end_a_text(save):
    rows = [("truth", "score"), ("none", 0.1), ("total", 0.8), ("none", 0.2), ("total", 0.9)]
    assert judge_table(save("a.csv", rows), "truth", score="score", positive="total")["rows"] == 4
    rows = [("text", "label", "note"), ("what is my total", 1, ""), ("hello", 0, ""), ("wrong total", 1, "")]
    assert fenlei.inspect(save("b.csv", rows))["rows"] == 3


def test_a_month_with_another_heading_is_not_passed_over(complaints, save):
    model = fenlei.train(save("a.csv", [("来电说明", "label"), *complaints]), method="rocchio")
    texts, summary = [row[:1] for row in complaints], [("类别", "数量"), *(("网络", row) for row in range(20))]
    assert len(model.predict(save("a.xlsx", 一月=[("来电说明",), *texts], 统计=summary))) == 30
    with pytest.raises(InputError, match=r"which sheets.*一月.*二月"):
        model.predict(save("b.xlsx", 一月=[("来电说明",), *texts], 二月=[("来电说明（必填）",), *texts]))


def test_a_list_of_classes_is_not_taken_for_data_with_unusual_headings(complaints, save):
    classes = [("类别", "描述"), ("网络", "信号和宽带"), ("资费", "话费和套餐")]
    path = save("a.xlsx", Sheet1=classes, Sheet2=[("来电说明", "部门"), *complaints])
    assert "--sheet" in fenlei.inspect(path)["question"]
    assert fenlei.inspect(path, label="部门")["rows"] == fenlei.inspect(path, sheet=2)["rows"] == 30


def test_sheets_with_no_header(complaints, save):
    path = save("a.xlsx", a=[(*row, "x") for row in complaints[:20]], b=[(*row, "x") for row in complaints[20:]])
    assert fenlei.inspect(path, text=1, label=2)["rows"] == 30


def test_a_row_of_units_is_no_record(save):
    rows = [("weight", "price", "label"), ("kg", "$", ""), *((row * 1.5, row * 7, "ab"[row % 2]) for row in range(9))]
    for path in save("a.csv", rows), save("a.xlsx", a=rows):
        assert len(fenlei.train(path).predict(path)) == 9


def test_a_note_under_the_row_numbers_is_no_record(router, complaints, save):
    rows = [("序号", "内容"), *((at, text) for at, (text, _) in enumerate(complaints)), ("注：截至3月",)]
    assert len(router.predict(save("a.xlsx", a=rows))) == 30
