"""What was read, what each column was taken as, and what a user should hear about the labels."""

from collections.abc import Iterator

import numpy as np

from fenlei.core.arrays import Ints, scramble
from fenlei.core.messages import Message
from fenlei.core.notes.labels import CONFLICTING_LABELS, EMPTY_LABEL_LISTS
from fenlei.core.summaries import ReadSummary, sources_read
from fenlei.corpus.row_index import RowIndex
from fenlei.features.label_matrix import Labels
from fenlei.features.schema.label_notes import class_notes
from fenlei.features.schema.schema import Schema


def summarise(row_index: RowIndex, labels: Labels, *, schema: Schema, roles: dict[str, str]) -> ReadSummary:
    read, notes = sources_read((batch.origin, len(batch.sizes)) for batch in row_index.batches)
    rows = np.flatnonzero(labels.known & ~row_index.held & ~row_index.named)
    notes += row_index.notes
    notes += class_notes(class_sizes(labels.take(rows)), rows=len(rows), has_taxonomy=bool(schema.labelling.taxonomy))
    if schema.columns.text:  # equal rows of a table are not copies
        notes += _conflicts(row_index, labels, rows)
    if len(schema.columns.label) == 1:
        notes += _empty_lists(row_index, rows)
    return ReadSummary(
        read=read,
        columns=roles,
        left_out=row_index.left_out,
        notes=notes,
        formats=schema.formats,
        label_format=schema.label_format,
    )


def class_sizes(labels: Labels) -> dict[str, int]:
    """How many rows each class has."""
    _, classes, _ = labels.matrix.coordinates()
    return dict(zip(labels.classes, np.bincount(classes, minlength=len(labels.classes)).tolist(), strict=False))


def _conflicts(row_index: RowIndex, labels: Labels, rows: Ints) -> Iterator[Message]:
    owners, classes, _ = labels.matrix.coordinates()
    label_sets = np.zeros(len(row_index), np.uint64)
    np.add.at(label_sets, owners, scramble(classes + 1))
    fingerprints = row_index.fingerprints
    rows = rows[np.argsort(fingerprints[rows], kind="stable")]
    earlier, later = rows[:-1], rows[1:]
    differ = np.flatnonzero((fingerprints[earlier] == fingerprints[later]) & (label_sets[earlier] != label_sets[later]))
    if len(differ):
        first = differ[np.argmin(earlier[differ])]
        texts = len(set(fingerprints[earlier[differ]].tolist()))
        yield CONFLICTING_LABELS(
            count=texts, first=row_index.place(earlier[first]), again=row_index.place(later[first])
        )


def _empty_lists(row_index: RowIndex, rows: Ints) -> Iterator[Message]:
    if () in row_index.cells and (count := int((row_index.codes[rows] == row_index.cells.index(())).sum())):
        yield EMPTY_LABEL_LISTS(count=count)
