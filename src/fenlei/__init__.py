"""Sort documents and table records into classes.

Names load on first use, so that `import fenlei` and `fenlei --help` stay instant.
"""

from typing import TYPE_CHECKING

from fenlei.core.lazy import lazy_getattr

if TYPE_CHECKING:
    from fenlei.auditing import audit as audit
    from fenlei.comparison import compare as compare
    from fenlei.core.errors import InputError as InputError
    from fenlei.evaluation import evaluate as evaluate
    from fenlei.loading import load as load
    from fenlei.model import Model as Model
    from fenlei.ranking import rank_features as rank_features
    from fenlei.search import build_index
    from fenlei.training import train as train

    index = build_index  # a type checker takes a renamed import to be private

__version__ = "0.1.0"

_HOMES = {
    "InputError": "core.errors",
    "Model": "model",
    "audit": "auditing",
    "compare": "comparison",
    "evaluate": "evaluation",
    "index": "search:build_index",
    "load": "loading",
    "rank_features": "ranking",
    "train": "training",
}
__all__ = list(_HOMES)
__getattr__ = lazy_getattr(__name__, _HOMES)
