"""How new rows differ from those that a model was validated on, with no labels needed."""

from collections import Counter
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from fenlei.core.cells import from_numpy
from fenlei.core.errors import InputError, require
from fenlei.core.json_values import Json, to_json
from fenlei.core.keywords import RunKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.records import Records
from fenlei.decision.drift import AnswerStatistics, Drift, find_drift
from fenlei.features.tabular.attributes import UNKNOWN, Attributes
from fenlei.features.text.personal import masked
from fenlei.features.text.vocabulary import discover
from fenlei.formats import Data, paths_in
from fenlei.kernels.terms import KIND_MASK, PAIR, UNIT
from fenlei.model.batches import map_batches
from fenlei.model.model import Model

TERMS_SHOWN = 30
MIN_TERM_ROWS = 3  # a rarer term is no trend, and may be somebody's name
COUNTED_TERMS = 20_000  # the commonest so far, so that memory stays flat


@dataclass(frozen=True)
class NewTerm:
    term: str  # or a category's value, as in `city = Wuhan`
    rows: int


@dataclass(frozen=True)
class DriftResult(Drift):
    new_terms: list[NewTerm]
    target_precision: float | None
    data: list[str]


@lists_keywords
def drift(model: Model, data: Data, **options: Unpack[RunKeywords]) -> Json:
    """Compare rows with those that a model was validated on, and give what `fenlei drift --json` prints.

    Args:
        model: From `train` or `load`.
        data: Files, folders, a data frame, or a list of texts or of records. They need no labels.
        **options: How to read the data and where to run, as for `train`.

    >>> model = fenlei.train("complaints.csv")
    >>> fenlei.drift(model, "complaints-test.csv")["drifted"]
    False
    >>> result = fenlei.drift(model, "books.csv", text="title")
    >>> result["drifted"], result["unfamiliar"] > 0.5
    (True, True)
    """
    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    if model.baseline is None:
        raise InputError(
            Message(
                "This model has no validation figures to compare with: it had too few rows, or an earlier fenlei saved "
                "it. Train it again, on 30 rows or more."
            )
        )

    def of_batch(records: Records) -> tuple[AnswerStatistics, Counter[str]]:
        answers, _ = model.classify(records, read_options, top=1)
        new = _new_terms(model, records, read_options)
        new.update(_new_values(model, records, read_options))
        return AnswerStatistics.of_answers(answers), new

    statistics, terms = AnswerStatistics(), Counter[str]()
    expected = model.schema.expected(read_options)
    for own, new in map_batches(of_batch, data, read_options=read_options, expected=expected, run_options=run_options):
        statistics += own
        terms.update(new)
        if len(terms) > COUNTED_TERMS:
            terms = Counter(dict(terms.most_common(COUNTED_TERMS)))
    require(statistics.rows, Message("There is no row to compare: the data is empty, or all its texts are blank."))
    trends = [NewTerm(term, rows) for term, rows in terms.items() if rows >= MIN_TERM_ROWS]
    result = DriftResult(
        **vars(find_drift(model.baseline, statistics)),
        new_terms=sorted(trends, key=lambda trend: (-trend.rows, trend.term))[:TERMS_SHOWN],
        target_precision=model.training.decision.precision,
        data=[str(path) for path in paths_in(data)],
    )
    return to_json(result)


def _new_terms(model: Model, records: Records, read_options: ReadOptions) -> Counter[str]:
    """In how many rows each word, character or pair of them stands that the model does not know."""
    plain = model.vectorizer.vocabulary.plain
    _, _, found = discover(model.columns.given(read_options).texts(records), plain=plain)
    kinds = (
        [UNIT] if plain or model.training.select else [UNIT, PAIR]
    )  # a model forgets the pairs that it did not select
    is_new = np.isin(found.keys & np.uint64(KIND_MASK), kinds) & (model.vectorizer.vocabulary.find(found.keys) < 0)
    new = np.flatnonzero(is_new)
    new = new[np.argsort(-found.documents[new], kind="stable")[:COUNTED_TERMS]]
    spellings = (line.decode("utf-8", "replace").strip() for line in found.spellings.take(from_numpy(new)).to_pylist())
    return Counter(dict(zip(spellings, found.documents[new].tolist(), strict=True)))


def _new_values(model: Model, records: Records, read_options: ReadOptions) -> Counter[str]:
    """In how many rows each value of a category stands that training never saw."""
    columns, found = model.columns.given(read_options), Counter[str]()
    if not columns.categories:
        return found
    attributes = Attributes.read(records, columns, read_options)
    unseen = (model.vectorizer.categories.encode(attributes) < 0) & (attributes.codes >= 0)
    for at, (name, values) in enumerate(zip(columns.categories, attributes.values, strict=True)):
        for code, rows in Counter(attributes.codes[unseen[:, at], at].tolist()).most_common(COUNTED_TERMS):
            if values[code] not in UNKNOWN:
                found[f"{name} = {masked(values[code])}"] += rows
    return found
