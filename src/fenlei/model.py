"""A trained classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, Keys
from fenlei.core.cells import Texts
from fenlei.core.errors import require
from fenlei.core.features import Features, Names
from fenlei.core.options import Reading
from fenlei.core.predictions import Predictions
from fenlei.core.protocols import Scorer
from fenlei.core.records import Records
from fenlei.core.stored import Stored, check_array, check_range
from fenlei.decision.rule import Decision
from fenlei.decision.thresholds import NEVER
from fenlei.engine.threads import slices, stream
from fenlei.features.encoder import Encoder
from fenlei.features.labels import Labelling
from fenlei.features.weighting import Weighting
from fenlei.formats import Data, read
from fenlei.methods.scoring import score
from fenlei.store import container
from fenlei.store.atomic import AnyPath

FEW_CHARACTERS = 100_000  # fewer are classified on the spot, without batches or threads
CELLS = 2_000_000  # of rows x classes, in memory at once


@dataclass(frozen=True, eq=False, repr=False)
class Model(Stored, tag="model"):
    encoder: Encoder
    labelling: Labelling
    weighting: Weighting
    scorer: Scorer
    decision: Decision
    ids: tuple[str, ...]  # of the training rows, if the scorer names them
    seen: Keys  # the training rows' fingerprints, sorted
    training: dict[str, Any]
    reading: dict[str, Any] = field(default_factory=dict)  # names the user's files, so it is not saved

    @property
    def classes(self) -> tuple[str, ...]:
        return self.decision.classes

    @property
    def summary(self) -> dict[str, Any]:
        """The settings and the validation score and, until the model is saved and loaded, what was read."""
        return self.training | self.reading

    def __repr__(self) -> str:
        return f"<fenlei model: {self.training['method']}, {len(self.classes)} classes>"

    def save(self, path: AnyPath) -> None:
        container.write(self, path)

    def predict(self, data: Data, top: int = 3, explain: bool = False, **options: Any) -> Predictions:
        """Classify a list of texts or of records, a data frame, or files. A lone string is a path.

        The keywords say how to read the data, as for `train`.
        """
        require(top > 0, "top must be 1 or more.")
        if isinstance(data, list) and not options and self._takes_on_the_spot(data):
            counts = Features.of_terms(self.encoder.vocabulary.count(Texts.of(data))[0])
            return self._decide(counts, top, explain, range(1, len(data) + 1))
        return Predictions.stack([answers for _, answers in self.stream(data, Reading.only(options), top, explain)])

    def stream(
        self, data: Data, reading: Reading, top: int = 3, explain: bool = False
    ) -> Iterator[tuple[Records, Predictions]]:
        """Each batch with its predictions, in order and in flat memory."""
        batches = read(data, reading, self.encoder.columns.given(reading).names)
        return stream(lambda records: (records, self.classify(records, reading, top, explain)[0]), batches)

    def classify(
        self, records: Records, reading: Reading, top: int = 3, explain: bool = False
    ) -> tuple[Predictions, Bools]:
        """One batch's predictions, and which of its rows were also trained on."""
        counts, fingerprints, remarks = self.encoder.encode(records, reading)
        runs = slices(len(records), CELLS // min(len(self.classes), 256))
        answers = Predictions.stack([self._decide(counts.take(rows), top, explain, ()) for rows in runs])
        ids = self.encoder.columns.given(reading).ids(records)
        trained_on = self.seen[np.searchsorted(self.seen[:-1], fingerprints)] == fingerprints
        return replace(answers, ids=ids, problems=remarks | dict(records.problems)), trained_on

    def describe(self, top: int = 10) -> dict[str, Any]:
        """The settings, the thresholds, and what was learned."""
        columns, cuts = self.encoder.columns, self.decision.cuts
        description = self.training | {"columns": columns.state(), "multilabel": self.labelling.multilabel}
        if cuts is not None:
            description["cuts"] = {
                name: None if cut == NEVER else cut for name, cut in zip(self.classes, cuts.tolist(), strict=True)
            }
        if self.decision.rank_cut:
            description["rank_cut"] = self.decision.rank_cut
        return description | self.scorer.describe(self.names, top)

    @cached_property
    def names(self) -> Names:
        columns, spelled = self.encoder.columns, self.encoder.vocabulary.terms
        terms = [spelled[column] for column in self.weighting.used.tolist()]
        names = Names(
            self.classes, terms, columns.numbers, columns.categories, self.encoder.categories.values, self.ids
        )
        return replace(names, terms=terms + self.weighting.scaling.names(names)) if self.weighting.scaling else names

    def _takes_on_the_spot(self, items: list[Any]) -> bool:
        columns = self.encoder.columns
        plain = len(items) < 2000 and not columns.attributes and all(type(item) is str for item in items)
        return plain and sum(map(len, items)) < FEW_CHARACTERS

    def _decide(self, counts: Features, top: int, explain: bool, ids: Sequence[str] | range) -> Predictions:
        features, evidence = self.weighting.apply(counts)
        answers = self.decision.decide(score(self.scorer, features), evidence, top, ids)
        if not explain:
            return answers
        reasons = [
            self.scorer.explain(features.take(slice(row, row + 1)), label, self.names) if label >= 0 else None
            for row, label in enumerate(answers.answers.tolist())
        ]
        return replace(answers, explanations=reasons)

    def state(self) -> dict[str, Any]:
        return {name: part for name, part in super().state().items() if name != "reading"}

    def check(self) -> None:
        weighting, levels = self.weighting, self.encoder.categories.levels
        terms, numbers = len(weighting.used), len(self.encoder.columns.numbers)
        require(len(weighting.weights) == len(self.encoder.vocabulary), "terms and weights differ in number")
        if weighting.scaling:
            require(len(weighting.scaling.means) == numbers, "numbers and scales differ in number")
            terms, numbers, levels = terms + weighting.scaling.width(levels), 0, ()
        require(
            self.scorer.shape == (terms, numbers, levels, len(self.classes)), "the method does not fit the features"
        )
        check_array("fingerprints", self.seen, np.uint64, None)
        require(len(self.seen) and {"method", "rows"} <= self.training.keys(), "the training summary is missing")
        if self.scorer.keeps_rows:
            check_range("a row's number", self.scorer.rows, 0, len(self.ids))  # type: ignore[attr-defined]
