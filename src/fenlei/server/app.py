"""The application: its routes, behind the guard."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI

from fenlei import __version__
from fenlei.core.json_values import to_json
from fenlei.engine.threads import thread_count
from fenlei.model.model import Model
from fenlei.server import annif, indexes, models
from fenlei.server.answers import Json
from fenlei.server.openapi import TranslatedApi, for_docs
from fenlei.server.registry import ModelRegistry, Registry
from fenlei.server.shared_parts import add_page, add_shared_parts
from fenlei.server.static_files import TypedStaticFiles
from fenlei.store.atomic import AnyPath

MAX_CONCURRENT_UPLOADS = 2
PROBLEM: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": for_docs("application/problem+json, whose `detail` says why")}
}
TAGS = [
    {"name": "Models", "description": for_docs("Classify texts, records and files.")},
    {"name": "Indexes", "description": for_docs("Search, with relevance feedback.")},
    {"name": "Annif", "description": for_docs("The calls that Annif's clients make.")},
    {"name": "Server", "description": for_docs("The state of the server.")},
]

router = APIRouter()


@router.get(
    "/health",
    tags=["Server"],
    summary=for_docs("Health"),
    description=for_docs(
        "Answers once every file is loaded and compiled. `problem` says why a file's replacement was not taken. "
        "`drift` compares the rows that a model answered last with its validation rows."
    ),
)
async def health(registry: Registry) -> Json:
    files: dict[str, dict[str, Any]] = {
        name: {"kind": served.content.tag, "loaded": served.loaded, "problem": to_json(served.problem)}
        for name, served in registry.entries.items()
    }
    for name, served in registry.of_kind(Model).items():
        files[name]["drift"] = to_json(served.recent.drift(served.content))
    return Json({"status": "ok", "version": __version__, "files": files})


def create_app(paths: Sequence[AnyPath], token: str | None = None, report: Callable[[str], None] = print) -> FastAPI:
    """An ASGI application that serves model and index files, for any ASGI server to run.

    Args:
        paths: The files. Each is served under its name without the extension, and reloaded when it is replaced.
        token: A secret that every request must carry. Without one, only loopback host names are answered.
        report: Receives a line each time that a file is reloaded, or fails to be.

    >>> from fenlei.server import create_app
    >>> fenlei.train("complaints.csv").save("complaints.fenlei")
    >>> app = create_app(["complaints.fenlei"])
    >>> "/api/models/{name}/classify" in app.openapi()["paths"]
    True
    """
    registry = ModelRegistry(paths, report)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # More threads would only contend for the GIL, each keeping memory of its own. Uploads have a limiter of
        # their own, so that they never hold up the short calls.
        to_thread.current_default_thread_limiter().total_tokens = thread_count() + 1
        with registry.watching():
            yield

    app = TranslatedApi(
        title="fenlei",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses=PROBLEM,
        openapi_tags=TAGS,
    )
    app.state.registry = registry
    app.state.uploads = CapacityLimiter(MAX_CONCURRENT_UPLOADS)
    for routes in models.router, indexes.router, annif.router, router:
        app.include_router(routes)
    add_page(app, "/", "index.html")
    # FastAPI's own page would load Swagger UI from another site, and start it with an inline script.
    add_page(app, "/docs", "docs.html")
    app.mount("/swagger", TypedStaticFiles(packages=[("fastapi_offline", "static")]))
    add_shared_parts(app, token)
    return app
