"""Learning from a few labels, the class names and the unlabelled rest."""

import numpy as np
from harness import Table

import fenlei

SEEDS = range(3)
HEADLINE_CLASSES = {
    "education": "教育",
    "entertainment": "娱乐",
    "finance": "财经",
    "game": "游戏",
    "politics": "时政",
    "realty": "房产",
    "science": "科技",
    "society": "社会",
    "sports": "体育",
    "stocks": "股票",
}
BY_TERMS = {"thucnews-titles": (50, 200, 500), "shopping": (50, 200, 500), "banking77": (200, 500)}
WITH_ENCODER = {"thucnews-titles": (0, 50, 200), "banking77": (0, 200)}
METHOD = "Accuracy on test rows, the mean of three random draws of labels. The other training rows are the pool."


def mean_accuracy(bench, corpus, size, *, with_pool, **options):
    (texts, labels), (test_texts, truth) = bench.texts(corpus, "train"), bench.texts(corpus, "test")
    scores = []
    for seed in SEEDS if size else SEEDS[:1]:
        order = np.random.default_rng(seed).permutation(len(texts)).tolist()
        labelled = ([texts[row] for row in order[:size]], [labels[row] for row in order[:size]]) if size else None
        pool = [texts[row] for row in order[size:]] if with_pool else None
        predicted = fenlei.train(labelled, unlabelled=pool, **options).predict(test_texts).predicted
        scores.append(np.mean([ours == theirs for ours, theirs in zip(predicted, truth, strict=True)]))
    return f"{np.mean(scores):.1%}"


def run(bench):
    yield by_terms(bench)
    yield with_encoder(bench)


def by_terms(bench):
    table = Table("Few labels and no encoder", METHOD, ("Corpus", "Labels", "Labels alone", "With `--unlabelled`"))
    for corpus, sizes in BY_TERMS.items():
        for size in sizes:
            scores = (mean_accuracy(bench, corpus, size, with_pool=with_pool) for with_pool in (False, True))
            table.rows.append((corpus, size, *scores))
    return table


def with_encoder(bench):
    table = Table(
        "Few labels, the class names and an encoder",
        f"{METHOD} Each class has its bare name, in Chinese for the headlines, and the encoder is `auto`.",
        ("Corpus", "Labels", "No pool", "With `--unlabelled`", "And `--distil`"),
    )
    for corpus, sizes in WITH_ENCODER.items():
        classes = HEADLINE_CLASSES if corpus == "thucnews-titles" else sorted(set(bench.texts(corpus, "train")[1]))
        options = {"classes": classes, "encoder": "auto"}
        for size in sizes:
            alone = mean_accuracy(bench, corpus, size, with_pool=False, **options) if size else ""
            scores = (
                mean_accuracy(bench, corpus, size, with_pool=True, distil=distil, **options) for distil in (False, True)
            )
            table.rows.append((corpus, size, alone, *scores))
    return table
