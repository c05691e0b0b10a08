"""SearchRequest over HTTP."""

from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import ConfigDict, Field

from fenlei.core.search_options import MARK_LABELS, Feedback
from fenlei.search import Index
from fenlei.server.answers import Body, Json, attachment
from fenlei.server.registry import Registry

MAX_HITS = 1000  # and so the most documents that can be marked, or terms gained
MAX_QUERY_LENGTH = 10_000

Ids = Annotated[list[str | int], Field(max_length=MAX_HITS, fail_fast=True)]

router = APIRouter(prefix="/api/indexes", tags=["Indexes"])


def _option(name: str, **limits: Any) -> Any:
    """A field with the default and the help of a search option."""
    (option,) = (field for field in fields(Feedback) if field.name == name)
    return Field(option.default, description=option.metadata["help"], **limits)


class Marked(Body):
    relevant: Ids = Field([], description="The ids of documents that are what you want.")
    irrelevant: Ids = Field([], description="The ids of documents that are not.")


class SearchRequest(Marked):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "苹果", "relevant": [], "top": 5}]})

    query: str = Field(max_length=MAX_QUERY_LENGTH)
    top: int = Field(10, ge=1, le=MAX_HITS, description="How many hits.")
    assume_relevant: int = _option("assume_relevant", le=MAX_HITS)
    alpha: float = _option("alpha")
    beta: float = _option("beta")
    gamma: float = _option("gamma")
    terms: int = _option("terms", le=MAX_HITS)


class SaveRequest(Marked):
    model_config = ConfigDict(json_schema_extra={"examples": [{"relevant": ["1"], "irrelevant": ["7"]}]})

    labels: tuple[str, str] = Field(MARK_LABELS, description="The classes of the relevant and of the irrelevant.")
    output: Literal["csv", "jsonl"] = "csv"


@router.get("")
async def list_indexes(registry: Registry) -> Json:
    """Each index's name and size."""
    return Json(
        {"indexes": [{"name": name} | served.content.summary for name, served in registry.of_kind(Index).items()]}
    )


@router.post("/{name}/search")
def search(name: str, body: SearchRequest, registry: Registry) -> Json:
    """The hits and the query that was run, as `fenlei search --json` prints them."""
    return Json(registry.find(Index, name).content.search(**body.model_dump()).to_json())


@router.post("/{name}/marked")
def marked_rows(name: str, body: SaveRequest, registry: Registry) -> Response:
    """The marked documents as labelled rows, in a file that `fenlei train` reads."""
    with TemporaryDirectory(prefix="fenlei-") as folder:
        path = Path(folder, f"marked.{body.output}")
        index = registry.find(Index, name).content
        index.save_marked(path, relevant=body.relevant, irrelevant=body.irrelevant, labels=body.labels)
        return Response(path.read_bytes(), headers=attachment(path.name), media_type="application/octet-stream")
