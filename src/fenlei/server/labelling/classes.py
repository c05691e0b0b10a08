"""Calls that change a project's classes and its wanted precision."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from fenlei.server.answers import Body, Json, Name
from fenlei.server.labelling.rows import OpenProject

router = APIRouter()


class ClassRequest(Body):
    action: Literal["add", "describe", "rename", "merge", "remove"]
    label: Name
    value: Name = ""  # the description, the new name, or the class to merge into


class PrecisionRequest(Body):
    precision: Annotated[float, Field(gt=0, lt=1)] | None


class DiscoverRequest(Body):
    groups: Annotated[int, Field(ge=2, le=100)] | None = None


@router.post("/classes")
def change_class(body: ClassRequest, project: OpenProject) -> Json:
    changes = {
        "add": project.add_class,
        "describe": project.describe_class,
        "rename": project.rename_class,
        "merge": project.merge_class,
    }
    if body.action == "remove":
        project.remove_class(body.label)
    else:
        changes[body.action](body.label, body.value)
    return Json({"classes": project.classes})


@router.post("/precision")
def set_precision(body: PrecisionRequest, project: OpenProject) -> Json:
    project.configure(precision=body.precision)
    return Json({"precision": body.precision})


@router.post("/discover")
def discover(body: DiscoverRequest, project: OpenProject) -> Json:
    groups = project.discover(body.groups)
    return Json({"groups": [{"size": one.size, "terms": one.terms, "examples": one.examples} for one in groups]})
