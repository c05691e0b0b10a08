"""Listening, and deciding where that is safe."""

import socket
from collections.abc import Callable, Sequence

import uvicorn
from fastapi import FastAPI

from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message, tr
from fenlei.server.app import create_app
from fenlei.server.guard import is_loopback
from fenlei.store.atomic import AnyPath

NEEDS_TOKEN = Message(
    "Other machines can reach {host!r}, so it needs a token. Put a long secret in FENLEI_TOKEN or --token."
)
CANNOT_LISTEN = Message("Cannot listen on {host}, port {port}: {cause}. Choose another --port.")


def serve(
    paths: Sequence[AnyPath],
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    report: Callable[[str], None] = print,
) -> None:
    """Serve model and index files until interrupted, as `fenlei serve` does.

    Args:
        paths: The files.
        host: The address to listen on. Any but loopback needs a token.
        port: 0 takes any free port.
        token: A secret that every request must carry.
        report: Receives a line when the server is ready, and each time that a file is replaced.

    >>> from fenlei.server import serve
    >>> serve(["complaints.fenlei"], port=8000)  # doctest: +SKIP
    Ready at http://127.0.0.1:8000/
    >>> serve(["complaints.fenlei"], host="office.test")
    Traceback (most recent call last):
    fenlei.core.errors.InputError: Other machines can reach 'office.test', so it needs a token. ...
    """
    listen(lambda: create_app(paths, token, report), host=host, port=port, token=token, report=report)


def listen(
    make_app: Callable[[], FastAPI], *, host: str, port: int, token: str | None, report: Callable[[str], None]
) -> None:
    """Run an application until interrupted. It is made only once the address is known to be safe and free."""
    require(token or is_loopback(host), NEEDS_TOKEN(host=host))
    with _bound(host, port) as listener:
        app = make_app()
        config = uvicorn.Config(app, log_level="error", access_log=False, ws="none", timeout_graceful_shutdown=5)
        config.load()
        listener.listen(config.backlog)
        address = f"[{host}]" if ":" in host else host
        report(tr("Ready at {address}", address=f"http://{address}:{listener.getsockname()[1]}/"))
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the files are loaded, so that a port in use is told at once."""
    # With the protocol named, asyncio turns off Nagle's delay, which would add 40 ms to each answer.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # on Windows, this would share a port that is in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except (OSError, TypeError) as error:
        listener.close()
        cause = cause_of(error) if isinstance(error, OSError) else Message("that is not a host name")
        raise InputError(CANNOT_LISTEN(host=host, port=port, cause=cause)) from None
    return listener
