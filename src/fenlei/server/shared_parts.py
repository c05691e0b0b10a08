"""What the applications of `fenlei serve` and `fenlei label` have in common."""

from fastapi import FastAPI
from fastapi.responses import FileResponse

from fenlei.server import language
from fenlei.server.guard import Guard
from fenlei.server.problems import explain_errors
from fenlei.server.static_files import STATIC, TypedStaticFiles


def add_page(app: FastAPI, path: str, file_name: str) -> None:
    async def page() -> FileResponse:
        return FileResponse(STATIC / file_name, media_type="text/html")

    app.add_api_route(path, page, include_in_schema=False)


def add_shared_parts(app: FastAPI, token: str | None) -> None:
    """The pages' files and catalogue, the guard, each request's language, and errors as problem details."""
    app.include_router(language.router)
    app.mount("/static", TypedStaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token)
    app.add_middleware(language.RequestLanguage)  # added last, so that it surrounds the guard
    explain_errors(app)
