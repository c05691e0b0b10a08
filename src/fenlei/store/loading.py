"""Open a saved file, importing only what its kind needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.store import container
from fenlei.store.atomic import AnyPath

if TYPE_CHECKING:
    from fenlei.model.model import Model
    from fenlei.search import Index

MODULES = {"model": "fenlei.model.model", "index": "fenlei.search.index"}


def load(path: AnyPath) -> Any:
    """The model or search index in a file.

    >>> fenlei.train("complaints.csv").save("router.fenlei")
    >>> len(fenlei.load("router.fenlei").classes)
    5
    """
    kind = container.kind_of(path)
    require(kind in MODULES, Message("{path} is neither a model nor a search index. Copy it again.", path=path))
    import_module(MODULES[kind])
    loaded = container.read(path)
    require(
        getattr(loaded, "tag", None) == kind,
        Message("{path} is damaged: it does not hold what it declares.", path=path),
    )
    return loaded


def load_model(path: AnyPath) -> "Model":
    is_index = container.kind_of(path) == "index"
    require(
        not is_index, Message("{path} is a search index, not a model. Make a model with `fenlei train`.", path=path)
    )
    return load(path)


def load_index(path: AnyPath) -> "Index":
    is_model = container.kind_of(path) == "model"
    require(
        not is_model, Message("{path} is a model, not a search index. Make an index with `fenlei index`.", path=path)
    )
    return load(path)
