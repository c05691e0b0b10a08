"""An accent typed with its letter and one stored after it give the same term."""

import re
from unicodedata import normalize

import numpy as np

from fenlei.core.cells import Texts
from fenlei.kernels.accents import find_decomposed

_DECOMPOSED = re.compile(".[\u0300-\u036f\u0653-\u0655\u1161-\u11ff\u3099\u309a]+")


def composed(texts: Texts) -> Texts:
    """The texts in Unicode's form NFC. Only those with a combining mark are decoded."""
    decomposed = np.empty(len(texts), bool)
    if not find_decomposed(texts.data, texts.offsets, decomposed):
        return texts
    data, lengths = texts.data.data, np.diff(texts.offsets)
    pieces: list[bytes | memoryview] = []
    copied = texts.offsets[0]
    for row in np.flatnonzero(decomposed).tolist():
        start, end = texts.offsets[row : row + 2]
        text = normalize("NFC", str(data[start:end], "utf-8", "replace")).encode()
        pieces += data[copied:start], text
        lengths[row], copied = len(text), end
    pieces.append(data[copied : texts.offsets[-1]])
    return Texts(np.frombuffer(b"".join(pieces), np.uint8), np.append(0, np.cumsum(lengths)))


def composed_in_place(text: str) -> str:
    """With NUL, which the analyzer passes over, for each character saved, so that the others keep their places."""
    return _DECOMPOSED.sub(lambda found: normalize("NFC", found[0])[: len(found[0])].ljust(len(found[0]), "\0"), text)
