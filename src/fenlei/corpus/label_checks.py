"""The part of the schema that needs every row: how labels are written, and whether names of files are classes."""

from fenlei.core.notes.places import IN_COLUMN
from fenlei.core.options import ReadOptions
from fenlei.corpus import class_name_rows
from fenlei.corpus.row_index import RowIndex
from fenlei.features.label_cells import cell_counts
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.file_names import check_file_classes, check_folder_classes
from fenlei.features.schema.label_format import infer_labelling
from fenlei.features.schema.spelling import ask_about_minus_one
from fenlei.taxonomy.taxonomy import Taxonomy


def settle_labelling(
    row_index: RowIndex, columns: Columns, *, read_options: ReadOptions, taxonomy: Taxonomy | None
) -> Labelling:
    """Its notes go to the row index, where the cells that stand for no label become blanks."""
    if not read_options.label:
        _check_names(row_index)
    counts = cell_counts(row_index.codes[~row_index.named], row_index.cells)
    where = IN_COLUMN(source=row_index.batches[0].origin.source, column=columns.label[0])
    ask_about_minus_one(counts, read_options.missing_label, where)
    labelling, notes = infer_labelling(counts, read_options, column=columns.label[0], where=where, taxonomy=taxonomy)
    row_index.notes += notes
    row_index.cells = ["" if labelling.is_missing(cell) else cell for cell in row_index.cells]
    return labelling


def _check_names(row_index: RowIndex) -> None:
    own = [
        batch
        for batch, first in zip(row_index.batches, row_index.firsts, strict=False)
        if len(batch.sizes)
        and not row_index.held[first]
        and not (batch.review or batch.origin.unlabelled)
        and batch.origin.source != class_name_rows.SOURCE
    ]
    if names := dict.fromkeys(batch.origin.file_class for batch in own if batch.origin.file_class):
        labels = {cell for batch in own if not batch.origin.file_class for cell in batch.label_cells}
        check_file_classes(names, labels)
    if documents := [batch for batch in own if batch.origin.names]:
        folders = {cell for batch in documents for cell in batch.label_cells if isinstance(cell, str)}
        check_folder_classes(folders, documents[0].origin.source)
