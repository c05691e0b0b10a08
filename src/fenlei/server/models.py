"""Classifying over HTTP."""

import json
from functools import partial
from itertools import compress
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from pydantic import ConfigDict, Field

from fenlei.core.errors import require
from fenlei.core.json_values import to_json
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import STATUSES, Prediction, Predictions
from fenlei.features.tabular.personal import is_hidden, personal_values
from fenlei.formats.json.writer import as_array, json_lines
from fenlei.model.model import Model
from fenlei.prediction.marks import deciding_spans
from fenlei.search.snippets import Span
from fenlei.server.answers import Body, Json, Name
from fenlei.server.downloads import download, download_with_summary
from fenlei.server.drift import RecentAnswers
from fenlei.server.limits import MAX_CANDIDATES, MAX_ROWS, predict
from fenlei.server.openapi import for_docs
from fenlei.server.read_form import ReadForm
from fenlei.server.registry import Registry
from fenlei.server.uploads import classify_upload

SHORT_TEXT = 5000  # characters; a quick model answers a shorter text sooner than a thread could take it over

Record = Annotated[dict[Name, float | str | int | bool | None], Field(fail_fast=True)]

router = APIRouter(prefix="/api/models", tags=["Models"])


class ClassifyRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "家里宽带断了", "top": 3}]})

    text: str | None = Field(None, description=for_docs("One text. Give this, or one of the next three."))
    record: Record | None = Field(None, description=for_docs("One row, by column name."))
    texts: list[str] | None = Field(None, max_length=MAX_ROWS, fail_fast=True, description=for_docs("Several texts."))
    records: list[Record] | None = Field(
        None, max_length=MAX_ROWS, fail_fast=True, description=for_docs("Several rows.")
    )
    top: int = Field(3, ge=1, le=MAX_CANDIDATES, description=for_docs("How many candidates to list."))
    explain: bool = Field(False, description=for_docs("Add the explanation, and the places of its terms as `marks`."))
    decimal: str | None = Field(
        None, description=for_docs("The decimal mark, where a number such as 15,024 leaves it open.")
    )
    date_order: str | None = Field(None, description=for_docs("The order of a date's parts: mdy, dmy or ymd."))


@router.get("", summary=for_docs("List models"), description=for_docs("Each model's name, classes and columns."))
def list_models(registry: Registry) -> Json:
    return Json({"models": [_about(name, served.content) for name, served in registry.of_kind(Model).items()]})


@router.post(
    "/{name}/classify",
    summary=for_docs("Classify"),
    description=for_docs(
        "One text or record gives one prediction, as `fenlei predict` writes it. A list gives `predictions`."
    ),
)
async def classify(name: str, body: ClassifyRequest, registry: Registry) -> Response:
    served = registry.find(Model, name)
    if served.quick and body.text and len(body.text) < SHORT_TEXT and not body.explain:
        return _answer(served.content, body, served.recent)
    return await to_thread.run_sync(_answer, served.content, body, served.recent)


def _answer(model: Model, body: ClassifyRequest, recent: RecentAnswers) -> Response:
    given: list[Any] = [part for part in (body.text, body.record, body.texts, body.records) if part is not None]
    require(len(given) == 1, Message("Give exactly one of: text, record, texts, records."))
    several = isinstance(given[0], list)
    rows = given[0] if several else given  # always a list, because a lone string would be taken as a path
    formats = body.model_dump(include={"decimal", "date_order"}, exclude_none=True)
    found = predict(model, rows, recent=recent, top=body.top, explain=body.explain, **formats)
    if several and not body.explain and isinstance(found, Predictions):
        array = b"".join(as_array([json_lines(found)]))  # JSON already, and far sooner than from a dict for each row
        return Response(b'{"predictions": %b}' % array, media_type=Json.media_type)
    answers = []
    for row, prediction in zip(rows, found, strict=True):
        answers.append(prediction.to_json())
        if body.explain:
            answers[-1]["marks"] = _marks(model, row, prediction)
        for own in (prediction.explanation or {}).get("other_labels", {}).values():
            own["marks"] = _marks(model, row, prediction._replace(explanation=own))
    return Json({"predictions": answers} if several else answers[0])


@router.post(
    "/{name}/classify-file",
    summary=for_docs("Classify a file"),
    description=for_docs(
        "The same file with the predictions added. The header `X-Fenlei-Counts` has the rows of each status."
    ),
)
async def classify_file(
    name: str,
    request: Request,
    registry: Registry,
    file: Annotated[UploadFile, File(description=for_docs("Any file that `fenlei predict` reads."))],
    read_form: ReadForm,
    output: Annotated[
        str | None, Form(description=for_docs("The answer's extension. By default the file's own, or csv."))
    ] = None,
    summary: Annotated[
        bool, Form(description=for_docs("Answer with a form: a `summary` in JSON, and the `file`."))
    ] = False,
) -> Response:
    served, read_options = registry.find(Model, name), ReadOptions.only(read_form)
    job = partial(classify_upload, served.content, file, recent=served.recent, read_options=read_options, output=output)
    done = await to_thread.run_sync(job, limiter=request.app.state.uploads)
    if summary:
        return download_with_summary(done.content, done.name, to_json(done.summary))
    counts = {"X-Fenlei-Counts": json.dumps({status: done.summary.counts[status] for status in STATUSES})}
    return download(done.content, done.name, counts)


def _about(name: str, model: Model) -> dict[str, Any]:
    columns = model.columns
    known = dict(zip(columns.categories, model.vectorizer.categories.values, strict=True))
    public = {column: _public_values(column, values) for column, values in known.items()}
    return {
        "name": name,
        "method": model.training.method,
        "rows": model.training.rows,
        "classes": model.decision.scored_classes,
        "multilabel": model.labelling.multilabel,
        "text": columns.text,
        "numbers": columns.numbers,
        "categories": public,
        "partly_listed": [column for column, values in known.items() if len(public[column]) < len(values)],
    }


def _public_values(column: str, values: tuple[str, ...]) -> list[str]:
    """Personal values are in clear in a model that keeps its examples, and in one of the first release."""
    shown = compress(values, ~personal_values(column, values))
    return [value for value in shown if not is_hidden(value)]


def _marks(model: Model, row: str | Record, answer: Prediction) -> dict[str, list[Span]]:
    """For each text of a row, the slices of characters that hold the explanation's terms."""
    spans = partial(deciding_spans, model, answer=answer)
    if isinstance(row, str):
        return {"text": spans(row)}
    return {name: spans(text) for name in model.columns.text if isinstance(text := row.get(name), str)}
