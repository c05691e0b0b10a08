"""Which method is best on this data, and whether the difference is real."""

from fenlei.comparison.runner import compare

__all__ = ["compare"]
