"""One batch of records, counted. Its text is not kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fenlei.core.arrays import Array, Ints, Keys
from fenlei.core.cells import as_text
from fenlei.core.options import Reading
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.corpus import naming
from fenlei.features.attributes import Attributes
from fenlei.features.columns import Columns, column
from fenlei.features.labels import Cell, label_cells
from fenlei.features.vocabulary import FoundTerms, discover
from fenlei.kernels.sparse import min_hashes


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
    found: FoundTerms
    attributes: Attributes
    sheet: Sheet


def count_part(part: Iterable[Records], columns: Columns, reading: Reading, keep: Sequence[str]) -> list[Counted]:
    return [_count(records, columns, reading, keep) for records in part]


def _count(records: Records, columns: Columns, reading: Reading, keep: Sequence[str]) -> Counted:
    if records.source == naming.SOURCE:
        columns, keep = Columns(("text",), ("label",)), ()
    codes, cells = label_cells(records, columns)
    terms, fingerprints, found = discover(columns.texts(records))
    attributes = Attributes.read(records, columns, reading.decimal)
    sheet = Sheet(
        replace(records, table=None, original=None),
        records.corrected,
        terms.lengths,
        fingerprints + attributes.fingerprints(),
        min_hashes(terms, found.keys)[:, : None if columns.text else 0],
        codes,
        cells,
        columns.own_ids(records),
        [[(cell or "").strip() for cell in as_text(column(records, name)).to_pylist()] for name in keep],
        (attributes.values, attributes.declared),
    )
    return Counted(terms, found, attributes, sheet)
