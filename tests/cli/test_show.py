import json
import shutil
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import fenlei
from fenlei.cli import drawing, tree_text

SVG = "{http://www.w3.org/2000/svg}"
ODD = ['<b a="1">&amp;', "反\\N斜\x1b[2J\uffff", "two\nlines"]


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


@pytest.fixture(scope="module")
def odd_trees():
    return fenlei.train({"列<1>": ODD * 3, "label": ["甲&", "乙", '"丙"'] * 3}).describe()["trees"]


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_buys_computer(shared, method):
    model = fenlei.train(shared / "tables/buys-computer.csv", label="class_buy_computer", method=method)
    outline = model.describe()["trees"][0]["outline"]
    assert list(tree_text.indented(outline)) == [
        "age = middle_aged: yes (4.0)",
        "age = senior",
        "|   credit_rating = excellent: no (2.0)",
        "|   credit_rating = fair: yes (3.0)",
        "age = youth",
        "|   student = no: no (3.0)",
        "|   student = yes: yes (2.0)",
    ]
    assert list(tree_text.rules(outline))[-1] == "IF age = youth AND student = yes THEN yes (2.0)"
    assert list(tree_text.indented(tree_text.down_to(outline, 1)))[1] == "age = senior: yes (5.0/2.0) ..."
    rows = {"age": ["youth", "youth"], "income": ["low", ""], "student": ["yes", ""], "credit_rating": ["fair", ""]}
    known, unknown = (answer.explanation["path"] for answer in model.predict(rows, explain=True))
    assert known == ["age = youth", "student = yes"]
    assert unknown[1].startswith("student is unknown") and unknown[1].endswith("student = no")


def test_an_empty_branch_is_a_leaf_with_its_parents_class():
    table = {"a": list("xxxxxyyyyyy"), "b": list("ppqqqppqqrr"), "label": list("nnyyyzzzzzz")}
    model = fenlei.train(table)
    assert "|   b = r: y (0.0)" in tree_text.indented(model.describe()["trees"][0]["outline"])
    assert (model.describe()["leaves"], model.describe()["nodes"]) == (4, 6)
    answer = model.predict([{"a": "x", "b": "r"}], explain=True)[0]
    assert (answer.predicted, answer.explanation["path"][-1]) == ("y", "b = r (no training row came this way)")


def test_users_text_stays_text_in_svg(odd_trees):
    picture = drawing.svg(odd_trees)
    assert {"列<1>", f"= {ODD[0]}", "= two lines", "甲& (3.0)"} <= set(texts_in(picture))
    assert (picture.count("<rect"), picture.count("<ellipse")) == (1, 3)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is absent")
def test_graphviz_reads_the_same_words(odd_trees):
    drawn = subprocess.run(["dot", "-Tsvg"], input=drawing.dot(odd_trees).encode(), capture_output=True, check=True)
    assert sorted(map(str.strip, texts_in(drawn.stdout))) == sorted(map(str.strip, texts_in(drawing.svg(odd_trees))))


def test_no_shapes_overlap(shared):
    picture = ElementTree.fromstring(
        drawing.svg(fenlei.train(shared / "tables/credit-g.arff", method="c45").describe()["trees"])
    )
    spans = sorted(
        (float(leaf.get("cx")) - float(leaf.get("rx")), float(leaf.get("cx")) + float(leaf.get("rx")))
        for leaf in picture.iter(f"{SVG}ellipse")
    )
    assert len(spans) == 103 and spans[0][0] > 0 and spans[-1][1] < float(picture.get("width"))
    assert all(left[1] < right[0] for left, right in pairwise(spans))


def test_show_a_tree_thousands_of_levels_deep(cli, tmp_path):
    table = {"x": np.arange(2500) + 0.5, "label": np.arange(2500) % 2}
    fenlei.train(table, method="cart:prune=false").save(tmp_path / "deep")
    description = json.loads(cli("show", "deep", "--json", "-o", "deep.svg").stdout)
    assert (description["leaves"], description["nodes"]) == (2500, 4999)
    assert len(texts_in((tmp_path / "deep.svg").read_text("utf-8"))) == 4999 + 4998
    assert max(map(len, cli("show", "deep").stdout.splitlines())) < 300
    assert "IF x > 2 AND x <= 3 THEN 0 (1.0)" in cli("show", "deep", "--rules").stdout.splitlines()


def test_show_one_labels_tree(cli, tmp_path):
    fenlei.train({"a": list("xxyyzz"), "labels": [["p"], ["p"], ["p", "q"], ["p", "q"], ["r"], ["r"]]}).save(
        tmp_path / "m"
    )
    lines = cli("show", "m", "--only", "q", "--rules").stdout.splitlines()
    assert [line for line in lines if line.startswith("Is it") or "THEN yes" in line] == [
        "Is it q?",
        "IF a = y THEN yes (2.0)",
    ]
    cli("show", "m", "-o", "m.svg")
    assert {"p", "q", "r"} <= set(texts_in((tmp_path / "m.svg").read_text("utf-8")))


def test_show_refuses_what_it_cannot_draw(cli, tmp_path):
    table = {"a": list("xxyy"), "label": list("nnyy")}
    fenlei.train(table).save(tmp_path / "tree.svg")
    fenlei.train(table, method="bayes").save(tmp_path / "bayes")
    assert "holds no tree" in cli("show", "bayes", "--rules", status=2).stderr
    assert ".svg or .dot" in cli("show", "tree.svg", "-o", "tree.png", status=2).stderr
    assert "also an input" in cli("show", "tree.svg", "-o", "tree.svg", status=2).stderr
    assert "drop --only" in cli("show", "tree.svg", "--only", "n", status=2).stderr
