"""Annif's project and suggest calls, so that its clients work unchanged. A project is a model."""

import re
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from fenlei import __version__
from fenlei.core.errors import require
from fenlei.core.messages import Message, tr
from fenlei.core.predictions import DIGITS, Candidate, Prediction
from fenlei.decision.rule import MAX_CANDIDATES as MAX_LABELS
from fenlei.model.model import Model
from fenlei.server.answers import Json
from fenlei.server.guard import MAX_BYTES
from fenlei.server.limits import MAX_CANDIDATES, MAX_ROWS, predict
from fenlei.server.openapi import for_docs
from fenlei.server.registry import Registry, Served

DEFAULT_LIMIT = 10
_URI = re.compile(r"<?((?:[a-z][a-z0-9+.-]*://|urn:|info:)[^\s<>]+)>?", re.IGNORECASE)

router = APIRouter(prefix="/v1", tags=["Annif"], form_limits={"max_part_size": MAX_BYTES})


class Limits(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={
            "description": for_docs(
                "The client's own rule. With neither of these, a model that has thresholds applies them."
            )
        }
    )

    limit: int | None = Field(None, ge=0, description=for_docs("The most suggestions to give. By default 10."))
    threshold: float | None = Field(None, ge=0, le=1, description=for_docs("The lowest score. By default 0."))


class SuggestRequest(Limits):
    text: str = Field("", description=for_docs("Required, but it may be empty."))


class Document(BaseModel):
    text: str
    document_id: str | int | None = None


class Batch(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"documents": [{"text": "家里宽带断了"}]}]})

    documents: list[Document] = Field(max_length=MAX_ROWS, fail_fast=True)


@router.get("/", summary=for_docs("About"), description=for_docs("The server's name and version."))
async def about() -> Json:
    return Json({"title": tr("fenlei, with Annif's REST API"), "version": __version__})


@router.get("/projects", summary=for_docs("List projects"), description=for_docs("The models, as projects."))
async def list_projects(registry: Registry) -> Json:
    return Json({"projects": [_project(name, served) for name, served in registry.of_kind(Model).items()]})


@router.get("/projects/{name}", summary=for_docs("Show a project"), description=for_docs("One model, as a project."))
async def show_project(name: str, registry: Registry) -> Json:
    return Json(_project(name, registry.find(Model, name)))


async def _has_text(request: Request) -> None:
    """FastAPI would take an empty field for a missing one."""
    require("text" in await request.form(), Message("The request is malformed. text: send it as a field of a form."))


@router.post(
    "/projects/{name}/suggest",
    dependencies=[Depends(_has_text)],
    summary=for_docs("Suggest"),
    description=for_docs(
        "Classes for one text, likeliest first. `predicted` marks the model's answer, and `status` if it is sure."
    ),
)
def suggest(name: str, body: Annotated[SuggestRequest, Form()], registry: Registry) -> Json:
    (results,) = _suggestions(registry.find(Model, name), [body.text], body)
    return Json({"results": results})


@router.post(
    "/projects/{name}/suggest-batch",
    summary=for_docs("Suggest for a batch"),
    description=for_docs("Classes for each of several texts."),
)
def suggest_batch(name: str, batch: Batch, limits: Annotated[Limits, Query()], registry: Registry) -> Json:
    texts = [document.text for document in batch.documents]
    results = _suggestions(registry.find(Model, name), texts, limits)
    pairs = zip(batch.documents, results, strict=True)
    return Json([{"results": found, "document_id": document.document_id} for document, found in pairs])


def _project(name: str, served: Served[Model]) -> dict[str, Any]:
    model = served.content
    return {
        "project_id": name,
        "name": name,
        "language": _language(model.vectorizer.vocabulary.terms[:200]),
        "backend": {"backend_id": model.training.method.partition(":")[0]},
        "is_trained": True,
        "modification_time": served.loaded,
    }


def _language(common: list[str]) -> str:
    """A guess from a model's commonest terms: zh, en, or und for undetermined."""
    if sum("\u4e00" <= term[0] <= "\u9fff" for term in common) > len(common) / 3:
        return "zh"
    return "en" if len({"the", "and", "of", "to", "is", "you", "my"} & set(common)) > 2 else "und"


def _suggestions(served: Served[Model], texts: list[str], limits: Limits) -> list[list[dict[str, Any]]]:
    if limits.limit == 0:
        return [[] for _ in texts]
    model = served.content
    decision = model.decision
    thresholded = (decision.cuts is not None or decision.rank_cut) and not decision.hierarchy
    model_decides = thresholded and limits.limit is None and limits.threshold is None
    top = MAX_LABELS if model_decides else min(limits.limit or DEFAULT_LIMIT, MAX_CANDIDATES)

    def results(answer: Prediction) -> list[dict[str, Any]]:
        chosen = answer.predicted if isinstance(answer.predicted, list) else [answer.predicted]
        if model_decides:
            shown = [candidate for candidate in answer.candidates if candidate.label in chosen]
        else:
            shown = [candidate for candidate in answer.candidates if candidate.probability >= (limits.threshold or 0)]
        why = {"reason": answer.reason} if answer.reason else {}
        found = [
            _result(model, candidate) | {"predicted": candidate.label in chosen, "status": answer.status} | why
            for candidate in shown
        ]
        return sorted(found, key=lambda result: (-result["score"], not result["predicted"]))  # a parent may tie

    return list(map(results, predict(model, texts, recent=served.recent, top=top)))


def _result(model: Model, candidate: Candidate) -> dict[str, Any]:
    label, probability, name = candidate
    taxonomy, uri = model.labelling.taxonomy, _URI.fullmatch(label)
    return {
        "uri": uri[1] if uri else f"urn:fenlei:class:{quote(label, safe='')}",
        "label": name or label,
        "notation": taxonomy.notation(label) if taxonomy else None,
        "score": round(probability, DIGITS),
    }
