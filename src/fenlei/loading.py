"""Open a saved file."""

from typing import Any

from fenlei.core.errors import require
from fenlei.methods import METHODS, method_class
from fenlei.model import Model
from fenlei.store import container
from fenlei.store.atomic import AnyPath


def load(path: AnyPath) -> Any:
    """The model or search index in a file."""
    for name in METHODS:
        method_class(name)  # defines the scorers that a file may name
    return container.read(path)


def load_model(path: AnyPath) -> Model:
    model = load(path)
    require(isinstance(model, Model), f"{path} is a search index, not a model. Make a model with `fenlei train`.")
    return model
