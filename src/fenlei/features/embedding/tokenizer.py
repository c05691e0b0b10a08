"""Texts as passages of tokens, each short enough for an encoder."""

import json
from math import ceil
from typing import Any

import numpy as np

from fenlei.core.errors import optional
from fenlei.features.embedding.checkpoint import TOKENIZER, TOKENIZER_CONFIG, VOCABULARY, Checkpoint

PASSAGE_TOKENS = 128  # sentence encoders are trained on this many, and attention's cost grows with the square
PASSAGE_MARKS = (("[CLS]", "[SEP]"), ("<s>", "</s>"))  # BERT's and XLM-RoBERTa's

Passage = tuple[int, ...]


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        library, folder = optional("tokenizers", "encoder"), checkpoint.folder
        self._size = min(PASSAGE_TOKENS, checkpoint.config.max_tokens) - 2
        file = TOKENIZER if (folder / TOKENIZER).is_file() else VOCABULARY
        try:
            described = library.Tokenizer.from_file(folder / file) if file == TOKENIZER else _word_pieces(checkpoint)
            self._tokenizer = described.compile()
            marks = [tuple(map(self._tokenizer.token_to_id, pair)) for pair in PASSAGE_MARKS]
            self._start, self._end = next(pair for pair in marks if None not in pair)
        except (ValueError, StopIteration):
            raise checkpoint.damaged(file) from None
        # bert-base-chinese keeps case but knows no capitals, so "NBA" would be an unknown token.
        self._lower = self._tokenizer.token_to_id("A") is None

    def passages(self, text: str, most: int) -> list[Passage]:
        """The text in passages of about equal length. Of a longer text, `most` are taken, spread from end to end."""
        tokens = self._encode(text.lower() if self._lower else text)
        count = max(1, ceil(len(tokens) / self._size))
        bounds = [len(tokens) * number // count for number in range(count + 1)]
        chosen = range(count) if count <= most else np.linspace(0, count - 1, most).round().astype(int).tolist()
        return [(self._start, *tokens[bounds[number] : bounds[number + 1]], self._end) for number in chosen]

    def _encode(self, text: str) -> list[int]:
        """A "[SEP]" in the text stays text."""
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)


def _word_pieces(checkpoint: Checkpoint) -> Any:
    """BERT's tokenizer, for a checkpoint that has only a list of its tokens."""
    library, settings_file = optional("tokenizers", "encoder"), checkpoint.folder / TOKENIZER_CONFIG
    settings = json.loads(settings_file.read_bytes()) if settings_file.is_file() else {}
    tokens = (checkpoint.folder / VOCABULARY).read_text("utf-8").removesuffix("\n").split("\n")
    ids = {token: number for number, token in enumerate(tokens)}
    tokenizer = library.Tokenizer(library.models.WordPiece(ids))
    tokenizer.normalizer = library.normalizers.BertNormalizer(
        lowercase=settings.get("do_lower_case", True), strip_accents=settings.get("strip_accents")
    )
    tokenizer.pre_tokenizer = library.pre_tokenizers.BertPreTokenizer()
    return tokenizer
