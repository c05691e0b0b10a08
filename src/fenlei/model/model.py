"""A trained classifier."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fenlei.core.arrays import Bools, Floats, Keys
from fenlei.core.cells import Texts
from fenlei.core.errors import InputError, require
from fenlei.core.features import MANY_CLASSES, Features, Names, Scores
from fenlei.core.json_values import Json, from_json, to_json, to_stored_json
from fenlei.core.keywords import RunKeywords, lists_keywords
from fenlei.core.label_types import Label, typed_labels
from fenlei.core.messages import Message, listed
from fenlei.core.method import Scorer
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.predictions import NO_EVIDENCE, Predictions
from fenlei.core.records import Records
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.core.summaries import ColumnsRead, ReadSummary
from fenlei.core.write_options import WriteOptions
from fenlei.decision import factory  # noqa: F401 (it restores the decision rules)
from fenlei.decision.drift import AnswerStatistics
from fenlei.decision.novelty import Novelty
from fenlei.decision.rule import Decision
from fenlei.engine.threads import slices
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import ROLE_FIELDS, Columns
from fenlei.features.schema.schema import Schema
from fenlei.features.text.weighting import Weighting
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.formats import Data
from fenlei.formats.memory import pandas_index
from fenlei.methods.scoring import score
from fenlei.methods.voting import VotingScorer
from fenlei.model.batches import map_batches
from fenlei.model.migration import coded_note
from fenlei.model.summary import ModelDescription, TrainingSummary
from fenlei.store import container
from fenlei.store.atomic import AnyPath
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.shelving import shelf_numbers

if TYPE_CHECKING:
    from fenlei.methods.dense.cascade import Cascade

# Fewer texts and characters than these are classified at once, without batches or threads.
FEW_TEXTS = 2000
FEW_CHARACTERS = 100_000
MAX_SCORES = 2_000_000  # of rows x classes, in memory at once
IN_PROCESS = RunOptions()

NO_SUCH_FILE = Message("{data}: no such file or folder. To classify one text, put it in a list.")
OTHER_CLASSES = Message("{scheme} lists none of the classes: {classes}.")


@dataclass(frozen=True, eq=False, repr=False)
class Model(Stored, tag="model"):
    """A trained classifier, from `fenlei.train` or `fenlei.load`. It never changes, so threads may share it.

    >>> fenlei.train("complaints.csv")
    <fenlei model: svm..., 5 classes>
    """

    vectorizer: RecordVectorizer
    labelling: Labelling
    weighting: Weighting
    scorer: Scorer
    decision: Decision
    examples: VotingScorer | None  # the training rows, if they were kept to explain with
    ids: tuple[str, ...]  # of the training rows, if examples were kept
    seen: Keys  # the training rows' fingerprints, sorted
    training: TrainingSummary
    reading: ReadSummary | None = None  # names the user's files, so it is not saved
    titles: tuple[str, ...] = ()  # the opening of each kept row's text
    shelf_numbers: tuple[str, ...] | None = None  # the class numbers that are long enough to shelve by
    cascade: "Cascade | None" = None  # asks a pretrained encoder about the rows that the terms leave in doubt
    novelty: Novelty | None = None  # tells the rows that are unlike the training rows
    baseline: AnswerStatistics | None = None  # of its answers to the validation rows, for telling drift

    def __post_init__(self) -> None:
        object.__setattr__(self, "labelling", self.labelling.knowing(self.decision.classes))

    @property
    def columns(self) -> Columns:
        return self.vectorizer.columns

    @property
    def schema(self) -> Schema:
        return Schema(self.columns, self.labelling)

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """The classes that it was trained on, in the type they came in. In a class tree, ancestors are answers too."""
        return tuple(sorted(self._labels)) or self.decision.scored_classes

    @cached_property
    def _labels(self) -> tuple[Label, ...]:
        """The decision's classes in the type that they came in, unless that is str."""
        label_type = self.labelling.label_type
        return () if label_type == "str" else typed_labels(self.decision.classes, label_type)

    @property
    def summary(self) -> Json:
        """The settings and the validation score and, until the model is saved and loaded, what was read."""
        return to_json(self.training) | (to_json(self.reading) or {})

    @property
    def write_options(self) -> WriteOptions:
        """How its answers go into a file."""
        taxonomy = self.labelling.taxonomy
        named = any(self.decision.class_names[: len(self.classes)]) or bool(taxonomy and taxonomy.codes)
        options = WriteOptions(separator=self.labelling.separator or WriteOptions.separator, names=named)
        if taxonomy and taxonomy.kind in CLASS_NUMBERS:
            numbers = self.shelf_numbers
            if numbers is None:  # the first release saved none, so each class counts as one record
                numbers = shelf_numbers(taxonomy, dict.fromkeys(self.decision.scored_classes, 1))
            options = replace(options, scheme=taxonomy.kind, shelf_numbers=numbers)
        return options

    def __repr__(self) -> str:
        return f"<fenlei model: {self.training.method}, {len(self.classes)} classes>"

    def save(self, path: AnyPath) -> None:
        """Write the model to one file, which `fenlei.load` opens.

        >>> fenlei.train("complaints.csv").save("router.fenlei")
        """
        container.write(self, path)

    @lists_keywords
    def predict(self, data: Data, top: int = 3, explain: bool = False, **options: Unpack[RunKeywords]) -> Predictions:
        """Classify rows, and give an answer for each, in order.

        Args:
            data: A list of texts or of records, a data frame, or files. A lone string is a path.
            top: How many candidates each answer lists.
            explain: Whether each answer says why.
            **options: How to read the data and where to run, as for `train`.

        >>> answer = fenlei.train("complaints.csv").predict(["家里的宽带又断了"])[0]
        >>> answer.predicted, answer.status
        ('网络', 'accepted')
        """
        require(isinstance(top, Integral) and top > 0, Message("top must be a whole number, 1 or more."))
        if isinstance(data, str) and data != "-" and not os.path.exists(data):  # noqa: PTH110 (Path raises on a long one)
            raise InputError(NO_SUCH_FILE(data=data[:200]))
        if isinstance(data, list) and self.columns.attributes:
            data = data or {name: [] for name in self.columns.names}
        elif isinstance(data, list) and not options and not self.cascade and _are_few_texts(data):
            counts, _, totals = self.vectorizer.vocabulary.count_with_totals(Texts.of(data))
            features = Features.of_terms(counts, totals)
            return self.typed(self._decide(features, top=top, explain=explain, ids=range(1, len(data) + 1)))
        run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
        batches = self.stream(data, read_options, run_options, top=top, explain=explain)
        answers, index = self.typed(Predictions.stack([answers for _, answers in batches])), pandas_index(data)
        return replace(answers, row_index=index) if index is not None and len(index) == len(answers) else answers

    @lists_keywords
    def predict_proba(self, data: Data, **options: Unpack[RunKeywords]) -> Floats:
        """Rows x `classes`: each class's probability. With one label a row, no evidence gives all the same.

        Args:
            data: As for `predict`.
            **options: How to read the data and where to run, as for `train`.

        >>> model = fenlei.train("complaints.csv")
        >>> model.classes[model.predict_proba(["家里的宽带又断了"]).argmax()]
        '网络'
        """
        flat = replace(self, decision=self.decision.flat()) if self.decision.hierarchy else self
        answers = flat.predict(data, len(self.classes), **options)
        codes = {label: code for code, label in enumerate(answers.labels or answers.classes)}
        probabilities = answers.probabilities_of([codes[label] for label in self.classes]).astype(float)
        if not answers.multilabel:
            probabilities[answers.status == NO_EVIDENCE] = 1
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def typed(self, answers: Predictions) -> Predictions:
        """Its answers, with their labels in the type that it was given them in."""
        return replace(answers, labels=self._labels) if self._labels else answers

    def stream(
        self,
        data: Data,
        read_options: ReadOptions,
        run_options: RunOptions = IN_PROCESS,
        *,
        top: int = 3,
        explain: bool = False,
    ) -> Iterator[tuple[Records, Predictions]]:
        """Each batch with its predictions, in order and in flat memory. On a cluster, the cells stay on the workers."""
        on_cluster = run_options.cluster is not None

        def classify(records: Records) -> tuple[Records, Predictions]:
            answers, _ = self.classify(records, read_options, top=top, explain=explain)
            return (records.without_cells() if on_cluster else records), answers

        expected = self.schema.expected(read_options)
        return map_batches(classify, data, read_options=read_options, expected=expected, run_options=run_options)

    def classify(
        self, records: Records, read_options: ReadOptions, top: int = 3, explain: bool = False
    ) -> tuple[Predictions, Bools]:
        """One batch's predictions, and which of its rows were also trained on."""
        counts, fingerprints, remarks = self.vectorizer.count(records, read_options, keep_texts=bool(self.cascade))
        runs = slices(len(records), MAX_SCORES // min(len(self.classes), MANY_CLASSES))
        answers = Predictions.stack([self._decide(counts.take(rows), top=top, explain=explain) for rows in runs])
        columns = self.columns.given(read_options)
        read = ColumnsRead(records.source, columns.read_from(records), sheet=records.sheet)
        trained_on = np.searchsorted(self.seen, fingerprints, "right") > np.searchsorted(self.seen, fingerprints)
        problems = remarks | dict(records.problems)
        return replace(answers, ids=columns.ids(records), columns_read=(read,), problems=problems), trained_on

    def requiring(self, confidence: float) -> "Model":
        """The same model, answering with the deepest class of its tree that is this probable.

        >>> books = fenlei.train("books.csv", taxonomy="clc")
        >>> books.requiring(0.99).describe()["confidence"]
        0.99
        """
        baseline = self.baseline and self.baseline.without_answers()
        return replace(self, decision=self.decision.requiring(confidence), baseline=baseline)

    def with_names(self, scheme: AnyPath) -> "Model":
        """The same model, naming its classes as a scheme does. A class that the scheme lacks keeps its name.

        >>> _ = open("scheme.csv", "w", encoding="utf-8").write("code,name\\nR587.1,糖尿病\\n")
        >>> books = fenlei.train("books.csv", taxonomy="clc").with_names("scheme.csv")
        >>> books.predict(["糖尿病的饮食与运动"])[0].candidates[0].name
        '糖尿病'
        """
        from fenlei.features.schema.sniffer import read
        from fenlei.taxonomy.scheme import load_taxonomy

        kind = self.training.taxonomy if self.training.taxonomy != "listed" else None
        taxonomy = load_taxonomy(TrainOptions(taxonomy=kind, scheme=os.fspath(scheme)), read)
        assert taxonomy is not None
        classes = self.decision.classes
        require(not set(taxonomy.codes).isdisjoint(classes), OTHER_CLASSES(scheme=scheme, classes=listed(classes)))
        earlier = self.decision.class_names or ("",) * len(classes)
        names = tuple(taxonomy.name(label) or name for label, name in zip(classes, earlier, strict=True))
        return replace(self, decision=replace(self.decision, class_names=names))

    def describe(self, top: int = 10) -> Json:
        """The settings, the thresholds and what was learned, with `top` terms of each class.

        >>> len(fenlei.train("complaints.csv").describe(top=2)["terms"]["网络"])
        2
        """
        description = ModelDescription(
            training=self.training,
            columns={name: getattr(self.columns, name) for name in ROLE_FIELDS.values()},
            formats=self.schema.formats,
            multilabel=self.labelling.multilabel,
            cuts=self.decision.describe(),
            learned=self.scorer.describe(self.names, top),
        )
        return to_json(description)

    @cached_property
    def names(self) -> Names:
        spelled = self.vectorizer.vocabulary.terms
        terms = [spelled[column] for column in self.weighting.used.tolist()]
        names = Names(
            classes=self.decision.scored_classes,
            terms=terms,
            numbers=self.columns.numbers,
            categories=self.columns.categories,
            values=self.vectorizer.categories.values,
            ids=self.ids,
            titles=self.titles,
        )
        return replace(names, terms=terms + self.weighting.scaling.names(names)) if self.weighting.scaling else names

    def _decide(self, counts: Features, *, top: int, explain: bool, ids: Sequence[str] | range = ()) -> Predictions:
        features, evidence = self.weighting.apply(counts)
        scores = score(self.scorer, features)
        if self.cascade:
            scores, evidence = self.cascade.refine(scores, evidence, counts.kept_texts)
        novelty = self.novelty.of(counts, scores) if self.novelty else None
        answers = self.decision.decide(scores, evidence, top, ids=ids, novelty=novelty)
        if not explain:
            return answers
        chosen = [ranked[is_chosen].tolist() for ranked, is_chosen in zip(answers.ranked, answers.chosen, strict=True)]
        explanations = [
            self._explain(features.take(slice(row, row + 1)), scores.take(slice(row, row + 1)), labels)
            for row, labels in enumerate(chosen)
        ]
        return replace(answers, explanations=explanations)

    def _explain(self, row: Features, scores: Scores, labels: list[int]) -> Json | None:
        if not labels:
            return None
        explanation, *others = (
            self.scorer.explain(row, self.decision.class_to_explain(scores, label), self.names) for label in labels
        )
        if others:
            names = [self.decision.classes[label] for label in labels[1:]]
            explanation = replace(explanation, other_labels=dict(zip(names, others, strict=True)))
        if self.examples:
            explanation = replace(explanation, neighbours=self.examples.similar(row, self.names))
        return to_json(explanation)

    def state(self) -> dict[str, Any]:
        state = super().state() | {"training": to_stored_json(self.training)}
        del state["reading"]
        return {"encoder": state.pop("vectorizer")} | state  # the vectorizer's name in the file

    @classmethod
    def restore(cls, **state: Any) -> "Model":
        training = state.pop("training")
        training["notes"] = list(map(coded_note, training["notes"]))
        return cls(vectorizer=state.pop("encoder"), training=from_json(TrainingSummary, training), **state)

    def check(self) -> None:
        weighting, levels = self.weighting, self.vectorizer.categories.levels
        terms, numbers = len(weighting.used), len(self.columns.numbers)
        require_valid(len(weighting.weights) == len(self.vectorizer.vocabulary), "vectorizer")
        fits = not self.novelty or self.novelty.fits(terms=len(weighting.weights), numbers=numbers)
        require_valid(fits, "novelty")
        if weighting.scaling:
            require_valid(len(weighting.scaling.means) == numbers, "weighting")
            terms, numbers, levels = terms + weighting.scaling.width(levels), 0, ()
        require_valid(len(self.titles) in (0, len(self.ids)), "titles")
        check_array("fingerprints", self.seen, np.uint64, None)
        require_valid(self.scorer.shape == (terms, numbers, levels, len(self.classes)), "scorer")
        if self.ids:
            check_range("scorer", self.scorer.kept_rows, low=0, high=len(self.ids))
        if self.cascade:
            require_valid(self.cascade.classes == len(self.classes), "cascade")
        if self.examples:
            only_terms = terms, 0, (), len(self.classes)
            require_valid(self.examples.shape in (self.scorer.shape, only_terms), "examples")
            check_range("examples", self.examples.kept_rows, low=0, high=len(self.ids))


def _are_few_texts(items: list[Any]) -> bool:
    return len(items) < FEW_TEXTS and all(type(item) is str for item in items) and sum(map(len, items)) < FEW_CHARACTERS
