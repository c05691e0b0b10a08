"""Rows, counted once. Nothing here depends on their labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Ints, Keys
from fenlei.core.features import Features
from fenlei.core.messages import Message
from fenlei.core.protocols import Shards
from fenlei.corpus.row_index import RowIndex
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.metrics.folds import copy_groups


@dataclass(frozen=True, eq=False)
class Counts:
    """The rows are in order of fingerprint, so nothing learned from them depends on the order of the input."""

    vectorizer: RecordVectorizer
    shards: Shards[Features]  # the rows, and after them those made of a scheme's names
    spans: list[slice]  # the rows of each shard
    fingerprints: Keys
    min_df: int  # in how many rows a term must be
    positions: Ints  # each row's place in the input, from 0
    name_ids: list[str]  # of the rows made of a scheme's names
    row_index: RowIndex

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def groups(self) -> Keys:
        """Rows with the same key must share a fold. Equal table rows are not copies: different people can agree."""
        if not self.vectorizer.columns.text:
            return np.arange(len(self), dtype=np.uint64)
        return copy_groups(self.fingerprints, self.row_index.sketches[self.positions])

    @cached_property
    def ids(self) -> list[str]:
        return [self.row_index.ids[position] for position in self.positions.tolist()] + self.name_ids

    @cached_property
    def entries(self) -> int:
        return self.shards.sum(lambda features: features.terms.entries + len(features) * features.attributes)

    def term_totals(self, rows: Ints) -> Ints:
        """Some rows x kinds: how many terms each has, with those that the vocabulary dropped."""
        return np.concatenate([batch.term_totals for batch in self.row_index.batches])[self.positions[rows]]

    def kept(self, number: int) -> list[str]:
        """The cells of the `number`-th column that `read_corpus` was asked to keep."""
        cells = self.row_index.kept(number)
        return [cells[position] for position in self.positions.tolist()]

    def place(self, row: int) -> Message:
        return self.row_index.place(int(self.positions[row]))
