"""Promises on simulated answers, whose true precision at any cut is known."""

import numpy as np
import pytest

import fenlei
from fenlei.decision.precision import precision_cuts
from fenlei.decision.thresholds import NEVER
from fenlei.decision.validation import Candidates


def answers(random, rows, classes=10, overconfidence=1.0):
    """Each row's class, its stated probability, and the true one."""
    odds = random.normal(1.5, 2, rows)
    stated, true = 1 / (1 + np.exp(-odds * overconfidence)), 1 / (1 + np.exp(-odds))
    return random.integers(0, classes, rows), stated, true


def cuts_from(random, labels, stated, true):
    right = random.random(len(true)) < true
    return precision_cuts(Candidates(labels[:, None], stated[:, None], right[:, None], np.bincount(labels)), 0.95)


@pytest.mark.parametrize("overconfidence", [0.7, 1, 1.5])
@pytest.mark.parametrize("rows", [300, 1000])
def test_the_promise_is_seldom_broken(rows, overconfidence):
    random = np.random.default_rng(rows)
    labels, stated, true = answers(random, 20_000, overconfidence=overconfidence)
    accepted = [stated >= cuts_from(random, *answers(random, rows, 10, overconfidence))[labels] for _ in range(100)]
    assert sum(true[rows].mean() < 0.94 for rows in accepted if rows.any()) <= 6
    assert np.mean(accepted) > 0.12


def test_with_many_rows_little_coverage_is_given_up():
    random = np.random.default_rng(0)
    labels, stated, true = answers(random, 50_000)
    best = np.count_nonzero(np.cumsum(np.sort(true)[::-1]) >= 0.95 * np.arange(1, len(true) + 1))
    assert np.count_nonzero(stated >= cuts_from(random, labels, stated, true)[labels]) > 0.92 * best


def test_a_large_class_that_is_better_than_it_says_goes_below_the_common_cut():
    random = np.random.default_rng(0)
    labels, stated, true = answers(random, 8000, classes=2)
    cuts = cuts_from(random, labels, stated, np.where(labels == 0, np.maximum(true, 0.98), true**3))
    assert cuts[0] == 0.5 and cuts[1] > 0.95


def test_a_bad_class_does_not_hide_among_good_ones():
    random = np.random.default_rng(0)
    labels, stated, true = answers(random, 20_000, classes=20)
    cuts = cuts_from(random, labels, stated, np.where(labels == 0, 0.7, true))
    assert cuts[0] > 0.995 and (cuts[1:] < 0.99).all()


def test_a_good_class_is_not_held_back_by_bad_ones():
    random = np.random.default_rng(0)
    labels, stated, _ = answers(random, 3000)
    cuts = cuts_from(random, labels, stated, np.where(labels == 0, 1, 0.6))
    assert cuts[0] < 0.6 and (cuts[1:] == NEVER).all()


@pytest.mark.parametrize("rows", [12, 45])
def test_too_few_rows_say_how_many_more_are_needed(news, rows):
    model = fenlei.train(*news(rows, noise=0.6), precision=0.98)
    assert 20 <= model.summary["labels_needed"] <= 1000
    assert f"about {model.summary['labels_needed']} more labels" in " ".join(model.summary["notes"])
    assert {answer.status for answer in model.predict(news(20, seed=1)[0])} == {"review"}
