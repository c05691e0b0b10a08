"""The application: its routes, behind the guard."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from fenlei import __version__
from fenlei.engine.threads import thread_count
from fenlei.server import annif, indexes, models
from fenlei.server.answers import Json, explain_errors
from fenlei.server.guard import Guard
from fenlei.server.registry import ModelRegistry, OnShelf
from fenlei.store.atomic import AnyPath

FILES_AT_ONCE = 2
STATIC = Path(__file__).parent / "static"
PROBLEM: dict[int | str, dict[str, Any]] = {"4XX": {"description": "application/problem+json, whose `detail` says why"}}

router = APIRouter()


@router.get("/health", tags=["Server"])
async def health(registry: OnShelf) -> Json:
    """Answers once every file is loaded and compiled. `problem` says why a file's replacement was not taken."""
    files = {
        name: {"kind": served.content.tag, "loaded": served.loaded, "problem": served.problem}
        for name, served in registry.entries.items()
    }
    return Json({"status": "ok", "version": __version__, "files": files})


@router.get("/", include_in_schema=False)
async def page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@router.get("/docs", include_in_schema=False)
async def reference() -> FileResponse:
    """FastAPI's own page would load its scripts from another site."""
    return FileResponse(STATIC / "docs.html")


def create_app(paths: Sequence[AnyPath], token: str | None = None, report: Callable[[str], None] = print) -> FastAPI:
    """An ASGI application for some model and index files. Without a token, it answers only to loopback names."""
    registry = ModelRegistry(paths, report)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # More threads would only contend for the GIL, each keeping memory of its own. Files wait in a separate
        # line, so that they never hold up the short calls.
        to_thread.current_default_thread_limiter().total_tokens = thread_count() + 1
        with registry.watching():
            yield

    app = FastAPI(
        title="fenlei", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan, responses=PROBLEM
    )
    app.state.registry, app.state.uploads = registry, CapacityLimiter(FILES_AT_ONCE)
    for routes in models.router, indexes.router, annif.router, router:
        app.include_router(routes)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token)
    explain_errors(app)
    return app
