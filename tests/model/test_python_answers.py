"""What a Python program gets back: typed labels, probabilities and frames."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fenlei

TEXTS = ["宽带断了", "宽带很慢", "话费太贵", "话费多扣", "骚扰短信", "骚扰电话"]
NUMBERS = [10, 10, 2, 2, 0, 0]


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (NUMBERS, int),
        (np.array(NUMBERS, np.uint8), int),
        (list(np.array(NUMBERS)), int),
        (pd.Series(NUMBERS, dtype="category"), int),
        (pd.Series(NUMBERS, dtype="Int64"), int),
        ([2**60 + number for number in NUMBERS], int),
        ([1.0, 1.0, 2.5, 2.5, 0.0, 0.0], float),
        ([True, True, False, False, False, False], bool),
        (list(np.array(NUMBERS) > 5), bool),
        (["10", "10", "02", "02", "0", "0"], str),
    ],
)
def test_labels_come_back_in_their_type_also_from_a_file(labels, kind, tmp_path):
    fenlei.train(TEXTS, labels).save(tmp_path / "m.fenlei")
    model = fenlei.load(tmp_path / "m.fenlei")
    assert model.classes == tuple(sorted(set(labels)))
    for answers in model.predict(TEXTS), model.predict(pd.Series(TEXTS))[:6]:
        assert answers.predicted == [answer.predicted for answer in answers] == list(labels)
        assert {type(label) for label in (*answers.predicted, answers[0].candidates[1].label)} == {kind}
    assert fenlei.evaluate(model, TEXTS, labels, positive=labels[0])["accuracy"] == 1


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda rows: pa.table(rows).to_pylist()])
def test_a_column_of_labels_keeps_its_type(table):
    single = fenlei.train(table({"text": TEXTS, "label": NUMBERS}))
    assert single.predict(TEXTS).predicted == NUMBERS
    several = fenlei.train(table({"text": TEXTS, "labels": [[1, 7], [1, 7], [2], [2], [3], [3]]}))
    assert sorted(several.predict(TEXTS)[0].predicted) == [1, 7]


def test_a_mixture_and_a_class_tree_are_strings_and_a_matrix_gives_its_columns():
    assert fenlei.train(TEXTS, [1, 1, "a", "a", 2, 2]).classes == ("1", "2", "a")
    assert fenlei.train(TEXTS, [510, 510, 530, 530, 610, 610], taxonomy="ddc").classes == ("510", "530", "610")
    assert fenlei.train(TEXTS, np.array([[1, 0], [1, 0], [0, 1], [0, 1], [1, 1], [1, 1]])).classes == (0, 1)


@pytest.mark.parametrize(("labels", "first"), [(NUMBERS, "10"), (np.array(NUMBERS) > 5, "true")])
def test_files_and_json_keep_strings(labels, first, tmp_path):
    model = fenlei.train(TEXTS, labels)
    fenlei.predict(model, TEXTS, tmp_path / "out.jsonl")
    written = json.loads((tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0])
    assert written == model.predict(TEXTS)[0].to_json()
    assert written["predicted"] == written["candidates"][0]["label"] == first
    assert first in model.describe()["terms"]


def test_the_server_keeps_strings():
    limits = pytest.importorskip("fenlei.server.limits")
    (answer,) = limits.predict(fenlei.train(TEXTS, NUMBERS), TEXTS[:1], recent=limits.RecentAnswers(), top=1)
    assert answer.predicted == "10"


def test_a_frame_of_answers_keeps_the_index():
    frame = pd.DataFrame({"text": [*TEXTS, ""], "label": [*NUMBERS, 2]}, index=[9, 7, 7, 5, 3, 1, 0])
    model = fenlei.train(frame[:6])
    answers = model.predict(frame)
    table = answers.to_frame()
    assert list(table.columns) == ["predicted", "confidence", "status", "reason"]
    assert (table.predicted == frame.label).tolist() == [True] * 6 + [False]
    assert table.predicted.tolist() == [*NUMBERS, None]
    assert table.confidence.tolist() == [answer.confidence for answer in answers]
    assert answers[2:4].to_frame().predicted.to_dict() == {7: 2, 5: 2}
    assert model.predict(frame.text[:6]).to_frame().predicted.equals(frame.label[:6])
    assert model.predict(TEXTS, explain=True).to_frame().explanation[0]["terms"]
    assert model.predict([]).to_frame().empty


@pytest.mark.parametrize(
    ("labels", "options"),
    [(NUMBERS, {}), (["a/x", "a/x", "a/y", "a/y", "b", "b"], {"taxonomy": "path"}), (NUMBERS, {"method": "knn"})],
)
def test_probabilities_are_in_the_order_of_the_classes(labels, options):
    model = fenlei.train(TEXTS, labels, **options)
    probabilities = model.predict_proba([*TEXTS, ""])
    assert [model.classes[column] for column in probabilities[:6].argmax(axis=1)] == labels
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(probabilities[6], 1 / 3)
    shown = {label: probability for label, probability, _ in model.predict(TEXTS, top=9)[0].candidates}
    assert probabilities[0, model.classes.index(labels[0])] == pytest.approx(shown[labels[0]], abs=1e-6)


def test_an_evaluation_is_a_dict_that_a_notebook_shows():
    labels = ["<b>网络"] * 2 + ["其他"] * 4
    result = fenlei.evaluate(fenlei.train(TEXTS, labels), TEXTS, labels)
    assert json.loads(json.dumps(result)) == result
    html = result._repr_html_()
    assert html.startswith("<div")
    assert "6 of 6 rows get the right class" in html
    assert "&lt;b&gt;网络" in html
    assert "bayes" in fenlei.compare(TEXTS, labels, method="bayes", folds=2)._repr_html_()


def test_a_long_list_of_answers_is_shown_in_part():
    model = fenlei.train(TEXTS, NUMBERS)
    few, many = repr(model.predict(TEXTS[:1] * 5)), repr(model.predict(TEXTS[:1] * 12))
    assert few.count("Prediction(") == many.count("Prediction(") == 5
    assert few.endswith(")])")
    assert many.endswith("), ...], rows=12)")
