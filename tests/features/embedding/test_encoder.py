import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from checkpoints import POSITIONS, TOKENS, WORDS, reference_states, topical_texts, write_checkpoint

from fenlei import InputError
from fenlei.features.embedding import graph, language
from fenlei.features.embedding.checkpoint import Checkpoint
from fenlei.features.embedding.encoder import Encoder
from fenlei.features.embedding.graph import Network
from fenlei.features.embedding.standardiser import unit_length
from fenlei.features.embedding.tokenizer import Tokenizer

huggingface_hub = pytest.importorskip("huggingface_hub")
SOME_TOKENS = np.random.default_rng(0).integers(len(TOKENS), size=(5, 11))


@pytest.mark.parametrize(("architecture", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_the_graph_agrees_with_the_textbook(tmp_path, architecture, first_position):
    checkpoint = Checkpoint.open(write_checkpoint(tmp_path, architecture))
    expected = np.array([reference_states(tmp_path, tokens, first_position) for tokens in SOME_TOKENS])
    assert Network(checkpoint, [1, 2, 3], quantised=False).mean_states(SOME_TOKENS) == pytest.approx(expected, abs=1e-4)
    quantised = Network(checkpoint, [1, 2, 3]).mean_states(SOME_TOKENS)
    assert (unit_length(quantised) * unit_length(expected)).sum(axis=2).min() > 0.999


def test_a_processor_whose_products_overflow_gets_the_same_vectors(tiny_encoder, monkeypatch):
    usual = Network(Checkpoint.open(tiny_encoder), [3]).mean_states(SOME_TOKENS)
    monkeypatch.setattr(graph, "_products_overflow", lambda: True)
    assert Network(Checkpoint.open(tiny_encoder), [3]).mean_states(SOME_TOKENS) == pytest.approx(usual, abs=1e-5)


@pytest.mark.parametrize(("prefix", "dtype"), [("bert.", "float32"), ("roberta.", "float16"), ("", "bfloat16")])
def test_weights_are_read_however_they_were_saved(tiny_encoder, tmp_path, prefix, dtype):
    texts, _ = topical_texts(3)
    expected = Encoder.open(str(tiny_encoder)).embed(texts)
    found = Encoder.open(str(write_checkpoint(tmp_path, prefix=prefix, dtype=dtype))).embed(texts)
    assert found == pytest.approx(expected, abs=0.06)


def test_a_vector_does_not_depend_on_its_batch_or_on_the_cache(tiny_encoder, tmp_path, monkeypatch):
    encoder = Encoder.open(str(tiny_encoder))
    texts = [text for length in (1, 4, 90) for text in topical_texts(100, length=length)[0]]
    together = encoder.embed(texts)
    assert np.array_equal(encoder.embed(texts), together)
    monkeypatch.setenv("FENLEI_CACHE", str(tmp_path))
    assert np.array_equal(np.concatenate([encoder.embed([text]) for text in texts[::20]]), together[::20])


def test_each_passage_is_encoded_once_and_fewer_layers_share_it(tiny_encoder, monkeypatch):
    encoder, (texts, _) = Encoder.open(str(tiny_encoder)), topical_texts(6, seed=77)
    encoded, mean_states = [], Network.mean_states
    monkeypatch.setattr(Network, "mean_states", lambda self, rows: encoded.extend(rows) or mean_states(self, rows))
    shallow = replace(encoder, layers=(2,))
    first = shallow.embed(texts[:3] * 2)
    assert len(encoded) == 3
    deep = encoder.embed(texts)  # the shallow entries do not serve
    assert len(encoded) == 9
    assert np.array_equal(shallow.embed(texts)[:, 0], deep[:, 1]) and np.array_equal(first[:3, 0], deep[:3, 1])
    assert len(encoded) == 9


def test_no_vector_depends_on_a_telephone_number(tiny_encoder):
    word = WORDS["a"][0]
    vectors = Encoder.open(str(tiny_encoder)).embed([f"{word} 13800138000", f"{word} 139-1234-5678", f"{word} 1-2-3-4"])
    assert np.array_equal(vectors[0], vectors[1]) and not np.array_equal(vectors[0], vectors[2])


def test_passages_cover_a_text_or_are_spread_over_it(tiny_encoder):
    tokenizer = Tokenizer(Checkpoint.open(tiny_encoder))
    ids = [TOKENS.index(word) for word in WORDS["a"]]
    whole = tokenizer.passages(" ".join(WORDS["a"][:100]), 4)
    assert [token for passage in whole for token in passage[1:-1]] == ids[:100]
    spread = tokenizer.passages(" ".join(WORDS["a"]), 4)
    assert len(spread) == 4 and (spread[0][1], spread[-1][-2]) == (ids[0], ids[-1])
    assert max(map(len, whole + spread)) <= POSITIONS
    assert tokenizer.passages(" ".join(WORDS["a"]), 1) == spread[:1]


def test_capitals_are_folded_for_a_vocabulary_without_them_and_special_tokens_stay_text(tiny_encoder):
    [passage] = Tokenizer(Checkpoint.open(tiny_encoder)).passages("NBA [SEP]", 1)
    assert [TOKENS[token] for token in passage] == ["[CLS]", "nba", "[", "sep", "]", "[SEP]"]


def test_a_moved_or_changed_encoder_is_refused_until_a_true_copy_is_named(tmp_path, monkeypatch):
    folder, texts = write_checkpoint(tmp_path / "own"), topical_texts(2)[0]
    encoder = Encoder.open(str(folder))
    expected = encoder.embed(texts)
    shutil.move(folder, tmp_path / "moved")
    with pytest.raises(InputError, match=r"does not hold an encoder.*FENLEI_ENCODER_PATH"):
        encoder.embed(texts)
    write_checkpoint(folder, seed=1)
    monkeypatch.setenv("FENLEI_ENCODER_PATH", str(folder))
    with pytest.raises(InputError, match=r"has changed.*FENLEI_ENCODER_PATH"):
        encoder.embed(texts)
    monkeypatch.setenv("FENLEI_ENCODER_PATH", str(tmp_path / "moved"))
    assert np.array_equal(encoder.embed(texts), expected)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", "[", "config.json is damaged"),
        ("config.json", {"model_type": "gpt2"}, "Choose a BERT or XLM-RoBERTa"),
        ("config.json", {"hidden_act": "relu"}, "hidden_act 'relu'"),
        ("config.json", {"num_hidden_layers": 9}, "model.safetensors is damaged"),
        ("config.json", {"num_hidden_layers": 0}, "config.json is damaged"),
        ("config.json", {"num_attention_heads": 5}, "config.json is damaged"),
        ("config.json", {"hidden_size": 64}, "model.safetensors is damaged"),
        ("model.safetensors", "version https://git-lfs", "model.safetensors is damaged"),
        ("vocab.txt", "only\nwords", "vocab.txt is damaged"),
        ("tokenizer.json", "{}", "tokenizer.json is damaged"),
    ],
)
def test_a_bad_checkpoint_gets_a_message(tmp_path, file, content, message):
    write_checkpoint(tmp_path)
    if isinstance(content, dict):
        content = json.dumps(json.loads((tmp_path / file).read_text()) | content)
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=message):
        Encoder.open(str(tmp_path)).embed(["some text"])


def test_a_name_is_fetched_at_the_revision_that_was_trained_with(tmp_path, monkeypatch):
    snapshot, asked = write_checkpoint(tmp_path / "0123abc"), []

    def download(name, revision, allow_patterns):
        asked.append((name, revision))
        return str(snapshot)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    Encoder.open("someone/tiny").embed(["text"])
    assert asked == [("someone/tiny", None), ("someone/tiny", "0123abc")]


def test_an_unreachable_or_misspelt_name_gets_a_remedy(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"Cannot download the encoder someone/absent.*HF_ENDPOINT"):
        Encoder.open("someone/absent")
    with pytest.raises(InputError, match="neither a folder nor a name"):
        Encoder.open("./no/such/folder")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["国足今晚迎战日本队", "iPhone 15 降价", "這個價錢太貴了"], "chinese"),
        (["Where is my card?", "I want to close the account"], "english"),
        (["Die Karte ist nicht angekommen", "Je veux fermer mon compte"], "other"),
        (["今日は東京で会議があります"], "other"),
        (["我的卡在哪里", "Where is my card, and how do I get it?"], "other"),
        ([], "other"),
    ],
)
def test_the_language(texts, expected):
    assert language.language_of(texts) == expected


def test_a_real_encoder_puts_like_texts_together():
    try:
        encoder = Encoder.open(language.ENGLISH)
    except InputError:
        pytest.skip("the encoder cannot be downloaded")
    dog, puppy, tax = unit_length(encoder.embed(["a dog barks", "the puppy howled", "income tax is due"])[:, -1])
    assert dog @ puppy > dog @ tax + 0.3
