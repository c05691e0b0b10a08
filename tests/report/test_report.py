import json
import re
from contextlib import suppress
from html.parser import HTMLParser

import numpy as np
import pytest
from english_words import english_words
from reports import sections_of

import fenlei
from fenlei import report
from fenlei.evaluation.table import judge_table
from fenlei.report.blocks import Text

MARKUP = ['<script>alert("x")</script>', '"><img src=x onerror=alert(1)>', r"$\frac{$ &amp;"]


class Page(HTMLParser):
    def __init__(self, result, path, language=None):
        super().__init__()
        self.tags, self.attributes, self.parts = [], [], []
        report.write(result, path, language)
        self.feed(path.read_text("utf-8"))
        self.text = "\n".join(self.parts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.lasttag != "style":
            self.parts.append(data)


def test_users_text_stays_text_and_nothing_is_fetched(news, tmp_path):
    texts, labels = news(120, noise=0.7)
    renamed = dict(zip(sorted(set(labels)), MARKUP, strict=True))
    texts, labels = [f"<b>{text}" for text in texts], [renamed[label] for label in labels]
    page = Page(fenlei.evaluate(fenlei.train(texts[:60], labels[:60]), texts[60:], labels[60:]), tmp_path / "r.html")
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert all(label in page.text for label in MARKUP)
    assert any(text in page.text for text in texts)
    assert page.tags.count("svg") == 4
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_report_is_wholly_in_one_language(tmp_path, language):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 80)
    rows = {"y": truth, "1": truth * random.integers(0, 2, 80), "2": truth, "3": random.random(80), "4": truth / 2}
    result = judge_table(rows, "y", ["1", "2"], ["3", "4"], partial="0.8-1", cost_fn=2, min_precision=0.9, beta=2)
    text = Page(result, tmp_path / "r.html", language).text
    if language == "zh":
        assert set(re.findall(r"\b[a-z_]{3,}\b", text)) == {"fenlei"}
    else:
        assert not re.search("[\u4e00-\u9fff，。]", text)


def test_the_language_is_the_user_s_and_the_summary_comes_first(tmp_path, monkeypatch):
    result = judge_table({"y": ["好", "坏"], "p": ["好", "好"]}, "y", "p")
    assert "1 of 2 rows get" in Page(result, tmp_path / "r.html").text
    monkeypatch.setenv("FENLEI_LANGUAGE", "zh")
    chinese = Page(result, tmp_path / "r.html").text
    assert chinese.index("2 条记录中有 1 条分类正确") < chinese.index("混淆矩阵")
    assert "1 of 2 rows get" in Page(result, tmp_path / "r.html", "en").text


def test_many_classes_show_the_most_confused(tmp_path):
    truth = [f"c{number}" for number in range(119)] * 3
    predicted = ["c77" if label == "c99" else label for label in truth]
    page = Page(judge_table({"y": truth, "p": predicted}, "y", "p"), tmp_path / "r.html")
    titles = [value for name, value in page.attributes if name == "title" and "→" in value]
    assert titles[0] == "c99 → c77: 100.0%"
    assert len(titles) == 16
    assert all(f"\nc{number}\n" in page.text for number in range(119))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_tiny_tables_are_told_or_plainly_refused(seed):
    """A handful of rows leaves most ratios, intervals and tests undefined."""
    random, told = np.random.default_rng(seed), 0
    for attempt in range(24):
        size, cells = random.integers(1, 6), ["0", "1", "", "[]", '["0", "1"]'][: random.integers(2, 6)]
        rows = {name: random.choice(cells, size) for name in "ypq"} | {
            name: random.integers(0, 3, size) / 2 for name in "st"
        }
        rows |= {"n": random.integers(0, 4, size), "w": random.random(size)}
        columns = ["p", "q"][: random.integers(0, 3)], ["s", "t"][: random.integers(0, 3)]
        with suppress(fenlei.InputError):
            result = judge_table(rows, "y", *columns, weight=[None, "n", "w"][attempt % 3])
            json.dumps(result, allow_nan=False)
            assert not re.search(r"\bnan\b|None", str(sections_of(result, "zh")))
            told += 1
    assert told


@pytest.mark.parametrize("precision", [None, 0.8, 0.999])
@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("taxonomy", [None, "path"])
def test_every_kind_of_model_is_told_alone_and_compared(news, taxonomy, several, precision):
    texts, labels = news(120, noise=0.6)
    paths = [f"{label}/{row % 2}" for row, label in enumerate(labels)]
    labels = [[path, "别类/甲"][: 1 + (row % 5 == 0)] if several else path for row, path in enumerate(paths)]
    options = {"taxonomy": taxonomy, "precision": precision}
    model = fenlei.train(texts[:80], labels[:80], **options)
    for result in (
        fenlei.evaluate(model, texts[80:], labels[80:], positive="体育/0", min_precision=0.9),
        fenlei.compare(texts, labels, method=["bayes", "rocchio"], folds=2, positive="体育/0", details=True, **options),
    ):
        sections = sections_of(result, "zh")
        assert sections[0].blocks[0].style == "lead"
        assert not re.search(r"\bnan\b|None", str(sections))
        texts = [block.text for section in sections for block in section.blocks if isinstance(block, Text)]
        assert not english_words(" ".join(texts), "bayes rocchio")
