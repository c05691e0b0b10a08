"""One batch of records, counted. Its text is not kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints, Keys
from fenlei.core.cells import as_text
from fenlei.core.options import ReadOptions
from fenlei.core.records import FILE_NAME, Records
from fenlei.corpus import class_name_rows
from fenlei.corpus.corrections import ReviewMarks
from fenlei.corpus.row_weights import read_weights
from fenlei.features.labels import Cell, label_cells
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.matching import column
from fenlei.features.tabular.attributes import Attributes
from fenlei.features.text.vocabulary import BatchCounts, FoundTerms, discover
from fenlei.kernels.sparse import min_hashes
from fenlei.kernels.terms import LEVELS


@dataclass(frozen=True, eq=False)
class BatchIndex:
    """The little about each row of a batch that is brought together in one place."""

    origin: Records  # without its table
    review: ReviewMarks | None  # if its rows came back from review
    weights: Floats | None
    sizes: Ints  # how many distinct terms each row has
    fingerprints: Keys
    sketches: Array  # rows x MinHash values
    label_codes: Ints
    label_cells: list[Cell]
    ids: list[str] | None
    kept: list[list[str]]  # the cells of further columns that were asked for
    categories: tuple[list[list[str]], list[bool]]


class CountedBatch(NamedTuple):
    terms: BatchCounts
    attributes: Attributes


def count_part(
    part: Iterable[Records], *, columns: Columns, read_options: ReadOptions, keep: Sequence[str], weight: str | None
) -> tuple[list[CountedBatch], list[tuple[FoundTerms, BatchIndex]]]:
    """What stays where it was counted, and what is brought together."""
    batches = [_count(records, columns, read_options=read_options, keep=keep, weight=weight) for records in part]
    return [counted for counted, _, _ in batches], [(found, index) for _, found, index in batches]


def _count(
    records: Records, columns: Columns, *, read_options: ReadOptions, keep: Sequence[str], weight: str | None
) -> tuple[CountedBatch, FoundTerms, BatchIndex]:
    if records.source == class_name_rows.SOURCE:
        columns, keep, weight = Columns(("text",), ("label",)), (), None
    # Beside labelled files, one with no labels is a slip and not a class.
    if columns.label != (FILE_NAME,) or columns.label_names(records):
        records = replace(records, file_class=None)
    codes, cells = label_cells(records, columns)
    terms, fingerprints, found = discover(columns.texts(records))
    # Without the terms for a text's length, since equal lengths make no near copies.
    wording = replace(terms, ends=np.maximum(terms.starts, terms.ends - LEVELS))
    attributes = Attributes.read(records, columns, read_options)
    index = BatchIndex(
        origin=replace(records, table=None, original=None),
        review=ReviewMarks.of(records),
        weights=None if weight is None else read_weights(records, weight, read_options.decimal),
        sizes=terms.lengths,
        fingerprints=fingerprints + attributes.fingerprints(),
        sketches=min_hashes(wording, found.keys) if columns.text else np.empty((len(records), 0), np.uint16),
        label_codes=codes,
        label_cells=cells,
        ids=columns.own_ids(records),
        kept=[[(cell or "").strip() for cell in as_text(column(records, name)).to_pylist()] for name in keep],
        categories=(attributes.values, attributes.declared),
    )
    return CountedBatch(BatchCounts(terms, found.keys), attributes), found, index
