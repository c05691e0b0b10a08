import re

import catalogue
import pytest

pytest.importorskip("fastapi")

from fenlei.server.remarks import Remark

# The places whose messages can reach a page.
READERS = ("formats/", "features/", "labelling/", "search/", "taxonomy/", "core/notes/reading", "server/uploads")
OPTION = re.compile(r"(?<!`)--[a-z][a-z-]*|\{option\}")  # docstrings, which no page shows, have them as code


@pytest.fixture(scope="module")
def messages():
    """Each one that names an option, in English and in Chinese, and whether it can reach a page."""
    found = []
    for message in catalogue.chinese():
        english, chinese = catalogue.forms(message.id)[-1], catalogue.forms(message.string)[0]
        if OPTION.search(english) and chinese:
            found.append((english, chinese, any(place.startswith(READERS) for place, _ in message.locations)))
    return found


def remark_of(template):
    is_only_a_remedy = template.startswith(("If ", "Name ", "Give ", "如", "若", "请"))  # which is put after a cause
    text = template.replace("{option}", "--text")
    return Remark.of(f"The cause. {text}" if is_only_a_remedy else text)


def test_no_message_of_a_reader_keeps_an_option(messages):
    templates = [template for *both, reaches_a_page in messages if reaches_a_page for template in both]
    assert len(templates) > 60
    assert [template for template in templates if OPTION.search(remark_of(template).detail)] == []


def test_a_translation_loses_its_options_and_no_more_than_the_english_does(messages):
    def outline(template):
        """The options named apart, and what stays: the values, and how many sentences (in Chinese, clauses)."""
        remark = remark_of(template)
        return (
            set(remark.options),
            catalogue.placeholders(remark.detail),
            len(re.findall("[.?](?: |$)|[，。？]", remark.detail)),
        )

    differing = []
    for english, chinese, reaches_a_page in messages:
        (options, values, sentences), (own_options, own_values, own_sentences) = outline(english), outline(chinese)
        if reaches_a_page and not (options == own_options and values <= own_values and sentences <= own_sentences):
            differing.append(chinese)
    assert differing == []


@pytest.mark.parametrize(
    ("message", "detail", "options"),
    [
        ("a.xlsx: read 一月 and not 二月. Choose others with --sheet.", "a.xlsx: read 一月 and not 二月.", ["sheet"]),
        ("it is not GBK; name its encoding with --encoding", "it is not GBK.", ["encoding"]),
        ("Which is the month? Give --date-order mdy. Or mend it.", "Which is the month? Or mend it.", ["date_order"]),
        ("row 2: 'ls --all' is not a number. Correct it.", "row 2: 'ls --all' is not a number. Correct it.", []),
        ("甲.xlsx：读取了一月，未读取二月。请用 --sheet 另选。", "甲.xlsx：读取了一月，未读取二月。", ["sheet"]),
        ("文件不是 GBK 编码；--encoding 可指定编码", "文件不是 GBK 编码。", ["encoding"]),
        (
            "哪个是月份？请指定（--date-order、--decimal）。也可修改。",
            "哪个是月份？也可修改。",
            ["date_order", "decimal"],
        ),
        ("“好。 真好；”和“--all”不是数字。请修改。", "“好。 真好；”和“--all”不是数字。请修改。", []),
    ],
)
def test_the_cause_stays_and_the_option_is_named_apart(message, detail, options):
    assert Remark.of(message) == Remark(detail, options)
