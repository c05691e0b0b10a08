"""The API's description of itself, in the language of whoever asks for it."""

from typing import Any

from fastapi import FastAPI

from fenlei.core.language import catalogue, current_language

PROSE_KEYS = ("summary", "description")


def for_docs(text: str) -> str:
    """Marks a description for the catalogue. FastAPI takes only strings, so it is translated in the whole document."""
    return text


SUCCESS = for_docs("Successful Response")  # FastAPI's own words for each call's answer


class TranslatedApi(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document: dict[str, Any] = _translated(super().openapi())
        return document


def _translated(part: Any, key: str = "") -> Any:
    if isinstance(part, dict):
        return {name: _translated(value, name) for name, value in part.items()}
    if isinstance(part, list):
        return [_translated(value) for value in part]
    if isinstance(part, str) and key in PROSE_KEYS:
        return catalogue(current_language()).gettext(part)
    return part
