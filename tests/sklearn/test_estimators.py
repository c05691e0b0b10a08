import pickle
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from sklearn import naive_bayes
from sklearn.datasets import load_wine
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from fenlei.methods.svm.problem import BIAS
from fenlei.sklearn import (
    BayesClassifier,
    KNNClassifier,
    RocchioClassifier,
    SVMClassifier,
    TextClassifier,
    TextVectorizer,
    TreeClassifier,
)


def counts(seed, rows=300, terms=400, classes=19):
    """Zipf-like counts, so that both common and rare terms occur, in more classes than one block holds."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    rates = 3 / np.arange(1, terms + 1) * random.gamma(1, size=(classes, terms))
    X = random.poisson(rates[y]).astype(float)
    X[:, 0] += 1
    return sparse.csr_matrix(X), y


DENSE, SPARSE = (f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse"))
ROUNDING = "weights and copies agree to float32's precision, and the check asks for more"
EXPECTED_FAILURES = {
    RocchioClassifier: {},
    KNNClassifier: dict.fromkeys([DENSE, SPARSE], "a heavy row is still one of the k neighbours"),
    BayesClassifier: {SPARSE: ROUNDING, "check_class_weight_classifiers": "its rows have negative counts"},
    SVMClassifier: dict.fromkeys([DENSE, SPARSE], ROUNDING),
}


@pytest.mark.parametrize("kind", EXPECTED_FAILURES)
def test_contract(kind):
    check_estimator(kind(), expected_failed_checks=EXPECTED_FAILURES[kind], on_skip=None)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "reference"),
    [
        ("multinomial", naive_bayes.MultinomialNB),
        ("complement", naive_bayes.ComplementNB),
        ("bernoulli", naive_bayes.BernoulliNB),
    ],
)
def test_bayes_agrees_with_scikit_learn(kind, reference, seed):
    X, y = counts(seed)
    ours = BayesClassifier(kind=kind, alpha=0.5).fit(X[:200], y[:200]).predict_proba(X[200:])
    np.testing.assert_allclose(ours, reference(alpha=0.5).fit(X[:200], y[:200]).predict_proba(X[200:]), atol=2e-4)


@pytest.mark.parametrize("seed", range(3))
def test_rocchio_is_the_cosine_with_the_textbook_prototype(seed):
    X, y = counts(seed)
    dense = X.toarray()
    prototypes = [3 * dense[y == label].mean(0) - 2 * dense[y != label].mean(0) for label in np.unique(y)]
    ours = RocchioClassifier(beta=3, gamma=2).fit(X, y).decision_function(X)
    np.testing.assert_allclose(ours, cosine_similarity(dense, prototypes), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_knn_is_exact(seed):
    X, y = counts(seed, rows=700)
    X.data += np.random.default_rng(seed).random(X.nnz)  # no ties
    known, queries = X[:400], X[400:]
    cosines = cosine_similarity(queries, known)
    nearest = np.argsort(-cosines, axis=1)[:, :7]
    model = KNNClassifier(k=7).fit(known, y[:400])
    distances, rows = model.kneighbors(queries)
    np.testing.assert_allclose(1 - distances, np.take_along_axis(cosines, nearest, 1), atol=1e-5)
    np.testing.assert_allclose(1 - distances, np.take_along_axis(cosines, rows, 1), atol=1e-5)
    sums = np.array([np.bincount(y[row], cosine[row], 19) for row, cosine in zip(rows, cosines, strict=True)])
    np.testing.assert_allclose(model.predict_proba(queries), sums / sums.sum(1, keepdims=True), atol=1e-5)
    majority = KNNClassifier(k=7, vote="majority").fit(known, y[:400]).predict(queries)
    assert (majority == KNeighborsClassifier(7, metric="cosine").fit(known, y[:400]).predict(queries)).mean() > 0.99


@pytest.mark.parametrize("cost", [0.2, 3])
def test_svm_reaches_liblinear_s_optimum(cost):
    X, y = counts(0)
    X = TfidfTransformer().fit_transform(X)
    ours = SVMClassifier(C=cost, balance=0, tolerance=1e-9, passes=500).fit(X, y)
    theirs = LinearSVC(C=cost, intercept_scaling=BIAS, tol=1e-7, max_iter=10_000).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=2e-3)


def test_tfidf_agrees_with_scikit_learn(news):
    texts, _ = news()
    raw = TextVectorizer("counts").fit_transform(texts)
    vectorizer = TextVectorizer()
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(raw).toarray()
    np.testing.assert_allclose(vectorizer.fit_transform(texts).toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(vectorizer.transform(texts).toarray(), expected, atol=1e-6)
    assert raw[:, list(vectorizer.get_feature_names_out()).index("足球")].sum() == "|".join(texts).count("足球")


def test_text_estimators_work_in_pipelines_and_pickle(news):
    texts, labels = news(240)
    pipeline = make_pipeline(TextVectorizer("supervised", "chi2:200"), SVMClassifier())
    assert GridSearchCV(pipeline, {"svmclassifier__C": [0.5, 2]}, cv=3).fit(texts, labels).best_score_ > 0.9
    numbers = np.array([{"体育": 10, "财经": 2, "科技": 1}[label] for label in labels])
    model = pickle.loads(pickle.dumps(TextClassifier().fit(texts[:180], numbers[:180])))
    assert model.score(texts[180:], numbers[180:]) > 0.9
    probabilities = model.predict_proba([*texts[180:], ""])
    np.testing.assert_allclose(probabilities.sum(1), 1)
    assert (model.classes_[probabilities.argmax(1)] == model.predict([*texts[180:], ""])).all()


def test_text_classifier_takes_a_column_a_label(news):
    texts, labels = news(240, noise=0)
    pairs = [a + b for a, b in pairwise(texts)] + texts
    names = [{a, b} for a, b in pairwise(labels)] + [{label} for label in labels]
    marks = np.array([[name in row for name in ("体育", "财经", "科技")] for row in names], int)
    assert (TextClassifier().fit(pairs, marks).predict(pairs) == marks).mean() > 0.97


@pytest.mark.parametrize("dtype", [np.int64, np.float32])
@pytest.mark.parametrize(
    "estimator",
    [RocchioClassifier(), KNNClassifier(), SVMClassifier(), BayesClassifier(kind="bernoulli"), TreeClassifier()],
    ids=repr,
)
def test_repeated_and_zero_entries_count_as_scipy_counts_them(estimator, dtype):
    random = np.random.default_rng(0)
    columns, values = random.integers(12, size=1200, dtype=np.int32), random.integers(3, size=1200).astype(dtype)
    messy = sparse.csr_matrix((values.copy(), columns.copy(), np.arange(0, 1201, 12)))
    clean = sparse.csr_matrix(messy.toarray())
    y = clean.toarray()[:, :3].argmax(axis=1)
    scores = "decision_function" if hasattr(estimator, "decision_function") else "predict_proba"
    expected = getattr(estimator.fit(clean, y), scores)(clean)
    assert getattr(estimator.fit(messy, y), scores)(messy) == pytest.approx(expected, abs=1e-3)
    assert np.array_equal(messy.indices, columns)
    assert np.array_equal(messy.data, values)


def test_what_an_estimator_would_misread_is_refused():
    with pytest.raises(ValueError, match="too large for float32"):
        SVMClassifier().fit(np.eye(3) * 1e300, [0, 1, 2])
    with pytest.raises(ValueError, match="k must be a whole number"):
        KNNClassifier(k=2.5).fit(np.eye(3), [0, 1, 2])
    with pytest.raises(ValueError, match="blank"):
        TextClassifier().fit(["猫", "狗", "鱼"], ["", "a", "b"])


@pytest.mark.filterwarnings("ignore:Liblinear failed to converge")
@pytest.mark.parametrize(("classes", "columns"), [(2, 3), (5, 13), (19, 40), (3, 250)])
def test_svm_reaches_the_optimum_on_columns_of_any_scale(classes, columns):
    random = np.random.default_rng(classes)
    y = np.arange(400) % classes
    X = (random.normal(size=(classes, columns))[y] / 2 + random.normal(3, size=(400, columns))) * np.logspace(
        -1, 3, columns
    )
    X[:, 1] = X[:, 2]
    ours = SVMClassifier(C=1).fit(X, y).scorer_
    theirs = LinearSVC(C=1, intercept_scaling=BIAS, tol=1e-8, dual=False).fit(X, y)
    signs = np.where(y[:, None] == np.arange(classes), 1, -1)[:, -len(theirs.coef_) :]

    def objective(weights, bias):
        slack = np.maximum(1 - signs * (X @ weights + bias), 0)
        return (slack**2).sum(axis=0) + ((weights**2).sum(axis=0) + (bias / BIAS) ** 2) / 2

    reached = objective(ours.weights()[:, -signs.shape[1] :], ours.bias[-signs.shape[1] :])
    assert (reached <= objective(theirs.coef_.T, theirs.intercept_) * 1.002).all()


@pytest.mark.parametrize("scale", [1e-20, 1e9, 1e30])
def test_one_wild_column_does_not_break_the_svm(scale):
    X, y = load_wine(return_X_y=True)
    wild = np.random.default_rng(0).random((len(X), 1)) * scale
    X = np.hstack([X, wild, wild])
    assert SVMClassifier().fit(X, y).score(X, y) > 0.97


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, float])
@pytest.mark.parametrize(
    "estimator",
    [
        RocchioClassifier(),
        SVMClassifier(),
        *(BayesClassifier(kind) for kind in ("multinomial", "complement", "bernoulli")),
    ],
    ids=repr,
)
def test_dense_and_sparse_matrices_give_the_same_scores(estimator, dtype):
    X, y = counts(0)
    dense = X.toarray().astype(dtype)
    scores = "decision_function" if hasattr(estimator, "decision_function") else "predict_proba"
    expected = getattr(estimator.fit(X, y), scores)(X)
    assert getattr(estimator.fit(dense, y), scores)(np.asfortranarray(dense)) == pytest.approx(expected, abs=1e-3)
    for broken in np.nan, np.inf:
        with pytest.raises(ValueError, match="NaN, infinity"):
            estimator.predict(np.where(np.eye(*dense.shape), broken, dense))


@pytest.mark.parametrize("part", ["indices", "indptr"])
def test_a_broken_sparse_matrix_is_refused(part):
    X, y = counts(0)
    model = TreeClassifier().fit(X, y)
    getattr(X, part)[5] = 10**8
    with pytest.raises(ValueError, match="out of range"):
        model.predict(X)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("kind", [RocchioClassifier, KNNClassifier])
def test_a_row_too_long_for_a_cosine_is_refused(kind, form):
    with pytest.raises(ValueError, match="too large for float32"):
        kind().fit(np.eye(3), [0, 1, 2]).predict(form(np.eye(3, dtype=np.float32) * 1e20))


def test_feature_names_are_distinct():
    names = TextVectorizer("light").fit(["猫 狗", "鱼 猫 鸟"], [0, 1]).get_feature_names_out().tolist()
    assert "(length 2)" in names and len(set(names)) == len(names)


def test_knn_gives_long_dense_rows_the_votes_that_it_gives_sparse_ones():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 80)), random.integers(0, 3, 300)
    X[-1] = 0
    model = KNNClassifier(k=5).fit(X[:300], y)
    np.testing.assert_allclose(model.predict_proba(X[300:]), model.predict_proba(sparse.csr_matrix(X[300:])), atol=1e-5)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(np.full((1, 80), np.nan))


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_row_with_few_candidates_keeps_the_last_class(multilabel):
    """A narrow search of a label tree reaches only some of the classes."""
    y = np.repeat(np.arange(300), 3)
    texts = [f"w{label} g{label // 10}" for label in y]
    targets = np.eye(300, dtype=int)[y] if multilabel else y
    classifier = TextClassifier(method="svmtree:beam=1", terms="plain").fit(texts, targets)
    model = classifier.model_
    answers = model.predict(texts, top=300)
    assert (answers.ranked < 0).any(axis=1).all()
    expected = model.predict_proba(texts)
    assert expected[:, -1].any()
    np.testing.assert_allclose(classifier.predict_proba(texts)[:, classifier.columns_], expected, atol=1e-6)
    if multilabel:
        assert classifier.predict(texts).sum() == answers.chosen.sum()
