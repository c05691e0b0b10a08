"""A list of classes, as users write it."""

import pytest

from fenlei import InputError
from fenlei.corpus.class_list import read_class_list
from fenlei.corpus.described_classes import class_texts

DESCRIBED = {"网络": "信号 网速", "资费": "资费"}
BARE = {"网络": "网络", "资费": "资费", "服务": "服务"}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "label,description\n网络,信号 网速\n资费,\n", DESCRIBED),
        ("a.csv", "Description , Label\r\n信号 网速, 网络\r\n,\r\n,资费\r\n", DESCRIBED),
        ("a.tsv", "类别\t关键词\n网络\t信号 网速\n资费\t\n", DESCRIBED),
        ("a.csv", "label,description\n网络,信号\n网络,网速\n", {"网络": "信号, 网速"}),
        ("a.csv", "label,description\n01,体育\n02,财经\n", {"01": "体育", "02": "财经"}),
        ("a.jsonl", '{"label": "网络", "description": ["信号", "网速"]}\n', {"网络": "信号, 网速"}),
        ("a.csv", "label\n网络\n资费\n服务\n", BARE),
        ("a.csv", "网络\n资费\n服务\n", BARE),
        ("a.txt", "网络\n资费\n\n服务\n", BARE),
        ("a.txt", "label\n网络\n资费\n服务\n", BARE),
        (
            "a.txt",
            "card arrival\ncard lost\ntop up\n",
            {name: name for name in ("card arrival", "card lost", "top up")},
        ),
    ],
)
def test_files(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, "utf-8-sig")
    assert read_class_list(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("one,other\n1,2\n3,4\n", "needs a column `label`"),
        ("label,description\n网络,信号\n,话费\n", "row 2.*has no label"),
        ("label,words\n网络,信号\n资费,话费\n", "Name the column of keywords `description`"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        read_class_list(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("label", "description", "text"),
    [
        ("网络", "信号", "网络, 信号"),
        ("sports", "体育", "体育"),
        ("C03", "refunds", "refunds"),
        ("card_arrival", "card_arrival", "card arrival"),
    ],
)
def test_a_label_is_evidence_if_it_is_a_word_of_the_texts_script(label, description, text):
    assert class_texts({label: description})[0] == text
