"""One batch of records, counted. Its text is kept only for an encoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Array, Floats, Ints, Keys
from fenlei.core.cells import Texts, as_text
from fenlei.core.options import ReadOptions
from fenlei.core.records import FILE_NAME, Records
from fenlei.core.sparse import Sparse
from fenlei.corpus import class_name_rows
from fenlei.corpus.corrections import ReviewMarks
from fenlei.corpus.row_weights import read_weights
from fenlei.features.label_cells import Cell, label_cells
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.matching import column
from fenlei.features.tabular.attributes import Attributes
from fenlei.features.text.vocabulary import BatchCounts, FoundTerms, VocabularyBuilder, discover
from fenlei.kernels.sparse import column_counts, min_hashes
from fenlei.kernels.terms import LEVELS


@dataclass(frozen=True, eq=False)
class BatchIndex:
    """The little about each row of a batch that is brought together in one place."""

    origin: Records  # without its table
    review: ReviewMarks | None  # if its rows came back from review
    weights: Floats | None
    sizes: Ints  # how many distinct terms each row has
    term_totals: Ints  # rows x kinds of terms, with repeats
    fingerprints: Keys
    sketches: Array  # rows x MinHash values
    label_codes: Ints
    label_cells: list[Cell]
    ids: list[str] | None
    kept: list[list[str]]  # the cells of further columns that were asked for
    categories: tuple[list[list[str]], list[bool]]


class CountOptions(NamedTuple):
    read: ReadOptions
    keep: Sequence[str]  # further columns to have at hand
    weight: str | None  # the column of row weights
    keep_texts: bool
    plain_terms: bool = False
    with_terms: bool = True  # without, a text is only measured and given its fingerprint


class CountedBatch(NamedTuple):
    terms: BatchCounts
    attributes: Attributes
    texts: Array | None


def count_part(
    part: Iterable[Records], *, columns: Columns, options: CountOptions
) -> tuple[list[CountedBatch], list[tuple[FoundTerms, BatchIndex]]]:
    """What stays where it was counted, and what is brought together."""
    batches = [_count(records, columns, options) for records in part]
    return [counted for counted, _, _ in batches], [(found, index) for _, found, index in batches]


def _count(records: Records, columns: Columns, options: CountOptions) -> tuple[CountedBatch, FoundTerms, BatchIndex]:
    if records.source == class_name_rows.SOURCE:
        columns, options = Columns(("text",), ("label",)), options._replace(keep=(), weight=None)
    texts = columns.texts(records)
    terms, fingerprints, found = (discover if options.with_terms else _without_terms)(texts, plain=options.plain_terms)
    totals = np.asarray(found.totals)
    cells: list[Cell]
    if records.unlabelled:
        codes, cells, options = np.zeros(len(records), np.int64), [""], options._replace(weight=None)
    else:
        # Beside labelled files, one with no labels is a slip and not a class.
        if columns.label != (FILE_NAME,) or columns.label_names(records):
            records = replace(records, file_class=None)
        codes, cells = label_cells(records, columns)
    # Without the terms for a text's length, since equal lengths make no near copies.
    wording = replace(terms, ends=np.maximum(terms.starts, terms.ends - LEVELS))
    has_terms = columns.text and options.with_terms
    attributes = Attributes.read(records, columns, options.read)
    index = BatchIndex(
        origin=replace(records, table=None, original=None),
        review=ReviewMarks.of(records),
        weights=read_weights(records, options.weight, options.read.decimal) if options.weight else None,
        sizes=terms.lengths if options.with_terms else totals.sum(axis=1),
        term_totals=totals,
        fingerprints=fingerprints + attributes.fingerprints(),
        sketches=min_hashes(wording, found.keys) if has_terms else np.empty((len(records), 0), np.uint16),
        label_codes=codes,
        label_cells=cells,
        ids=columns.own_ids(records),
        kept=[[(cell or "").strip() for cell in as_text(column(records, name)).to_pylist()] for name in options.keep],
        categories=(attributes.values, attributes.declared),
    )
    attributes = replace(attributes, numbers=_narrowed(attributes.numbers))
    kept_texts = texts.to_objects() if options.keep_texts else None
    return CountedBatch(BatchCounts(terms, found.keys), attributes, kept_texts), found, index


def _without_terms(texts: Texts, *, plain: bool) -> tuple[Sparse, Keys, FoundTerms]:
    no_terms, _ = VocabularyBuilder(plain).build()
    counts, fingerprints, totals = no_terms.count_with_totals(texts)
    return counts, fingerprints, FoundTerms(no_terms.keys, column_counts(counts), pa.nulls(0, pa.binary()), totals)


def _narrowed(numbers: Floats) -> Array:
    """Row by row, in the smallest type that loses nothing: all the batches are held until the shards are complete."""
    for kind in np.int16, np.float32:
        with np.errstate(invalid="ignore", over="ignore"):
            narrow = numbers.astype(kind)
        if np.array_equal(narrow, numbers, equal_nan=kind is np.float32):
            return np.ascontiguousarray(narrow)
    return np.ascontiguousarray(numbers)
