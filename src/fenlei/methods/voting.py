"""What the kNN scorers share: the nearest training rows vote."""

from abc import abstractmethod
from dataclasses import replace

from fenlei.core.arrays import Floats, Ints
from fenlei.core.explanations import Neighbour
from fenlei.core.features import Features, Names, Scores
from fenlei.core.method import Scorer
from fenlei.core.sparse import Sparse
from fenlei.kernels.sparse import product

SHOWN = 5  # neighbours, in an explanation


class VotingScorer(Scorer):
    labels: Sparse
    rows: Ints  # each row's number in the corpus
    k: int

    @property
    def kept_rows(self) -> Ints:
        return self.rows

    @abstractmethod
    def nearest(self, features: Features, k: int) -> tuple[Ints, Floats]:
        """Each query's nearest rows and their cosines or distances, nearest first."""

    @abstractmethod
    def votes(self, nearness: Floats) -> Floats:
        """Of the neighbours that `nearest` gave."""

    @abstractmethod
    def neighbour(self, row: int, nearness: float, names: Names) -> Neighbour: ...

    @abstractmethod
    def similar(self, row: Features, names: Names) -> list[Neighbour]:
        """The few neighbours that an explanation shows."""

    def scores(self, features: Features) -> Scores:
        return self.tally(*self.nearest(features, self.k))

    def tally(self, rows: Ints, nearness: Floats) -> Scores:
        ballots = Sparse.from_even_rows(rows, self.votes(nearness), len(self.labels))
        return Scores(product(ballots, self.labels).dense())

    def _named(self, row: int, names: Names, *, similarity: float) -> Neighbour:
        return Neighbour(
            id=names.ids[self.rows[row]] if names.ids else None,
            title=(names.titles[self.rows[row]] or None) if names.titles else None,
            labels=[names.classes[label] for label in self.labels.row(row)[0]],
            similarity=round(similarity, 4),
        )


class DistanceScorer(VotingScorer):
    """Its nearness is a distance."""

    def neighbour(self, row: int, nearness: float, names: Names) -> Neighbour:
        return replace(self._named(row, names, similarity=1 / (1 + nearness)), distance=float(f"{nearness:.6g}"))

    def similar(self, row: Features, names: Names) -> list[Neighbour]:
        rows, distances = self.nearest(row, min(self.k, SHOWN))
        pairs = zip(rows[0].tolist(), distances[0].tolist(), strict=True)
        return [self.neighbour(neighbour, distance, names) for neighbour, distance in pairs]
