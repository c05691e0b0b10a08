"""A result of evaluate, compare or metrics, told so that anyone can read it."""

from fenlei.report.writer import LANGUAGES, write

__all__ = ["LANGUAGES", "write"]
