"""Labels are strings inside the library and in files. Python gets them back in the type that it gave them in."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

Label = Any  # a str, an int, a float or a bool

PARSERS: dict[str, Callable[[str], Label]] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": lambda text: ("false", "true").index(text.lower()) == 1,
}


def common_type(labels: Iterable[object]) -> str:
    """One of PARSERS. Labels of any other type, or of a mixture, are strings."""
    kinds = set(map(type, labels))
    if kinds and kinds <= {bool, np.bool_}:
        return "bool"
    if not kinds or bool in kinds or not all(issubclass(kind, Real) for kind in kinds):
        return "str"
    return "int" if all(issubclass(kind, Integral) for kind in kinds) else "float"


def typed_labels(classes: Sequence[str], label_type: str) -> tuple[Label, ...]:
    """They all stay strings if one is not of the type, as a class that came from a later file may not be."""
    try:
        return tuple(map(PARSERS[label_type], classes))
    except ValueError:
        return tuple(classes)
