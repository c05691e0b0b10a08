"""A pretrained encoder, as a model or an index names it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Floats
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.sentences import sentences
from fenlei.core.stored import Stored, require_valid
from fenlei.engine.threads import slices
from fenlei.features.embedding.checkpoint import Checkpoint, is_complete
from fenlei.features.embedding.hub import download
from fenlei.features.embedding.language import FOR_CLASSIFYING, Language, language_of
from fenlei.features.embedding.pooling import network_for, pooled_states
from fenlei.features.text.personal import masked

MAX_PASSAGES = 4
TEXTS_AT_ONCE = 256


@dataclass(frozen=True)
class Encoder(Stored, tag="pretrained-encoder"):
    """Texts to vectors. It holds no weights, so it is cheap to save and to send to a worker."""

    name: str  # on Hugging Face, or else a folder's path
    revision: str | None  # on Hugging Face
    checksum: str
    width: int
    layers: tuple[int, ...]  # whose states are kept, counting from 1
    passages: int = MAX_PASSAGES  # how many are read of a long text

    @classmethod
    def open(cls, name: str, texts: Iterable[str] = (), auto: Mapping[Language, str] = FOR_CLASSIFYING) -> "Encoder":
        """From a folder, from a name on Hugging Face, or for "auto" by the language of some texts."""
        if name != "auto" and os.path.isdir(name):  # noqa: PTH112 (Path raises on a long name)
            folder = Path(name).resolve()
            name, revision = str(folder), None
        else:
            name = auto[language_of(texts)] if name == "auto" else name
            folder = download(name)
            revision = folder.name
        checkpoint = Checkpoint.open(folder)
        return cls(name, revision, checkpoint.checksum, checkpoint.config.width, checkpoint.config.pooled_layers)

    def checkpoint(self) -> Checkpoint:
        """The very files that it was made from: in a folder of FENLEI_ENCODER_PATH, or else where they were."""
        for copy in map(Path, filter(None, os.environ.get("FENLEI_ENCODER_PATH", "").split(os.pathsep))):
            if is_complete(copy) and (checkpoint := Checkpoint.open(copy)).checksum == self.checksum:
                return checkpoint
        remedy = Message(
            "Set FENLEI_ENCODER_PATH to a folder with the encoder's original files, or train or index again."
        )
        try:
            checkpoint = Checkpoint.open(download(self.name, self.revision) if self.revision else Path(self.name))
        except InputError as error:
            raise InputError(sentences(error.message, remedy)) from None
        if checkpoint.checksum != self.checksum:
            cause = Message(
                "The encoder in {folder} has changed, and would give other answers.", folder=checkpoint.folder
            )
            raise InputError(sentences(cause, remedy))
        return checkpoint

    def embed(self, texts: Sequence[str]) -> Floats:
        """Texts x layers x width, in 16 bits: the mean state of the tokens that were read.

        Telephone numbers, identity numbers and mail addresses are masked first, so no vector holds them.
        """
        checkpoint = self.checkpoint()
        fits = self.width == checkpoint.config.width and set(self.layers) <= set(checkpoint.config.pooled_layers)
        require(
            fits, Message("The saved settings do not fit the encoder {name}. Train or index again.", name=self.name)
        )
        vectors = np.empty((len(texts), len(self.layers), self.width), np.float16)
        runs: Iterable[slice] = slices(len(texts), TEXTS_AT_ONCE) if texts else []
        if len(texts) > TEXTS_AT_ONCE:
            runs = progress.track(
                runs,
                Message("Encoding the texts"),
                Message("texts"),
                total=len(texts),
                size=lambda run: len(texts[run]),
            )
        for run in runs:
            impersonal = [masked(text) for text in texts[run]]
            vectors[run] = pooled_states(checkpoint, impersonal, layers=self.layers, max_passages=self.passages)
        return vectors

    def warm_up(self) -> None:
        """Build the network now, so that the first text need not wait for it."""
        network_for(self.checkpoint(), self.layers)

    def check(self) -> None:
        require_valid(self.layers and 0 < self.passages <= MAX_PASSAGES and self.width > 0, "layers")
