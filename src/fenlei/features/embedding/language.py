"""Which checkpoint `auto` stands for."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

Language = Literal["chinese", "english", "other"]

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOR_CLASSIFYING: Mapping[Language, str] = {
    "chinese": "google-bert/bert-base-chinese",
    "english": ENGLISH,
    "other": MULTILINGUAL,
}
# A query and its document are only close in an encoder that was trained on pairs of texts, as plain BERT was not.
FOR_SEARCHING: Mapping[Language, str] = {"chinese": MULTILINGUAL, "english": ENGLISH, "other": MULTILINGUAL}

SAMPLED_CHARACTERS = 300  # of each text
_HAN = "\u3400-\u9fff"
_KANA = "\u3040-\u30ff"
_WORD = rf"[{_HAN}{_KANA}]|[^\W\d_{_HAN}{_KANA}]+"
_ENGLISH_WORDS = "the|and|of|to|for|with|my|you|it|this|that|what|how|from|are|have|not|can"


def language_of(texts: Iterable[str]) -> Language:
    """A Chinese or Japanese character counts as a word. Texts in several languages are "other"."""
    words = [word for text in texts for word in re.findall(_WORD, text[:SAMPLED_CHARACTERS].lower())]

    def share(pattern: str) -> float:
        matches = re.compile(pattern).fullmatch
        return sum(matches(word) is not None for word in words) / max(len(words), 1)

    if share(f"[{_HAN}]") > 0.7 and share(f"[{_KANA}]") < 0.05:
        return "chinese"
    return "english" if share("[a-z]+") > 0.95 and share(_ENGLISH_WORDS) > 0.08 else "other"
