import json

import numpy as np
import pytest

from fenlei.core.errors import InputError
from fenlei.core.options import SELECTORS
from fenlei.methods.tree.measures import entropy
from fenlei.ranking import rank_features


def test_entropy_is_in_bits():
    assert entropy(np.array([[10.0, 0], [9, 1], [5, 5]])) == pytest.approx([0, 0.469, 1], abs=5e-4)


def test_buys_computer(shared, cli):
    arguments = "features", shared / "tables/buys-computer.csv", "--label", "class_buy_computer"
    ranking = json.loads(cli(*arguments, "--json").stdout)
    found = {attribute["attribute"]: attribute for attribute in ranking["attributes"]}
    assert (round(ranking["entropy"], 3), round(ranking["gini"], 3)) == (0.940, 0.459)
    gains = [(name, round(attribute["gain"], 3)) for name, attribute in found.items()]
    assert gains == [("age", 0.247), ("student", 0.152), ("credit_rating", 0.048), ("income", 0.029)]
    assert (round(found["age"]["gini"], 3), found["age"]["gini_split"]) == (0.357, "= middle_aged")
    assert cli(*arguments).stdout.splitlines()[-1].split() == [
        "income",
        "0.911",
        "0.029",
        "1.557",
        "0.019",
        "0.443",
        "=",
        "high",
    ]


def test_gaps_count_as_in_quinlans_example():
    """His table with one outlook unknown: a gain of 0.199, split information of 1.809 and a ratio of 0.110."""
    table = {"outlook": [*"sssss", "", *"ooo", *"rrrrr"], "label": list("ynnnyyyyynnyyy")}
    (found,) = rank_features(table)["attributes"]
    assert [round(found[key], 3) for key in ("gain", "split_information", "gain_ratio")] == [0.199, 1.809, 0.110]


@pytest.mark.parametrize("by", SELECTORS)
def test_the_telling_column_comes_first(by):
    table = {"same": [5, 5, None, 5], "blank": [None] * 4, "noise": ["a", "b", "a", ""], "x": [7, 2, 9, 30]}
    ranked = rank_features(table | {"label": list("nnyy")}, by=by, number="blank")["attributes"]
    assert [ranked[0][key] for key in ("attribute", "threshold", "gain", "chi2")] == ["x", 8, 1, 4]


@pytest.mark.parametrize("by", ["chi2", "gain", "gain-ratio", "gini", "mi"])
def test_terms_name_the_class_that_they_favour(by, news):
    texts, labels = news(noise=0)
    terms = rank_features(texts, labels, by=by, top=8)["terms"]
    assert len(terms) == 8 and [term["score"] for term in terms] == sorted((t["score"] for t in terms), reverse=True)
    for term in terms:
        holders = [label for text, label in zip(texts, labels, strict=True) if term["term"] in text]
        assert (max(holders, key=holders.count), len(holders)) == (term["class"], term["documents"])


def test_a_text_and_its_columns(cli, write_jsonl, news):
    texts, labels = news()
    path = write_jsonl("news.jsonl", text=texts, desk=[label[0] for label in labels], label=labels)
    lines = cli("features", path, "--by", "df", "--top", "3", "--feature", "desk").stdout.splitlines()
    assert [line.split()[:2] for line in lines if line.startswith(("term", "desk"))] == [
        ["term", "favours"],
        ["desk", "150"],
    ]


def test_an_unknown_score_is_refused():
    with pytest.raises(InputError, match="chi2"):
        rank_features(["a", "b"], ["a", "b"], by="best")
