"""What is to be classified, and how."""

from dataclasses import dataclass

from fenlei.core.options import ReadOptions
from fenlei.core.predictions import Predictions
from fenlei.core.records import Records
from fenlei.formats import Data
from fenlei.model.model import Model


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionJob:
    model: Model
    data: Data
    read_options: ReadOptions
    top: int = 3
    explain: bool = False

    def classify(self, records: Records) -> tuple[Records, Predictions]:
        answers, _ = self.model.classify(records, self.read_options, top=self.top, explain=self.explain)
        return records, answers
