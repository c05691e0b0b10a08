"""Bayes' priors, and the factor that each term or attribute multiplies them by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, softmax

from fenlei.analysis.working.classes import ByClass, ShownClasses
from fenlei.core.arrays import Floats
from fenlei.core.features import Features, Names
from fenlei.core.messages import Message
from fenlei.kernels.columns import LARGEST
from fenlei.methods.bayes import BayesScorer
from fenlei.methods.likelihoods import Likelihoods
from fenlei.methods.sparse_linear import TermScorer

MAX_ABSENT = 30  # more terms than this that a text lacks make one factor


@dataclass(frozen=True)
class Factor:
    feature: Message | str
    power: float  # how many times it counts
    values: ByClass


@dataclass(frozen=True, kw_only=True)
class BayesWorking:
    priors: ByClass | None  # the complement kind has none
    factors: list[Factor]
    products: dict[str, float | None]  # None where a float cannot hold it
    log_products: ByClass
    posteriors: ByClass


class _LogFactor(NamedTuple):
    feature: Message | str
    logs: Floats
    power: float = 1


def bayes_working(scorer: BayesScorer | TermScorer, row: Features, names: Names, *, kind: str) -> BayesWorking:
    terms, likelihoods = (scorer.terms, scorer.likelihoods) if isinstance(scorer, BayesScorer) else (scorer, None)
    kind = kind if terms.shape[0] else "multinomial"
    log_priors, factors = (_of_presence if kind == "bernoulli" else _of_counts)(terms, row, names)
    if likelihoods:
        factors += _of_attributes(likelihoods, row, names)
    logs = log_priors + sum(factor.power * factor.logs for factor in factors)
    shown = ShownClasses.best(logs, names)
    return BayesWorking(
        priors=None if kind == "complement" else shown.of(np.exp(log_priors)),
        factors=[Factor(feature, power, shown.of(np.exp(own))) for feature, own, power in factors],
        products={name: _product(log) for name, log in shown.of(logs).items()},
        log_products=shown.of(logs),
        posteriors=shown.of(softmax(logs)),
    )


def _product(log: float) -> float | None:
    return float(np.exp(log)) if abs(log) < -np.log(np.finfo(float).tiny) else None


def _of_counts(scorer: TermScorer, row: Features, names: Names) -> tuple[Floats, list[_LogFactor]]:
    columns, counts = row.terms.row(0)
    entries = zip(columns.tolist(), scorer.weights(columns).astype(float), counts.tolist(), strict=True)
    return scorer.bias.astype(float), [_LogFactor(names.terms[column], logs, count) for column, logs, count in entries]


def _of_presence(scorer: TermScorer, row: Features, names: Names) -> tuple[Floats, list[_LogFactor]]:
    """A term's weight is the log-odds of its presence, and the bias is the score of a text that lacks them all."""
    odds, present = scorer.weights().astype(float), row.terms.row(0)[0]
    lacking, absent = log_expit(-odds), np.setdiff1d(np.arange(len(odds)), present)
    factors = [_LogFactor(names.terms[column], log_expit(odds[column])) for column in present.tolist()]
    if len(absent) > MAX_ABSENT:
        others = Message("none of the other {terms:,} terms", terms=len(absent))
        factors.append(_LogFactor(others, lacking[absent].sum(axis=0)))
    else:
        factors += [
            _LogFactor(Message("no {term}", term=names.terms[column]), lacking[column]) for column in absent.tolist()
        ]
    return scorer.bias - lacking.sum(axis=0), factors


def _of_attributes(likelihoods: Likelihoods, row: Features, names: Names) -> Iterator[_LogFactor]:
    """A number's factor is the density of a normal curve. A value that is missing or new has no factor."""
    for at, (name, value) in enumerate(zip(names.numbers, row.numbers[0], strict=True)):
        means, variances = likelihoods.means[at], likelihoods.variances[at]
        if np.isnan(value):
            continue
        if likelihoods.is_flag[at]:
            yield _LogFactor(f"{name} = {value:g}", np.log(means if value > 0.5 else 1 - means))
        else:
            distances = np.clip(value, -LARGEST, LARGEST) - means  # as in scoring, so that no square overflows
            log_densities = -(distances**2 / variances + np.log(2 * np.pi * variances)) / 2
            yield _LogFactor(f"{name} = {value:g}", log_densities)
    tables = zip(names.categories, names.values, row.categories[0], likelihoods.tables, strict=True)
    for name, values, code, table in tables:
        if code >= 0:
            yield _LogFactor(f"{name} = {values[code]}", table[code])
