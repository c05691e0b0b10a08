"""fastText's lines: a text with `__label__` words anywhere in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from fenlei.core.records import Records
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.values import column_of, one_or_list

MARKS = ",，;；"  # which people put after a label, where fastText wants a space

_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)")
_MARK = re.compile(f"[{MARKS}]")
_JOINED_LABEL = re.compile(f"__label__(?<=[{MARKS}|]__label__)")


@dataclass(frozen=True)
class Spelling:
    """What a comma within a `__label__` word means in one file."""

    labels: set[str]  # those that start such a word
    text_follows: bool  # as in `__label__sport,A late goal`

    @classmethod
    def of(cls, sample: str) -> "Spelling":
        words = [_MARK.split(word.strip(MARKS), maxsplit=1) for word in _LABEL.findall(_spaced(sample))]
        labels = {word[0] for word in words}
        pairs = [tuple(word) for word in words if len(word) > 1 and not labels.issuperset(_MARK.split(word[1]))]
        # In the name of a class, such as `sport,tennis`, the second part recurs and always follows the same first.
        second_parts = {second for _, second in pairs}
        are_names = len(second_parts) == len(set(pairs)) <= len(pairs) / 2
        return cls(labels, text_follows=2 * len(pairs) > sample.count("\n") and not are_names)

    def split(self, word: str) -> tuple[list[str], str]:
        """The labels in what follows `__label__`, and any text."""
        first, *rest = _MARK.split(word, maxsplit=1)
        if not rest or not first:
            return [word], ""
        if self.text_follows:
            return [first], rest[0]
        parts = list(filter(None, _MARK.split(word)))
        return (parts if self.labels.issuperset(parts) else [word.rstrip(MARKS)]), ""


def fits(file: TextFile) -> bool:
    labelled = [bool(_LABEL.search(line)) for line in file.first_lines(100)]
    return any(labelled[:1]) and 2 * sum(labelled) > len(labelled)


def read(file: TextFile) -> Iterator[Records]:
    spelling = Spelling.of("\n".join(file.first_lines(1000)))
    first = 1
    for block in file.blocks:
        rows = [_parsed(line, spelling) for line in _spaced(block.decode()).split(file.newline) if line.strip()]
        if rows:
            labels, texts = zip(*rows, strict=True)
            table = pa.table({"label": column_of(labels), "text": column_of(texts)})
            yield Records(table, file.source, first, roles={"label": "label", "text": "text"})
        first += len(rows)


def _spaced(text: str) -> str:
    return _JOINED_LABEL.sub(" __label__", text)


def _parsed(line: str, spelling: Spelling) -> tuple[str | list[str], str]:
    """A line's label, or a list if it has several, and its text."""
    opening, *parts = _LABEL.split(line)
    labels, passages = [], [opening]
    for word, following in zip(parts[::2], parts[1::2], strict=True):
        own, text = spelling.split(word.removesuffix("|"))
        labels += own
        passages.append(text + following)
    text = " ".join(filter(None, map(str.strip, passages)))
    return one_or_list(labels), text
