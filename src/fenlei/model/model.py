"""A trained classifier."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, Keys
from fenlei.core.cells import Texts
from fenlei.core.errors import InputError, require
from fenlei.core.features import MANY_CLASSES, Features, Names, Scores
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.predictions import Predictions
from fenlei.core.protocols import Scorer
from fenlei.core.records import Records
from fenlei.core.stored import Stored, check_array, check_range
from fenlei.core.write_options import WriteOptions
from fenlei.decision.rule import Decision
from fenlei.decision.thresholds import NEVER
from fenlei.engine.threads import parallel_imap, slices
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns
from fenlei.features.text.weighting import Weighting
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.formats import Data, read
from fenlei.methods.knn import KnnScorer
from fenlei.methods.scoring import score
from fenlei.model.batches import map_batches
from fenlei.store import container
from fenlei.store.atomic import AnyPath
from fenlei.taxonomy.notations import CLASS_NUMBERS

FEW_CHARACTERS = 100_000  # fewer are classified on the spot, without batches or threads
CELLS = 2_000_000  # of rows x classes, in memory at once


@dataclass(frozen=True, eq=False, repr=False)
class Model(Stored, tag="model"):
    vectorizer: RecordVectorizer
    labelling: Labelling
    weighting: Weighting
    scorer: Scorer
    decision: Decision
    examples: KnnScorer | None  # the training rows, if they were kept to explain with
    ids: tuple[str, ...]  # of the training rows, if explanations name them
    seen: Keys  # the training rows' fingerprints, sorted
    training: dict[str, Any]
    reading: dict[str, Any] = field(default_factory=dict)  # names the user's files, so it is not saved

    @property
    def columns(self) -> Columns:
        return self.vectorizer.columns

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The classes that it was trained on. In a class tree, their ancestors are answers too."""
        return self.decision.classes[: self.decision.scored]

    @property
    def summary(self) -> dict[str, Any]:
        """The settings and the validation score and, until the model is saved and loaded, what was read."""
        return self.training | self.reading

    @property
    def write_options(self) -> WriteOptions:
        """How its answers go into a file."""
        taxonomy = self.labelling.taxonomy
        scheme = taxonomy.kind if taxonomy and taxonomy.kind in CLASS_NUMBERS else None
        named = any(self.decision.class_names[: self.decision.scored]) or bool(taxonomy and taxonomy.codes)
        return WriteOptions(scheme=scheme, separator=self.labelling.separator or WriteOptions.separator, names=named)

    def __repr__(self) -> str:
        return f"<fenlei model: {self.training['method']}, {len(self.classes)} classes>"

    def save(self, path: AnyPath) -> None:
        container.write(self, path)

    def predict(self, data: Data, top: int = 3, explain: bool = False, **options: Any) -> Predictions:
        """Classify a list of texts or of records, a data frame, or files. A lone string is a path.

        The keywords say how to read the data and where to run, as for `train`.
        """
        require(isinstance(top, Integral) and top > 0, "top must be a whole number, 1 or more.")
        if isinstance(data, str) and data != "-" and not os.path.exists(data):  # noqa: PTH110 (Path raises on a long one)
            raise InputError(f"{data[:200]}: no such file or folder. To classify one text, put it in a list.")
        if isinstance(data, list) and not data and self.columns.attributes:
            data = {name: [] for name in self.columns.names}
        if isinstance(data, list) and not options and self._takes_on_the_spot(data):
            counts = Features.of_terms(self.vectorizer.vocabulary.count(Texts.of(data))[0])
            return self._decide(counts, top, explain, range(1, len(data) + 1))
        run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
        expected = self.columns.given(read_options).names
        results = map_batches(
            lambda records: self.classify(records, read_options, top, explain)[0],
            data,
            read_options,
            expected,
            run_options,
        )
        return Predictions.stack(list(results))

    def stream(
        self, data: Data, read_options: ReadOptions, top: int = 3, explain: bool = False
    ) -> Iterator[tuple[Records, Predictions]]:
        """Each batch with its predictions, in order and in flat memory."""
        batches = read(data, read_options, self.columns.given(read_options).names)
        return parallel_imap(lambda records: (records, self.classify(records, read_options, top, explain)[0]), batches)

    def requiring(self, confidence: float) -> "Model":
        """The same model, answering with the deepest class of its tree that is this probable."""
        require(self.decision.tree, "confidence is for a class tree. For other models, train with precision.")
        require(0 < confidence <= 1, "confidence must lie between 0 and 1, as in 0.9.")
        return replace(self, decision=self.decision.with_one_cut(confidence))

    def classify(
        self, records: Records, read_options: ReadOptions, top: int = 3, explain: bool = False
    ) -> tuple[Predictions, Bools]:
        """One batch's predictions, and which of its rows were also trained on."""
        counts, fingerprints, remarks = self.vectorizer.encode(records, read_options)
        runs = slices(len(records), CELLS // min(len(self.classes), MANY_CLASSES))
        answers = Predictions.stack([self._decide(counts.take(rows), top, explain, ()) for rows in runs])
        ids = self.columns.given(read_options).ids(records)
        trained_on = self.seen[np.searchsorted(self.seen[:-1], fingerprints)] == fingerprints
        return replace(answers, ids=ids, problems=remarks | dict(records.problems)), trained_on

    def describe(self, top: int = 10) -> dict[str, Any]:
        """The settings, the thresholds, and what was learned."""
        columns, cuts = self.columns, self.decision.cuts
        description = self.training | {"columns": columns.state(), "multilabel": self.labelling.multilabel}
        if cuts is not None and self.decision.tree and np.ptp(cuts) == 0:
            description["confidence"] = float(cuts[0])
        elif cuts is not None:
            description["cuts"] = {
                name: None if cut == NEVER else cut
                for name, cut in zip(self.decision.classes, cuts.tolist(), strict=True)
            }
        if self.decision.rank_cut:
            description["rank_cut"] = self.decision.rank_cut
        return description | self.scorer.describe(self.names, top)

    @cached_property
    def names(self) -> Names:
        columns, spelled = self.columns, self.vectorizer.vocabulary.terms
        terms = [spelled[column] for column in self.weighting.used.tolist()]
        names = Names(
            self.classes, terms, columns.numbers, columns.categories, self.vectorizer.categories.values, self.ids
        )
        return replace(names, terms=terms + self.weighting.scaling.names(names)) if self.weighting.scaling else names

    def _takes_on_the_spot(self, items: list[Any]) -> bool:
        columns = self.columns
        plain = len(items) < 2000 and not columns.attributes and all(type(item) is str for item in items)
        return plain and sum(map(len, items)) < FEW_CHARACTERS

    def _decide(self, counts: Features, top: int, explain: bool, ids: Sequence[str] | range) -> Predictions:
        features, evidence = self.weighting.apply(counts)
        scores = score(self.scorer, features)
        answers = self.decision.decide(scores, evidence, top, ids)
        if not explain:
            return answers
        reasons = [
            self._explain(features.take(slice(row, row + 1)), scores.take(slice(row, row + 1)), answer)
            if answer >= 0
            else None
            for row, answer in enumerate(answers.answers.tolist())
        ]
        return replace(answers, explanations=reasons)

    def _explain(self, row: Features, scores: Scores, answer: int) -> dict[str, Any]:
        if tree := self.decision.tree:  # a branch is explained by the likeliest class on it
            ranked = scores.classes_at(np.argsort(-scores.values, axis=1))[0]
            answer = int(ranked[np.argmax(np.isin(ranked, tree.subtrees.row(answer)[0]))])
        reasons = self.scorer.explain(row, answer, self.names)
        return reasons | {"neighbours": self.examples.similar(row, self.names)} if self.examples else reasons

    def state(self) -> dict[str, Any]:
        state = {name: part for name, part in super().state().items() if name != "reading"}
        return {"encoder": state.pop("vectorizer")} | state  # its name in format 1

    @classmethod
    def restore(cls, **state: Any) -> "Model":
        return cls(vectorizer=state.pop("encoder"), **state)

    def check(self) -> None:
        weighting, levels = self.weighting, self.vectorizer.categories.levels
        terms, numbers = len(weighting.used), len(self.columns.numbers)
        require(len(weighting.weights) == len(self.vectorizer.vocabulary), "terms and weights differ in number")
        if weighting.scaling:
            require(len(weighting.scaling.means) == numbers, "numbers and scales differ in number")
            terms, numbers, levels = terms + weighting.scaling.width(levels), 0, ()
        require(
            self.scorer.shape == (terms, numbers, levels, len(self.classes)), "the method does not fit the features"
        )
        check_array("fingerprints", self.seen, np.uint64, None)
        require(len(self.seen) and {"method", "rows"} <= self.training.keys(), "the training summary is missing")
        for kept in self.scorer, self.examples:
            if isinstance(kept, KnnScorer):
                require(kept.shape[::3] == (terms, len(self.classes)), "the kept rows do not fit the features")
                check_range("a row's number", kept.rows, 0, len(self.ids))
