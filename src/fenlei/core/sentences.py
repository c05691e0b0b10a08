"""Several sentences, or several alternatives, as one message."""

from typing import TypeVar

from fenlei.core.messages import Message

Text = TypeVar("Text", Message, str)


def sentences(first: Text, *rest: Text) -> Message | Text:
    """English has a space between them, and Chinese has none."""
    return Message("{first} {second}", first=first, second=sentences(*rest)) if rest else first


def either(first: str, *rest: str) -> Message | str:
    return Message("{first} or {second}", first=first, second=either(*rest)) if rest else first
