"""JSON in and out, and errors as problem details (RFC 9457)."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, model_validator
from starlette.exceptions import HTTPException

from fenlei.core.errors import InputError, listed, require

MAX_DETAIL_LENGTH = 2000


class Body(BaseModel):
    """A request that is refused at its first unknown key: pydantic would write an error for each of a million."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, body: Any) -> Any:
        for key in body if isinstance(body, dict) else ():
            require(key in cls.model_fields, f"{key[:100]!r} is not one of: {listed(cls.model_fields, 20)}")
        return body


class Json(JSONResponse):
    """Returned from a route, it skips FastAPI's second pass over the answer."""

    def render(self, content: Any) -> bytes:
        # A request can hold half of a surrogate pair, which an id or a message then repeats.
        return json.dumps(content, ensure_ascii=False, allow_nan=False).encode("utf-8", "replace")


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Json:
    content = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail[:MAX_DETAIL_LENGTH]}
    return Json(content, status_code=status, headers=headers, media_type="application/problem+json")


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Json:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> Json:
        return problem(400, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Json:
        if isinstance(error.body, bytes):
            return problem(415, "Send JSON, with the header `Content-Type: application/json`.")
        return problem(400, f"The request is malformed. {listed(map(_fault, error.errors()), 4)}")


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"It is not JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}"
    field = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    return f"{field}: {fault['msg'].removeprefix('Value error, ')}"
