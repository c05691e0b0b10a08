"""One batch of records, counted. Its text is not kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fenlei.core.arrays import Array, Ints, Keys
from fenlei.core.cells import as_text
from fenlei.core.options import ReadOptions
from fenlei.core.records import FILE_NAME, Records
from fenlei.core.sparse import Sparse
from fenlei.corpus import class_name_rows
from fenlei.features.labels import Cell, label_cells
from fenlei.features.schema.columns import Columns, column
from fenlei.features.tabular.attributes import Attributes
from fenlei.features.text.vocabulary import FoundTerms, discover
from fenlei.kernels.sparse import min_hashes
from fenlei.kernels.terms import LEVELS


@dataclass(frozen=True, eq=False)
class Sheet:
    """The little about each row of a batch that is brought together in one place."""

    origin: Records  # without its table
    corrected: bool
    sizes: Ints
    fingerprints: Keys
    sketches: Array
    label_codes: Ints
    label_cells: list[Cell]
    ids: list[str] | None
    kept: list[list[str]]  # the cells of further columns that were asked for
    categories: tuple[list[list[str]], list[bool]]


@dataclass(frozen=True, eq=False)
class Counted:
    terms: Sparse
    keys: Keys  # of the batch's own columns
    attributes: Attributes


def count_part(
    part: Iterable[Records], columns: Columns, read_options: ReadOptions, keep: Sequence[str]
) -> tuple[list[Counted], list[tuple[FoundTerms, Sheet]]]:
    """What stays where it was counted, and what is brought together."""
    batches = [_count(records, columns, read_options, keep) for records in part]
    return [counted for counted, _, _ in batches], [(found, sheet) for _, found, sheet in batches]


def _count(
    records: Records, columns: Columns, read_options: ReadOptions, keep: Sequence[str]
) -> tuple[Counted, FoundTerms, Sheet]:
    if records.source == class_name_rows.SOURCE:
        columns, keep = Columns(("text",), ("label",)), ()
    if columns.label != (FILE_NAME,):  # beside labelled files, one with no labels is a slip and not a class
        records = replace(records, file_class=None)
    codes, cells = label_cells(records, columns)
    terms, fingerprints, found = discover(columns.texts(records))
    wording = replace(terms, ends=np.maximum(terms.starts, terms.ends - LEVELS))  # equal lengths make no near copies
    attributes = Attributes.read(records, columns, read_options.decimal)
    sheet = Sheet(
        replace(records, table=None, original=None),
        records.corrected,
        terms.lengths,
        fingerprints + attributes.fingerprints(),
        min_hashes(wording, found.keys)[:, : None if columns.text else 0],
        codes,
        cells,
        columns.own_ids(records),
        [[(cell or "").strip() for cell in as_text(column(records, name)).to_pylist()] for name in keep],
        (attributes.values, attributes.declared),
    )
    return Counted(terms, found.keys, attributes), found, sheet
