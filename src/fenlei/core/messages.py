"""Text for the user. It is written in English here, and looked up in the catalogue when it is shown."""

from collections.abc import Iterable
from copy import copy
from itertools import islice
from typing import Any, Self

from fenlei.core.language import catalogue, current_language


class Message:
    """A template and its values, which `str` puts into the reader's language.

    A message may be made on a cluster, or long before a request asks for it, so it is translated as late as possible.
    A value may be another message. With a `plural`, the value `count` chooses between the two templates.
    """

    def __init__(self, template: str, plural: str | None = None, /, **values: Any) -> None:
        self.template, self.plural, self.values = template, plural, values

    def __call__(self, /, **values: Any) -> Self:
        """The same template, with these values."""
        filled = copy(self)
        filled.values = values
        return filled

    def __str__(self) -> str:
        translations = catalogue(current_language())
        if self.plural is None:
            return translations.gettext(self.template).format_map(self.values)
        return translations.ngettext(self.template, self.plural, self.values["count"]).format_map(self.values)

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.template, self.values) == (other.template, other.values)

    def __hash__(self) -> int:
        return hash((self.template, frozenset(self.values.items())))


class Listed(tuple[Any, ...]):
    """Values with the language's own comma between them."""

    def __str__(self) -> str:
        return tr(", ").join(map(str, self))


def tr(template: str, plural: str | None = None, /, **values: Any) -> str:
    """A message that is shown at once."""
    return str(Message(template, plural, **values))


def listed(values: Iterable[object], limit: int = 8) -> Listed:
    """The first few values, for a message."""
    shown = [value if isinstance(value, Message) else str(value) for value in islice(values, limit + 1)]
    return Listed([*shown[:limit], "..."] if len(shown) > limit else shown)
