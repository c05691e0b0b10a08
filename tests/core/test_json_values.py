from dataclasses import dataclass

import pytest

from fenlei.core.json_values import from_json, inlined, optional_key, to_json


@dataclass
class Part:
    size: int


@dataclass
class Whole:
    class_: str | None
    parts: dict[str, list[Part]]
    extra: Part | None = inlined(default=None)
    note: str | None = optional_key()


@pytest.mark.parametrize(
    ("whole", "values"),
    [
        (Whole(None, {}), {"class": None, "parts": {}}),
        (
            Whole("a", {"b": [Part(1)]}, Part(2), "c"),
            {"class": "a", "parts": {"b": [{"size": 1}]}, "size": 2, "note": "c"},
        ),
    ],
)
def test_there_and_back(whole, values):
    assert to_json(whole) == values
    assert from_json(Whole, values) == whole
