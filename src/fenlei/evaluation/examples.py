"""How a row is quoted, with what could identify a person masked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Ints
from fenlei.core.cells import as_text, from_numpy
from fenlei.core.json_values import optional_key
from fenlei.core.personal_ids import MASK, masked_id
from fenlei.core.records import Records
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.matching import column

EXCERPT = 210  # bytes, which is about as long a line in any script
MAX_CELLS = 20


@dataclass(frozen=True)
class Example:
    id: str
    text: str  # the start of the row's text, or else its cells
    confidence: float | None = optional_key()  # the probability of the label that was wrongly given
    truth_probability: float | None = optional_key()  # and of the one that was missed


Describe = Callable[[Ints], list[Example]]  # gives the examples for some rows


def examples_at(batches: Iterable[Records], columns: Columns, wanted: Ints) -> list[Example]:
    """For rows that are numbered from 0 through all the batches."""
    positions, first = np.unique(wanted), 0
    found: dict[int, Example] = {}
    for records in batches:
        own = positions[(positions >= first) & (positions < first + len(records))]
        found.update(zip(own.tolist(), examples(records, columns, own - first), strict=True))
        first += len(records)
    return [found[position] for position in wanted.tolist()]


def examples(records: Records, columns: Columns, rows: Ints) -> list[Example]:
    if not len(rows):
        return []
    ids, quote = columns.ids(records), _text_starts if columns.text else _cells
    quoted = zip(rows.tolist(), quote(records, columns, rows), strict=True)
    return [Example(masked_id(str(ids[row])), _shortened(text)) for row, text in quoted]


def _text_starts(records: Records, columns: Columns, rows: Ints) -> list[str]:
    from fenlei.features.text.personal import masked  # it loads Numba, which judging scores does not need

    texts = columns.texts(records)
    spans = zip(texts.offsets[rows].tolist(), texts.offsets[rows + 1].tolist(), strict=True)
    starts = (texts.data[start : min(end, start + 4 * EXCERPT)] for start, end in spans)
    return [masked(start.tobytes().decode(errors="ignore")) for start in starts]


def _cells(records: Records, columns: Columns, rows: Ints) -> list[str]:
    from fenlei.features.tabular.personal import personal_values

    names = (*columns.categories, *columns.numbers)[:MAX_CELLS]
    cells = {}
    for name in names:
        values = [cell or "" for cell in as_text(column(records, name).take(from_numpy(rows))).to_pylist()]
        if name in columns.categories:
            cells[name] = np.where(personal_values(name, values), MASK, np.array(values, object)).tolist()
        else:
            cells[name] = list(map(masked_id, values))  # a long number here is as a rule an amount
    return ["; ".join(f"{name} = {cells[name][at] or '?'}" for name in names) for at in range(len(rows))]


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line.encode()) <= EXCERPT else line.encode()[:EXCERPT].decode(errors="ignore") + "…"
