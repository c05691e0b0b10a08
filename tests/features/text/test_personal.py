import re

import numpy as np
import pytest

import fenlei
from fenlei.core.cells import Texts
from fenlei.features.text.personal import hold_personal, masked, redacted

PHONES = [
    *("13812345678", "138 1234 5678", "138-1234-5678", "１３８１２３４５６７８", "138\u30001234\u00a05678"),
    *("+86 138 1234 5678", "(+86)13812345678", "(010) 6234–5678", "（０１０）６２３４－５６７８", "010 - 62345678"),
    *("555.123.4567", "06 12 34 56 78", "6234567"),
]
LONG = ["11010119900307123X", "110101 19900307 123x", "１１０１０１１９９００３０７１２３Ｘ", "6222 0212 3456 7890 123"]
MAIL = ["li.na+cc@mail.example.com", "13812345678@163.com", "ｌｉ＠ｑｑ．ｃｏｍ", "josé_o'neil@x-y.org", "a@b.cn"]


@pytest.mark.parametrize(
    ("typed", "kind"), [(PHONES, "(phone number)"), (LONG, "(long number)"), (MAIL, "(mail address)")]
)
def test_however_it_is_typed_it_is_the_term_for_its_kind(typed, kind):
    texts = [f"请联系{secret}。" for secret in typed]
    assert set(map(masked, texts)) == {"请联系***。"}
    assert set(map(masked, typed)) == {"***"}
    model = fenlei.train([texts[0], "请联系。"] * 5, ["有", "无"] * 5)
    assert kind in model.vectorizer.vocabulary.terms
    assert {(answer.predicted, answer.confidence) for answer in model.predict(texts)} == {
        ("有", model.predict(texts[:1])[0].confidence)
    }


@pytest.mark.parametrize(
    "text",
    [
        *("拨打10086或12345", "2024-03-25 10:30", "25.03.2024", "2008-2009赛季", "1,250,000元", "12.5 13.75 1400.25"),
        *("@li.na 你好", "a@b", "3 @ 4.50", "", "5G"),
    ],
)
def test_dates_amounts_and_short_numbers_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize("seed", range(3))
def test_numbers_are_found_as_a_plain_pattern_finds_them(seed):
    """With no 1 or 2 there is no year, and so no date."""
    random = np.random.default_rng(seed)
    texts = ["".join(random.choice(list("0345678９９ - 宽，a"), size)) for size in random.integers(0, 150, 300)]

    def hide(number):
        return "***" if len(re.findall(r"\d", number[0])) >= 7 else number[0]

    expected = [re.sub(r"\d([ -]{0,3}\d)*", hide, text) for text in texts]
    assert list(map(masked, texts)) == expected
    batch = Texts.from_arrow(Texts.of(texts).to_arrow()[5:])
    together = [re.sub("[\ufdd0\ufdd1]\0+", "***", text) for text in redacted(batch).to_arrow().to_pylist()]
    assert together == expected[5:]
    assert hold_personal(batch).tolist() == ["*" in text for text in expected[5:]]


def test_no_long_number_is_left_in_any_jumble():
    random = np.random.default_rng(0)
    pieces = ["2024", "03", "1", "13812345678", "-", ".", " ", "@", "(", ")", "+", "x", "cn", "a@b.cn", "宽"]
    for size in random.integers(1, 14, 3000):
        assert not re.search(r"\d{7}", masked("".join(random.choice(pieces, size))))


def test_a_term_for_a_kind_is_located_over_the_whole_number():
    text = "电话１３８ 1234 5678，谢谢"
    vocabulary = fenlei.train([text, "你好"] * 3, ["a", "b"] * 3).vectorizer.vocabulary
    places = {vocabulary.terms[at]: text[start:end] for at, start, end in zip(*vocabulary.locate(text), strict=True)}
    assert (places["(phone number)"], places["谢谢"]) == ("１３８ 1234 5678", "谢谢")
