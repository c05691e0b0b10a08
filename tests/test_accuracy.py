"""Floors under the accuracy on public data, a little below what was measured."""

import pytest

import fenlei


def evaluate_on_text(shared, corpus, **options):
    folder = shared / "text" / corpus
    return fenlei.evaluate(fenlei.train(folder / "train.jsonl.gz", **options), folder / "test.jsonl.gz")


@pytest.mark.parametrize(
    ("corpus", "floor"),
    [
        ("sogou", 0.937),
        ("20ng", 0.874),
        ("shopping", 0.911),
        ("iflytek", 0.558),
        ("csl", 0.665),
        ("thucnews-titles", 0.891),
        ("hotel", 0.893),
        ("banking77", 0.917),
    ],
)
def test_the_defaults_on_text(shared, corpus, floor):
    assert evaluate_on_text(shared, corpus)["accuracy"] >= floor


@pytest.mark.parametrize(
    ("method", "floor"), [("bayes", 0.852), ("rocchio", 0.793), ("knn", 0.843), ("svmtree", 0.871)]
)
def test_the_other_methods_on_headlines(shared, method, floor):
    assert evaluate_on_text(shared, "thucnews-titles", method=method)["accuracy"] >= floor


@pytest.mark.parametrize(("corpus", "micro_floor", "macro_floor"), [("reuters90", 0.888, 0.61), ("duee", 0.935, 0.925)])
def test_the_defaults_on_multilabel_text(shared, corpus, micro_floor, macro_floor):
    result = evaluate_on_text(shared, corpus)
    assert result["micro_f1"] >= micro_floor
    assert result["macro_f1"] >= macro_floor


@pytest.mark.parametrize(("method", "floor"), [("c45", 0.854), ("cart", 0.859), ("svm", 0.851), ("bayes", 0.826)])
def test_census_records(shared, method, floor):
    model = fenlei.train(shared / "tables/adult-train.csv.gz", label="income", method=method)
    assert fenlei.evaluate(model, shared / "tables/adult-test.csv.gz")["accuracy"] >= floor


@pytest.mark.parametrize(
    ("table", "tree_floor", "svm_floor"),
    [
        ("iris", 0.93, 0.935),
        ("vote", 0.95, 0.945),
        ("mushroom", 0.995, 0.995),
        ("diabetes", 0.73, 0.755),
        ("segment", 0.95, 0.905),
        ("credit-g", 0.71, 0.74),
    ],
)
def test_small_tables_in_folds(shared, table, tree_floor, svm_floor):
    comparison = fenlei.compare(shared / "tables" / f"{table}.arff", method=["c45", "svm"], folds=5)
    accuracy = {result["method"]: result["accuracy"] for result in comparison["methods"]}
    assert accuracy["c45"] >= tree_floor
    assert accuracy["svm"] >= svm_floor
