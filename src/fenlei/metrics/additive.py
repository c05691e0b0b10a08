"""Sums that are kept batch by batch."""

from dataclasses import dataclass, fields
from typing import Self


@dataclass(frozen=True, eq=False)
class Additive:
    """A dataclass whose instances add with `+`, field by field."""

    def __add__(self, other: Self) -> Self:
        sums = {field.name: getattr(self, field.name) + getattr(other, field.name) for field in fields(self)}
        return type(self)(**sums)
