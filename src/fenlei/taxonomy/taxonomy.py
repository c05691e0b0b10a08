"""Labels that form a tree: by their notation, by the user's scheme, or by both."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fenlei.core.errors import InputError
from fenlei.core.messages import listed
from fenlei.core.notes.problems import CLASS_TOO_DEEP, OWN_ANCESTOR
from fenlei.core.stored import Stored, require_valid
from fenlei.taxonomy.notations import CLASS_NUMBERS, CLC_MAIN_CLASSES, MAX_DEPTH, NOTATIONS, tidy

MAX_RANGE = 1000

_STANDARD_CLC = re.compile(r"[A-Z]+(\d{3}\.)*\d{1,3}")


@dataclass(frozen=True, eq=False)
class Taxonomy(Stored, tag="taxonomy"):
    """A listed class has its scheme's parent. An unlisted number is still valid, and hangs from its prefixes."""

    kind: str
    depth: int | None = None  # labels are cut at this level
    codes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    parents: tuple[str | None, ...] = ()  # "" at the top; None where the notation decides
    notations: tuple[str, ...] = ()  # where the codes are URIs
    withdrawn: tuple[str, ...] = ()  # alternative and discontinued classes

    def labels(self, cell: str) -> list[str]:
        """The classes that a cell names, spelled as the scheme spells them."""
        if cell in self._rows and not self._is_range(cell):
            found = [cell]
        else:
            found = [self._spelled(number) for number in NOTATIONS[self.kind].split(cell)]
        return [self.path(label)[: self.depth][-1] for label in found] if self.depth else found

    def path(self, label: str) -> tuple[str, ...]:
        """From the top level down to the label."""
        path = [label]
        while parent := self._parent(path[-1]):
            if parent in path:
                raise InputError(OWN_ANCESTOR(name=parent, path=listed([*path, parent])))
            if len(path) > 2 * MAX_DEPTH:
                raise InputError(CLASS_TOO_DEEP(name=parent, depth=2 * MAX_DEPTH, path=listed([*path, parent])))
            path.append(parent)
        return tuple(reversed(path))

    def name(self, label: str) -> str:
        if label in self._rows:
            return self.names[self._rows[label]]
        return CLC_MAIN_CLASSES.get(label, "") if self.kind == "clc" else ""

    def notation(self, label: str) -> str | None:
        if self.notations and label in self._rows:
            return self.notations[self._rows[label]] or None
        return label if self.kind in CLASS_NUMBERS else None

    def is_answer(self, label: str) -> bool:
        """A range such as I3/7 is only a heading."""
        return not self._is_range(label) and label not in self._withdrawn

    @cached_property
    def is_tree(self) -> bool:
        return self.kind != "listed" or any(self.parents)

    def descriptions(self) -> Iterator[tuple[str, str]]:
        """Each named class with a text to train on. Its parent's name comes too: "各国" alone says nothing."""
        for code, name in zip(self.codes, self.names, strict=True):
            if name and self.is_answer(code):
                yield code, f"{name}\n{self.name(self._parent(code) or '')}"

    def _parent(self, label: str) -> str | None:
        if label in self._rows and (parent := self.parents[self._rows[label]]) is not None:
            return parent
        number = self.notation(label) or label
        if self._is_range(label):
            number = number.partition("/")[0]
        standard = self._standard(number) or number
        if not self._is_range(label) and standard in self._ranges:
            return self._ranges[standard]
        parent = NOTATIONS[self.kind].parent(standard)
        return parent and self._spelled(parent)

    def _spelled(self, number: str) -> str:
        return number if number in self._rows else self._by_standard_form.get(number, number)

    def _standard(self, number: str) -> str | None:
        with suppress(InputError):
            return NOTATIONS[self.kind].split(number)[0]
        return None

    def _is_range(self, label: str) -> bool:
        return self.kind == "clc" and "/" in label and label in self._rows and not self.notations

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {code: row for row, code in enumerate(self.codes)}

    @cached_property
    def _withdrawn(self) -> frozenset[str]:
        return frozenset(self.withdrawn)

    @cached_property
    def _by_standard_form(self) -> dict[str, str]:
        if self.notations:
            return {
                self._standard(number) or number: code for number, code in zip(self.notations, self.codes, strict=True)
            }
        unusual = (code for code in self.codes if not _STANDARD_CLC.fullmatch(code) and not self._is_range(code))
        return {self._standard(code) or code: code for code in unusual}

    @cached_property
    def _ranges(self) -> dict[str, str]:
        """The heading of each number in a range: I3/7 has I3 to I7, and C829.3/.7 has C829.3 to C829.7."""
        headings: dict[str, str] = {}
        for code in filter(self._is_range, self.codes):
            first, _, ending = tidy(code).partition("/")
            low, high = re.sub(r"\D", "", first[-len(ending) :]), re.sub(r"\D", "", ending)
            if low and len(low) == len(high) < 9 and int(high) - int(low) < MAX_RANGE:
                stem = first[: -len(ending)] + ("-" if ending.startswith("-") else "")
                numbers = (self._standard(f"{stem}{value:0{len(low)}}") for value in range(int(low), int(high) + 1))
                headings |= dict.fromkeys(filter(None, numbers), code)
        return headings

    def check(self) -> None:
        require_valid(self.kind in NOTATIONS and (self.depth or 1) > 0, "kind")
        sizes = {len(self.codes), len(self.names), len(self.parents), len(self.notations or self.codes)}
        require_valid(len(sizes) == 1, "scheme")
