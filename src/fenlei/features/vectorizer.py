"""From records to counts, as a trained model does it."""

from dataclasses import dataclass
from typing import NamedTuple

from fenlei.core.arrays import Keys
from fenlei.core.features import Features
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.stored import Stored, require_valid
from fenlei.features.schema.columns import Columns
from fenlei.features.tabular.attributes import Attributes, Categories
from fenlei.features.text.vocabulary import Vocabulary


class CountedRecords(NamedTuple):
    features: Features
    fingerprints: Keys
    remarks: dict[int, Message]


@dataclass(frozen=True, eq=False)
class RecordVectorizer(Stored, tag="encoder"):
    columns: Columns
    vocabulary: Vocabulary
    categories: Categories

    def count(self, records: Records, read_options: ReadOptions, keep_texts: bool = False) -> CountedRecords:
        columns = self.columns.given(read_options)
        texts = columns.texts(records)
        terms, fingerprints, totals = self.vocabulary.count_with_totals(texts)
        attributes = Attributes.read(records, columns, read_options)
        codes = self.categories.encode(attributes)
        return CountedRecords(
            Features(
                terms,
                attributes.numbers,
                codes,
                levels=self.categories.levels,
                texts=texts.to_objects() if keep_texts else None,
                term_totals=totals,
            ),
            fingerprints + attributes.fingerprints(),
            self.categories.unseen(attributes, codes, columns.categories),
        )

    def check(self) -> None:
        require_valid(len(self.categories.values) == len(self.columns.categories), "categories")
