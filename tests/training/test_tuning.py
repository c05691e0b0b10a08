"""Each choice that tuning makes, on generated texts that call for it."""

from dataclasses import dataclass

import numpy as np
import pytest

import fenlei

TEST_ROWS = 1500
SEEDS = [0, 1]
SVM_ALONE = "svm:blend=false"


@dataclass
class Split:
    texts: list[str]
    labels: list[str]
    test_texts: list[str]
    test_labels: list[str]

    @classmethod
    def of(cls, documents, labels):
        """From each text's word numbers. The last rows are for testing."""
        texts = [" ".join(chr(ord("가") + word) for word in words) for words in documents]
        labels = list(map(str, labels))
        return cls(
            texts=texts[:-TEST_ROWS],
            labels=labels[:-TEST_ROWS],
            test_texts=texts[-TEST_ROWS:],
            test_labels=labels[-TEST_ROWS:],
        )

    def train(self, **options):
        return fenlei.train(self.texts, self.labels, **options)

    def accuracy(self, model):
        return np.mean(np.equal(list(model.predict(self.test_texts).predicted), self.test_labels))

    def answer_alike(self, first, second):
        confidences = [model.predict(self.test_texts).confidence for model in (first, second)]
        return np.allclose(*confidences, atol=1e-3)


def topics(seed, *, classes, rows, words, length, contrast, wrong_labels=0):
    """Each class draws words independently, at rates of its own. A share of the training labels is random."""
    random = np.random.default_rng(seed)
    rates = np.exp(contrast * random.normal(size=(classes, words)))
    rates /= rates.sum(axis=1, keepdims=True)
    labels = np.arange(rows + TEST_ROWS) % classes
    documents = [random.choice(words, length, p=rates[label]) for label in labels]
    is_wrong = random.random(len(labels)) < wrong_labels
    is_wrong[rows:] = False
    return Split.of(documents, np.where(is_wrong, random.integers(classes, size=len(labels)), labels))


def rare_words(seed):
    return topics(seed, classes=3, rows=600, words=3000, length=5, contrast=2)


def few_noisy_rows(seed):
    return topics(seed, classes=8, rows=240, words=100, length=12, contrast=1, wrong_labels=0.2)


def many_wrong_labels(seed):
    return topics(seed, classes=3, rows=600, words=30, length=8, contrast=1, wrong_labels=0.4)


def exact_rule(seed):
    """A text is in the class if it holds one word and lacks another."""
    documents = np.random.default_rng(seed).integers(10, size=(500 + TEST_ROWS, 12)).tolist()
    return Split.of(documents, [int(0 in words and 1 not in words) for words in documents])


def cost_of(model):
    _, _, options = model.summary["method"].partition(":")
    settings = dict(option.split("=") for option in options.split(",") if option)
    return float(settings.get("C", 2))


@pytest.mark.parametrize("seed", SEEDS)
def test_bayes_is_blended_in_where_rare_words_tell_the_class(seed):
    data = rare_words(seed)
    blended, alone = data.train(), data.train(method=SVM_ALONE)
    assert blended.summary["blend"]["bayes"] > 0.5
    assert "rocchio" not in blended.summary["blend"]
    assert alone.summary["blend"] == {}
    assert data.accuracy(blended) > data.accuracy(alone) + 0.003


@pytest.mark.parametrize("seed", SEEDS)
def test_rocchio_is_blended_in_where_classes_have_few_rows(seed):
    data = few_noisy_rows(seed)
    blended, alone = data.train(), data.train(method=SVM_ALONE)
    assert blended.summary["blend"]["rocchio"] > 0.5
    assert data.accuracy(blended) > data.accuracy(alone) + 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_a_smaller_cost_is_chosen_where_many_labels_are_wrong(seed):
    data = many_wrong_labels(seed)
    tuned, usual = data.train(method=SVM_ALONE), data.train(method=f"{SVM_ALONE},C=2")
    assert (cost_of(tuned), cost_of(usual)) == (0.4, 2)
    assert data.accuracy(tuned) > data.accuracy(usual) + 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_a_larger_cost_is_chosen_where_the_labels_follow_an_exact_rule(seed):
    data = exact_rule(seed)
    tuned = data.train(method=SVM_ALONE)
    assert cost_of(tuned) == 10
    assert data.answer_alike(tuned, data.train(method=f"{SVM_ALONE},C=10", weighting="light"))
    assert not data.answer_alike(tuned, data.train(method=f"{SVM_ALONE},C=2", weighting="light"))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_supervised_weighting_is_chosen_where_rare_words_tell_the_class(seed):
    data, method = rare_words(seed), f"{SVM_ALONE},C=2"
    tuned, light = data.train(method=method), data.train(method=method, weighting="light")
    assert (tuned.summary["weighting"], light.summary["weighting"]) == ("supervised", "light")
    assert data.answer_alike(tuned, data.train(method=method, weighting="supervised"))
    assert not data.answer_alike(tuned, light)


def test_the_usual_cost_is_smaller_for_two_classes():
    data = topics(0, classes=2, rows=600, words=30, length=8, contrast=1, wrong_labels=0.4)
    tuned = data.train(method=SVM_ALONE, weighting="light")
    assert data.answer_alike(tuned, data.train(method=f"{SVM_ALONE},C=0.6", weighting="light"))
    assert not data.answer_alike(tuned, data.train(method=f"{SVM_ALONE},C=2", weighting="light"))


def test_the_usual_settings_stay_where_no_other_does_better():
    model = topics(1, classes=3, rows=600, words=300, length=20, contrast=0.5).train(method=SVM_ALONE)
    assert (cost_of(model), model.summary["weighting"]) == (2, "light")
