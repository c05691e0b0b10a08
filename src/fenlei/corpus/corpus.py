"""Counted rows and their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.core.features import Examples, Features
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.core.summaries import ReadSummary
from fenlei.corpus.counts import Counts
from fenlei.corpus.described_classes import with_class_names
from fenlei.features.label_matrix import Labels
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns


@dataclass(frozen=True, eq=False)
class Corpus:
    counts: Counts
    labels: Labels
    name_labels: Labels  # of the rows made of a scheme's names, which follow the others in the shards and always train
    held: Bools  # the rows of a validation or test set
    representative: Bools  # the rows that stand for all the data: not those that were labelled for being hard
    weights: Floats | None
    summary: ReadSummary

    def __len__(self) -> int:
        return len(self.held)

    @property
    def columns(self) -> Columns:
        return self.counts.vectorizer.columns

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels.classes

    @property
    def labelling(self) -> Labelling:
        return self.labels.labelling

    @property
    def training_rows(self) -> Bools:
        return self.labels.known & ~self.held

    @property
    def unlabelled_rows(self) -> Bools:
        return ~self.labels.known & ~self.held

    @cached_property
    def shards(self) -> Shards[Examples]:
        """The counts with their labels beside them."""
        labels = Sparse.stack([self.labels.without_unseen(), self.name_labels.without_unseen()])
        spans = self.counts.spans
        weights = None if self.weights is None else np.append(self.weights, np.ones(len(self.name_labels.known)))
        return self.counts.shards.view(
            _examples,
            [labels.take(span).packed() for span in spans],
            [None if weights is None else weights[span] for span in spans],
            spans,
        )

    def with_class_names(self, descriptions: Mapping[str, str]) -> "Corpus":
        """With a row for each label's name or keywords, in place of any earlier ones."""
        return with_class_names(self, descriptions)

    def with_labels(self, by_row: Sequence[tuple[str, ...] | None]) -> "Corpus":
        """The same counts with other labels. None marks a row as unlabelled."""
        names = [self.name_labels.of_row(row) for row in range(len(self.name_labels.known))]
        numbering: dict[tuple[str, ...], int] = {}
        codes = [-1 if row is None else numbering.setdefault(row, len(numbering)) for row in [*by_row, *names]]
        held = np.pad(self.held, (0, len(names)))
        both = Labels.of(self.labelling, list(numbering), np.array(codes), held=held)
        return replace(self, labels=both.take(slice(len(self))), name_labels=both.take(slice(len(self), None)))


def _examples(features: Features, labels: Sparse, weights: Floats | None, span: slice) -> Examples:
    return Examples(features, labels, np.arange(span.start, span.stop), weights=weights)
