"""Edits to XML as text. A tree would be written back with other prefixes, and Excel refuses a file for that."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

_ATTRIBUTE = r"""\s++([\w:.-]++)\s*+=\s*+("[^"]*+"|'[^']*+')"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)


class Element(NamedTuple):
    prefix: str  # with its colon, if it has one
    name: str
    attributes: dict[str, str]  # still escaped
    content: str = ""

    def having(self, **attributes: object) -> "Element":
        """With these attributes set, or removed where they are None."""
        merged = self.attributes | attributes
        return self._replace(attributes={name: str(value) for name, value in merged.items() if value is not None})

    def holding(self, content: str) -> "Element":
        return self._replace(content=content)

    def new(self, name: str, content: str = "", /, **attributes: object) -> "Element":
        """Another element in the same namespace."""
        return Element(self.prefix, name, {}, content).having(**attributes)

    def __str__(self) -> str:
        attributes = "".join([f' {name}="{value}"' for name, value in self.attributes.items()])
        return f"<{self.prefix}{self.name}{attributes}>{self.content}</{self.prefix}{self.name}>"


def elements(name: str, xml: str) -> Iterator[Element]:
    """For a name whose elements do not lie within one another."""
    return (_element(name, match) for match in _pattern(name).finditer(xml if name in xml else ""))


def edited(name: str, xml: str, change: Callable[[Element], object], every: bool = False) -> str:
    """With the first element of this name replaced, or else every one."""
    if name not in xml:  # the pattern takes twenty times as long to find nothing
        return xml
    return _pattern(name).sub(lambda match: str(change(_element(name, match))), xml, count=0 if every else 1)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    start = rf"<(?P<prefix>(?:[\w.-]++:)?){name}(?P<attributes>(?:{_ATTRIBUTE})*)\s*+"
    return re.compile(rf"{start}(?:/>|>(?P<content>.*?)</(?P=prefix){name}\s*>)", re.DOTALL)


def _element(name: str, match: re.Match[str]) -> Element:
    attributes = {key: value[1:-1].replace('"', "&quot;") for key, value in _ATTRIBUTES.findall(match["attributes"])}
    return Element(match["prefix"], name, attributes, match["content"] or "")
