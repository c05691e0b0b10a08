"""Rocchio's cosines, and kNN's neighbours and votes."""

from dataclasses import dataclass

import numpy as np

from fenlei.analysis.working.classes import ByClass, ShownClasses
from fenlei.core.arrays import ratio
from fenlei.core.explanations import Neighbour
from fenlei.core.features import Features, Names
from fenlei.core.json_values import inlined
from fenlei.methods.sparse_linear import TermScorer
from fenlei.methods.voting import VotingScorer


@dataclass(frozen=True)
class Component:
    """Of the row's vector and of each prototype, all at length 1."""

    feature: str
    row: float
    prototypes: ByClass


@dataclass(frozen=True)
class RocchioWorking:
    components: list[Component]  # those where the row is not 0
    cosines: ByClass


@dataclass(frozen=True, kw_only=True)
class Voter:
    neighbour: Neighbour = inlined()
    vote: float


@dataclass(frozen=True)
class KnnWorking:
    neighbours: list[Voter]
    votes: ByClass


def rocchio_working(scorer: TermScorer, row: Features, names: Names) -> RocchioWorking:
    (columns, values), cosines = row.terms.row(0), scorer.scores(row).values[0]
    shown, unit = ShownClasses.best(cosines, names), ratio(values, np.asarray(np.linalg.norm(values)))
    entries = zip(columns.tolist(), unit.tolist(), scorer.weights(columns), strict=True)
    components = [Component(names.terms[column], value, shown.of(weights)) for column, value, weights in entries]
    return RocchioWorking(components, shown.of(cosines))


def knn_working(scorer: VotingScorer, row: Features, names: Names) -> KnnWorking:
    rows, nearness = scorer.nearest(row, scorer.k)
    votes = scorer.votes(nearness)[0] * scorer.labels.take(rows[0]).dense().max(axis=1)  # times each row's weight
    voters = [
        Voter(neighbour=scorer.neighbour(neighbour, near, names), vote=vote)
        for neighbour, near, vote in zip(rows[0].tolist(), nearness[0].tolist(), votes.tolist(), strict=True)
    ]
    totals = scorer.scores(row).values[0]
    return KnnWorking(voters, ShownClasses.best(totals, names).of(totals))
