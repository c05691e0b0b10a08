"""Each kind of report in a real browser, in another language than its result was made in."""

import json

import pytest
from english_words import english_words
from pages import workbook

import fenlei
from fenlei import report
from fenlei.evaluation.table import judge_table

METHODS = "bayes rocchio"


@pytest.fixture(scope="module")
def untidy(tmp_path_factory, news):
    """It has a title above its header, a second sheet, and a row with no label."""
    texts, labels = news(90, noise=0.5)
    scores = [row % 7 + 3 * (label == "体育") for row, label in enumerate(labels)]
    rows = [
        ["月报"],
        ["文本", "标签", "预测", "得分"],
        *zip(texts, ["", *labels[1:]], labels[::-1], scores, strict=True),
    ]
    path = tmp_path_factory.mktemp("untidy") / "月报.xlsx"
    path.write_bytes(workbook(一月=rows, 说明=[["填表人", "电话"], ["甲", "1"]]))
    return path


@pytest.fixture
def shown(browser, tmp_path):
    def shown(result, language):
        report.write(result, tmp_path / "r.html", language)
        with browser.new_page(locale="zh-CN") as page:
            page.goto((tmp_path / "r.html").as_uri())
            return " ".join(page.locator("main :not(:has(*)):not(style)").all_text_contents())

    return shown


RESULTS = {
    "evaluate": lambda path: fenlei.evaluate(fenlei.train(path, method="bayes", precision=0.8), path, positive="体育"),
    "compare": lambda path: fenlei.compare(path, method=METHODS.split(), folds=2, details=True),
    "metrics": lambda path: judge_table(path, "标签", "预测", "得分", positive="体育", min_precision=0.6, points=True),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_notes_are_in_the_report_s_language(untidy, shown, kind):
    result = RESULTS[kind](untidy)
    assert json.loads(json.dumps(result)) == result
    english, chinese = shown(result, "en"), shown(result, "zh")
    assert result["notes"]
    assert all(note in english for note in [*result["notes"], *result["left_out"]["no label"]["first"]])
    assert "说明" in chinese
    assert not english_words(chinese.replace(str(untidy), "").replace("--sheet", ""), METHODS)


@pytest.mark.parametrize("taxonomy", [None, "path"], ids=["multi-label", "hierarchical"])
def test_other_kinds_of_labels(news, shown, taxonomy):
    texts, names = news(90, noise=0.6)
    labels = [f"{name}/{row % 2}" if taxonomy else [name, "其他"][: 1 + row % 2] for row, name in enumerate(names)]
    model = fenlei.train(texts[:60], labels[:60], method="bayes", taxonomy=taxonomy)
    assert not english_words(shown(fenlei.evaluate(model, texts[60:], labels[60:]), "zh"), METHODS)


def test_drift(news, shown):
    result = fenlei.drift(fenlei.train(*news(200), method="bayes"), [f"今天下雨{row}足球" for row in range(200)])
    assert result["drifted"]
    assert not english_words(shown(result, "zh"))
