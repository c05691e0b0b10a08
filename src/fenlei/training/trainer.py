"""Labelled records in, a model out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, sorted_distinct
from fenlei.core.errors import require
from fenlei.core.features import MANY_CLASSES
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.predictions import Predictions
from fenlei.core.protocols import Task
from fenlei.corpus.corpus import Corpus, read_corpus
from fenlei.decision.learning import ValidationSet, learn_decision
from fenlei.decision.rule import Decision
from fenlei.engine.factory import open_engine
from fenlei.features.tabular.leakage import leakage_notes
from fenlei.features.text.selection import Selection
from fenlei.formats import Data, labelled
from fenlei.methods.knn import Knn, KnnScorer
from fenlei.methods.registry import parse_method, spec_of
from fenlei.model.model import Model
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.training.fitting import FitConfig, pick, score_rows
from fenlei.training.tuning import Tuned, tune, validation_folds


def train(data: Data, labels: Any = None, *, validation: Data | None = None, **options: Any) -> Model:
    """Train on files, folders, a data frame, or texts with their labels.

    The keywords are the options of `fenlei train`. `model.summary` says what was read and how well it did.
    """
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    check_options(train_options)
    with open_engine(run_options) as engine:
        corpus = read_corpus(labelled(data, labels), read_options, train_options, engine, validation)
        return learn(corpus, train_options, ~corpus.held, corpus.held if validation is not None else None).model()


def check_options(train_options: TrainOptions) -> None:
    """A typing slip should not have to wait for the data to be read."""
    if train_options.method:
        parse_method(train_options.method)
    if train_options.select:
        Selection.parse(train_options.select)


def default_method(corpus: Corpus) -> str:
    if not corpus.columns.text:
        return "c45"
    return "svmtree" if len(corpus.classes) > MANY_CLASSES else "svm"


@dataclass(frozen=True, eq=False)
class FitResult:
    """A classifier that is still tied to its corpus."""

    corpus: Corpus
    rows: Bools
    tuned: Tuned
    decision: Decision
    summary: dict[str, Any]
    keep_examples: bool

    def predict(self, rows: Bools, top: int = 3) -> Predictions:
        """For other rows of the corpus, in its order."""
        (scores,), evidence = score_rows(self.corpus, self.tuned.weighting, [self.tuned.scorer], rows)
        return self.decision.decide(scores, evidence, top)

    def model(self) -> Model:
        corpus, weighting, scorer = self.corpus, self.tuned.weighting, self.tuned.scorer
        vectorizer = corpus.vectorizer
        if len(needed := weighting.needed()) < len(vectorizer.vocabulary):
            vectorizer, weighting = (
                replace(vectorizer, vocabulary=vectorizer.vocabulary.take(needed)),
                weighting.take(needed),
            )
        leaks = leakage_notes(corpus.shards, vectorizer.columns)
        read_options = corpus.summary | {"notes": corpus.summary["notes"] + leaks + self.summary["notes"]}
        names_rows = isinstance(scorer, KnnScorer)
        examples = self._examples() if self.keep_examples and not names_rows else None
        ids = tuple(corpus.ids) if names_rows or examples else ()
        seen = sorted_distinct(corpus.fingerprints[self.rows])
        parts = vectorizer, corpus.labelling, weighting, scorer, self.decision
        return Model(*parts, examples, ids, seen, self.summary, read_options)

    def _examples(self) -> KnnScorer:
        weighting, rows = self.tuned.weighting, self.rows
        return Knn().train(
            self.corpus.shards.map(lambda examples: weighting.examples(pick(examples, rows, names=False)))
        )


def learn(
    corpus: Corpus,
    train_options: TrainOptions,
    rows: Bools,
    validation: Bools | None = None,
    calibrate: bool = True,
    thorough: bool = False,
) -> FitResult:
    """Learn from some rows. Without `validation` rows, folds of those rows serve.

    Without `calibrate`, folds are only fitted where they can change an answer. With `thorough`, every row is
    held back once.
    """
    method = parse_method(train_options.method or default_method(corpus))
    method = method.for_task(_task(corpus, rows))
    selection = Selection.parse(train_options.select) if train_options.select else None
    require(not selection or corpus.columns.text, "--select chooses among the terms of a text, and there is none.")
    taxonomy = corpus.labelling.taxonomy
    require(
        train_options.confidence == TrainOptions.confidence or (taxonomy and taxonomy.is_tree),
        "confidence is for a class tree: give taxonomy too. For other models, give precision.",
    )
    require(
        not (taxonomy and taxonomy.is_tree and train_options.thresholds == "rcut" and not train_options.precision),
        "rcut does not suit the class tree of this scheme. Try precision.",
    )
    config = FitConfig(method, train_options.weighting or method.weightings[0], selection)
    weightings = method.weightings[1:] if corpus.columns.text and not train_options.weighting else ()
    asked = bool(train_options.thresholds or train_options.precision)
    thresholded = asked or corpus.labelling.multilabel
    if validation is not None:
        folds = [validation] if validation.any() else []
    elif calibrate or thresholded or weightings or method.search_space() or method.blend_members():
        thorough = thorough or asked or (thresholded and len(corpus.classes) <= MANY_CLASSES)
        folds = validation_folds(corpus, rows, method, train_options.seed, thorough)
    else:
        folds = []
    tuned = tune(corpus, config, rows, folds, weightings)
    labels, checked = corpus.labels.take(np.flatnonzero(rows)), tuned.validation
    held = ValidationSet(checked.scores, checked.evidence, corpus.labels.take(checked.rows)) if checked else None
    decision, report = learn_decision(
        corpus.classes, corpus.unseen, corpus.labelling, train_options, method.default_logit_scale, labels, held
    )
    summary = {
        "rows": len(labels),
        "classes": len(corpus.classes),
        "vocabulary": len(tuned.weighting.used),
        "method": spec_of(tuned.config.method),
        "weighting": tuned.config.weighting if corpus.columns.text else None,
        "select": train_options.select,
        "taxonomy": taxonomy.kind if taxonomy else None,
        "blend": {
            spec_of(partner).partition(":")[0]: round(share, 4)
            for partner, share in zip(method.blend_members(), tuned.shares[1:], strict=False)
            if share
        },
    }
    if taxonomy and taxonomy.kind in CLASS_NUMBERS and not train_options.scheme:
        report["notes"].append("With no --scheme, a number's parent is taken to be its prefix, which is not always so.")
    if validation is not None and corpus.columns.text:
        report["notes"] += _overlap(corpus, rows, validation)
    return FitResult(corpus, rows, tuned, decision, summary | report, train_options.keep_examples)


def _overlap(corpus: Corpus, rows: Bools, validation: Bools) -> list[str]:
    copies = np.isin(corpus.fingerprints[validation], corpus.fingerprints[rows])
    share = f"{copies.sum():,} of the {len(copies):,} validation rows"
    return [f"Also among the training rows, which flatters the score and the thresholds: {share}."] * bool(copies.any())


def _task(corpus: Corpus, rows: Bools) -> Task:
    taxonomy, numbers = corpus.labelling.taxonomy, dict[str, int]()
    paths = map(taxonomy.path, corpus.classes) if taxonomy and taxonomy.is_tree else ()
    return Task(
        text_only=not corpus.columns.attributes,
        exclusive=not corpus.labelling.multilabel,
        rows_a_class=int(rows.sum()) / len(corpus.classes),
        paths=tuple(tuple(numbers.setdefault(node, len(numbers)) for node in path) for path in paths),
    )
