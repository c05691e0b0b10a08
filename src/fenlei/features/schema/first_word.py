"""Whether each line of a text file is a label, a space and a text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from fenlei.features.schema.spelling import label_key
from fenlei.formats.delimited.first_word import split_line

MIN_LINES = 4
MAX_LONE_SHARE = 0.1  # of lines, whose first word starts no other line

_CLASS_NUMBER = re.compile(r"[+-]?\d{1,3}")
_CLASS_NAME = re.compile(r"[^\W\d][^\s,;:|，；：。！？]{0,59}")


def starts_with_labels(lines: Sequence[str], classes: Collection[str]) -> bool:
    """Whether the first words are a few labels, and neither the starts of sentences nor a table's first column.

    `classes` are the keys of those of the model that will read the lines, and in training there are none.
    """
    labels = Counter(line.split(maxsplit=1)[0] for line in lines)
    if len(lines) < MIN_LINES or not 2 <= len(labels) <= len(lines) / 2:
        return False
    if classes and 2 * sum(count for word, count in labels.items() if label_key(word) in classes) < len(lines):
        return False
    numbered = all(map(_CLASS_NUMBER.fullmatch, labels))
    if not (numbered or all(map(_CLASS_NAME.fullmatch, labels))) or _is_table(lines):
        return False
    rows = list(map(split_line, lines))
    if 2 * sum(any(map(str.isalpha, text)) for _, text in rows) <= len(rows):
        return False
    lone = sum(count == 1 for count in labels.values())
    return numbered or (lone <= MAX_LONE_SHARE * len(lines) and not _are_sentences(rows))


def _is_table(lines: Sequence[str]) -> bool:
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    for separator in ",;|":
        counts = {line.count(separator) for line in lines}
        if len(counts) == 1 and 0 not in counts:
            return True
    widths = {len(line.split()) for line in lines}
    return len(widths) == 1 and min(widths) > 4 and len(lines) >= 50


def _are_sentences(rows: list[tuple[str, str]]) -> bool:
    """A sentence goes on in small letters after a capital, and its first word is common within other sentences."""
    capitalised = sum(word.istitle() and text[:1].islower() for word, text in rows)
    first_words = {word.lower() for word, _ in rows}
    within_others = Counter(
        other for word, text in rows for other in first_words.intersection(text.lower().split()) - {word.lower()}
    )
    return 2 * capitalised > len(rows) or 4 * within_others.total() > len(rows)
