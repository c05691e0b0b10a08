"""Unfamiliar rows and drift: what is caught, what is lost, and what the check costs."""

from dataclasses import replace
from functools import partial

import numpy as np
from harness import Table, duration, read_jsonl

import fenlei
from fenlei.core.predictions import ACCEPTED
from fenlei.decision.drift import AnswerStatistics, find_drift

OTHER_SUBJECTS = {
    "shopping": ("csl", "iflytek", "thucnews-titles"),
    "hotel": ("csl", "iflytek", "thucnews-titles"),
    "thucnews-titles": ("csl", "iflytek", "shopping"),
    "banking77": ("clinc150",),
    "clinc150": ("clinc150/out-of-scope",),
}
DRIFT_CORPORA = ("thucnews-titles", "shopping", "banking77", "clinc150", "iflytek", "csl")
BATCH, BATCHES, PARTS = 1000, 40, 5


def run(bench):
    yield other_subjects(bench)
    yield drift(bench)
    yield cost(bench)


def unchecked(model):
    return replace(model, novelty=None)


def other_subjects(bench):
    table = Table(
        "Texts on other subjects",
        "The share of test rows that a router with `--precision 0.95` accepts, without the check and with it."
        " Training never sees the other texts. Some of clinc150's texts are about banking.",
        ("Router", "Its own test rows", "Other texts"),
    )
    for corpus, others in OTHER_SUBJECTS.items():
        model = fenlei.train(bench.split(corpus)[0], precision=0.95)
        strays = "; ".join(f"{other} {accepted(bench, model, other)}" for other in others)
        table.rows.append((corpus, accepted(bench, model, corpus), strays))
    return table


def accepted(bench, model, corpus):
    path = bench.unpacked(f"text/{corpus}.jsonl" if "/" in corpus else f"text/{corpus}/test.jsonl")
    texts = [row["text"] for row in read_jsonl(path)]
    before, after = (np.mean(own.predict(texts).status == ACCEPTED) for own in (unchecked(model), model))
    return f"{before:.1%} → {after:.1%}"


def drift(bench):
    table = Table(
        "Drift",
        f"Default options. Each fifth of the classes is withheld from training in turn, and {BATCHES} batches of"
        f" {BATCH:,} test rows are drawn of each kind: from the known classes alone, and with a fifth of the rows from"
        " the withheld ones.",
        ("Corpus", "False alarms", "Noticed", "Noticed, for the hardest fifth of the classes"),
    )
    for corpus in DRIFT_CORPORA:
        train, test = bench.texts(corpus, "train"), bench.texts(corpus, "test")
        classes = np.unique(train[1])
        false, noticed = np.array([alarms(train, test, classes[part::PARTS]) for part in range(PARTS)]).T
        table.rows.append((corpus, f"{false.mean():.1%}", f"{noticed.mean():.1%}", f"{noticed.min():.1%}"))
    return table


def alarms(train, test, withheld):
    """The shares of batches that are said to have drifted: of known classes, and with withheld ones."""
    texts, labels = train
    known = np.flatnonzero(~np.isin(labels, withheld))
    model = fenlei.train([texts[row] for row in known], [labels[row] for row in known])
    answers, is_new = model.predict(test[0]), np.isin(test[1], withheld)
    random = np.random.default_rng(0)

    def drifted(new_rows):
        usual = random.choice(np.flatnonzero(~is_new), BATCH - new_rows, replace=False)
        batch = answers.take(np.append(usual, random.choice(np.flatnonzero(is_new), new_rows)))
        return find_drift(model.baseline, AnswerStatistics.of_answers(batch)).drifted

    return [np.mean([drifted(new_rows) for _ in range(BATCHES)]) for new_rows in (0, BATCH // 5)]


def cost(bench):
    table = Table(
        "The cost of the check",
        "`Model.predict` in process, with the same model's check switched off and on in turn.",
        ("Job", "Without", "With", "Longer by"),
    )
    headlines, reviews, descriptions = (
        bench.texts(corpus, "test")[0] for corpus in ("thucnews-titles", "shopping", "iflytek")
    )
    for job, train, data, repeats in (
        ("One headline", bench.split("thucnews-titles")[0], headlines[:1], 3000),
        (f"{len(headlines):,} headlines", bench.split("thucnews-titles")[0], headlines, 20),
        (f"{len(reviews):,} reviews", bench.split("shopping")[0], reviews, 10),
        (f"{len(descriptions):,} app descriptions", bench.split("iflytek")[0], descriptions, 10),
    ):
        table.rows.append((job, *timed(bench, fenlei.train(train), data, repeats=repeats)))
    return table


def timed(bench, model, data, *, repeats):
    plain = unchecked(model)
    turns = plain, model, model, plain  # so that neither gains from going first
    times = np.array([[bench.call(partial(own.predict, data), 1)[0] for own in turns] for _ in range(repeats)])
    without, with_check = np.median(times[:, [0, 3]]), np.median(times[:, [1, 2]])
    return duration(without), duration(with_check), f"{with_check / without - 1:.0%}"
