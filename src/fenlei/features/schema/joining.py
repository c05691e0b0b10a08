"""Whether a cell holds several labels, and what stands between them."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from fenlei.core.errors import AmbiguityError

LIST_MARKS = "|;；,，、"
# These also occur within names, as in `very good` beside `good`, so they need more evidence.
WORD_MARKS = "\n\t/／+&#\u3000 "

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_PYTHON_LIST = re.compile(rf"[\[({{]\s*(?:{_QUOTED}[,\s]*)+[\])}}]")
_DECIMAL = re.compile(r"\d+,[05]")  # a rating with a decimal comma
_NUMBER_LIST = re.compile(r"\[\s*\d+(?:[,\s]+\d+)*\s*\]")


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


def find_separators(cells: Collection[str], *, marks: str, plural: bool, where: str) -> tuple[str, ...]:
    """Those of the `marks` that join labels. In a `plural` column, called labels, a list mark needs no evidence."""
    content = "".join(cells)
    present = [mark for mark in marks if mark in content]
    alone = set(cells)
    found = [mark for mark in present if mark in LIST_MARKS][:1] if plural else []
    for mark in present:
        if mark in found:
            continue
        labels = {part for cell in cells for part in split(cell, found)}
        joined = [split(label, [mark]) for label in labels if mark in label]
        joined = [parts for parts in joined if len(parts) > 1]
        if mark == "," and all(_DECIMAL.fullmatch(mark.join(parts)) for parts in joined):
            continue
        if joined and _joins(mark, joined, alone | labels):
            found.append(mark)
        elif joined and mark in LIST_MARKS and not found:
            _ask_if_in_doubt(mark, joined, alone, where=where)
    return tuple(found)


def _joins(mark: str, joined: list[list[str]], alone: set[str]) -> bool:
    """A mark joins labels if its parts also stand alone or change places; `a|b` may be one class's name."""
    parts = {part for cell in joined for part in cell}
    share_alone = len(parts & alone) / len(parts)
    places = defaultdict(set)
    for cell in joined:
        for place, part in enumerate(cell):
            places[part].add(place > 0)
    share_moving = sum(len(own) > 1 for own in places.values()) / len(parts)
    recombine = len(parts) <= len(joined)  # names of places, or of levels, bring a new part each
    if mark in LIST_MARKS:
        return share_alone > 1 / 2 or (recombine and share_moving >= 1 / 3)
    return share_alone == 1 or (recombine and share_alone > 1 / 2 and share_moving > 1 / 2)


def _ask_if_in_doubt(mark: str, joined: list[list[str]], alone: set[str], *, where: str) -> None:
    """A first part that stands alone may be a parent class. Later parts that do are a sign of a list."""
    later = {part for cell in joined for part in cell[1:]}
    if 3 * len(later & alone) >= len(later):
        example = min(mark.join(cell) for cell in joined if alone.intersection(cell[1:]))
        raise AmbiguityError(
            f"{where}: is {example!r} one class or several labels? Give --label-separator {mark!r} if it is several, "
            "or --label-separator= if it is one."
        )
