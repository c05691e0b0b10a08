"""Each request's language, and the catalogue that a page takes its words from."""

from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fenlei.core.language import LANGUAGES, catalogue, current_language, forced_language, using_language
from fenlei.server.answers import Json

OWN_CHOICE = "X-Fenlei-Language"  # a page sends it, so that its language switch reaches the server
VARY = (b"vary", f"Accept-Language, {OWN_CHOICE}".encode())

router = APIRouter()


@router.get("/catalogue.json", include_in_schema=False)
async def page_catalogue() -> Json:
    """Each translation by its English template, or by the singular one. English needs none."""
    language = current_language()
    entries = getattr(catalogue(language), "_catalog", {})  # gettext has no public way to list them
    messages = {key[0] if isinstance(key, tuple) else key: text for key, text in entries.items() if key}
    return Json({"language": language, "messages": messages})


@dataclass(frozen=True)
class RequestLanguage:
    """The language is a context variable, so it goes with a request into threads, and reaches no other request."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        language = language_for(Headers(scope=scope))

        async def send_with_language(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"content-language", language.encode()), VARY]
            await send(message)

        with using_language(language):
            return await self.app(scope, receive, send_with_language)


def language_for(headers: Headers) -> str:
    """The person's own choice, or else FENLEI_LANGUAGE, the browser's language, or the system's."""
    if (chosen := headers.get(OWN_CHOICE, "")) in LANGUAGES:
        return chosen
    return forced_language() or preferred_language(headers.get("accept-language", "")) or current_language()


def preferred_language(accept_language: str) -> str | None:
    """Of our languages, the one with the highest q value, or the first named if they tie."""
    best, best_quality = None, 0.0
    for entry in accept_language.lower().split(","):
        tag, _, parameter = entry.partition(";")
        language = tag.strip().partition("-")[0]
        with suppress(ValueError):  # an entry with a malformed q value is passed over
            quality = float(parameter.strip().removeprefix("q=") or 1)
            if language in LANGUAGES and quality > best_quality:
                best, best_quality = language, quality
    return best
