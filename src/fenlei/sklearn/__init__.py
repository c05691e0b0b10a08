"""scikit-learn estimators. `TextVectorizer` and `TextClassifier` take raw texts; the others take matrices."""

from fenlei.core.errors import optional
from fenlei.core.lazy import lazy_getattr

optional("sklearn", "sklearn")

_HOMES = {
    "TextVectorizer": "text",
    "TextClassifier": "text",
    "RocchioClassifier": "matrix",
    "KNNClassifier": "matrix",
    "BayesClassifier": "matrix",
    "SVMClassifier": "matrix",
    "TreeClassifier": "tree",
    "ForestClassifier": "forest",
}
__all__ = list(_HOMES)
__getattr__ = lazy_getattr(__name__, _HOMES)
