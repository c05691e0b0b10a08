"""A folder of pretrained weights, as Hugging Face lays it out. Only JSON, text and safetensors are read."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from fenlei.core.arrays import Floats
from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message

CONFIG, WEIGHTS = "config.json", "model.safetensors"
TOKENIZER, VOCABULARY, TOKENIZER_CONFIG = "tokenizer.json", "vocab.txt", "tokenizer_config.json"
FILES = (CONFIG, WEIGHTS, TOKENIZER, VOCABULARY, TOKENIZER_CONFIG)
ARCHITECTURES = ("bert", "xlm-roberta")


@dataclass(frozen=True)
class Config:
    layers: int
    width: int
    heads: int
    epsilon: float
    first_position: int  # XLM-RoBERTa counts positions from after its padding token
    max_tokens: int

    @property
    def pooled_layers(self) -> tuple[int, ...]:
        """A third, two thirds and all of the way up. Low layers know more of the words, and high of the meaning."""
        return tuple(sorted({ceil(self.layers * thirds / 3) for thirds in (1, 2, 3)}))


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    checksum: str  # SHA-256, of all that the vectors depend on

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        require(
            is_complete(folder),
            Message(
                "{folder} does not hold an encoder. That takes {config}, {weights}, and {tokenizer} or {vocabulary}.",
                folder=folder,
                config=CONFIG,
                weights=WEIGHTS,
                tokenizer=TOKENIZER,
                vocabulary=VOCABULARY,
            ),
        )
        tokenizer = [TOKENIZER] if (folder / TOKENIZER).is_file() else [VOCABULARY, TOKENIZER_CONFIG]
        files = [folder / name for name in (CONFIG, WEIGHTS, *tokenizer) if (folder / name).is_file()]
        try:
            return _opened(folder, tuple((file, file.stat().st_size, file.stat().st_ctime_ns) for file in files))
        except OSError as error:
            raise InputError(
                Message("Cannot read {path}: {cause}.", path=error.filename, cause=cause_of(error))
            ) from None

    @cached_property
    def config(self) -> Config:
        try:
            settings = json.loads((self.folder / CONFIG).read_bytes())
            architecture = settings.get("model_type", "bert")
            require(
                architecture in ARCHITECTURES,
                Message(
                    "{folder} holds a model of the type {architecture!r}. Choose a BERT or XLM-RoBERTa checkpoint.",
                    folder=self.folder,
                    architecture=architecture,
                ),
            )
            for key, usual in ("hidden_act", "gelu"), ("position_embedding_type", "absolute"):
                value = settings.get(key, usual)
                require(
                    value == usual,
                    Message(
                        "{folder} has the {key} {value!r}. Choose a checkpoint with {usual!r}.",
                        folder=self.folder,
                        key=key,
                        value=value,
                        usual=usual,
                    ),
                )
            first_position = int(settings.get("pad_token_id", 1)) + 1 if architecture == "xlm-roberta" else 0
            config = Config(
                layers=int(settings["num_hidden_layers"]),
                width=int(settings["hidden_size"]),
                heads=int(settings["num_attention_heads"]),
                epsilon=float(settings.get("layer_norm_eps", 1e-12)),
                first_position=first_position,
                max_tokens=int(settings["max_position_embeddings"]) - first_position,
            )
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self.damaged(CONFIG) from None
        if min(config.layers, config.width, config.heads, config.max_tokens - 2) < 1 or config.width % config.heads:
            raise self.damaged(CONFIG)
        return config

    def tensor(self, name: str, *shape: int | None) -> Floats:
        """A tensor by its name in a bare BertModel, which must have this shape. None stands for any length."""
        try:
            # Opened for each tensor, so that the pages of the whole file are never in memory at once.
            with safe_open(self.folder / WEIGHTS, "np") as file:
                stored_names = {_plain_name(stored): stored for stored in file.keys()}  # noqa: SIM118 (not a dict)
                tensor = file.get_tensor(stored_names[name]).astype(np.float32, copy=False)
        except (SafetensorError, KeyError):
            raise self.damaged(WEIGHTS) from None
        sizes = zip(shape, tensor.shape, strict=False)
        if tensor.ndim != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
            raise self.damaged(WEIGHTS)
        return tensor

    def damaged(self, file: str) -> InputError:
        path = self.folder / file
        return InputError(
            Message("{path} is damaged, or belongs to another model. Download or copy it again.", path=path)
        )


def is_complete(folder: Path) -> bool:
    present = {name for name in FILES if os.path.isfile(folder / name)}  # noqa: PTH113 (Path raises on a long name)
    return {CONFIG, WEIGHTS} <= present and bool({TOKENIZER, VOCABULARY} & present)


@lru_cache(maxsize=16)
def _opened(folder: Path, versions: tuple[tuple[Path, int, int], ...]) -> Checkpoint:
    """The files are read again only when their size or time has changed."""
    checksum = hashlib.sha256()
    for path, _, _ in versions:
        with path.open("rb") as file:
            checksum.update(hashlib.file_digest(file, "sha256").digest())
    return Checkpoint(folder, checksum.hexdigest())


def _plain_name(stored: str) -> str:
    """Checkpoints with a task's head put the encoder under a prefix, and the first ones used TensorFlow's names."""
    name = stored.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
