"""What every request must pass: the Host header or the token, the origin, and the size."""

from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from fenlei.core.messages import Message
from fenlei.server.problems import Refusal, problem

MAX_BYTES = 10 << 20
MAX_FILE_BYTES = 100 << 20

POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
HEADERS = [
    (b"content-security-policy", POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]

NO_TOKEN = Message("This server needs its token. Send `Authorization: Bearer TOKEN`, or give it as the password.")
OTHER_HOST = Message("The Host header must be localhost or 127.0.0.1. For another, serve with a token.")
OTHER_SITE = Message("A page from another site may not call this server.")
TOO_LARGE = Message("This call takes up to {limit} MB. Send it in parts, or use `fenlei predict`.")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        max_bytes = MAX_FILE_BYTES if scope["path"].endswith(("/classify-file", "/add-file")) else MAX_BYTES

        async def receive_within_limit() -> Event:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, max_bytes)  # a chunked body declares no length
            return message

        async def send_with_headers(message: Event) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *HEADERS]
            await send(message)

        try:
            self._check_sender(headers, scope["method"])
            _check_size(int(headers.get("content-length", 0)), max_bytes)
        except Refusal as refusal:
            response = problem(refusal.status_code, refusal.message, refusal.headers)
            return await response(scope, receive, send_with_headers)
        return await self.app(scope, receive_within_limit, send_with_headers)

    def _check_sender(self, headers: Headers, method: str) -> None:
        host = headers.get("host", "")
        if self.token and not compare_digest(_offered_token(headers), self.token.encode()):
            raise Refusal(401, NO_TOKEN, {"WWW-Authenticate": 'Basic realm="fenlei", charset="UTF-8"'})
        # Another site can point its own name at 127.0.0.1, and so read the answers. It cannot know a token.
        if not self.token and not is_loopback(_without_port(host)):
            raise Refusal(400, OTHER_HOST)
        if method != "GET" and _is_from_another_site(headers):
            raise Refusal(403, OTHER_SITE)


def _is_from_another_site(headers: Headers) -> bool:
    """A browser sends these headers itself, and no page can change them. Over plain HTTP it may send only Origin."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _without_port(host: str) -> str:
    if host.startswith("["):  # an IPv6 address
        return host[1:].partition("]")[0]
    return host.partition(":")[0]


def _offered_token(headers: Headers) -> bytes:
    """A bearer token, or the password of Basic authentication: that is what browsers and Annif's client can send."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal(413, TOO_LARGE(limit=max_bytes >> 20))
