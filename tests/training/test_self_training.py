"""Learning from unlabelled rows and from class names."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from checkpoints import topical_texts

import fenlei
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.core.sparse import Sparse
from fenlei.corpus.reading import read_corpus
from fenlei.engine.local import LocalEngine
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training
from fenlei.training.pseudo_labels import PseudoLabels, Teacher

CLASSES = ("a", "b", "c", "d")
CHARACTERS = {name: [chr(0x5000 + 200 * at + step) for step in range(200)] for at, name in enumerate(CLASSES)}


def sparse_topics(count, seed=0):
    """Each class has far more words than a few labelled rows can show."""
    random = np.random.default_rng(seed)
    labels = [CLASSES[row % len(CLASSES)] for row in range(count)]
    anything = [character for own in CHARACTERS.values() for character in own]
    return [" ".join([*random.choice(CHARACTERS[label], 4), *random.choice(anything, 1)]) for label in labels], labels


POOL, POOL_LABELS = sparse_topics(1200, seed=1)
TEST = sparse_topics(400, seed=2)


def accuracy(model, texts, labels):
    return np.mean([ours == theirs for ours, theirs in zip(model.predict(texts).predicted, labels, strict=True)])


def fitted(texts, labels, **options):
    train_options = TrainOptions(**options)
    corpus = read_corpus(
        (texts, labels), LocalEngine(), read_options=ReadOptions(), train_options=train_options, unlabelled=POOL
    )
    return fit(corpus, plan_training(corpus, train_options))


@pytest.mark.parametrize("method", ["svm", "bayes", "rocchio", "knn"])
def test_unlabelled_rows_make_up_for_few_labels(method):
    few = sparse_topics(40)
    model = fenlei.train(*few, unlabelled=POOL, method=method)
    assert accuracy(fenlei.train(*few, method=method), *TEST) < 0.7 < 0.9 < accuracy(model, *TEST)
    assert model.summary["rows"] == model.summary["validation"]["rows"] == 40
    assert model.summary["self_training"]["used"]


def test_keywords_are_enough_to_start(tmp_path):
    fenlei.train(classes={name: own[:3] for name, own in CHARACTERS.items()}, unlabelled=POOL).save(tmp_path / "m")
    model = fenlei.load(tmp_path / "m")
    assert accuracy(model, *TEST) > 0.9
    assert (model.summary["rows"], model.summary["validation"]) == (0, None)
    assert fenlei.evaluate(model, TEST)["accuracy"] > 0.9


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_keywords_can_be_checked_on_a_validation_set():
    model = fenlei.train(classes={name: own[:3] for name, own in CHARACTERS.items()}, unlabelled=POOL, validation=TEST)
    assert model.summary["validation"]["accuracy"] == pytest.approx(accuracy(model, *TEST))


def test_a_listed_class_is_answered_before_any_row_has_it(news):
    model = fenlei.train(*news(60), classes={"天气": "下雨 台风"})
    assert model.predict(["台风来了，明天下雨"]).predicted == ["天气"]


def test_a_folds_held_labels_do_not_reach_its_pseudo_labels():
    result = fitted(*sparse_topics(40))
    corpus, plan = result.corpus, result.plan
    fold = plan.folds[0]
    shifted = np.where(fold, (corpus.labels.matrix.first() + 1) % len(CLASSES), corpus.labels.matrix.first())
    altered = replace(corpus, labels=replace(corpus.labels, matrix=Sparse.one_hot(shifted, len(CLASSES))))
    other = Teacher(altered, plan.configs[0], labelled=plan.rows, pool=plan.teacher.pool, encoder=None)
    ours, theirs = plan.teacher.label(plan.rows & ~fold), other.label(plan.rows & ~fold)
    assert np.array_equal(ours.weights, theirs.weights)
    assert np.array_equal(ours.labels.first(), theirs.labels.first())
    assert not np.array_equal(plan.teacher.label(plan.rows).weights, other.label(plan.rows).weights)


def test_labels_that_mean_nothing_validate_no_better_than_chance():
    """Near copies in the pool would carry a held row's label back to it, if anything leaked."""
    texts, _ = sparse_topics(200, seed=3)
    labels = np.random.default_rng(0).choice(CLASSES, len(texts)).tolist()
    near_copies = [f"{text} {extra}" for text in texts for extra in "甲乙丙"]
    assert fenlei.train(texts, labels, unlabelled=near_copies).summary["validation"]["accuracy"] < 0.35


@pytest.mark.parametrize("given", [False, True])
def test_only_a_persons_labels_are_validated_on(given):
    summary = fenlei.train(*sparse_topics(40), unlabelled=POOL, validation=TEST if given else None).summary
    assert summary["validation"]["rows"] == (400 if given else 40)
    assert summary["self_training"]["used"]


def test_pseudo_labels_that_do_harm_are_dropped(monkeypatch):
    honest = Teacher.label

    def misleading(teacher, rows):
        found = honest(teacher, rows)
        labels = Sparse.one_hot((found.labels.first() + 1) % len(CLASSES), len(CLASSES))
        return PseudoLabels(found.rows, labels, np.ones(len(found.rows)))

    monkeypatch.setattr(Teacher, "label", misleading)
    labelled = sparse_topics(200)
    model = fenlei.train(*labelled, unlabelled=POOL)
    assert not model.summary["self_training"]["used"]
    assert accuracy(model, *TEST) == pytest.approx(accuracy(fenlei.train(*labelled), *TEST), abs=0.01)


def test_the_pools_own_labels_and_order_change_nothing(write_jsonl):
    few = sparse_topics(40)
    expected = fenlei.train(*few, unlabelled=POOL)
    pool = write_jsonl("pool.jsonl", text=POOL[::-1], label=["z"] * len(POOL))
    model = fenlei.train(*few, unlabelled=pool)
    assert np.array_equal(model.predict(TEST[0]).confidence, expected.predict(TEST[0]).confidence)


def test_copies_in_the_pool_are_passed_over():
    few = sparse_topics(40)
    done = fenlei.train(*few, unlabelled=[*POOL[:300], *POOL[:300], *few[0]]).summary["self_training"]
    assert done["unlabelled"] == 640
    assert 250 < done["rows"] <= 300


def test_blank_rows_of_a_review_file_replace_no_label(write_jsonl):
    texts, labels = sparse_topics(40)
    ids = list(map(str, range(40)))
    first = write_jsonl("first.jsonl", id=ids, text=texts, label=labels)
    review = write_jsonl("review.jsonl", id=ids, text=texts, label=[""] * 40, predicted=labels, status=["review"] * 40)
    assert fenlei.train([first, review], unlabelled=POOL).summary["rows"] == 40


def test_a_folder_of_documents_is_a_pool(tmp_path):
    for number, text in enumerate(POOL[:60]):
        (tmp_path / f"{number}.txt").write_text(text, "utf-8")
    assert fenlei.train(*sparse_topics(40), unlabelled=tmp_path).summary["self_training"]["unlabelled"] == 60


def test_several_labels_a_row():
    texts, labels = sparse_topics(400)
    pairs = [f"{one} {other}" for one, other in pairwise(texts)]
    both = [[one, other] for one, other in pairwise(labels)]
    plain, model = (fenlei.train(pairs[:100], both[:100], unlabelled=pool) for pool in (None, pairs[100:300]))
    scores = [fenlei.evaluate(each, (pairs[300:], both[300:]))["micro_f1"] for each in (plain, model)]
    assert model.summary["self_training"]["rows"] > 150
    assert scores[1] > scores[0] - 0.03


@pytest.mark.parametrize("method", [None, "forest", "svm"])
def test_a_table_is_validated_on_its_own_labels(method):
    random = np.random.default_rng(0)
    records = [{"x": row % 2 * 4 + random.normal(), "y": random.normal()} for row in range(260)]
    labels = ["low", "high"] * 130
    model = fenlei.train(records[:60], labels[:60], unlabelled=records[60:], method=method)
    assert model.summary["validation"]["rows"] == 60
    assert accuracy(model, records, labels) > 0.9


def test_a_distilled_model_knows_the_pools_words_and_needs_no_encoder(tiny_encoder, tmp_path):
    few, (pool, _), test = topical_texts(9, length=1), topical_texts(900, seed=1), topical_texts(90, seed=2)
    fenlei.train(*few, unlabelled=pool, encoder=tiny_encoder, distil=True).save(tmp_path / "m")
    model = fenlei.load(tmp_path / "m")
    assert model.cascade is None
    assert model.summary["self_training"]["distilled"]
    assert accuracy(fenlei.train(*few), *test) < 0.6 < 0.9 < accuracy(model, *test)


def test_an_encoder_starts_from_class_names(tiny_encoder):
    names, labels = topical_texts(3, length=1)
    pool, test = topical_texts(200, seed=1)[0], topical_texts(60, seed=2)
    model = fenlei.train(classes=dict(zip(labels, names, strict=True)), unlabelled=pool, encoder=tiny_encoder)
    assert model.cascade
    assert accuracy(model, *test) > 0.9


def test_a_class_that_nothing_matches_is_named():
    model = fenlei.train(classes={"a": CHARACTERS["a"][:3], "b": CHARACTERS["b"][:3], "weather": None}, unlabelled=POOL)
    assert any("Nothing is known" in note and "weather" in note for note in model.summary["notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to learn from"),
        ({"unlabelled": POOL}, "nothing to learn from"),
        ({"classes": ["x", "y"]}, "nothing to learn from"),
        ({"classes": ["x"], "unlabelled": POOL}, "two classes"),
        ({"classes": ["sports", "weather"], "unlabelled": POOL}, "No unlabelled row holds a word"),
        ({"data": TEST, "unlabelled": POOL, "distil": True}, "needs --encoder and --unlabelled"),
        ({"data": TEST, "unlabelled": [{"other": 1, "more": 2}]}, "no column 'text'"),
        ({"classes": ["x", "y"], "unlabelled": []}, "no row can be learned from"),
    ],
)
def test_what_cannot_work_is_refused(options, message):
    with pytest.raises(fenlei.InputError, match=message):
        fenlei.train(**options)


def test_the_command_needs_no_data(cli, write_jsonl):
    write_jsonl("pool.jsonl", text=POOL)
    write_jsonl("classes.jsonl", label=CLASSES, description=[" ".join(own[:3]) for own in CHARACTERS.values()])
    done = cli("train", "--classes", "classes.jsonl", "--unlabelled", "pool.jsonl", "-o", "m.fenlei")
    assert "of 1,200 unlabelled rows" in done.stdout
    cli("train", "--classes", "classes.jsonl", "--unlabelled", "pool.jsonl", "-o", "pool.jsonl", status=2)


def test_a_student_does_not_reweight_its_teachers_terms():
    texts, labels = sparse_topics(600)
    default, textbook = (
        fenlei.train(texts[:20], labels[:20], unlabelled=texts[20:], method=method)
        for method in ("svm", "svm:reweight=false")
    )
    assert default.summary["self_training"]["used"]
    assert np.array_equal(default.predict_proba(texts), textbook.predict_proba(texts))
