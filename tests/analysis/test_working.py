"""The working agrees with the textbooks, and with the model's own answers."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import norm

import fenlei
from fenlei.cli import fenlei as command
from fenlei.demo import samples
from fenlei.metrics import judge_scores, roc_curve

# Manning, Raghavan and Schütze, Introduction to Information Retrieval, table 13.1.
CHINA = ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao", "Tokyo Japan Chinese"]
IN_CHINA = ["yes", "yes", "yes", "no"]
QUERY = "Chinese Chinese Chinese Tokyo Japan"
POINTS = {"id": list("ABCD"), "x": [7.0, 7, 3, 1], "y": [7.0, 4, 4, 4], "label": ["bad", "bad", "good", "good"]}


@pytest.fixture(scope="module")
def buys():
    table = pd.read_csv(samples.__file__.replace("samples.py", "buys-computer.csv"))
    return table.drop(columns="RID").rename(columns={"class_buy_computer": "label"})


def worked(model, data):
    (row,) = fenlei.working(model, data)["rows"]
    return row


def china(method, **options):
    return fenlei.train(CHINA, IN_CHINA, method=method, terms="plain", **options)


def test_plain_terms_are_the_words_between_spaces_also_after_loading(tmp_path):
    fenlei.train(["Hi, hi\u3000網絡 ５G", "𠀀😀 a-b\tHi,"], ["x", "y"], terms="plain").save(tmp_path / "m.fenlei")
    model = fenlei.load(tmp_path / "m.fenlei")
    assert set(model.vectorizer.vocabulary.terms) == {"Hi,", "hi", "網絡", "５G", "𠀀😀", "a-b"}
    assert model.predict(["a-b", "a b", "網絡", "网络"]).predicted == ["y", None, "x", None]
    ranked = fenlei.rank_features(CHINA, IN_CHINA, terms="plain")["terms"]
    assert {own["term"] for own in ranked} == set(" ".join(CHINA).split())


def test_drift_and_class_names_read_plain_terms_too():
    texts = [f"{word} Row{number}" for number in range(20) for word in ("Red", "Blue")]
    model = fenlei.train(texts, ["r", "b"] * 20, terms="plain", classes={"r": "Dark-Red", "b": "Sky-Blue"})
    assert model.predict(["Sky-Blue"]).predicted == ["b"]
    assert fenlei.drift(model, ["Red Pea-Green"] * 40)["new_terms"] == [{"term": "Pea-Green", "rows": 40}]


def test_multinomial_bayes_gives_the_book_s_figures():
    row = worked(china("bayes:alpha=1"), [QUERY])
    assert (row["predicted"], round(row["confidence"], 2)) == ("yes", 0.69)
    assert row["priors"] == pytest.approx({"no": 1 / 4, "yes": 3 / 4})
    factors = [(own["feature"], own["power"], own["values"]["yes"]) for own in row["factors"]]
    assert factors[:2] == [("Chinese", 3, pytest.approx(3 / 7)), ("Tokyo", 1, pytest.approx(1 / 14))]
    assert row["products"] == pytest.approx({"no": (2 / 9) ** 5 / 4, "yes": 3 / 4 * (3 / 7) ** 3 / 14**2}, rel=1e-5)


def test_bernoulli_bayes_counts_the_absent_terms():
    row = worked(china("bayes:alpha=1,kind=bernoulli"), [QUERY])
    assert row["priors"] == pytest.approx({"no": 1 / 4, "yes": 3 / 4}, rel=1e-5)
    assert row["products"] == pytest.approx({"no": (2 / 3) ** 6 / 4, "yes": 0.75 * 0.8 * 0.2**2 * 0.6**3}, rel=1e-5)


@pytest.mark.parametrize("kind", ["multinomial", "complement", "bernoulli"])
def test_the_posterior_is_the_confidence_on_few_rows(news, kind):
    texts, labels = news(12, noise=0.9)
    model = fenlei.train(texts, labels, method=f"bayes:kind={kind},alpha=20")
    row = worked(model, [texts[0][:3]])
    assert row["posteriors"][row["predicted"]] == pytest.approx(row["confidence"], abs=1e-3)
    assert set(worked(model, [texts[0] * 500])["products"].values()) == {None} or kind == "bernoulli"


def test_bayes_on_a_table(buys):
    query = [{"age": "youth", "income": "medium", "student": "yes", "credit_rating": "fair"}]
    row = worked(fenlei.train(buys, method="bayes:alpha=0"), query)
    assert row["products"] == pytest.approx({"yes": 0.0282, "no": 0.00686}, rel=1e-3)
    assert round(row["posteriors"]["yes"], 4) == round(row["confidence"], 4) == 0.8045
    (factor,) = worked(fenlei.train(POINTS, method="bayes", number=["x", "y"]), [{"x": 3, "y": None}])["factors"]
    assert factor["values"]["good"] == pytest.approx(norm.pdf(3, 2, np.sqrt(2)))


def test_rocchio_s_cosines_are_sums_of_its_components():
    row = worked(china("rocchio:gamma=0", weighting="counts"), [QUERY])
    assert row["cosines"] == pytest.approx({"no": 5 / np.sqrt(11 * 3), "yes": 15 / np.sqrt(11 * 28)}, rel=1e-5)
    assert sum(own["row"] * own["prototypes"]["no"] for own in row["components"]) == pytest.approx(row["cosines"]["no"])


def test_two_votes_against_one_are_two_thirds(tmp_path):
    model = fenlei.train(POINTS, method="knn:k=3,distance=euclidean", number=["x", "y"], keep_examples=True)
    model.save(tmp_path / "m.fenlei")
    row = worked(fenlei.load(tmp_path / "m.fenlei"), [{"x": 3, "y": 7}])
    assert [(own["id"], round(own["distance"] ** 2)) for own in row["neighbours"]] == [("C", 9), ("D", 13), ("A", 16)]
    assert (row["votes"], row["confidence"]) == ({"bad": 1, "good": 2}, pytest.approx(2 / 3))
    by_cosine = worked(china("knn:k=3,vote=majority", weighting="counts"), [QUERY])
    assert (by_cosine["votes"], by_cosine["confidence"]) == ({"no": 1, "yes": 2}, pytest.approx(2 / 3))


def test_gains_at_every_node(buys):
    nodes = fenlei.working(fenlei.train(buys, method="id3"), buys)["nodes"]
    gains = {
        tuple(node["path"]): {own["attribute"]: round(own["gain"], 3) for own in node["attributes"]} for node in nodes
    }
    assert gains == {
        (): {"age": 0.247, "student": 0.152, "credit_rating": 0.048, "income": 0.029},
        ("age = youth",): {"student": 0.971, "income": 0.571, "credit_rating": 0.02},
        ("age = senior",): {"credit_rating": 0.971, "income": 0.02, "student": 0.02},
    }


@pytest.mark.parametrize(("method", "measure", "sign"), [("id3", "gain", -1), ("cart:prune=false", "gini", 1)])
def test_each_node_tests_what_its_working_says_is_best(method, measure, sign):
    random = np.random.default_rng(0)
    table = {"a": random.random(40), "b": random.choice(list("pqrs"), 40), "label": random.choice(list("xyz"), 40)}
    nodes = fenlei.working(fenlei.train(table, method=method, number="a"), table)["nodes"]
    assert len(nodes) > 5
    for node in nodes:
        values = {own["attribute"]: sign * own[measure] for own in node["attributes"]}
        assert values[node["chosen"]] == pytest.approx(min(values.values()))


def test_roc_points_are_those_of_the_curve():
    truth, scores = [1, 0, 1, 0], [0.8, 0.8, 0.3, 0.1]
    points = judge_scores(truth, scores, points=True)["scores"]["score"]["points"]
    assert [(own["cut"], own["tp"], own["fp"]) for own in points] == [
        (None, 0, 0),
        (0.8, 1, 1),
        (0.3, 2, 1),
        (0.1, 2, 2),
    ]
    assert [own["sensitivity"] for own in points] == roc_curve(truth, scores)[1].tolist()


def test_what_has_no_working_is_refused():
    with pytest.raises(fenlei.InputError, match="no working to show for svm"):
        fenlei.working(china("svm"), [QUERY])
    with pytest.raises(fenlei.InputError, match="fenlei features"):
        fenlei.working(china("id3"), CHINA, IN_CHINA)
    with pytest.raises(fenlei.InputError, match="at most 1,000 rows"):
        fenlei.working(china("bayes"), [QUERY] * 1001)


@pytest.mark.parametrize(
    ("method", "line"), [("bayes:alpha=1", "posterior"), ("rocchio", "cosine"), ("knn:distance=euclidean", "Votes: ")]
)
def test_the_command_prints_it(method, line, tmp_path):
    china(method).save(tmp_path / "m.fenlei")
    (tmp_path / "new.csv").write_text(f"text\n{QUERY}\nunknown\n")
    printed = CliRunner().invoke(command, ["working", str(tmp_path / "m.fenlei"), str(tmp_path / "new.csv")]).output
    assert f"\n{line}" in printed
    assert "Row 2 holds nothing that the model knows." in printed


@pytest.mark.parametrize("method", ["bayes", "rocchio"])
def test_a_vast_number_leaves_the_posteriors_defined(method):
    model = fenlei.train([{"size": size} for size in (1.5, 2.5, 7.5, 9.5)], ["a", "a", "b", "b"], method=method)
    (row,) = fenlei.working(model, [{"size": 1e300}])["rows"]
    assert sum(row["posteriors"].values()) == pytest.approx(1)
