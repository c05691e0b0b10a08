import tracemalloc

import numpy as np
import pytest

import fenlei
from fenlei.methods import sparse_linear

SPECS = ["rocchio", "bayes", "bayes:kind=complement", "bayes:kind=bernoulli"]


@pytest.mark.parametrize("method", SPECS)
def test_sparse_weights_answer_as_dense_ones_do(news, monkeypatch, tmp_path, method):
    dense = fenlei.train(*news(noise=0.5), method=method)
    monkeypatch.setattr(sparse_linear, "MANY_CLASSES", 2)
    fenlei.train(*news(noise=0.5), method=method).save(tmp_path / "m")
    assert b"sparse-linear" in (tmp_path / "m").read_bytes()
    sparse, texts = fenlei.load(tmp_path / "m"), news(50, seed=1, noise=0.5)[0]
    ours, theirs = sparse.predict(texts, explain=True), dense.predict(texts, explain=True)
    assert ours.predicted == theirs.predicted
    np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=2e-3)

    def weights(terms):
        return [term["weight"] for term in terms]

    assert weights(ours[0].explanation["terms"]) == pytest.approx(weights(theirs[0].explanation["terms"]), abs=1e-3)
    assert weights(sparse.describe()["terms"]["体育"]) == pytest.approx(
        weights(dense.describe()["terms"]["体育"]), abs=1e-3
    )


@pytest.mark.parametrize("method", ["bayes", "rocchio"])
def test_many_classes_take_no_weight_for_every_term(method):
    random = np.random.default_rng(0)
    topics = random.integers(0x4E00, 0x6000, (2500, 12))
    texts = ["".join(map(chr, random.permutation(topic))) for topic in topics.repeat(3, axis=0)]
    labels = [f"c{row // 3}" for row in range(len(texts))]
    tracemalloc.start()
    model = fenlei.train(texts, labels, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2500 * model.summary["vocabulary"] * 4 / 3
    assert model.predict(texts[:300]).predicted == labels[:300]
