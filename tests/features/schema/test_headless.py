"""Plain lines are whole texts, whatever punctuation they share."""

import pytest

import fenlei
from fenlei.core.options import ReadOptions
from fenlei.features.schema.sniffer import read


def texts_read(model, path):
    (records,) = read(path, ReadOptions(), model.schema.expected(ReadOptions()))
    return model.columns.texts(records).to_arrow().to_pylist()


def test_sentences_with_one_comma_each(router, faults):
    path = faults / "plain-lines/new.txt"
    assert texts_read(router, path) == path.read_text("utf-8").splitlines()


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "form",
    [
        "Hello, my line {} is down",
        "宽带第{}次断了,请尽快派人来修一下吧",
        "Hi, line {} is down, please come",
        "It broke on day {}; nobody came to mend it",
    ],
)
def test_other_sentences_that_split_evenly(router, save, name, form):
    lines = [form.format(row) for row in range(8)]
    assert texts_read(router, save(name, "\n".join(lines))) == lines


@pytest.mark.parametrize(("name", "separator"), [("a.txt", ","), ("a.txt", "\t"), ("a.csv", ", ")])
def test_a_label_or_an_id_beside_the_text_is_still_a_column(router, complaints, save, name, separator):
    labelled = save(name, "\n".join(separator.join(row[::-1]) for row in complaints))
    assert fenlei.evaluate(router, labelled)["accuracy"] > 0.9
    assert fenlei.inspect(labelled)["columns"] == {"label": "label", "text": "text"}
    numbered = save(name, "\n".join(f"A{at}{separator}{text}" for at, (text, _) in enumerate(complaints[:6])))
    assert [answer.id for answer in router.predict(numbered)] == [f"A{at}" for at in range(6)]


def test_a_file_a_class_keeps_whole_sentences(save):
    files = [
        save(f"{name}.txt", "".join(f"It was {name} on day {row}, and so was meal {row}\n" for row in range(6)))
        for name in ("good", "bad")
    ]
    assert fenlei.inspect(files)["classes"] == {"bad": 6, "good": 6}


def test_a_first_word_is_a_label_only_if_the_model_has_that_class(router, complaints, save):
    lines = [f"{row % 2 + 2} days with no signal at place {row}" for row in range(8)]
    assert texts_read(router, save("a.txt", "\n".join(lines))) == lines
    labelled = save("b.txt", "\n".join(f"{label} {text}" for text, label in complaints))
    assert texts_read(router, labelled) == [text for text, _ in complaints]


@pytest.mark.parametrize("form", ["Line {0} down\tIt broke on day {0}", "I was charged {},500"])
def test_no_piece_of_a_line_is_dropped(router, save, form):
    lines = [form.format(row) for row in range(1, 9)]
    assert texts_read(router, save("a.txt", "\n".join(lines))) == lines


def test_a_heading_with_a_remark_is_no_text(router, save):
    assert texts_read(router, save("a.csv", "投诉内容（必填）\n宽带断了\n话费多扣了\n")) == ["宽带断了", "话费多扣了"]
