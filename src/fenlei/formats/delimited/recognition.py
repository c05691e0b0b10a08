"""Text files whose content shows a format that says for itself what its columns are."""

from collections.abc import Iterator

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats import annotation_tools
from fenlei.formats.delimited import annif, citations, fasttext, first_word, orange
from fenlei.formats.delimited.dialect import Dialect
from fenlei.formats.delimited.known_table import KnownTable, column_names, headed
from fenlei.formats.delimited.text_file import TextFile
from fenlei.formats.layout import MAX_COLUMNS, Rows, Sniffer


def known_records(file: TextFile, suffix: str, sniffer: Sniffer) -> Iterator[Records] | None:
    """The file's records, if it has a format that is no table."""
    if file.separator == first_word.SEPARATOR:
        return first_word.read(file)
    if file.separator or suffix == ".csv":
        return None
    if style := citations.style_of(file):
        return citations.read(file, style)
    require(
        suffix not in citations.SUFFIXES,
        Message(
            "{source} holds no tagged records with a title or an abstract. Export it again, as RIS for example.",
            source=file.source,
        ),
    )
    if fasttext.fits(file):
        return fasttext.read(file)
    return first_word.read(file) if sniffer.starts_with_labels(first_word.first_lines(file)) else None


def known_table(rows: Rows, dialect: Dialect, read_options: ReadOptions) -> KnownTable | None:
    """From a table's first rows."""
    if not rows or len(rows[0]) > MAX_COLUMNS:
        return None
    if read_options.header is not False and (table := _by_header(rows)):
        return table
    if dialect.separator == "\t" and not read_options.header:
        return annif.tsv_file(rows, columns_named=any(map(str.isdecimal, (*read_options.text, *read_options.label))))
    return None


def _by_header(rows: Rows) -> KnownTable | None:
    header = rows[0]
    names = column_names(header)
    if annotation_tools.is_label_studio(names):
        return KnownTable(headed(header, {}), annotation_tools.from_label_studio)
    if annotation_tools.is_doccano(names):
        return KnownTable(headed(header, {}), annotation_tools.from_doccano_csv)
    if names[0] == "PT" and {"TI", "AB", "UT"} <= set(names):  # Web of Science's table, whose ID holds keywords
        return KnownTable(headed(header, {"TI": "text", "AB": "text", "DE": "text", "UT": "id"}))
    return annif.csv_corpus(rows) or orange.table(rows)
