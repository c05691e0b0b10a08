"""The command line."""

from fenlei.cli.app import fenlei, main

__all__ = ["fenlei", "main"]
