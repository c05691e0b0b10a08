"""JSON in and out."""

import json
from typing import Annotated, Any

from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator

from fenlei.core.errors import InputError
from fenlei.core.messages import Message, listed

Name = Annotated[str, Field(max_length=1000)]  # a limit also makes pydantic refuse broken Unicode


class Body(BaseModel):
    """A request that is refused at its first unknown key: pydantic would write an error for each of a million."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, body: Any) -> Any:
        for key in body if isinstance(body, dict) else ():
            if key not in cls.model_fields:
                known = listed(cls.model_fields, 20)
                raise InputError(Message("{key!r} is not one of: {keys}", key=key[:100], keys=known))
        return body


class Json(JSONResponse):
    """Returned from a route, it skips FastAPI's second pass over the answer."""

    def render(self, content: Any) -> bytes:
        # A request can hold half of a surrogate pair, which an id or a message then repeats.
        return json.dumps(content, ensure_ascii=False, allow_nan=False).encode("utf-8", "replace")
