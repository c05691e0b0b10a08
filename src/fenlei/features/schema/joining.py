"""Whether a cell holds several labels, and what stands between them."""

import ast
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from fenlei.core.errors import AmbiguityError, Question
from fenlei.core.messages import Message
from fenlei.core.places import Place
from fenlei.features.schema.spelling import label_key

LIST_MARKS = "|;；,，、"
# These also occur within names, as in `very good` beside `good`, so they need more evidence.
WORD_MARKS = "\n\t/／+&#@^~·_-\u3000 "

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_PYTHON_LIST = re.compile(rf"[\[({{]\s*(?:{_QUOTED}[,\s]*)+[\])}}]")
_ONE_NUMBER = re.compile(r"\d+(,[05]|[-~/]\d+)")  # a rating with a decimal comma, a range or a fraction
_NUMBER_LIST = re.compile(r"\[\s*\d+(?:[,\s]+\d+)*\s*\]")

_ONE_OR_SEVERAL = Message(
    "{place}: is {example!r} one class or several labels? Give --label-separator {mark!r} if it is "
    "several, or --label-separator= if it is one."
)


def written_list(cell: str) -> list[object] | None:
    """The items of a list that JSON, Python or NumPy wrote into a cell."""
    if cell[:1] not in "[({" or not cell:
        return None
    if cell == "[]" or cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            return list(json.loads(cell))
    if _NUMBER_LIST.fullmatch(cell):
        return re.findall(r"\d+", cell)
    if _PYTHON_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell)]
    return None


def split(cell: str, separators: Iterable[str]) -> list[str]:
    parts = [cell]
    for separator in separators:
        parts = [piece for part in parts for piece in part.split(separator)]
    return [part for part in map(str.strip, parts) if part]


def find_separators(cells: Collection[str], *, marks: str, plural: bool, where: Place) -> tuple[str, ...]:
    """Those of the `marks` that join labels. In a `plural` column, such as labels, a list mark needs no evidence."""
    content = "".join(cells)
    present = [mark for mark in marks if mark in content]
    found = [mark for mark in present if mark in LIST_MARKS][:1] if plural else []
    doubtful = []
    for mark in (mark for mark in present if mark not in found):
        evidence = _Evidence({part for cell in cells for part in split(cell, found)}, mark)
        if evidence.joins():
            found.append(mark)
        elif evidence.leaves_doubt():
            doubtful.append(evidence)
    if doubtful and not found:
        mark, example = doubtful[0].mark, doubtful[0].example()
        raise AmbiguityError(
            _ONE_OR_SEVERAL(place=where, example=example, mark=mark),
            Question("label_separator", [mark, ""], example),
        )
    return tuple(found)


class _Evidence:
    """A mark joins labels if its parts also stand alone, or change places. But `a|b` may be one class's name."""

    def __init__(self, cells: set[str], mark: str) -> None:
        self.mark = mark
        by_cell = {cell: [label_key(part) for part in split(cell, [mark])] for cell in cells if mark in cell}
        self.joined = {cell: parts for cell, parts in by_cell.items() if len(parts) > 1}
        if all(map(_ONE_NUMBER.fullmatch, self.joined)):
            self.joined = {}
        self.alone = {label_key(cell.strip(mark)) for cell in cells - self.joined.keys()} if self.joined else set()
        self.first = {parts[0] for parts in self.joined.values()}
        self.later = {part for parts in self.joined.values() for part in parts[1:]}
        parts = self.first | self.later
        self.share_alone = len(parts & self.alone) / max(len(parts), 1)
        self.share_moving = len(self.first & self.later) / max(len(parts), 1)
        self.recombine = len(parts) <= len(self.joined)  # the names of places, or of levels, bring a new part each

    def joins(self) -> bool:
        if self.mark in LIST_MARKS:
            return self.share_alone > 1 / 2 or (self.recombine and self.share_moving >= 1 / 3)
        all_alone = self.share_alone == 1 and len(self.joined) > 1  # one may be Science Fiction
        return all_alone or (self.recombine and self.share_alone > 1 / 2 and self.share_moving > 1 / 2)

    def leaves_doubt(self) -> bool:
        """A first part that stands alone may be a parent class. Later parts that do are a sign of a list."""
        if self.mark in LIST_MARKS:
            return self.share_moving >= 1 / 10 or 3 * len(self.later & self.alone) >= len(self.later) > 0
        return self.share_alone == 1 or (self.share_alone > 1 / 2 and self.share_moving >= 1 / 5)

    def example(self) -> str:
        telling = self.alone | self.first
        return min(self.joined, key=lambda cell: (telling.isdisjoint(self.joined[cell][1:]), cell))
