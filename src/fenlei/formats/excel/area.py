"""A rectangle of cells."""

from typing import NamedTuple


class Area(NamedTuple):
    """Rows and columns count from 0, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    def overlaps(self, other: "Area") -> bool:
        shares_rows = self.top <= other.bottom and other.top <= self.bottom
        return shares_rows and self.left <= other.right and other.left <= self.right
