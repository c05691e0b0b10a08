"""Searching over HTTP."""

from dataclasses import fields
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import ConfigDict, Field

from fenlei.core.errors import require
from fenlei.core.messages import Message, listed
from fenlei.core.search_options import MARK_LABELS, Feedback
from fenlei.search import Index
from fenlei.search.hits import Hits
from fenlei.server.answers import Body, Json
from fenlei.server.downloads import written_download
from fenlei.server.openapi import for_docs
from fenlei.server.registry import Registry

MAX_HITS = 1000  # and so the most documents that can be marked for one query, or terms gained
MAX_MARKS = 10_000  # of all queries
MAX_QUERY_LENGTH = 10_000
MAX_TEXT_LENGTH = 200_000  # characters that are sent of a document

router = APIRouter(prefix="/api/indexes", tags=["Indexes"])


def _option(name: str, **limits: Any) -> Any:
    """A field with the default and the help of a search option."""
    (option,) = (field for field in fields(Feedback) if field.name == name)
    return Field(option.default, description=option.metadata["help"].template, **limits)


class Document(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "description": for_docs(
                "A hit. Unlike an id alone, it stands for the same text after the index is replaced."
            )
        }
    )

    id: str
    digest: str


Mark = str | int | Document
Marks = Annotated[list[Mark], Field(max_length=MAX_HITS, fail_fast=True)]
MarksToSave = Annotated[list[Mark], Field(max_length=MAX_MARKS, fail_fast=True)]


class SearchRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "苹果", "relevant": [], "top": 5}]})

    query: str = Field(max_length=MAX_QUERY_LENGTH)
    relevant: Marks = Field([], description=for_docs("The documents that are what you want."))
    irrelevant: Marks = Field([], description=for_docs("The documents that are not."))
    top: int = Field(10, ge=1, le=MAX_HITS, description=for_docs("How many hits."))
    assume_relevant: int = _option("assume_relevant", le=MAX_HITS)
    alpha: float = _option("alpha")
    beta: float = _option("beta")
    gamma: float = _option("gamma")
    terms: int = _option("terms", le=MAX_HITS)


class ReadRequest(Body):
    document: Document
    search: SearchRequest = Field(description=for_docs("The search whose matches are to be marked."))


class LocateRequest(Body):
    documents: list[Document] = Field(max_length=MAX_MARKS, fail_fast=True)


class SaveRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"relevant": ["1"], "irrelevant": ["7"]}]})

    relevant: MarksToSave = Field([], description=for_docs("The documents that get the first label."))
    irrelevant: MarksToSave = Field([], description=for_docs("The documents that get the second."))
    labels: tuple[str, str] = Field(
        MARK_LABELS, description=for_docs("The classes of the relevant and of the irrelevant.")
    )
    output: Literal["csv", "jsonl"] = "csv"


@router.get("", summary=for_docs("List indexes"), description=for_docs("Each index's name and size."))
async def list_indexes(registry: Registry) -> Json:
    indexes = [{"name": name} | served.content.summary for name, served in registry.of_kind(Index).items()]
    return Json({"indexes": indexes})


@router.post(
    "/{name}/search",
    summary=for_docs("Search"),
    description=for_docs("The hits and the query that was run, as `fenlei search --json` prints them."),
)
def search(name: str, body: SearchRequest, registry: Registry) -> Json:
    return Json(_hits(registry.find(Index, name).content, body).to_json())


@router.post(
    "/{name}/document",
    summary=for_docs("Read a document"),
    description=for_docs("A hit's `text` with the places that match as `marks`. It is `cut` if it is very long."),
)
def read_document(name: str, body: ReadRequest, registry: Registry) -> Json:
    index = registry.find(Index, name).content
    (row,) = _rows(index, [body.document])
    whole = index.texts[row]
    text = whole[:MAX_TEXT_LENGTH]
    marks = _hits(index, body.search).matches_in(text)
    return Json({"id": index.ids[row], "text": text, "marks": marks, "cut": len(text) < len(whole)})


@router.post(
    "/{name}/locate",
    summary=for_docs("Locate documents"),
    description=for_docs(
        "The `ids` that earlier hits have now, with null for each whose text is no longer in the index."
    ),
)
def locate(name: str, body: LocateRequest, registry: Registry) -> Json:
    index = registry.find(Index, name).content
    rows = index.locate([(document.id, document.digest) for document in body.documents])
    return Json({"ids": [None if row is None else index.ids[row] for row in rows]})


@router.post(
    "/{name}/marked",
    summary=for_docs("Download marks"),
    description=for_docs("The marked documents as labelled rows, in a file that `fenlei train` reads."),
)
def marked_rows(name: str, body: SaveRequest, registry: Registry) -> Response:
    index = registry.find(Index, name).content
    marked = _marked_ids(index, body)
    return written_download(f"marked.{body.output}", lambda path: index.save_marked(path, **marked, labels=body.labels))


def _hits(index: Index, body: SearchRequest) -> Hits:
    options: dict[str, Any] = body.model_dump() | _marked_ids(index, body)
    return index.search(**options)


def _marked_ids(index: Index, body: SearchRequest | SaveRequest) -> dict[str, list[str]]:
    marks = [*body.relevant, *body.irrelevant]
    rows = iter(_rows(index, [mark for mark in marks if isinstance(mark, Document)]))
    ids = [index.ids[next(rows)] if isinstance(mark, Document) else str(mark) for mark in marks]
    return {"relevant": ids[: len(body.relevant)], "irrelevant": ids[len(body.relevant) :]}


def _rows(index: Index, documents: list[Document]) -> list[int]:
    rows = index.locate([(document.id, document.digest) for document in documents])
    gone = [document.id for document, row in zip(documents, rows, strict=True) if row is None]
    require(
        not gone,
        Message("The index was replaced, and no longer has the documents that had these ids: {ids}.", ids=listed(gone)),
    )
    return [row for row in rows if row is not None]
