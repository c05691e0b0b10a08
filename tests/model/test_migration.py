import re
from pathlib import Path

import pytest

import fenlei
from fenlei.core.language import using_language
from fenlei.core.notes.note import restored
from fenlei.model.migration import coded_note

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("Only one example, so seldom the answer: 甲, 乙.", "甲, 乙"),
        ("Too few rows to hold any back: settings and probabilities are fixed defaults, and are unchecked.", ""),
        ("A precision of 0.95 cannot be shown, so every answer is marked for review.", "0.95"),
        ("Not among the validation rows, so it has no cut of its own: 丙.", "丙"),
        ("Not shown to reach 0.9, so always for review: 丁.", "0.9"),
        ("With no --scheme, a number's parent is taken to be its prefix, which is not always so.", "--scheme"),
        (
            "Also among the training rows, which flatters the score and the thresholds: "
            "12 of the 1,500 validation rows.",
            "1,500",
        ),
    ],
)
def test_each_note_of_format_1_reads_in_chinese(sentence, kept):
    with using_language("zh"):
        chinese = str(restored(coded_note(sentence)))
    assert kept in chinese
    assert not re.search(r"[a-z]+ [a-z]+", chinese)


def test_a_released_model_has_its_notes_in_the_language_of_its_reader():
    model = fenlei.load(RELEASED / "class-tree.fenlei")
    with using_language("zh"):
        assert any("按前缀推断" in note for note in model.summary["notes"])


def test_a_new_model_saves_no_sentence(tmp_path):
    fenlei.train(["宽带断了", "话费多扣"], ["网络", "资费"]).save(tmp_path / "m")
    content = (tmp_path / "m").read_bytes()
    assert b"no-validation" in content and b"Too few rows" not in content
    assert any(note.startswith("Too few rows") for note in fenlei.load(tmp_path / "m").summary["notes"])
