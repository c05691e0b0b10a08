"""A message with a code, and its form in a file."""

from importlib import import_module
from typing import Any, ClassVar

from fenlei.core.messages import Listed, Message

MODULES = ("jobs", "labelling", "labels", "places", "problems", "reading", "training")  # that define notes


class Note(Message):
    """Its code and the names of its values are part of the file formats; its words may change."""

    by_code: ClassVar[dict[str, "Note"]] = {}

    def __init__(self, code: str, template: str, plural: str | None = None) -> None:
        super().__init__(template, plural)
        self.code = code
        Note.by_code[code] = self


def stored(value: Any) -> Any:
    """A note, or one of its values, as JSON. A message with no code, such as the cause of an error, is kept as text."""
    if isinstance(value, Note):
        return {"note": value.code, "values": {name: stored(part) for name, part in value.values.items()}}
    if isinstance(value, Listed):
        return [stored(part) for part in value]
    plain = value.item() if hasattr(value, "item") else value  # a NumPy scalar
    return plain if isinstance(plain, int | float | None) else str(plain)


def restored(value: Any) -> Any:
    """What `stored` was given."""
    if isinstance(value, list):
        return Listed(map(restored, value))
    if not isinstance(value, dict):
        return value
    for module in MODULES:
        import_module(f"fenlei.core.notes.{module}")
    note = Note.by_code[value["note"]](**{name: restored(part) for name, part in value["values"].items()})
    str(note)  # values that do not fit the template are found on loading, as other damage is
    return note
