"""JSON in and out, and errors as problem details (RFC 9457)."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from secrets import token_hex
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, model_validator
from starlette.exceptions import HTTPException

from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed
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


class Body(BaseModel):
    """A request that is refused at its first unknown key: pydantic would write an error for each of a million."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, body: Any) -> Any:
        for key in body if isinstance(body, dict) else ():
            if key not in cls.model_fields:
                raise InputError(
                    Message("{key!r} is not one of: {keys}", key=key[:100], keys=listed(cls.model_fields, 20))
                )
        return body


class Json(JSONResponse):
    """Returned from a route, it skips FastAPI's second pass over the answer."""

    def render(self, content: Any) -> bytes:
        # A request can hold half of a surrogate pair, which an id or a message then repeats.
        return json.dumps(content, ensure_ascii=False, allow_nan=False).encode("utf-8", "replace")


def problem(status: int, detail: Message | str, headers: Mapping[str, str] | None = None, **more: Any) -> Json:
    title = TITLES.get(status, HTTPStatus(status).phrase)
    content = {"title": str(title), "status": status, "detail": str(detail)[:MAX_DETAIL_LENGTH]}
    return Json(content | more, status_code=status, headers=headers, media_type="application/problem+json")


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}


def file_with_summary(content: bytes, name: str, summary: Any) -> Response:
    """A form of two parts, `summary` in JSON and `file`, which a browser takes apart by itself."""
    boundary = token_hex()
    start = f"--{boundary}\r\nContent-Disposition: form-data; name="
    parts = [
        f'{start}"summary"\r\nContent-Type: application/json\r\n\r\n'.encode(),
        Json(summary).body,
        f'\r\n{start}"file"; filename="file"\r\nContent-Type: application/octet-stream\r\n\r\n'.encode(),
        content,
        f"\r\n--{boundary}--\r\n".encode(),
    ]
    return Response(b"".join(parts), headers=attachment(name), media_type=f"multipart/form-data; boundary={boundary}")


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
