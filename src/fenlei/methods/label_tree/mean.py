"""The mean of several label trees."""

from dataclasses import dataclass

import numpy as np

from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Features, Names, Scores
from fenlei.core.method import Scorer
from fenlei.core.stored import require_valid
from fenlei.kernels.ranking import best


@dataclass(frozen=True, eq=False)
class MeanScorer(Scorer, tag="mean"):
    """Of two scorers that give each row's best candidates. A class that one lacks has that one's lowest score."""

    members: tuple[Scorer, ...]

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return self.members[0].shape

    def scores(self, features: Features) -> Scores:
        parts = [member.scores(features) for member in self.members]
        floors = [part.values.min(axis=1, keepdims=True) for part in parts]
        classes = np.hstack([part.classes for part in parts if part.classes is not None])
        gains = np.hstack([part.values - floor for part, floor in zip(parts, floors, strict=True)])
        order = np.argsort(classes, axis=1)
        classes, gains = np.take_along_axis(classes, order, axis=1), np.take_along_axis(gains, order, axis=1)
        repeats = classes[:, 1:] == classes[:, :-1]
        gains[:, :-1] += np.where(repeats, gains[:, 1:], 0)
        gains[:, 1:][repeats], classes[:, 1:][repeats] = 0, -1
        gains[classes < 0] = -1  # after every class
        columns, gains = best(gains, parts[0].values.shape[1])
        return Scores((gains + sum(floors)) / np.float32(len(parts)), np.take_along_axis(classes, columns, axis=1))

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        return self.members[0].explain(row, label, names)

    def describe(self, names: Names, top: int) -> Description:
        return self.members[0].describe(names, top)

    def check(self) -> None:
        kinds = {(member.tag, member.shape) for member in self.members}
        require_valid(len(self.members) == 2 and kinds == {("svm-tree", self.shape)}, "members")
