import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import fenlei
from fenlei.sklearn import KNNClassifier


def inverse_squares(distances):
    return distances**-2.0


@pytest.mark.parametrize(("vote", "weights"), [(None, "uniform"), ("similarity", inverse_squares)])
def test_it_agrees_with_scikit_learn_on_columns_of_unlike_sizes(vote, weights):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 3)) * [1, 5, 30] + 100, random.integers(0, 3, 300)
    theirs = KNeighborsClassifier(5, weights=weights).fit(X[:200], y[:200])
    ours = KNNClassifier(k=5, distance="euclidean", vote=vote).fit(X[:200], y[:200])
    np.testing.assert_allclose(ours.predict_proba(X[200:]), theirs.predict_proba(X[200:]), atol=1e-4)
    np.testing.assert_allclose(ours.kneighbors(X[200:])[0], theirs.kneighbors(X[200:])[0], rtol=1e-4)
    method = "knn:k=5,distance=euclidean" + (f",vote={vote}" if vote else "")
    rows = fenlei.working(fenlei.train(X[:200], y[:200], method=method), X[200:])["rows"]
    distances = [[own["distance"] for own in row["neighbours"]] for row in rows]
    np.testing.assert_allclose(distances, theirs.kneighbors(X[200:])[0], rtol=1e-5)


def test_a_category_adds_one_and_a_missing_number_is_the_mean():
    table = {"size": [0.5, 4.5, None], "colour": ["red", "blue", None], "label": ["a", "b", "c"]}
    model = fenlei.train(table, method="knn:distance=euclidean,vote=similarity", number="size", category="colour")
    equal, sizeless = model.predict([{"size": 0.5, "colour": "red"}, {"size": None, "colour": "red"}], explain=True)
    for answer, squares in (equal, {"a": 0, "c": 5, "b": 17}), (sizeless, {"c": 1, "a": 4, "b": 5}):
        assert {own["labels"][0]: round(own["distance"] ** 2) for own in answer.explanation["neighbours"]} == squares
    assert (equal.predicted, equal.confidence) == ("a", 1)
