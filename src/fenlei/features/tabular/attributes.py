"""A table's numbers and categories as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import zip_longest
from unicodedata import normalize
from zlib import crc32

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Floats, Ints, Keys, scramble
from fenlei.core.cells import distinct
from fenlei.core.features import Examples
from fenlei.core.headings import heading
from fenlei.core.messages import Listed, Message
from fenlei.core.notes.problems import UNSEEN_VALUES
from fenlei.core.options import ReadOptions
from fenlei.core.protocols import Shards
from fenlei.core.records import Records
from fenlei.core.stored import Stored
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.matching import column
from fenlei.features.schema.value_formats import read_values
from fenlei.features.tabular.personal import anonymous_values, pseudonym

UNKNOWN = ("", "?")


@dataclass(frozen=True, eq=False)
class Attributes:
    """One batch's attributes, with categories in the batch's own codes."""

    numbers: Floats
    codes: Ints
    values: list[list[str]]  # what each category's codes stand for
    declared: list[bool]  # whether the file gave the values' order

    @classmethod
    def read(cls, records: Records, columns: Columns, read_options: ReadOptions) -> "Attributes":
        numbers = np.empty((len(columns.numbers), len(records)))
        for at, (name, example) in enumerate(zip_longest(columns.numbers, columns.formats)):
            numbers[at] = read_values(records, name, example=example, read_options=read_options)
        codes, values, declared = np.empty((len(columns.categories), len(records)), np.int32), [], []
        for at, name in enumerate(columns.categories):
            cells = column(records, name)
            codes[at], texts = distinct(cells)
            values.append([normalize("NFC", text.strip()) for text in texts])
            declared.append(pa.types.is_dictionary(cells.type))
        return cls(numbers.T, codes.T, values, declared)

    def fingerprints(self) -> Keys:
        """The same for equal rows, whatever batch they came in."""
        total = np.zeros(len(self.numbers), np.uint64)
        for numbers in self.numbers.T:
            total = total * np.uint64(0x100000001B3) + (numbers + 0.0).view(np.uint64) + (total >> np.uint64(29))
        for at, values in enumerate(self.values):
            hashes = np.array([0 if value in UNKNOWN else crc32(value.encode()) for value in values] + [0])
            total += scramble(hashes, at)[self.codes[:, at]]
        return total


@dataclass(frozen=True, eq=False)
class Categories(Stored, tag="categories"):
    """The values that each category had in training."""

    values: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, batches: Iterable[tuple[list[list[str]], list[bool]]]) -> "Categories":
        """In their declared order, or else sorted, so that the order of the rows does not matter."""
        merged = []
        for parts in zip(*(zip(values, declared, strict=True) for values, declared in batches), strict=True):
            seen = dict.fromkeys(value for values, _ in parts for value in values if value not in UNKNOWN)
            merged.append(tuple(seen if all(declared for _, declared in parts) else sorted(seen)))
        return cls(tuple(merged))

    @cached_property
    def levels(self) -> tuple[int, ...]:
        return tuple(map(len, self.values))

    @cached_property
    def _codes(self) -> list[dict[str, int]]:
        return [{value: code for code, value in enumerate(values)} for values in self.values]

    @cached_property
    def _loose_codes(self) -> list[dict[str, int]]:
        """-1 where two values look alike."""
        found: list[dict[str, int]] = [{} for _ in self.values]
        for codes, values in zip(found, self.values, strict=True):
            for code, key in enumerate(map(_loosely, values)):
                codes[key] = -1 if key in codes else code
        return found

    def _code(self, at: int, value: str) -> int:
        if value in UNKNOWN or value in self._codes[at]:
            return self._codes[at].get(value, -1)
        code = self._loose_codes[at].get(_loosely(value), -1)
        return code if code >= 0 else self._codes[at].get(pseudonym(value), -1)

    def anonymous(self, names: Sequence[str], shards: Shards[Examples]) -> "Categories":
        """The same codes, without the values that could name a person."""
        rows = [counts.sum(axis=1) for counts in category_counts(shards)] if names else []
        return Categories(tuple(map(anonymous_values, names, self.values, rows)))

    def encode(self, batch: Attributes) -> Ints:
        """-1 where a value is missing or was never seen."""
        encoded = np.empty(batch.codes.shape, np.int32)
        for at, values in enumerate(batch.values):
            encoded[:, at] = np.array([self._code(at, value) for value in values] + [-1])[batch.codes[:, at]]
        return encoded

    def unseen(self, batch: Attributes, encoded: Ints, names: Sequence[str]) -> dict[int, Message]:
        """A remark for each row with a value that training never saw."""
        remarks: dict[int, list[str]] = {}
        for at, values in enumerate(batch.values):
            given = np.array([value not in UNKNOWN for value in values] + [False])[batch.codes[:, at]]
            for row in np.flatnonzero(given & (encoded[:, at] < 0)).tolist():
                remarks.setdefault(row, []).append(f"{names[at]} = {values[batch.codes[row, at]]}")
        note = cache(lambda found: UNSEEN_VALUES(values=found))  # a new value is often in many rows
        return {row: note(Listed(found)) for row, found in remarks.items()}


def _loosely(value: str) -> str:
    """Programs write one value as True, TRUE or true, and as 3 or 3.0."""
    return heading(value).removesuffix(".0")


def category_counts(shards: Shards[Examples]) -> list[Ints]:
    """For each category, the rows of its values x the classes."""
    return shards.sum(_category_counts, lambda ours, theirs: [a + b for a, b in zip(ours, theirs, strict=True)])


def _category_counts(examples: Examples) -> list[Ints]:
    rows, classes, _ = examples.labels.coordinates()
    width, features = examples.labels.width, examples.features
    weights = None if examples.weights is None else examples.weights[rows]
    tables = []
    for codes, levels in zip(features.categories.T, features.levels, strict=True):
        cells = (codes[rows] + 1) * np.int64(width) + classes  # the first row of the table takes the missing values
        tables.append(np.bincount(cells, weights, (levels + 1) * width).reshape(-1, width)[1:])
    return tables
