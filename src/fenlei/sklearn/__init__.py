"""scikit-learn estimators. `TextVectorizer` and `TextClassifier` take raw texts; the others take matrices."""

from importlib import import_module
from typing import Any

from fenlei.core.errors import optional

optional("sklearn", "sklearn")

_HOMES = {
    "TextVectorizer": "text",
    "TextClassifier": "text",
    "RocchioClassifier": "matrix",
    "KNNClassifier": "matrix",
    "BayesClassifier": "matrix",
    "SVMClassifier": "matrix",
    "TreeClassifier": "tree",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fenlei.sklearn' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
