"""Which terms and attributes tell most about the class."""

from fenlei.ranking.features import rank_features

__all__ = ["rank_features"]
