import pytest

import fenlei

REVIEWS = ["今天收到了", "这家店", "味道", "客服。", "包装"]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ([":)", "^_^", "❤️", "★★★★★"], [":(", "T_T", "☹️", "★☆☆☆☆"]),
        (["；）", "^^", "✔", "√", "♥"], [">_<", "-_-", "✘", "×", "→_→"]),
    ],
)
def test_a_symbol_or_an_emoticon_alone_is_evidence(good, bad):
    rows = [(review + sign, "好" if sign in good else "差") for sign in good + bad for review in REVIEWS]
    model = fenlei.train(*map(list, zip(*rows, strict=True)))
    assert model.predict(good + bad).predicted == ["好"] * len(good) + ["差"] * len(bad)
    assert {answer.status for answer in model.predict(["。。。", "-", "()", "──"])} == {"no-evidence"}


def test_a_symbol_can_be_searched_for():
    assert [hit.id for hit in fenlei.index(["好评", "好评❤️"]).search("❤")] == ["2"]
