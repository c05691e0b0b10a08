import numpy as np
import pytest

import fenlei
from fenlei.core.features import Scores
from fenlei.core.sparse import Sparse
from fenlei.decision.validation import ValidationSet
from fenlei.training import tuning
from fenlei.training.choice import Choice


def table(rule, seed=0, rows=600, columns=6):
    x = np.random.default_rng(seed).normal(size=(rows, columns))
    return {f"x{at}": column for at, column in enumerate(x.T)} | {"label": rule(x)}


def wrong_in(wrong, rows):
    """Validation of rows that are all of class 0."""
    scores = Scores(np.column_stack([np.full(rows, 0.5), np.isin(np.arange(rows), wrong)]))
    labels = Sparse.one_hot(np.zeros(rows, int), 2)
    return ValidationSet(rows=np.arange(rows), scores=scores, evidence=np.ones(rows, bool), labels=labels)


@pytest.mark.parametrize(
    ("tree", "forest", "wins"),
    [
        (range(60), range(60, 110), False),  # 10 saved, with a standard error of 10.5
        (range(60), range(50), True),  # the same 10, and no new errors
        (range(2), range(0), False),
        (range(2000), range(1970), False),  # beyond chance, but a trifle
    ],
)
def test_what_counts_as_clearly_fewer_errors(tree, forest, wins):
    choice = Choice.between(wrong_in(tree, 4000), wrong_in(forest, 4000), multilabel=False)
    assert choice == Choice(rows=4000, tree_errors=len(tree), forest_errors=len(forest), forest_wins=wins)


@pytest.mark.parametrize("own_validation", [False, True])
def test_a_forest_is_the_default_where_it_is_clearly_better(own_validation):
    def rule(x):
        return x.sum(axis=1) > 0

    summary = fenlei.train(table(rule), validation=table(rule, seed=1) if own_validation else None).summary
    assert summary["method"].startswith("forest")
    assert any("600 validation rows" in note and "--method c45" in note for note in summary["notes"])


def test_a_tree_is_the_default_where_it_does_as_well():
    model = fenlei.train(table(lambda x: (x[:, 0] > 0) & (x[:, 1] > 0)))
    assert (model.summary["method"], model.describe()["leaves"]) == ("c45", 3)
    assert any("not clearly better" in note for note in model.summary["notes"])


def test_among_many_useless_columns_the_forest_tries_more_at_a_node():
    summary = fenlei.train(table(lambda x: x[:, 0] * x[:, 1] + x[:, 2] / 2 + x[:, 3] / 2 > 0, columns=40)).summary
    assert summary["method"] == "forest:columns=0.5"


@pytest.mark.parametrize("goal", [{"cost": "rare=20"}, {"beta": 4}])
def test_where_a_rare_class_matters_the_choice_counts_its_cost(goal):
    def rule(x):
        noise = np.random.default_rng(9).logistic(size=len(x))
        return np.where(0.7 * x.sum(axis=1) + noise > 4.6, "rare", "usual")

    model = fenlei.train(table(rule, rows=3000), **goal)
    assert model.summary["method"].startswith("forest")
    assert any("its cost" in note for note in model.summary["notes"])
    assert fenlei.evaluate(model, table(rule, seed=1, rows=3000))["classes"]["rare"]["recall"] > 0.5


def test_the_choice_for_several_labels():
    def rule(x):
        return [["p", "q"] if row.sum() > 0 else ["p", "r"] for row in x]

    data = table(rule)
    data["labels"] = data.pop("label")
    assert fenlei.train(data).summary["method"] == "forest"


@pytest.mark.parametrize("name", ["weather.nominal", "weather.numeric", "contact-lenses", "iris"])
def test_textbook_tables_give_their_trees(shared, name):
    assert fenlei.train(shared / "tables" / f"{name}.arff").summary["method"] == "c45"


def test_a_tree_that_loses_is_not_grown_on_all_the_rows(monkeypatch):
    final_fits = []
    monkeypatch.setattr(tuning, "_fit", lambda *arguments: final_fits.append(arguments))
    assert fenlei.train(table(lambda x: x.sum(axis=1) > 0)).summary["method"].startswith("forest")
    assert not final_fits


def test_a_sample_of_a_large_table_chooses_the_forest_that_all_its_rows_then_grow(monkeypatch):
    data = table(lambda x: x[:, 0] * x[:, 1] + x[:, 2] / 2 + x[:, 3] / 2 > 0, rows=1000, columns=40)
    monkeypatch.setattr(tuning, "CHOOSING_ROWS", 450)
    chosen, named = fenlei.train(data), fenlei.train(data, method="forest:columns=0.5")
    assert chosen.summary["method"] == "forest:columns=0.5"
    assert chosen.predict_proba(data) == pytest.approx(named.predict_proba(data))
