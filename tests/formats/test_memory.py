"""What Python callers pass, beyond the plainest forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fenlei


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": "0.9"}, "precision must be a number"),
        ({"beta": float("inf")}, "beta must be a number"),
        ({"seed": None}, "seed must be a whole number"),
        ({"seed": 10**30}, "seed must be a whole number"),
        ({"select": 500}, "Cannot select by '500'"),
        ({"confidence": 0.9}, "confidence is for a class tree"),
        ({"sead": 1}, "Did you mean 'seed'"),
    ],
)
def test_a_bad_option_is_named(news, options, message):
    with pytest.raises(fenlei.InputError, match=message):
        fenlei.train(*news(12), **options)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, sparse.csr_matrix, pd.DataFrame])
def test_a_matrix_of_0_and_1_has_a_column_for_each_label(form):
    marks = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]] * 5)
    texts = ["猫", "狗", "鱼", "猫 狗"] * 5
    assert fenlei.train(texts, form(marks)).predict(["鱼", "狗"]).predicted == [[2], [1]]


def test_a_frame_of_labels_names_them():
    texts = ["猫", "狗"]
    assert fenlei.train(texts, pd.DataFrame({"甲": [1, 0], "乙": [0, 1]})).classes == ("乙", "甲")
    assert fenlei.train(texts, pd.DataFrame({"y": ["a", "b"]})).predict(texts).predicted == ["a", "b"]


def test_a_lone_text_is_told_to_be_a_list(news):
    model = fenlei.train(*news(12))
    for text in "足球", "足球" * 500:
        with pytest.raises(fenlei.InputError, match="put it in a list"):
            model.predict(text)


def test_no_records_get_no_answers():
    model = fenlei.train({"size": [1.5, 2.5, 8.5, 9.5], "colour": list("abab"), "label": list("xxyy")})
    assert model.predict([]).predicted == []


def test_validation_rows_that_were_trained_on_are_pointed_out(news):
    texts, labels = news(60)
    shared = fenlei.train(texts[:40], labels[:40], validation=(texts[30:], labels[30:]))
    assert any("10 of the 30 validation rows" in note for note in shared.summary["notes"])
    apart = fenlei.train(texts[:40], labels[:40], validation=(texts[40:], labels[40:]))
    assert not any("validation rows" in note for note in apart.summary["notes"])


@pytest.mark.parametrize("name", ["news.tar.gz", "news.zip"])
def test_an_archive_is_told_to_be_unpacked(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(fenlei.InputError, match="Unpack it"):
        fenlei.train(tmp_path / name)
