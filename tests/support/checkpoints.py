"""A tiny BERT with made-up weights, texts that it knows more about than a few labels can teach, and its slow twin."""

import json

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

WIDTH, LAYERS, HEADS, POSITIONS = 32, 3, 4, 40
TOPICS = ("a", "b", "c")
# Yi syllables: letters that no folding changes, and far more of them than a hundred short texts can show.
WORDS = {topic: [chr(0xA100 + 300 * at + word) for word in range(300)] for at, topic in enumerate(TOPICS)}
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
TOKENS = [*SPECIAL, "nba", "[", "]", "sep", *(word for words in WORDS.values() for word in words)]


def topical_texts(count, seed=0, length=4):
    """Texts of one topic's words each, with their topics."""
    random = np.random.default_rng(seed)
    labels = [TOPICS[row % len(TOPICS)] for row in range(count)]
    return [" ".join(random.choice(WORDS[label], length)) for label in labels], labels


def write_checkpoint(folder, architecture="bert", seed=0, prefix="", dtype=np.float32):
    random = np.random.default_rng(seed)
    words = random.normal(size=(len(TOKENS), WIDTH))
    words[-900:] += np.repeat(random.normal(size=(len(TOPICS), WIDTH)), 300, axis=0)
    tensors = {
        "embeddings.word_embeddings.weight": words,
        "embeddings.position_embeddings.weight": random.normal(0, 0.3, (POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.3, (2, WIDTH)),
    }
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in range(LAYERS):
        square = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
        own = dict.fromkeys(square, (WIDTH, WIDTH)) | {"intermediate.dense": (64, WIDTH), "output.dense": (WIDTH, 64)}
        own |= dict.fromkeys(["attention.output.LayerNorm", "output.LayerNorm"], (WIDTH,))
        shapes |= {f"encoder.layer.{layer}.{name}": shape for name, shape in own.items()}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = random.normal(1 if "LayerNorm" in name else 0, 0.15, shape)
        tensors[f"{name}.bias"] = random.normal(0, 0.1, shape[0])

    folder.mkdir(exist_ok=True)
    save_file({prefix + name: tensor.astype(dtype) for name, tensor in tensors.items()}, folder / "model.safetensors")
    config = {
        "model_type": architecture,
        "num_hidden_layers": LAYERS,
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITIONS,
        "pad_token_id": 1,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(TOKENS) + "\n", "utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    return folder


def reference_states(folder, tokens, first_position=0):
    """Layers x width: the mean state after each layer, as the BERT paper computes it."""
    tensors = {name: tensor.astype(float) for name, tensor in load_file(folder / "model.safetensors").items()}

    def dense(state, name):
        return state @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def normalise(state, name):
        standard = (state - state.mean(axis=1, keepdims=True)) / state.std(axis=1, keepdims=True)
        return standard * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    state = tensors["embeddings.word_embeddings.weight"][list(tokens)]
    state = state + tensors["embeddings.position_embeddings.weight"][first_position:][: len(tokens)]
    state = normalise(state + tensors["embeddings.token_type_embeddings.weight"][0], "embeddings.LayerNorm")
    means = []
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = [np.hsplit(dense(state, f"{layer}.attention.self.{part}"), HEADS) for part in ("query", "key", "value")]
        heads = [
            softmax(query @ key.T / np.sqrt(WIDTH / HEADS), axis=1) @ value
            for query, key, value in zip(*parts, strict=True)
        ]
        attended = dense(np.hstack(heads), f"{layer}.attention.output.dense")
        state = normalise(state + attended, f"{layer}.attention.output.LayerNorm")
        wide = dense(state, f"{layer}.intermediate.dense")
        narrow = dense(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense")
        state = normalise(state + narrow, f"{layer}.output.LayerNorm")
        means.append(state.mean(axis=0))
    return np.array(means)
