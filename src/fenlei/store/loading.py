"""Open a saved file, importing only what its kind needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fenlei.core.errors import require
from fenlei.store import container
from fenlei.store.atomic import AnyPath

if TYPE_CHECKING:
    from fenlei.model.model import Model
    from fenlei.search import Index


def load(path: AnyPath) -> Any:
    """The model or search index in a file.

    >>> fenlei.train("complaints.csv").save("router.fenlei")
    >>> len(fenlei.load("router.fenlei").classes)
    5
    """
    kind = container.kind_of(path)
    require(kind in ("model", "index"), f"{path} is neither a model nor a search index. Copy it again.")
    if kind == "index":
        import_module("fenlei.search.index")
    else:
        import_module("fenlei.model.model")
    loaded = container.read(path)
    require(getattr(loaded, "tag", None) == kind, f"{path} is damaged: it does not hold the {kind} that it declares.")
    return loaded


def load_model(path: AnyPath) -> "Model":
    is_index = container.kind_of(path) == "index"
    require(not is_index, f"{path} is a search index, not a model. Make a model with `fenlei train`.")
    return load(path)


def load_index(path: AnyPath) -> "Index":
    is_model = container.kind_of(path) == "model"
    require(not is_model, f"{path} is a model, not a search index. Make an index with `fenlei index`.")
    return load(path)
