"""Search by BM25, with Rocchio's relevance feedback."""

from fenlei.search.building import build_index
from fenlei.search.hits import Hit, Hits
from fenlei.search.index import Index

__all__ = ["Hit", "Hits", "Index", "build_index"]
