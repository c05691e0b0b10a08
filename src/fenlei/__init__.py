"""Sort documents and table records into classes.

Names load on first use, so that `import fenlei` and `fenlei --help` stay instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fenlei.auditing import audit as audit
    from fenlei.comparison import compare as compare
    from fenlei.core.errors import InputError as InputError
    from fenlei.evaluation import evaluate as evaluate
    from fenlei.loading import load as load
    from fenlei.model import Model as Model
    from fenlei.training import train as train

__version__ = "0.1.0"

_HOMES = {
    "InputError": "core.errors:InputError",
    "Model": "model:Model",
    "audit": "auditing:audit",
    "compare": "comparison:compare",
    "evaluate": "evaluation:evaluate",
    "index": "search:build_index",
    "load": "loading:load",
    "rank_features": "ranking:rank_features",
    "train": "training:train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fenlei' has no attribute {name!r}")
    module, attribute = _HOMES[name].split(":")
    return getattr(import_module(f"fenlei.{module}"), attribute)
