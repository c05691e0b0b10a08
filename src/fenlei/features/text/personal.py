"""Telephone numbers, identity numbers and mail addresses: a model learns their kind, and a report hides them."""

import numpy as np

from fenlei.core.arrays import Bools
from fenlei.core.cells import Texts
from fenlei.core.personal_ids import MASK
from fenlei.kernels.personal import find_personal, overwrite

# In the order of the kernel's kinds. The symbols are code points that Unicode reserves for a program's own use.
KIND_NAMES = {"\ufdd0": "(phone number)", "\ufdd1": "(long number)", "\ufdd2": "(mail address)"}
_SYMBOL_BYTES = np.array([list(symbol.encode()) for symbol in KIND_NAMES], np.uint8)


def redacted(texts: Texts) -> Texts:
    """With each one replaced by the symbol of its kind. NULs fill the rest of its place, so that no offset moves."""
    spans = find_personal(texts.data, texts.offsets)
    if not len(spans):
        return texts
    start = texts.offsets[0]
    data = texts.data[start : texts.offsets[-1]].copy()
    spans[:, :2] -= start
    overwrite(data, spans, _SYMBOL_BYTES)
    data.flags.writeable = False
    return Texts(data, texts.offsets - start)


def masked(text: str) -> str:
    """A text for quoting.

    >>> masked("请回电138-0013-8000，或写信到 li@example.com。")
    '请回电***，或写信到 ***。'
    """
    texts = Texts.of([text])
    content, pieces, copied = texts.data.tobytes(), [], 0
    for first, end, _ in find_personal(texts.data, texts.offsets).tolist():
        pieces.append(content[copied:first])
        copied = end
    return MASK.encode().join([*pieces, content[copied:]]).decode() if pieces else text


def hold_personal(texts: Texts) -> Bools:
    """Which of the texts have anything to mask."""
    firsts = find_personal(texts.data, texts.offsets)[:, 0]
    return np.diff(firsts.searchsorted(texts.offsets)) > 0
