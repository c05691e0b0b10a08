"""The contracts between training and the methods that work on embeddings. Their rows have length 1."""

from abc import ABC, abstractmethod
from typing import ClassVar

from fenlei.core.arrays import Floats
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored


class DenseScorer(Stored, ABC):
    """It holds no single row's embedding, from which much of the row's text could be recovered."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """The columns that it takes, and the classes that it scores."""

    @abstractmethod
    def scores(self, rows: Floats) -> Floats:
        """Rows x classes. Given 64 bits, it rounds too finely for a row's scores to depend on the other rows."""


class DenseMethod(ABC):
    default_logit_scale: ClassVar[float]  # turns scores into log-odds when there are too few rows to learn that

    @abstractmethod
    def train(self, rows: Floats, labels: Sparse, row_weights: Floats) -> DenseScorer: ...
