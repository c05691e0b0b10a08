"""The user's own file, with people's labels and the model's predictions told apart."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fenlei import formats
from fenlei.core.cells import strings
from fenlei.core.headings import unique
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import ACCEPTED, NO_EVIDENCE, Predictions
from fenlei.core.records import RANDOM, SAMPLING, UNCERTAIN, Records
from fenlei.core.write_options import WriteOptions
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import read
from fenlei.features.schema.spelling import EMPTY_LIST
from fenlei.labelling.database import Database
from fenlei.labelling.inputs import texts_of
from fenlei.labelling.pool import SameTexts
from fenlei.labelling.rounds import State
from fenlei.model.model import Model
from fenlei.store.atomic import AnyPath

Labels = Sequence[tuple[str, ...] | None]  # of each row, where a person gave any


def export_rows(database: Database, output: AnyPath, *, sources: Sequence[int], model: Model | None) -> None:
    state = State.read(database)
    in_place = Path(output).suffix.lower() != ".xlsx"  # a workbook is given back with none of its cells changed

    def results(folder: Path) -> Iterator[tuple[Records, Predictions]]:
        for source in sources:
            # By text and not by place, since a later release may read the same file a little differently.
            known = SameTexts(database)
            for records, columns in _stored_batches(database, source, folder):
                texts = texts_of(records, columns)
                rows = [known.take(text) or 0 for text in texts]
                labels = [state.answers.labels.get(row) for row in rows]
                answers = _answers(texts, labels, model=model, state=state)
                added = {
                    "label": _label_cells(labels),
                    "decided_by": _deciders(labels, answers),
                    SAMPLING: [_sampling(row, state) for row in rows],
                }
                own_label = columns.label[0] if in_place and len(columns.label) == 1 else None
                ids = columns.ids(records)
                yield _with_columns(records, added, own_label), replace(answers, ids=ids, problems=records.problems)

    with TemporaryDirectory(prefix="fenlei-") as folder:
        formats.write(results(Path(folder)), output, WriteOptions(names=False, with_input=True))


def _stored_batches(database: Database, source: int, folder: Path) -> Iterator[tuple[Records, Columns]]:
    ((name, options, content),) = database.run("SELECT name, options, content FROM sources WHERE number = ?", source)
    copy = folder / f"{source}{''.join(Path(name).suffixes[-2:])}"
    copy.write_bytes(content)
    read_options, columns = ReadOptions.take(json.loads(options)), None
    for records in read(copy, read_options):
        columns = columns or infer_columns(records, read_options, labelled=False)[0]
        yield records, columns


def _answers(texts: list[str], labels: Labels, *, model: Model | None, state: State) -> Predictions:
    """The model's predictions, with a person's label in place of each that there is one for."""
    open_rows = [row for row, own in enumerate(labels) if own is None]
    guesses = model.predict([texts[row] for row in open_rows]) if model and open_rows else None
    classes = list(dict.fromkeys([*(guesses.classes if guesses else ()), *state.classes.descriptions]))
    width = max(guesses.ranked.shape[1] if guesses else 1, *(len(own or ()) for own in labels))
    ranked, probabilities = np.full((len(texts), width), -1), np.zeros((len(texts), width))
    chosen, confidence, status = np.zeros(ranked.shape, bool), np.zeros(len(texts)), np.full(len(texts), NO_EVIDENCE)
    novelty = np.zeros(len(texts))
    if guesses:
        novelty[open_rows] = 0 if guesses.novelty is None else guesses.novelty
        filled = open_rows, slice(guesses.ranked.shape[1])
        ranked[filled], probabilities[filled], chosen[filled] = guesses.ranked, guesses.probabilities, guesses.chosen
        confidence[open_rows], status[open_rows] = guesses.confidence, guesses.status
    numbering = {label: number for number, label in enumerate(classes)}
    for row, own in enumerate(labels):
        if own is not None:
            ranked[row, : len(own)] = [numbering[label] for label in own]
            probabilities[row, : len(own)] = chosen[row, : len(own)] = confidence[row] = 1
            status[row] = ACCEPTED
    return Predictions(
        classes=classes,
        ranked=ranked,
        probabilities=probabilities,
        chosen=chosen,
        confidence=confidence,
        status=status,
        novelty=novelty,
        multilabel=state.answers.multilabel,
    )


def _label_cells(labels: Labels) -> list[str | None]:
    return [None if own is None else WriteOptions.separator.join(own) or EMPTY_LIST for own in labels]


def _deciders(labels: Labels, answers: Predictions) -> list[str | None]:
    by_model = ["model" if status != NO_EVIDENCE else None for status in answers.status.tolist()]
    return [decider if own is None else "person" for own, decider in zip(labels, by_model, strict=True)]


def _sampling(row: int, state: State) -> str | None:
    """So that training on the exported file, too, estimates on the random rows alone."""
    if row not in state.answers.labels:
        return None
    place = state.answers.sample.get(row)
    return f"{RANDOM} {place}" if place else UNCERTAIN


def _with_columns(records: Records, added: dict[str, list[str | None]], own_label: str | None) -> Records:
    """The labels go into the user's own column of labels, if that is named."""
    table = records.table
    if own_label in records.column_names:
        table = table.set_column(records.column_names.index(own_label), own_label, strings(added.pop("label")))
    names = unique(added, records.column_names)
    for name, cells in zip(names, added.values(), strict=True):
        table = table.append_column(name, strings(cells))
    return replace(records, table=table, added_columns=tuple(names))
