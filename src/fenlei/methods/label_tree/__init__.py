"""A tree of small SVMs, for very many classes."""
