import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tree_reference as slow
from scipy.sparse import csr_matrix
from scipy.sparse import random as sparse_random
from sklearn.utils.estimator_checks import check_estimator

import fenlei
from fenlei.core.errors import InputError
from fenlei.sklearn import TreeClassifier
from fenlei.store import container


def random_table(seed, rows=120, gaps=0.0):
    """Numbers on both sides of zero, a mostly empty one, and two categories."""
    random = np.random.default_rng(seed)
    numbers = np.round(random.normal(size=(rows, 3)) * [2, 9, 3]) + np.array([0, 0.5, 0])
    numbers[random.random(rows) < 0.7, 2] = 0
    codes, classes = random.integers([3, 6], size=(rows, 2)), 2 + seed % 3
    scores = numbers / numbers.std(axis=0) @ random.normal(size=(3, classes)) + random.normal(size=(rows, classes))
    scores += sum(random.normal(size=(6, classes))[column] for column in codes.T)
    frame = pd.DataFrame(dict(zip("abcde", [*numbers.T, *np.char.add("v", codes.T.astype(str))], strict=True)))
    return frame.mask(random.random(frame.shape) < gaps), scores.argmax(axis=1)


def as_rows(frame, labels, weights=None):
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    weights = np.ones(len(labels)) if weights is None else weights / weights.mean()
    return list(zip(cells, labels.tolist(), weights.tolist(), strict=True))


def outline_of(tree):
    return tree.describe()["trees"][0]["outline"]


def replayed(tree, frame, labels, weights=None):
    """The fitted tree as reference nodes, with the rows sent down its tests."""
    outline = outline_of(tree)

    def node(at, rows):
        children = [child for child, entry in enumerate(outline) if entry["parent"] == at and entry["rows"]]
        assert slow.size(rows) == pytest.approx(outline[at]["rows"], abs=0.006)
        if not children:
            return slow.Node(rows)
        last = outline[children[-1]]
        cut = last["above"] if "above" in last else set(last["values"]) if tree.algorithm == "cart" else None
        test = list(frame).index(outline[at]["attribute"]), cut
        parts = slow.divide(rows, test).values()
        return slow.Node(rows, test, {child: node(child, part) for child, part in zip(children, parts, strict=True)})

    return node(0, as_rows(frame, labels, weights))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("algorithm", "impurity"), [("cart", slow.gini), ("id3", slow.entropy)])
def test_every_split_is_the_best_of_all(algorithm, impurity, seed):
    frame, labels = random_table(seed, 70, gaps=0.1 * (seed % 2))
    waiting = [replayed(TreeClassifier(algorithm, prune=False).fit(frame, labels), frame, labels)]
    while waiting:
        node = waiting.pop()
        tests = [test for column in range(5) for test in slow.tests_of(node.rows, column, algorithm == "cart", 1)]
        if node.children:
            best = max(slow.decrease(node.rows, test, impurity) for test in tests)
            assert slow.decrease(node.rows, node.test, impurity) == pytest.approx(best, abs=1e-6)
        else:
            known = ([row for row in node.rows if row[0][column] is not None] for column, _ in tests)
            assert all(slow.errors(rows) < 1e-6 for rows in known)
        waiting += node.children.values()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("algorithm", "impurity"), [("cart", slow.gini), ("id3", slow.entropy)])
def test_weighted_splits_are_the_best_of_all(algorithm, impurity, seed):
    frame, labels = random_table(seed, 70)
    weights = np.random.default_rng(seed).uniform(10, 300, 70)
    tree = TreeClassifier(algorithm, prune=False).fit(frame, labels, weights)
    assert tree.predict(frame[~frame.duplicated(keep=False)]).tolist() == labels[~frame.duplicated(keep=False)].tolist()
    waiting = [replayed(tree, frame, labels, weights)]
    while waiting:
        node = waiting.pop()
        if node.children:
            tests = [test for column in range(5) for test in slow.tests_of(node.rows, column, algorithm == "cart", 0)]
            best = max(slow.decrease(node.rows, test, impurity) for test in tests)
            assert slow.decrease(node.rows, node.test, impurity) == pytest.approx(best, abs=1e-6)
        waiting += node.children.values()


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_pruning_heeds_the_weights(algorithm):
    """Where x is 1, a third of the rows are of the rare class, which is worth a leaf only if it weighs more."""
    X, y = np.repeat([[0.0], [1.0]], 150, axis=0), np.repeat([0, 1], [250, 50])
    for class_weight, answers, leaves in (None, [0, 0], 1), ({1: 3}, [0, 1], 2):
        tree = TreeClassifier(algorithm, class_weight=class_weight).fit(X, y)
        assert (tree.predict([[0], [1]]).tolist(), tree.describe()["leaves"]) == (answers, leaves)


@pytest.mark.parametrize("seed", range(14))
def test_c45_agrees_with_the_reference(seed):
    frame, labels = random_table(seed, 200, gaps=0.1 * (seed % 2))
    grown = slow.grow_c45(as_rows(frame, labels), len(set(labels)))
    for prune, expected in (False, grown), (True, slow.prune_c45(grown)):
        outline = outline_of(TreeClassifier(prune=prune).fit(frame, labels))
        leaves = [(node["rows"], node["errors"]) for node in outline if not node["attribute"] and node["rows"]]
        wanted = [(slow.size(leaf.rows), slow.errors(leaf.rows)) for leaf in expected.leaves()]
        np.testing.assert_allclose(leaves, wanted, atol=0.006)


def test_raising_changes_some_of_those_trees():
    tables = [random_table(seed, 200, gaps=0.1 * (seed % 2)) for seed in range(14)]
    changed = [
        outline_of(TreeClassifier().fit(*table)) != outline_of(TreeClassifier(raising=False).fit(*table))
        for table in tables
    ]
    assert any(changed[0::2]) and any(changed[1::2])


@pytest.mark.parametrize("alpha", [0, 0.6, 1.5, 4])
def test_cost_complexity_finds_the_cheapest_subtree(alpha):
    frame, labels = random_table(1, 200)
    full = replayed(TreeClassifier("cart", prune=False).fit(frame, labels), frame, labels)
    tree = TreeClassifier("cart", alpha=alpha).fit(frame, labels)
    cost = (tree.predict(frame) != labels).sum() + alpha * tree.describe()["leaves"]
    assert cost == pytest.approx(slow.least_cost(full, alpha))


def test_cross_validation_prunes_noise_away():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 4))
    y = ((X[:, 0] > 0) & (X[:, 1] > 0)) ^ (random.random(1500) < 0.15)
    assert TreeClassifier("cart").fit(X, y).describe()["leaves"] == 3


@pytest.mark.parametrize("classes", [2, 4])
def test_the_best_subset_of_many_values(classes):
    random = np.random.default_rng(0)
    values, side = random.integers(300, size=6000), random.random(300) < 0.5
    labels = side[values] * (classes // 2) + random.integers(classes // 2, size=6000)
    tree = TreeClassifier("cart", prune=False, max_depth=1).fit(pd.DataFrame({"v": values.astype(str)}), labels)
    assert {frozenset(side[list(map(int, node["values"]))]) for node in outline_of(tree)[1:]} == {
        frozenset([False]),
        frozenset([True]),
    }


@pytest.mark.parametrize(
    ("name", "leaves", "nodes", "accuracy"),
    [
        ("iris", 5, 9, 98.00),
        ("vote", 6, 11, 97.24),
        ("breast-cancer", 4, 6, 75.87),
        ("labor", 3, 5, 87.72),
        ("mushroom", 25, 30, 100),
        ("diabetes", 20, 39, 84.11),
        ("segment", 39, 77, 98.92),
        ("credit-g", 103, 140, 85.50),
    ],
)
def test_the_same_trees_as_j48(shared, name, leaves, nodes, accuracy):
    path = shared / "tables" / f"{name}.arff"
    model = fenlei.train(path, method="c45")
    assert (model.describe()["leaves"], model.describe()["nodes"]) == (leaves, nodes)
    assert 100 * fenlei.evaluate(model, path)["accuracy"] == pytest.approx(accuracy, abs=0.005)


def test_adult(shared):
    model, test = (
        fenlei.train(shared / "tables/adult-train.csv.gz", label="income", method="c45"),
        shared / "tables/adult-test.csv.gz",
    )
    truth = [line.rpartition(", ")[2] for line in gzip.decompress(test.read_bytes()).decode().splitlines()[1:] if line]
    assert np.mean(np.array(model.predict(test).predicted) != truth) <= 0.15


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_sparse_and_dense_give_one_tree(algorithm):
    random = np.random.default_rng(0)
    X = random.integers(-3, 6, (400, 12)) * (random.random((400, 12)) < 0.3) / 4
    y = (X @ random.normal(size=12) + random.normal(size=400) / 4) > 0
    dense, sparse = (TreeClassifier(algorithm).fit(form, y) for form in (X, csr_matrix(X)))
    assert repr(outline_of(dense)) == repr(outline_of(sparse)).replace('"', "")  # terms are named in quotes
    for tree, form in (sparse, csr_matrix(X)), (sparse, X), (dense, csr_matrix(X)), (dense, np.asfortranarray(X)):
        np.testing.assert_array_equal(tree.predict_proba(form), dense.predict_proba(X))


def test_repeated_sparse_entries_add_up():
    X = csr_matrix((np.ones(10), np.zeros(10, int), [0, 1, 3, 6, 10]))
    tree = TreeClassifier("cart").fit(X, [0, 0, 1, 1])
    assert (outline_of(tree)[1]["at_most"], tree.predict(X).tolist(), X.nnz) == (2.5, [0, 0, 1, 1], 10)


def test_sparse_terms_are_never_made_dense():
    X = sparse_random(50_000, 1_000_000, 2e-6, "csr", rng=np.random.default_rng(0)).tolil()
    y = np.arange(50_000) % 2
    X[y == 1, 77] = 1
    assert outline_of(TreeClassifier().fit(X.tocsr(), y))[0]["attribute"] == '"x77"'


def test_values_that_differ_in_the_last_bit():
    X = np.array([[1.0], [np.nextafter(1, 2)], [np.nextafter(np.nextafter(1, 2), 2)], [-1e308], [1e308], [5e-324], [0]])
    y = [0, 1, 0, 0, 1, 0, 1]
    assert TreeClassifier("cart", prune=False).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_any_number_of_threads_gives_the_same_tree(algorithm, monkeypatch):
    frame, labels = random_table(2, 25_000, gaps=0.03)
    files = set()
    for threads in "1", "3":
        monkeypatch.setenv("FENLEI_THREADS", threads)
        files.add(container.to_bytes(TreeClassifier(algorithm).fit(frame, labels).scorer_))
    assert len(files) == 1


def test_a_missing_value_goes_down_every_branch():
    frame = pd.DataFrame({"x": [1.0] * 6 + [2.0] * 2, "c": list("aaaaaabb")})
    for column, gap in ("x", np.nan), ("c", None), ("c", "new"):
        tree = TreeClassifier("id3").fit(frame[[column]], [0] * 6 + [1] * 2)
        assert tree.predict_proba(pd.DataFrame({column: [gap]})).tolist() == [[0.75, 0.25]]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_category_with_100_000_values(algorithm):
    random = np.random.default_rng(0)
    values = np.arange(300_000) % 100_000
    labels = random.integers(3, size=100_000)[values]
    frame = pd.DataFrame({"v": pd.Series(values.astype(str)).mask(random.random(300_000) < 0.02)})
    tree = TreeClassifier(algorithm, prune=algorithm != "cart").fit(frame, labels)
    assert tree.score(frame, labels) > 0.97


def test_values_that_tell_nothing_are_halved_and_not_peeled_off():
    frame = pd.DataFrame({"v": (np.arange(4096) // 2).astype(str)})
    assert TreeClassifier("cart", prune=False).fit(frame, np.arange(4096) % 2).describe()["tree_depth"] == 11


@pytest.mark.parametrize(("algorithm", "run", "depth"), [("cart", 1, 3000), ("id3", 1, 3000), ("c45", 30, 1200)])
def test_thousands_of_levels(algorithm, run, depth):
    X = np.arange(run * (depth + 1.0))[:, None]
    y = X[:, 0] // run % 2
    tree = TreeClassifier(algorithm, prune=algorithm == "c45").fit(X, y)
    assert tree.describe()["tree_depth"] == depth
    assert tree.score(X, y) == 1
    assert tree.predict_proba([[np.nan]])[0, 0] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_check_estimator(algorithm):
    check_estimator(TreeClassifier(algorithm), on_skip=None)


def test_frames_of_any_make_and_column_order():
    frame, labels = random_table(3, gaps=0.1)
    expected = TreeClassifier().fit(frame, labels).predict_proba(frame)
    for other in pl.from_pandas(frame), frame.astype({"d": "category", "a": "Int64", "e": object}):
        tree = TreeClassifier().fit(other, labels)
        assert list(tree.feature_names_in_) == list(frame)
        np.testing.assert_array_equal(tree.predict_proba(frame[list("edcba")]), expected)
    with pytest.raises(InputError, match="no column 'b'"):
        tree.predict(frame.drop(columns="b"))


@pytest.mark.parametrize("method", ["c45", "cart"])
def test_a_tree_for_each_label(method, news):
    texts, topics = news(300, noise=0)
    labels = [[topic] + ["银行"] * ("银行" in text) for text, topic in zip(texts, topics, strict=True)]
    model = fenlei.train(texts, labels, method=method)
    assert [tree["label"] for tree in model.describe()["trees"]] == list(model.classes)
    answers = model.predict(texts, explain=True)
    assert np.mean([set(answer.predicted) == set(own) for answer, own in zip(answers, labels, strict=True)]) > 0.95
    assert all(answer.explanation["path"] for answer in answers)


def test_reuters(shared):
    model = fenlei.train(shared / "text/reuters90/train.jsonl.gz", method="c45")
    assert fenlei.evaluate(model, shared / "text/reuters90/test.jsonl.gz")["micro_f1"] >= 0.78


@pytest.mark.parametrize("field", ["columns", "widths", "codes", "targets"])
@pytest.mark.parametrize("value", [-2, 10_000])
def test_a_damaged_tree_is_refused(field, value, tmp_path):
    trees = TreeClassifier("id3").fit(*random_table(0)).scorer_
    trees.check()
    broken = getattr(trees, field).copy()
    broken[1] = value
    container.write(replace(trees, **{field: broken}), tmp_path / "tree")
    with pytest.raises(InputError, match="damaged"):
        container.read(tmp_path / "tree")


@pytest.mark.parametrize("spec", ["c45:confidence=0.7", "cart:alpha=-1", "id3:min_leaf=0", "id3:prune=true"])
def test_bad_options(spec):
    with pytest.raises(InputError):
        fenlei.train({"x": ["a", "b"], "label": ["a", "b"]}, method=spec)
