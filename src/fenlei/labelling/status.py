"""Where a project stands."""

from dataclasses import dataclass

from fenlei.core.errors import InputError
from fenlei.core.messages import tr
from fenlei.labelling.classes import Classes, class_sizes
from fenlei.labelling.curve import CurvePoint, Outlook
from fenlei.labelling.database import Database
from fenlei.labelling.estimates import Estimates
from fenlei.labelling.learner import Learner


@dataclass(frozen=True)
class ClassStatus:
    label: str
    description: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class Status:
    rows: int
    labelled: int
    skipped: int
    files: dict[int, str]  # the names of the pool's files, by their numbers
    text: list[str]  # the columns that are read
    classes: list[ClassStatus]
    precision: float | None
    encoder: str | None
    encoded: float | None  # the share of the work that is done
    training: bool
    problem: str | None  # of the work in the background
    multilabel: bool
    trained_on: int | None  # how many labels the latest model knows; None without a model
    sample: int  # how many of those are in the random sample
    estimates: Estimates | None
    curve: list[CurvePoint]
    outlook: Outlook | None


def _explained(error: Exception) -> str:
    """In the language of whoever asks, and not that of the thread that failed."""
    return str(error) if isinstance(error, InputError) else tr("Unexpected error: {error!r}", error=error)


def read_status(database: Database, learner: Learner) -> Status:
    latest, encoding = learner.latest, learner.encoding
    error = learner.error or (encoding.error if encoding else None)
    with database.transaction(writes=False):
        settings, classes = database.settings, Classes.read(database)
        sizes = class_sizes(database, classes)
        ((rows, answered, labelled),) = database.run(
            "SELECT (SELECT count(*) FROM rows), count(*), count(classes) FROM answers JOIN labels ON number = label"
        )
        files = dict(database.run("SELECT number, name FROM sources ORDER BY number"))
    return Status(
        rows=rows,
        labelled=labelled,
        skipped=answered - labelled,
        files=files,
        text=settings.text,
        classes=[ClassStatus(label, classes.descriptions[label], size) for label, size in sizes.items()],
        precision=settings.precision,
        encoder=settings.encoder,
        encoded=encoding.done / len(encoding.texts) if encoding else None,
        training=learner.is_training,
        problem=_explained(error) if error else None,
        multilabel=bool(latest and latest.state.answers.multilabel),
        trained_on=len(latest.state.answers.labels) if latest and latest.model else None,
        sample=len(latest.state.answers.sample) if latest else 0,
        estimates=latest.held_back.estimates() if latest and latest.held_back else None,
        curve=latest.curve if latest else [],
        outlook=latest.outlook if latest else None,
    )
