import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectFromModel
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from fenlei import InputError
from fenlei.sklearn import (
    BayesClassifier,
    RocchioClassifier,
    SVMClassifier,
    TextClassifier,
    TextVectorizer,
    TreeClassifier,
)


def counts(classes):
    return np.random.default_rng(0).poisson(1, (600, 12)) + 1.0, np.arange(600) % classes


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [(SVMClassifier(), 2), (SVMClassifier(), 3), *((RocchioClassifier(class_weight={0: 2}), n) for n in (2, 3, 300))],
)
def test_coefficients_give_the_decision_function(estimator, classes):
    X, y = counts(classes)
    assert not hasattr(estimator, "coef_")
    estimator.fit(X, y)
    scores = normalize(X) @ estimator.coef_.T + estimator.intercept_
    np.testing.assert_allclose(scores.squeeze(), estimator.decision_function(normalize(X)), atol=1e-5)


def test_the_coefficients_of_bayes_are_its_log_probabilities():
    X, y = counts(3)
    ours, theirs = BayesClassifier(alpha=1).fit(X, y), MultinomialNB().fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.feature_log_prob_, atol=1e-5)
    np.testing.assert_allclose(ours.intercept_, theirs.class_log_prior_, atol=1e-5)
    assert SelectFromModel(BayesClassifier(), max_features=2, threshold=-np.inf).fit_transform(X, y).shape[1] == 2


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("algorithm", "criterion"), [("cart", "gini"), ("id3", "entropy")])
def test_a_tree_s_importances_agree_with_scikit_learn(algorithm, criterion, form):
    X, y = load_wine(return_X_y=True)
    ours = TreeClassifier(algorithm, prune=False, max_depth=2).fit(form(X), y)
    theirs = DecisionTreeClassifier(criterion=criterion, max_depth=2, random_state=0).fit(X, y)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-6)


def test_importances_follow_a_frame_s_columns():
    X = pd.DataFrame({"city": ["a", "b"] * 10, "age": range(20)})
    assert TreeClassifier().fit(X, X.city).feature_importances_.tolist() == [1, 0]
    assert TreeClassifier().fit(X, [0] * 20).feature_importances_.tolist() == [0, 0]


def test_a_text_classifier_names_its_weights():
    texts, y = ["red", "green", "blue"] * 4, [10, 2, 1] * 4
    linear = TextClassifier().fit(texts, y)
    assert linear.coef_[:, list(linear.get_feature_names_out()).index("red")].argmax() == 2
    assert not hasattr(linear, "feature_importances_")
    for method in "cart", "forest":
        trees = TextClassifier(method=method).fit(texts, y)
        assert trees.feature_importances_.shape == trees.get_feature_names_out().shape
        assert trees.feature_importances_.sum() == pytest.approx(1)
        assert not hasattr(trees, "coef_")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_the_text_estimators_take_a_frame_of_one_column(kind):
    frame = kind({"text": ["宽带断了", "话费太贵"], "label": [1, 2]})
    assert TextClassifier().fit(frame[["text"]], frame["label"]).predict(frame[["text"]]).tolist() == [1, 2]
    columns = make_column_transformer((TextVectorizer(), ["text"]))
    assert columns.fit_transform(frame).shape == TextVectorizer().fit_transform(frame["text"]).shape
    with pytest.raises(InputError, match="single column"):
        TextVectorizer().fit(frame)
