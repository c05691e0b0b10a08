"""The classes that a row's working shows."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.core.features import Names

MAX_CLASSES = 10
ByClass = dict[str, float]


@dataclass(frozen=True)
class ShownClasses:
    codes: dict[str, int]

    @classmethod
    def best(cls, scores: Floats, names: Names) -> "ShownClasses":
        best_codes = np.sort(np.argsort(-scores, kind="stable")[:MAX_CLASSES])
        return cls({names.classes[code]: code for code in best_codes.tolist()})

    def of(self, values: Floats) -> ByClass:
        return {name: float(values[code]) for name, code in self.codes.items()}
