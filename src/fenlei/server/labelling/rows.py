"""Calls that give rows to a person, and take their labels. Each answers only once its change is on the disk."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from fenlei.core.json_values import to_json
from fenlei.labelling.project import Project
from fenlei.labelling.rows import Row
from fenlei.server.answers import Body, Json, Name
from fenlei.server.remarks import Remark

MAX_LABELS = 200
LISTED_ROWS = 50
EXCERPT = 300  # characters of a listed row

router = APIRouter()


async def _project(request: Request) -> Project:
    project: Project = request.app.state.project
    return project


OpenProject = Annotated[Project, Depends(_project)]


class PersonRequest(Body):
    person: Annotated[str, Field(min_length=1, max_length=100)]  # each tab makes one up


class AnswerRequest(PersonRequest):
    id: Name
    action: Literal["label", "skip", "clear"]
    labels: list[Name] = Field([], max_length=MAX_LABELS)


class SearchRequest(PersonRequest):
    query: Name = ""
    label: Name | None = None
    id: Name | None = None


class ListRequest(Body):
    label: Name | None = None
    query: Name = ""
    skipped: bool = False
    start: int = Field(0, ge=0, lt=10**9)


@router.get("/status")
def status(project: OpenProject) -> Json:
    now = project.status(wait=False)
    return Json({"name": project.path.name} | to_json(now) | {"problem": now.problem and Remark.of(now.problem).detail})


@router.post("/next")
def next_row(body: PersonRequest, project: OpenProject) -> Json:
    return Json({"row": to_json(_current_row(project.as_person(body.person)))})


@router.post("/answer")
def answer(body: AnswerRequest, project: OpenProject) -> Json:
    own = project.as_person(body.person)
    if body.action == "label":
        own.label(body.id, body.labels)
    elif body.action == "skip":
        own.skip(body.id)
    else:
        own.clear(body.id)
    return Json({"row": to_json(_current_row(own))})


@router.post("/undo")
def undo(body: PersonRequest, project: OpenProject) -> Json:
    own = project.as_person(body.person)
    undone = own.undo()
    return Json({"undone": to_json(undone), "row": to_json(_current_row(own))})


@router.post("/search")
def search(body: SearchRequest, project: OpenProject) -> Json:
    """One row by its id, the likeliest rows of a class, or the rows with some words."""
    own = project.as_person(body.person)
    if body.id is not None:
        return Json({"rows": [to_json(own.row(body.id))]})
    return Json({"rows": to_json(own.search(body.query) if body.label is None else own.likely(body.label))})


@router.post("/labelled")
def labelled(body: ListRequest, project: OpenProject) -> Json:
    rows = project.labelled(body.label, query=body.query, skipped=body.skipped, count=LISTED_ROWS + 1, start=body.start)
    shown = [to_json(row) | {"text": row.text[:EXCERPT]} for row in rows[:LISTED_ROWS]]
    return Json({"rows": shown, "more": len(rows) > LISTED_ROWS})


def _current_row(project: Project) -> Row | None:
    """The row that the person already has, so that a reload shows the same one, or else a new one."""
    rows = project.pending() or project.next(wait=False)
    return rows[0] if rows else None
