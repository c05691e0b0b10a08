"""A labelling project, as Python sees it. The page of `fenlei label` calls this."""

import os
import weakref
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

import pyarrow as pa

from fenlei.core.cells import strings, text_of
from fenlei.core.errors import InputError, require
from fenlei.core.features import MAX_ENCODED_ROWS
from fenlei.core.json_values import Json
from fenlei.core.keywords import ReadKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.core.records import Records
from fenlei.corpus.class_list import ClassList, read_class_list
from fenlei.evaluation.notebook import ShownResult
from fenlei.formats import Data, labelled, paths_in, writer_for
from fenlei.labelling import claims
from fenlei.labelling import classes as class_list
from fenlei.labelling import labels as history
from fenlei.labelling.database import Database, Settings
from fenlei.labelling.encoding import FIRST_ENCODED_ROWS
from fenlei.labelling.estimates import MIN_SAMPLE_ROWS
from fenlei.labelling.export import export_rows
from fenlei.labelling.finding import LabelledRow, labelled_rows, unlabelled_with_words
from fenlei.labelling.inputs import read_inputs
from fenlei.labelling.learner import Learner
from fenlei.labelling.pool import Added, add_input
from fenlei.labelling.rounds import Round, fit_labels, users_model
from fenlei.labelling.rows import Row, ids_of, row_number, suggested_rows
from fenlei.labelling.sample import read_texts
from fenlei.labelling.status import Status, read_status
from fenlei.model.model import Model
from fenlei.store.atomic import AnyPath, check_output, replacing

if TYPE_CHECKING:
    from fenlei.discovery.pile import NamedGroup

NO_MODEL = Message("There is no model yet. Label rows of two classes or more first.")
TOO_FEW_TO_MEASURE = Message("The measures need {needed} random rows, of two classes or more. Label more.")
ALREADY_EXISTS = Message("{path} already exists. Open it, or choose another name.")


class Project:
    """A pile of texts and their labels, in one file. Every change is on the disk when its call returns.

    >>> with fenlei.Project.create("work.project", "pile.csv", classes="classes.csv") as project:
    ...     for row in project.next(10):
    ...         project.label(row.id, "网络" if "信号" in row.text else "资费")
    ...     project.status().labelled
    10
    """

    def __init__(self, database: Database, person: str | None) -> None:
        self.path = database.path
        self.person = person or os.urandom(8).hex()
        self._database, self._learner = database, Learner(database)
        self._close = weakref.finalize(self, _close, database, self._learner, self.person)
        self._opener: Project | None = None  # kept alive by the views that `as_person` gives

    @classmethod
    @lists_keywords
    def create(
        cls,
        path: AnyPath,
        data: Data = None,
        *,
        classes: ClassList | None = None,
        encoder: AnyPath | None = None,
        precision: float | None = None,
        seed: int = 0,
        person: str | None = None,
        **options: Unpack[ReadKeywords],
    ) -> "Project":
        """Start a project in a new file.

        Args:
            path: The file. It must not exist yet.
            data: The pool: files, folders, a data frame, or a list of texts. Labels that it has are brought in.
            classes: A list, a mapping of each label to a name or keywords, or a file as for `--classes`.
            encoder: A pretrained encoder: "auto", a name on Hugging Face, or a folder.
            precision: What accepted answers must reach. The others are marked for review.
            seed: Of the pool's shuffling and of the folds.
            person: The name under which labels are recorded. By default each `Project` object is someone else.
            **options: How to read the data, as for `train`.

        >>> fenlei.Project.create("new.project", ["宽带又断了", "多扣了话费"], classes=["网络", "资费"])
        <fenlei project new.project: 2 rows, 0 labelled>
        """
        require(not os.path.lexists(path), ALREADY_EXISTS(path=path))
        check_output(path)
        checked = TrainOptions(encoder=_encoder_name(encoder), precision=precision, seed=seed)
        require(seed >= 0, Message("seed must be 0 or more."))
        read_options, described = ReadOptions.only(options), _described(() if classes is None else classes)
        inputs = [] if data is None else read_inputs(labelled(data, None), read_options, as_pool=True)
        with replacing(path) as draft:
            database = Database.create(draft)
            try:
                database.save_settings(Settings(checked.encoder, checked.precision, checked.seed))
                class_list.add_classes(database, described)
                for given in inputs:
                    add_input(database, given)
            finally:
                database.close()
        return cls.open(path, person=person)

    @classmethod
    def open(cls, path: AnyPath, *, person: str | None = None) -> "Project":
        """Open a project. Others may have it open too.

        >>> fenlei.Project.create("old.project", "pile.csv").close()
        >>> fenlei.Project.open("old.project").status().labelled
        0
        """
        return cls(Database.open(Path(path)), person)

    def as_person(self, person: str) -> "Project":
        """The same open project, for someone who has rows and an undo of their own."""
        view = copy(self)
        view.person, view._opener = person, self
        return view

    def close(self) -> None:
        """Stop the work in the background, and give up the rows that were handed out and not labelled."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        status = read_status(self._database, self._learner)
        rows = "1 row" if status.rows == 1 else f"{status.rows:,} rows"
        return f"<fenlei project {self.path.name}: {rows}, {status.labelled:,} labelled>"

    def configure(self, *, encoder: AnyPath | None = "", precision: float | None = 0) -> None:
        """Change the encoder or the wanted precision. One that is left out stays, and None removes it."""
        with self._database.transaction():
            before = settings = self._database.settings
            if encoder != "":
                settings = replace(settings, encoder=_encoder_name(encoder))
            if precision != 0:
                settings = replace(settings, precision=TrainOptions(precision=precision).precision)
            if settings != before:
                self._database.save_settings(settings)

    @lists_keywords
    def add(self, data: Data, **options: Unpack[ReadKeywords]) -> list[Added]:
        """Add rows to the pool, with any labels that they have. Texts that it already holds are left as they are."""
        return self._add(data, ReadOptions.only(options), as_pool=True)

    @lists_keywords
    def import_labels(self, data: Data, **options: Unpack[ReadKeywords]) -> list[Added]:
        """Bring in labelled rows. Each labels the pool's row with the same text, or else is only trained on."""
        return self._add(data, ReadOptions.only(options), as_pool=False)

    def next(self, count: int = 1, *, wait: bool | None = None) -> list[Row]:
        """Further rows to label, which nobody else is given. There are fewer where the pool runs out.

        Args:
            count: How many.
            wait: Whether the model first learns from all the labels so far. If not, it does so in the background.
                By default a batch waits, and a single row comes at once.
        """
        require(isinstance(count, Integral) and count >= 0, Message("count must be a whole number, 0 or more."))
        latest = self._round(wait=count > 1 if wait is None else wait)
        ranking = latest.ranking if latest else []
        claimed = claims.claim_rows(self._database, int(count), person=self.person, ranking=ranking)
        return self._rows([claim.row for claim in claimed])

    def pending(self) -> list[Row]:
        """The rows that this person was given and has not labelled yet."""
        return self._rows([claim.row for claim in claims.held_by(self._database, self.person)])

    def row(self, row_id: str) -> Row:
        """Any row, with the latest model's suggestion."""
        return self._rows([row_number(self._database, row_id)])[0]

    def label(self, row_id: str, label: str | Iterable[str]) -> None:
        """Give a row its class or a list of classes, in place of any that it had. A new name is a new class."""
        names = list(label) if isinstance(label, Iterable) and not isinstance(label, str) else [label]
        self._record(row_id, history.LABEL, list(map(text_of, names)))

    def skip(self, row_id: str) -> None:
        """Set a row aside. It is not asked about again."""
        self._record(row_id, history.SKIP, [])

    def clear(self, row_id: str) -> None:
        """Put a labelled or skipped row back into the pool."""
        self._record(row_id, history.CLEAR, [])

    def undo(self) -> Row | None:
        """Take back this person's last label, skip or clearing, and return its row, if there was one."""
        with self._database.transaction():
            entry = history.undo(self._database, self.person)
            if entry and not history.is_answered(self._database, entry.row):
                claims.claim_first(self._database, claims.Claim(entry.row, entry.chosen), self.person)
        return self._rows([entry.row])[0] if entry else None

    def labelled(
        self,
        label: str | None = None,
        *,
        query: str = "",
        skipped: bool = False,
        count: int | None = None,
        start: int = 0,
    ) -> list[LabelledRow]:
        """The labelled rows, or else the `skipped` ones, latest first: all, or those of a class or with some words."""
        return labelled_rows(self._database, label=label, skipped=skipped, query=query, count=count, start=start)

    def search(self, query: str, count: int = 20) -> list[Row]:
        """Unlabelled rows that hold all these words, to find examples of a rare class."""
        require(query.strip(), Message("Give some words to search for."))
        return self._rows(unlabelled_with_words(self._database, query, count=count, person=self.person))

    def likely(self, label: str, count: int = 20) -> list[Row]:
        """The unlabelled rows that the model thinks likeliest to be of a class."""
        known = class_list.Classes.read(self._database)
        label, latest = known.labels[known.number(label)], self._round(wait=True)
        return self._rows(claims.first_free(self._database, latest.likeliest(label), count)) if latest else []

    @property
    def classes(self) -> dict[str, str]:
        """Each class's label, with its description."""
        return class_list.Classes.read(self._database).descriptions

    def add_classes(self, classes: ClassList) -> None:
        """Add those of a list, a mapping or a file that the project has never had, under this or an older name."""
        class_list.add_classes(self._database, _described(classes))

    def add_class(self, label: str, description: str = "") -> None:
        """The description is a name or keywords, which the model takes as evidence."""
        class_list.add_class(self._database, label, description)

    def describe_class(self, label: str, description: str) -> None:
        """Replace a class's name or keywords."""
        class_list.describe_class(self._database, label, description)

    def rename_class(self, label: str, new_label: str) -> None:
        """The old name still leads to the class, in `label` and in files that are brought in."""
        class_list.rename_class(self._database, label, new_label)

    def merge_class(self, label: str, into: str) -> None:
        """All the rows of one class become rows of another."""
        class_list.merge_class(self._database, label, into)

    def remove_class(self, label: str) -> None:
        """Only a class that no row has can be removed."""
        class_list.remove_class(self._database, label)

    def discover(self, groups: int | None = None) -> list["NamedGroup"]:
        """Groups among the unlabelled rows, the largest first, to find classes by. `groups` says how many."""
        from fenlei.labelling.groups import unlabelled_groups

        return unlabelled_groups(self._database, self._learner.current(FIRST_ENCODED_ROWS), groups)

    def status(self, *, wait: bool = True) -> Status:
        """The counts, the estimates and the learning curve. Without `wait`, they may be a few labels behind."""
        self._round(wait=wait)
        return read_status(self._database, self._learner)

    def model(self, *, distil: bool = False) -> Model:
        """The model of all the labels so far. With `distil`, it is taught by the encoder and then does not need it."""
        latest = self._learner.current(MAX_ENCODED_ROWS)
        if distil and latest.counted.encoder and (result := fit_labels(latest.state, latest.counted, distil=True)):
            return users_model(result, latest.state.settings)
        if latest.model is None:
            raise InputError(NO_MODEL)
        return latest.model

    def evaluate(self) -> Json:
        """The model's measures on the random sample, as `fenlei.evaluate` gives them, for `fenlei.report.write`."""
        latest = self._learner.current(MAX_ENCODED_ROWS)
        if not (latest.model and latest.held_back):
            raise InputError(TOO_FEW_TO_MEASURE(needed=MIN_SAMPLE_ROWS))
        rows = latest.held_back.rows
        texts = list(read_texts(self._database, rows).values())
        records = Records(pa.table({"id": strings(ids_of(self._database, rows)), "text": strings(texts)}), "")
        return ShownResult.of(latest.held_back.evaluation(latest.model, records=records, data=[self.path.name]))

    def export(self, output: AnyPath, *, file: int | None = None) -> None:
        """Write the user's own rows, with people's labels and the model's predictions in columns of their own.

        Args:
            output: A file, whose extension picks the format.
            file: One of the pool's files, by its number in `status().files`. By default, all of them.
        """
        writer_for(output)
        check_output(output, [self.path])
        sources = self._database.column("SELECT number FROM sources WHERE coalesce(number = ?, 1) ORDER BY 1", file)
        require(sources, Message("The project has no such file of rows."))
        export_rows(self._database, output, sources=sources, model=self._learner.current(MAX_ENCODED_ROWS).model)

    def _add(self, data: Data, read_options: ReadOptions, *, as_pool: bool) -> list[Added]:
        data = labelled(data, None)
        is_itself = any(path.exists() and path.samefile(self.path) for path in paths_in(data))
        require(not is_itself, Message("{path} is the project itself. Name a file of rows.", path=self.path))
        inputs = read_inputs(data, read_options, as_pool=as_pool)
        with self._database.transaction():
            return [add_input(self._database, given) for given in inputs]

    def _record(self, row_id: str, action: str, labels: list[str]) -> None:
        row = row_number(self._database, row_id)
        history.record(self._database, row, action=action, labels=labels, person=self.person)

    def _round(self, *, wait: bool) -> Round | None:
        """The first rows are random, so they need not wait for an encoder."""
        if not self._learner.has_rows:
            return None
        if not wait:
            self._learner.refresh()
            return self._learner.latest
        has_labels = self._database.value("SELECT 1 FROM answers LIMIT 1")
        return self._learner.current(FIRST_ENCODED_ROWS if has_labels else 0)

    def _rows(self, rows: list[int]) -> list[Row]:
        latest = self._learner.latest
        return suggested_rows(self._database, rows, latest.model if latest else None)


def _close(database: Database, learner: Learner, person: str) -> None:
    learner.stop()
    with suppress(InputError):  # the file may be gone, and claims run out by themselves
        claims.release(database, person)
    database.close()


def _encoder_name(encoder: AnyPath | None) -> str | None:
    """A folder is kept by its whole path, so that the project opens from anywhere."""
    name = os.fspath(encoder or "")
    is_folder = name != "auto" and os.path.isdir(name)  # noqa: PTH112 (Path raises on a long name)
    return str(Path(name).resolve()) if is_folder else name or None


def _described(classes: ClassList) -> dict[str, str]:
    """A description that only repeats its label is none, or it would outlive a renaming."""
    return {label: "" if own == label else own for label, own in read_class_list(classes).items()}
