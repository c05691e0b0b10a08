import json
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from checkpoints import TOPICS, WORDS, topical_texts, write_checkpoint

import fenlei
from fenlei.corpus import sharding
from fenlei.engine.connecting import local_cluster
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.standardiser import unit_length

pytest.importorskip("onnxruntime")
TEXTS, LABELS = topical_texts(90)
NEW_TEXTS, NEW_LABELS = topical_texts(150, seed=1)


@pytest.fixture(scope="module")
def model(tiny_encoder):
    return fenlei.train(TEXTS, LABELS, encoder=tiny_encoder, keep_examples=True)


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the encoder."""
    texts, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, some: texts.extend(some) or embed(self, some))
    return texts


def accuracy(model, texts=NEW_TEXTS, labels=NEW_LABELS):
    return np.mean([answer == label for answer, label in zip(model.predict(texts).predicted, labels, strict=True)])


@pytest.mark.parametrize("method", ["svm", "rocchio", "knn", "bayes"])
def test_the_encoder_teaches_what_few_labels_cannot(tiny_encoder, method):
    assert accuracy(fenlei.train(TEXTS, LABELS, method=method)) < 0.85
    model = fenlei.train(TEXTS, LABELS, method=method, encoder=tiny_encoder)
    assert accuracy(model) > 0.95
    assert model.summary["validation"]["accuracy"] > 0.9


def test_it_serves_with_too_few_rows_to_validate(tiny_encoder):
    model = fenlei.train(TEXTS[:9], LABELS[:9], encoder=tiny_encoder)
    assert model.summary["validation"] is None and accuracy(model) > 0.9


def test_an_encoder_that_does_not_help_is_dropped(tiny_encoder, news, embedded):
    texts, labels = news()
    model = fenlei.train(texts, labels, encoder=tiny_encoder)
    assert model.summary["encoder"] == {"name": str(tiny_encoder), "used": False}
    embedded.clear()
    answers = [[answer.to_json() for answer in each.predict(texts)] for each in (model, fenlei.train(texts, labels))]
    assert answers[0] == answers[1] and not embedded


def test_rows_that_the_terms_settle_are_never_encoded(tiny_encoder, embedded):
    def half_marked(texts, labels):
        return [f"{text} {label * 3}" if row % 2 else text for row, (text, label) in enumerate(zip(texts, labels))]  # noqa: B905

    texts, labels = topical_texts(240, length=2)
    model = fenlei.train(half_marked(texts, labels), labels, encoder=tiny_encoder)
    embedded.clear()
    texts, labels = topical_texts(150, seed=1, length=2)
    assert accuracy(model, half_marked(texts, labels), labels) > 0.93
    assert embedded and not [text for text in embedded if text.endswith(("aaa", "bbb", "ccc"))]
    assert len(embedded) / len(texts) == pytest.approx(model.summary["encoder"]["encoded_share"], abs=0.12)


@pytest.mark.parametrize(("telling", "passages"), [("opening", 1), ("end", 4)])
def test_a_long_text_is_read_beyond_its_opening_where_that_pays(tiny_encoder, telling, passages):
    random, every_word = np.random.default_rng(0), [word for words in WORDS.values() for word in words]
    texts = []
    for text in topical_texts(90, length=8)[0]:
        filler = " ".join(random.choice(every_word, 100))
        texts.append(f"{text} {text} {filler}" if telling == "opening" else f"{filler} {text} {text} {text}")
    assert fenlei.train(texts, LABELS, encoder=tiny_encoder).summary["encoder"]["passages"] == passages


def test_an_answer_depends_neither_on_its_batch_nor_on_saving(model, tmp_path):
    model.save(tmp_path / "model")
    loaded, together = fenlei.load(tmp_path / "model"), model.predict(NEW_TEXTS)
    assert loaded.summary["encoder"] == model.summary["encoder"]
    for row in range(0, 150, 10):
        assert np.array_equal(loaded.predict([NEW_TEXTS[row]]).probabilities[0], together.probabilities[row])


def test_the_order_of_the_input_does_not_matter(model, tiny_encoder):
    backwards = fenlei.train(TEXTS[::-1], LABELS[::-1], encoder=tiny_encoder)
    assert np.array_equal(backwards.predict(NEW_TEXTS).probabilities, model.predict(NEW_TEXTS).probabilities)


def test_unseen_words_are_evidence_and_signs_alone_are_not(model):
    unseen = " ".join([word for word in WORDS["b"] if word not in "".join(TEXTS)][:4])
    assert model.predict([unseen, "", "?!"]).predicted == ["b", None, None]
    assert len(model.predict([])) == 0


def test_explanations_give_words_and_examples(model):
    explanation = model.predict([TEXTS[0]], explain=True)[0].explanation
    assert explanation["terms"][0]["term"] in TEXTS[0] and explanation["neighbours"][0]["id"] == "1"


@pytest.mark.parametrize("method", ["svm", "knn"])
def test_the_model_holds_no_row_s_embedding(tiny_encoder, method):
    cascade = fenlei.train(TEXTS, LABELS, encoder=tiny_encoder, method=method).cascade
    rows = cascade.classifier.standardiser.apply(cascade.encoder.embed(TEXTS))
    [kept] = [part for part in cascade.classifier.scorer.state().values() if getattr(part, "dtype", "") == "float16"]
    assert (unit_length(kept.astype(float)) @ rows.T).max() < 0.97


def test_a_target_precision_holds_for_the_whole_cascade(tiny_encoder):
    (texts, labels), (new_texts, new_labels) = topical_texts(450, length=1), topical_texts(900, seed=1, length=1)
    model = fenlei.train(texts, labels, encoder=tiny_encoder, precision=0.9)
    answers = zip(model.predict(new_texts), new_labels, strict=True)
    accepted = [answer.predicted == label for answer, label in answers if answer.status == "accepted"]
    assert len(accepted) > 450 and np.mean(accepted) > 0.89


def test_several_labels(tiny_encoder):
    def pairs(texts, labels):
        joined = [f"{first} {second}" for first, second in pairwise(texts)]
        both = [sorted(pair) for pair in pairwise(labels)]
        return texts + joined, [[label] for label in labels] + both

    model = fenlei.train(*pairs(*topical_texts(60, seed=2)), encoder=tiny_encoder)
    texts, labels = pairs(NEW_TEXTS, NEW_LABELS)
    answers = map(sorted, model.predict(texts).predicted)
    assert np.mean([answer == label for answer, label in zip(answers, labels, strict=True)]) > 0.8


def test_a_class_tree(tiny_encoder):
    paths = {"a": "x/a", "b": "x/b", "c": "y/c"}
    model = fenlei.train(TEXTS, [paths[label] for label in LABELS], encoder=tiny_encoder, taxonomy="path")
    assert accuracy(model, labels=[paths[label] for label in NEW_LABELS]) > 0.95


def test_many_classes_rerank_their_candidates(tiny_encoder):
    words = [word for topic in TOPICS for word in WORDS[topic][:90]]
    random = np.random.default_rng(0)
    labels = [str(number) for number in range(len(words))] * 5
    # Terms count the repeats of a word only faintly, and the mean state counts them in full.
    texts = [" ".join(random.permutation([word] * 6 + list(random.choice(words, 2)))) for word in words * 5]
    model = fenlei.train(texts[270:], labels[270:], encoder=tiny_encoder, method="knn:vote=majority")
    assert model.cascade and accuracy(model, texts[:270], labels[:270]) > 0.9


def test_a_validation_set_and_further_columns(tiny_encoder, write_jsonl):
    train = write_jsonl("train.jsonl", text=TEXTS, size=[row % 7 for row in range(90)], label=LABELS)
    held = write_jsonl("held.jsonl", text=NEW_TEXTS, size=[1] * 150, label=NEW_LABELS)
    model = fenlei.train(train, validation=held, encoder=tiny_encoder, feature="size")
    assert model.summary["validation"]["accuracy"] == pytest.approx(accuracy(model, held)) and model.cascade


def test_compare_audit_and_the_estimator(tiny_encoder):
    from fenlei.sklearn import TextClassifier

    compared = fenlei.compare(TEXTS, LABELS, method=["svm", "rocchio"], folds=2, encoder=tiny_encoder)
    assert min(method["accuracy"] for method in compared["methods"]) > 0.9
    assert fenlei.audit(TEXTS, ["b", *LABELS[1:]], encoder=tiny_encoder).suspects[0]["id"] == "1"
    assert TextClassifier(encoder=str(tiny_encoder)).fit(TEXTS, LABELS).score(NEW_TEXTS, NEW_LABELS) > 0.95


def test_a_cluster_trains_and_answers_as_one_process_does(tiny_encoder, write_jsonl, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_ENTRIES", 1000)
    texts, labels = topical_texts(300, length=2)
    data = write_jsonl("rows.jsonl", text=texts, label=labels)
    alone = fenlei.train(data, encoder=tiny_encoder)
    with local_cluster(2) as address:
        answers = fenlei.train(data, encoder=tiny_encoder, cluster=address).predict(data, cluster=address)
    assert alone.cascade and accuracy(alone) > 0.95
    assert answers.probabilities == pytest.approx(alone.predict(data).probabilities, abs=1e-4)


def test_the_server_answers_alike_and_does_not_start_without_the_encoder(tmp_path):
    from fastapi.testclient import TestClient

    from fenlei.server import create_app

    model = fenlei.train(TEXTS, LABELS, encoder=write_checkpoint(tmp_path / "tiny"))
    model.save(tmp_path / "topics.fenlei")
    with TestClient(create_app([tmp_path / "topics.fenlei"]), base_url="http://127.0.0.1") as client:
        answer = client.post("/api/models/topics/classify", json={"text": NEW_TEXTS[0]}).json()
    assert answer["candidates"] == model.predict(NEW_TEXTS)[0].to_json()["candidates"]
    (tmp_path / "tiny" / "model.safetensors").unlink()
    with pytest.raises(fenlei.InputError, match="FENLEI_ENCODER_PATH"):
        create_app([tmp_path / "topics.fenlei"])


def test_a_table_has_no_text_to_encode(tiny_encoder):
    with pytest.raises(fenlei.InputError, match="no column of text"):
        fenlei.train([{"size": row, "label": row % 2} for row in range(40)], encoder=tiny_encoder)


def test_the_command_names_the_encoder_and_refuses_a_changed_one(cli, tmp_path, write_jsonl):
    write_checkpoint(tmp_path / "tiny")
    data = write_jsonl("rows.jsonl", text=TEXTS, label=LABELS)
    assert "reads the rows" in cli("train", data, "-o", "model", "--encoder", "tiny").stdout
    write_checkpoint(tmp_path / "tiny", seed=1)
    assert "has changed" in cli("predict", "model", data, status=2).stderr


def test_without_the_option_it_is_suggested_and_nothing_of_it_is_loaded():
    script = f"""
import json, sys, fenlei
model = fenlei.train({TEXTS!r}, {LABELS!r})
model.predict(["text"])
print(json.dumps([model.summary["notes"], list(sys.modules)]))
"""
    notes, modules = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert any("--encoder auto" in note for note in notes)
    assert not [name for name in modules if "onnx" in name or name.startswith("fenlei.features.embedding")]
