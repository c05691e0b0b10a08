"""The labelling application: its routes, behind the guard."""

from collections.abc import Callable

from fastapi import FastAPI
from fastapi.responses import FileResponse

from fenlei.labelling.project import Project
from fenlei.server import language
from fenlei.server.answers import explain_errors
from fenlei.server.app import STATIC
from fenlei.server.guard import Guard
from fenlei.server.labelling import classes, files, rows
from fenlei.server.running import listen
from fenlei.server.static_files import TypedStaticFiles


def create_app(project: Project, token: str | None = None) -> FastAPI:
    """Without a token, only loopback host names are answered."""
    app = FastAPI(openapi_url=None)
    app.state.project = project
    app.add_api_route("/", lambda: FileResponse(STATIC / "label.html", media_type="text/html"))
    for routes in rows.router, classes.router, files.router:
        app.include_router(routes, prefix="/api")
    app.include_router(language.router)
    app.mount("/static", TypedStaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token)
    app.add_middleware(language.RequestLanguage)  # added last, so that it surrounds the guard
    explain_errors(app)
    return app


def serve(open_project: Callable[[], Project], *, port: int, token: str | None, report: Callable[[str], None]) -> None:
    """Until interrupted. The project is opened once the port is known to be free."""
    listen(lambda: create_app(open_project(), token), host="127.0.0.1", port=port, token=token, report=report)
