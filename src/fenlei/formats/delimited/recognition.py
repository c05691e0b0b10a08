"""Text files whose content shows a format that says for itself what its columns are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.delimited import annif, fasttext
from fenlei.formats.delimited.dialect import Dialect
from fenlei.formats.delimited.rows import TextFile
from fenlei.formats.layout import Layout, Rows


@dataclass(frozen=True)
class KnownTable:
    layout: Layout
    convert: Callable[[Records], Records]  # undoes the format's way of writing its cells


def known_records(file: TextFile, suffix: str) -> Iterator[Records] | None:
    """The file's records, if it has a format that is no table."""
    if not file.separator and suffix != ".csv" and fasttext.fits(file.sample, file.newline):
        return fasttext.read(file.blocks, file.source, file.newline)
    return None


def known_table(rows: Rows, dialect: Dialect, read_options: ReadOptions) -> KnownTable | None:
    """From a table's first rows."""
    if dialect.separator == "\t" and not read_options.header and (layout := annif.layout(rows)):
        return KnownTable(layout, annif.without_brackets)
    return None
