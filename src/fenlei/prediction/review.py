"""The rows that a person should look at, as a file that trains again once its labels are filled in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, strings
from fenlei.core.headings import LABEL_NAMES, heading
from fenlei.core.predictions import ACCEPTED, Predictions
from fenlei.core.records import FILE_NAME, Records
from fenlei.core.write_options import Results
from fenlei.model.model import Model


class ReviewQueue(NamedTuple):
    table: Any  # the rows' own cells, as a pyarrow Table
    answers: Predictions


def rows_to_review(results: Results, model: Model) -> Results:
    """The rows that were not accepted as one batch, least sure first, with a blank column for their labels."""
    batches, parts = [], []
    for records, answers in results:
        rows = np.flatnonzero(answers.status != ACCEPTED)
        batches.append(records.take(rows))
        parts.append(answers.take(rows))
    if not batches:
        return []
    answers = Predictions.stack(parts)
    order = np.argsort(answers.confidence, kind="stable")
    records = in_order(batches, order)
    return [(replace(records, table=_with_label_columns(records.table, model.columns.label)), answers.take(order))]


def _with_label_columns(table: Any, label_columns: Sequence[str]) -> Any:
    present = set(map(heading, table.column_names))
    wanted = ["label" if name == FILE_NAME else name for name in label_columns]
    if len(wanted) == 1 and present & set(LABEL_NAMES[:2]):
        return table
    for name in wanted:
        if heading(name) not in present:
            table = table.append_column(name, strings([""] * len(table)))
    return table


def in_order(batches: Sequence[Records], order: Ints) -> Records:
    """Batches as one, with their rows rearranged."""
    tables = [batch.table for batch in batches]
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a column is numbers in one batch and words in another
        texts = [pa.table({name: as_text(part[name]) for name in part.column_names}) for part in tables]
        table = pa.concat_tables(texts, promote_options="permissive")
    named = any(batch.names for batch in batches)
    names = [name for batch in batches for name in batch.names or [""] * len(batch)] if named else None
    return replace(batches[0], table=table, names=names, problems={}).take(order)
