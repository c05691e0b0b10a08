"""The labelling application: its routes, behind the guard."""

from collections.abc import Callable

from fastapi import FastAPI

from fenlei.labelling.project import Project
from fenlei.server.labelling import classes, files, rows
from fenlei.server.running import listen
from fenlei.server.shared_parts import add_page, add_shared_parts


def create_app(project: Project, token: str | None = None) -> FastAPI:
    """Without a token, only loopback host names are answered."""
    app = FastAPI(openapi_url=None)
    app.state.project = project
    for routes in rows.router, classes.router, files.router:
        app.include_router(routes, prefix="/api")
    add_page(app, "/", "label.html")
    add_shared_parts(app, token)
    return app


def serve(open_project: Callable[[], Project], *, port: int, token: str | None, report: Callable[[str], None]) -> None:
    """Until interrupted. The project is opened once the port is known to be free."""
    listen(lambda: create_app(open_project(), token), host="127.0.0.1", port=port, token=token, report=report)
