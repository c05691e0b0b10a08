"""Errors as problem details (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from fenlei.core.errors import InputError
from fenlei.core.language import using_language
from fenlei.core.messages import Message, listed
from fenlei.server.answers import Json
from fenlei.server.language import language_for
from fenlei.server.remarks import Remark
from fenlei.server.validation import described

MAX_DETAIL_LENGTH = 2000
TITLES = {
    400: Message("Bad Request"),
    401: Message("Unauthorized"),
    403: Message("Forbidden"),
    404: Message("Not Found"),
    405: Message("Method Not Allowed"),
    413: Message("Request Entity Too Large"),
    415: Message("Unsupported Media Type"),
    500: Message("Internal Server Error"),
}
# In place of Starlette's own details, which are in English only.
STARLETTE_DETAILS = {
    400: Message("The request's body cannot be parsed. Check its boundary, and the number and size of its fields."),
    404: Message("Nothing is served at this address."),
    405: Message("This address does not take this HTTP method."),
}


class Refusal(HTTPException):
    """An error with a status of its own. Any `InputError` is a 400."""

    def __init__(self, status: int, message: Message, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, headers=headers)
        self.message = message


def problem(status: int, detail: Message | str, headers: Mapping[str, str] | None = None, **more: Any) -> Json:
    title = TITLES.get(status, HTTPStatus(status).phrase)
    content = {"title": str(title), "status": status, "detail": str(detail)[:MAX_DETAIL_LENGTH]}
    return Json(content | more, status_code=status, headers=headers, media_type="application/problem+json")


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Json:
        detail = error.message if isinstance(error, Refusal) else STARLETTE_DETAILS.get(error.status_code, error.detail)
        return problem(error.status_code, detail, error.headers)

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> Json:
        remark, question = Remark.of(str(error)), error.question._asdict() if error.question else None
        return problem(400, remark.detail, options=remark.options, question=question)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Json:
        if isinstance(error.body, bytes):
            return problem(415, Message("Send JSON, with the header `Content-Type: application/json`."))
        faults = listed(map(described, error.errors()), 4)
        return problem(400, Message("The request is malformed. {faults}", faults=faults))

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Json:
        """Starlette calls this outside all middleware, and then raises the error again for the log."""
        language = language_for(request.headers)
        with using_language(language):
            detail = Message("The server met an unexpected error. Its log has the details.")
            return problem(500, detail, {"Content-Language": language})
