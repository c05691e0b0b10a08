"""The rows that a person should look at, as a file that trains again once its labels are filled in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, strings
from fenlei.core.headings import LABEL_NAMES, heading
from fenlei.core.predictions import ACCEPTED, Predictions
from fenlei.core.records import FILE_NAME, Records
from fenlei.core.write_options import Results


def review_pile(results: Results, label_columns: Sequence[str]) -> Results:
    """The rows that were not accepted as one batch, least sure first, with a blank column for their labels."""
    unsure = ((records, answers, np.flatnonzero(answers.status != ACCEPTED)) for records, answers in results)
    if not (taken := [(records.take(rows), answers.take(rows)) for records, answers, rows in unsure]):
        return []
    batches, parts = zip(*taken, strict=True)
    answers = Predictions.stack(parts)
    order = np.argsort(answers.confidence, kind="stable")
    records = in_order(batches, order)
    present = set(map(heading, records.table.column_names))
    wanted = ["label" if name == FILE_NAME else name for name in label_columns]
    table = records.table
    if len(wanted) > 1 or not present & {heading(wanted[0]), *LABEL_NAMES[:2]}:
        for name in (name for name in wanted if heading(name) not in present):
            table = table.append_column(name, strings([""] * len(table)))
    return [(replace(records, table=table), answers.take(order))]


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
