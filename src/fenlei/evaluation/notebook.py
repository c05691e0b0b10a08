"""A result that shows itself in a notebook."""

from typing import Any, Self

from fenlei.core.json_values import Json, to_json


class ShownResult(dict[str, Any]):
    """A dict of JSON values, which a notebook shows as its report.

    It keeps the typed results that it was made from, so that a report in another language can translate their notes.
    """

    _parts: tuple[object, ...] = ()

    @classmethod
    def of(cls, *parts: object) -> Self:
        """The keys of these dataclasses, together."""
        result = cls(_merged(parts))
        result._parts = parts
        return result

    def translated(self) -> Json:
        """The same values, with the messages among them in the current language."""
        fresh = _merged(self._parts)
        return self | {key: fresh[key] for key in ("notes", "left_out") if key in fresh}

    def _repr_html_(self) -> str:
        from fenlei.report.writer import notebook_html

        return notebook_html(self)


def _merged(parts: tuple[object, ...]) -> Json:
    return {key: value for part in parts for key, value in to_json(part).items()}
