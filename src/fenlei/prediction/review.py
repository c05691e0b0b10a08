"""The rows that a person should look at, as a file that trains again once its labels are filled in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Ints, Keys, scramble
from fenlei.core.cells import as_text, distinct, strings
from fenlei.core.headings import GENERIC_LABEL_NAMES, heading, unique
from fenlei.core.predictions import ACCEPTED, Predictions
from fenlei.core.records import DOUBTFUL, FILE_NAME, RANDOM, SAMPLING, UNCERTAIN, Records
from fenlei.core.write_options import Results
from fenlei.model.model import Model

MAX_RANDOM_ROWS = 2000


class ReviewQueue(NamedTuple):
    table: Any  # the rows' own cells, as a pyarrow Table
    answers: Predictions


def rows_to_review(results: Results, model: Model) -> Results:
    """One batch with a blank column for labels: the rows that were not accepted, and a random sample of all.

    The two alternate, so that however many are labelled from the top, half of them stand for the whole.
    """
    seed = int(model.seen.sum()) % 2**32  # the next model draws other rows
    batches, parts, keys = [], [], []
    drawn, position = np.empty(0, np.uint64), 0  # the lowest keys so far
    for records, answers in results:
        own = scramble(np.arange(position, position + len(answers)), seed)
        drawn, position = np.sort(np.append(drawn, own))[:MAX_RANDOM_ROWS], position + len(answers)
        rows = np.flatnonzero((answers.status != ACCEPTED) | (own <= drawn.max(initial=0)))
        batches.append(records.take(rows))
        parts.append(answers.take(rows))
        keys.append(own[rows])
    if not batches:
        return []
    answers = Predictions.stack(parts)
    order, reasons = _review_order(answers, np.concatenate(keys))
    records = in_order(batches, order)
    table = _with_label_columns(records.table, model.columns.label)
    table = with_sampling(table, reasons)
    return [(replace(records, table=table), answers.take(order))]


def _review_order(answers: Predictions, keys: Keys) -> tuple[Ints, list[str]]:
    """The rows to list, and why each is there. Labels gain most coverage on rows that were nearly accepted."""
    unsure = np.flatnonzero(answers.status != ACCEPTED)
    random = np.argsort(keys)[: min(len(unsure) // 2, MAX_RANDOM_ROWS)]
    unsure = np.setdiff1d(unsure, random)
    unsure = unsure[np.argsort(-answers.confidence[unsure], kind="stable")]
    places = np.arange(1, len(random) + 1)  # after each of the first unsure rows
    draws = [f"{RANDOM} {number}" for number in places.tolist()]
    return np.insert(unsure, places, random), np.insert(np.full(len(unsure), UNCERTAIN, object), places, draws).tolist()


def with_sampling(table: Any, reasons: list[str]) -> Any:
    """With the column that says why each row is there, in place of any from an earlier round."""
    names = table.column_names
    earlier = {cell.partition(" ")[0] for cell in distinct(table[SAMPLING])[1]} if SAMPLING in names else None
    if earlier is not None and earlier <= {"", RANDOM, UNCERTAIN, DOUBTFUL}:
        return table.set_column(names.index(SAMPLING), SAMPLING, strings(reasons))
    return table.append_column(unique([SAMPLING], names)[0], strings(reasons))


def _with_label_columns(table: Any, label_columns: Sequence[str]) -> Any:
    present = set(map(heading, table.column_names))
    wanted = ["label" if name == FILE_NAME else name for name in label_columns]
    if len(wanted) == 1 and present & set(GENERIC_LABEL_NAMES):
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
