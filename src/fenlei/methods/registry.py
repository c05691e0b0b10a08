"""The methods, by name. A new one is a module with a `Method` and a line here."""

from dataclasses import fields
from importlib import import_module
from math import isfinite
from typing import Any

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.core.method import Method
from fenlei.core.options import kind_of

METHODS = {
    "svm": "svm.method.Svm",
    "svmtree": "label_tree.method.LabelTree",
    "rocchio": "rocchio.Rocchio",
    "knn": "knn.Knn",
    "bayes": "bayes.Bayes",
    "id3": "tree.algorithms.Id3",
    "c45": "tree.algorithms.C45",
    "cart": "tree.algorithms.Cart",
    "forest": "ensemble.methods.Forest",
    "boost": "ensemble.methods.Boost",
}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def method_class(name: str) -> type[Method]:
    require(
        name in METHODS,
        Message(
            "There is no method {name!r}. Choose one of: {methods}.", name=name, methods=listed(METHODS, len(METHODS))
        ),
    )
    module, _, attribute = METHODS[name].rpartition(".")
    kind: type[Method] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return kind


def import_methods() -> None:
    """Define every scorer that a model file may name."""
    for name in METHODS:
        method_class(name)


def parse_method(spec: str) -> Method:
    """From a name and options, as in `knn:k=15,vote=majority`."""
    name, _, settings = spec.partition(":")
    kind = method_class(name.strip().lower().replace(".", ""))
    known = {field.name.lower(): field for field in fields(kind) if field.repr}
    options = {}
    for setting in filter(str.strip, settings.split(",")):
        key, _, text = (part.strip() for part in setting.partition("="))
        field = known.get(key.lower().replace("-", "_"))
        if field is None:
            raise InputError(
                Message(
                    "{name} has no option {key!r}. It has: {options}.",
                    name=name,
                    key=key,
                    options=listed((field.name for field in known.values()), len(known)),
                )
            )
        options[field.name] = _convert(text, kind_of(field), f"{name}:{key}")
    return kind(**options)


def name_of(method: Method) -> str:
    return next(name for name, path in METHODS.items() if path.endswith(f".{type(method).__name__}"))


def spec_of(method: Method) -> str:
    """The spec that gives this method, naming only what differs from the defaults."""
    name = name_of(method)
    values = ((field, getattr(method, field.name)) for field in fields(method) if field.repr)
    settings = ",".join(f"{field.name}={str(value).lower()}" for field, value in values if value != field.default)
    return f"{name}:{settings}" if settings else name


def _convert(text: str, kind: Any, where: str) -> Any:
    try:
        value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
        if kind is str or (isfinite(value) and abs(value) < 2**31):
            return value
    except (KeyError, ValueError, OverflowError):
        pass
    wanted = {bool: Message("true or false"), int: Message("a whole number"), float: Message("a number")}[kind]
    raise InputError(Message("{where} must be {wanted}, not {text!r}.", where=where, wanted=wanted, text=text))
