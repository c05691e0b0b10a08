"""From records to counts, as a trained model does it."""

from dataclasses import dataclass
from typing import NamedTuple

from fenlei.core.arrays import Keys
from fenlei.core.errors import require
from fenlei.core.features import Features
from fenlei.core.options import Reading
from fenlei.core.records import Records
from fenlei.core.stored import Stored
from fenlei.features.attributes import Attributes, Categories
from fenlei.features.columns import Columns
from fenlei.features.vocabulary import Vocabulary


class Encoded(NamedTuple):
    features: Features
    fingerprints: Keys
    remarks: dict[int, str]


@dataclass(frozen=True, eq=False)
class Encoder(Stored, tag="encoder"):
    columns: Columns
    vocabulary: Vocabulary
    categories: Categories

    def encode(self, records: Records, reading: Reading) -> Encoded:
        columns = self.columns.given(reading)
        terms, fingerprints = self.vocabulary.count(columns.texts(records))
        attributes = Attributes.read(records, columns, reading.decimal)
        codes = self.categories.encode(attributes)
        return Encoded(
            Features(terms, attributes.numbers, codes, self.categories.levels),
            fingerprints + attributes.fingerprints(),
            self.categories.unseen(attributes, codes, columns.categories),
        )

    def check(self) -> None:
        require(len(self.categories.values) == len(self.columns.categories), "categories and columns differ in number")
