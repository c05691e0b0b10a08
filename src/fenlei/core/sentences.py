"""Several sentences, or several alternatives, as one message."""

from fenlei.core.messages import Message


def sentences(first: Message, *rest: Message) -> Message:
    """English has a space between them, and Chinese has none."""
    return Message("{first} {second}", first=first, second=sentences(*rest)) if rest else first


def either(first: str, *rest: str) -> Message | str:
    return Message("{first} or {second}", first=first, second=either(*rest)) if rest else first
