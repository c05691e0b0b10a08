"""Counts stay apart from labels."""

import pytest

import fenlei
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.corpus.reading import read_corpus
from fenlei.engine.local import LocalEngine
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training


def pool_of(texts, labels):
    options = {"read_options": ReadOptions(), "train_options": TrainOptions()}
    return read_corpus((texts, labels), LocalEngine(), keep_unlabelled=True, **options)


def model_of(corpus):
    no_pool = corpus.held
    return fit(corpus, plan_training(corpus, TrainOptions(method="rocchio"), pool=no_pool)).model()


def assert_same_answers(ours, theirs, texts):
    ours, theirs = ours.predict(texts), theirs.predict(texts)
    assert ours.predicted == theirs.predicted
    assert ours.confidence == pytest.approx(theirs.confidence, abs=1e-3)


def test_rows_with_no_label_are_kept_and_not_learned_from(news):
    texts, labels = news(150)
    corpus = pool_of(texts, labels[:90] + [None] * 60)
    assert (len(corpus), corpus.training_rows.sum()) == (150, 90)
    assert_same_answers(model_of(corpus), fenlei.train(texts[:90], labels[:90], method="rocchio"), news(40, 1)[0])


def test_labels_change_without_counting_again(news):
    texts, labels = news(150)
    corpus = pool_of(texts, [None] * 150)
    assert corpus.classes == ()
    relabelled = corpus.with_labels([(labels[position],) for position in corpus.counts.positions])
    assert relabelled.counts is corpus.counts
    assert_same_answers(model_of(relabelled), fenlei.train(texts, labels, method="rocchio"), news(40, 1)[0])
