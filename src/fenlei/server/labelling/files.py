"""Files that are dropped on the page, and those that it gives: the model, the rows and the report."""

import os
import re
import shutil
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from fenlei import report
from fenlei.core.errors import InputError, require
from fenlei.core.json_values import to_json
from fenlei.core.language import LANGUAGES, current_language, using_language
from fenlei.core.messages import Message
from fenlei.core.places import renamed
from fenlei.formats.streams import suffix_of
from fenlei.server.answers import Body, Json
from fenlei.server.downloads import written_download
from fenlei.server.labelling.rows import OpenProject
from fenlei.server.read_form import ReadForm, filled
from fenlei.server.remarks import Remark
from fenlei.server.uploads import check_unpacked_size, default_output

Values = Annotated[list[str] | None, Form()]  # only in a list is a blank value told from none
MAX_NAME_LENGTH = 60  # characters; a file's name may have 255 bytes

router = APIRouter()


class ModelRequest(Body):
    distil: bool = False


class RowsRequest(Body):
    file: int


class ReportRequest(Body):
    language: Literal["zh", "en"]


@router.post("/add-file")
def add_file(
    project: OpenProject,
    file: UploadFile,
    read_form: ReadForm,
    kind: Annotated[Literal["rows", "labels"], Form()] = "rows",
    label: Values = None,
    label_separator: Values = None,
    missing_label: Values = None,
) -> Json:
    """The copy keeps the file's name, for the export, but nothing in it that a file system would obey."""
    name = re.sub(r"[^\w .()（）-]", "_", PureWindowsPath(file.filename or "").name)[-MAX_NAME_LENGTH:]
    require(name.strip(". "), Message("The file has no name."))
    add = project.add if kind == "rows" else project.import_labels
    separator = label_separator[0] if label_separator else None
    read_form.update(label=filled(label), label_separator=separator, missing_label=missing_label)
    with TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, name)

        def without_folder(text: str) -> str:
            return text.replace(folder + os.sep, "")

        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        try:
            check_unpacked_size(path)
            (added,) = add(path, **read_form)
        except InputError as error:
            raise InputError(renamed(error.message, without_folder), error.question) from None
    notes = [renamed(note, without_folder) for note in added.notes]
    # The page may be switched to another language while it shows these, and the file cannot be added twice.
    by_language = {language: _details(notes, language) for language in LANGUAGES}
    return Json(to_json(added) | {"notes": by_language[current_language()], "notes_by_language": by_language})


@router.post("/export/model")
def export_model(body: ModelRequest, project: OpenProject) -> Response:
    return written_download(f"{project.path.stem}.fenlei", project.model(distil=body.distil).save)


@router.post("/export/rows")
def export_rows(body: RowsRequest, project: OpenProject) -> Response:
    name = project.status(wait=False).files.get(body.file, "")
    require(name, Message("The project has no such file of rows."))
    suffix = suffix_of(Path(name)) or ".csv"
    stem = name[: name.lower().rfind(suffix)] if suffix in name.lower() else name
    return written_download(f"{stem}-labelled{default_output(suffix)}", partial(project.export, file=body.file))


@router.post("/export/report")
def export_report(body: ReportRequest, project: OpenProject) -> Response:
    result = project.evaluate()
    return written_download(f"{project.path.stem}-report.html", lambda path: report.write(result, path, body.language))


def _details(notes: list[Message], language: str) -> list[str]:
    with using_language(language):
        return [Remark.of(str(note)).detail for note in notes]
