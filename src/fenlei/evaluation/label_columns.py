"""Reading a table's columns of true and predicted labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_COLUMN
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import parallel_map
from fenlei.evaluation.ground_truth import LeftOut, read_labels
from fenlei.evaluation.number_columns import NumberColumns
from fenlei.features.label_cells import Cell, cell_counts, label_cells
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.label_format import infer_labelling
from fenlei.features.schema.matching import column
from fenlei.features.schema.spelling import ask_about_minus_one
from fenlei.metrics.outcomes import Outcomes, outcomes_type


class LabelColumns(NamedTuple):
    """The outcomes are those of the rows that have a truth."""

    truth: Outcomes  # against itself
    predicted: dict[str, Outcomes]
    labelled: Bools
    left_out: LeftOut
    labelling: Labelling
    notes: list[Message]

    @property
    def classes(self) -> list[str]:
        used = np.unique(np.concatenate([own.answers.indices for own in (self.truth, *self.predicted.values())]))
        return sorted(self.truth.names[code] for code in used.tolist())

    def restricted_to(self, numbers: NumberColumns) -> "LabelColumns":
        """With the outcomes of the rows that were kept, and their weights."""

        def restricted(outcomes: Outcomes) -> Outcomes:
            kept = outcomes if numbers.kept.all() else outcomes.take(numbers.kept)
            return replace(kept, weights=numbers.weights)

        return self._replace(
            truth=restricted(self.truth),
            predicted={name: restricted(outcomes) for name, outcomes in self.predicted.items()},
            left_out=self.left_out + numbers.left_out,
        )


def read_label_columns(
    batches: list[Records], *, truth: str, predicted: Sequence[str], read_options: ReadOptions
) -> LabelColumns:
    """All the columns are read by the same rules, and their labels share one numbering."""
    options = [(truth, "--truth"), *((name, "--predicted") for name in predicted)]
    cells = [parallel_map(partial(_cells, name=name, option=option), batches) for name, option in options]
    counts = [sum((cell_counts(codes, found) for codes, found in own), Counter[Cell]()) for own in cells]
    where = IN_COLUMN(source=batches[0].source, column=truth)
    ask_about_minus_one(counts[0], read_options.missing_label, where)
    labelling, notes = infer_labelling(reduce(add, counts), read_options, column=truth, where=where)
    numbering: dict[str, int] = {}
    parsed = [
        [
            read_labels(records, codes, found, labelling=labelling, numbering=numbering)
            for records, (codes, found) in zip(batches, own, strict=True)
        ]
        for own in cells
    ]
    labelled = np.concatenate([mask for _, mask, _ in parsed[0]])
    matrices = [Sparse.stack(parallel_map(Sparse.packed, [labels for labels, _, _ in own])) for own in parsed]
    if not labelled.all():
        matrices = [matrix.take(labelled) for matrix in matrices]
    kind = outcomes_type(labelling.multilabel)
    truths, *answers = (kind.of(list(numbering), matrices[0], matrix) for matrix in matrices)
    return LabelColumns(
        truth=truths,
        predicted=dict(zip(predicted, answers, strict=True)),
        labelled=labelled,
        left_out=reduce(add, (left_out for _, _, left_out in parsed[0])),
        labelling=labelling,
        notes=notes,
    )


def _cells(records: Records, name: str, option: str) -> tuple[Ints, list[Cell]]:
    column(records, name, option)  # a misspelt name must not fall back on a column that is called `label`
    return label_cells(records, Columns(label=(name,)))
