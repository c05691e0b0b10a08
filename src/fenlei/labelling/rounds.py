"""One round of training: the labels as they stand, to a model, the rows to ask about next, and estimates."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Bools, Ints
from fenlei.core.cells import strings
from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.predictions import Predictions
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.engine.local import LocalEngine
from fenlei.evaluation.accumulator import outcomes_of
from fenlei.features.labels import Labelling
from fenlei.labelling import curve as curves
from fenlei.labelling.choosing import random_start, uncertainty_order
from fenlei.labelling.classes import Classes
from fenlei.labelling.database import Database, Settings
from fenlei.labelling.estimates import MIN_SAMPLE_ROWS, HeldBack
from fenlei.labelling.labels import Answers, read_answers
from fenlei.model.model import Model
from fenlei.training.fit_result import FitResult, fit
from fenlei.training.plan import plan_training

CANDIDATES = 5
FORECAST_ROWS = 1000  # ahead of the random sample


@dataclass(frozen=True)
class State:
    """All that a round learns from, read at one moment."""

    revision: int
    settings: Settings
    classes: Classes
    answers: Answers

    @classmethod
    def read(cls, database: Database) -> "State":
        with database.transaction(writes=False):
            classes = Classes.read(database)
            return cls(database.revision, database.settings, classes, answers=read_answers(database, classes))


@dataclass(frozen=True, eq=False)
class CountedRows:
    """Rows of the project, counted once for many rounds."""

    texts: dict[int, str]  # by row: the pool's sample in its order, and then any other labelled rows
    encoder: str | None
    corpus: Corpus
    rows: Ints  # the project's number of each of the corpus's rows

    @classmethod
    def of(cls, texts: dict[int, str], encoder: str | None) -> "CountedRows":
        corpus = read_corpus(
            pa.table({"text": strings(list(texts.values())), "label": strings([""] * len(texts))}),
            LocalEngine(RunOptions.memory),
            read_options=ReadOptions(text=("text",), label=("label",)),
            train_options=TrainOptions(encoder=encoder),
            keep_unlabelled=True,
        )
        return cls(texts, encoder, corpus, rows=np.array(list(texts))[corpus.counts.positions])

    def labelled(self, answers: Answers) -> Corpus:
        labelling = Labelling(multilabel=answers.multilabel, separator="|" if answers.multilabel else None)
        corpus = replace(self.corpus, labels=replace(self.corpus.labels, labelling=labelling))
        corpus = corpus.with_labels([answers.labels.get(row) for row in self.rows.tolist()])
        return replace(corpus, representative=np.isin(self.rows, list(answers.sample)))


@dataclass(frozen=True, eq=False)
class Round:
    """It has no model while there are not two classes to tell apart."""

    state: State
    counted: CountedRows
    model: Model | None = None
    unlabelled: list[int] = field(default_factory=list)
    predictions: Predictions | None = None  # for those rows
    ranking: list[int] = field(default_factory=list)  # the rows that would teach most, best first
    held_back: HeldBack | None = None
    curve: list[curves.CurvePoint] = field(default_factory=list)
    outlook: curves.Outlook | None = None

    def likeliest(self, label: str) -> list[int]:
        """The unlabelled rows that have this class among their candidates, the likeliest first."""
        if not (self.predictions and label in self.predictions.classes):
            return []
        shares = self.predictions.probabilities_of([self.predictions.classes.index(label)])[:, 0]
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        return [self.unlabelled[place] for place in order.tolist()]


def train_round(database: Database, state: State, counted: CountedRows) -> Round:
    result = fit_labels(state, counted)
    if result is None:
        return Round(state, counted)
    corpus = result.corpus
    is_open = ~corpus.labels.known
    predictions = result.predict(is_open, top=CANDIDATES)
    order = np.flatnonzero(is_open)[uncertainty_order(predictions)]
    can_pick = len(state.answers.labels) >= random_start(len(corpus.classes), has_encoder=bool(counted.encoder))
    model = users_model(result, state.settings)
    trained = Round(
        state,
        counted,
        model=model,
        unlabelled=counted.rows[is_open].tolist(),
        predictions=predictions,
        ranking=counted.rows[order[_is_first_copy(corpus, order)]].tolist() if can_pick else [],
        held_back=_held_back(result, counted, model),
    )
    return _with_curve(database, trained)


def fit_labels(state: State, counted: CountedRows, *, distil: bool = False) -> FitResult | None:
    if len(state.classes.descriptions) < 2 or not len(counted.corpus):
        return None
    corpus = counted.labelled(state.answers).with_class_names(state.classes.descriptions)
    options = TrainOptions(encoder=counted.encoder, precision=state.settings.precision, seed=state.settings.seed)
    try:
        return fit(corpus, plan_training(corpus, options, all_folds=True, distil=distil))
    except InputError:
        if corpus.labels.known.any():
            raise
        return None  # the names alone tell nothing of these texts


def users_model(result: FitResult, settings: Settings) -> Model:
    """It looks for the user's own columns, as a model that was trained on their file would."""
    model = result.model()
    columns = replace(model.columns, text=tuple(settings.text), label=(settings.label,), id=settings.id)
    return replace(model, vectorizer=replace(model.vectorizer, columns=columns), reading=None)


def _is_first_copy(corpus: Corpus, order: Ints) -> Bools:
    """A near copy of a labelled row, or of one that comes before it, teaches nothing."""
    groups = corpus.counts.groups
    is_first = np.zeros(len(order), bool)
    is_first[np.unique(groups[order], return_index=True)[1]] = True
    return is_first & ~np.isin(groups[order], groups[corpus.labels.known])


def _held_back(result: FitResult, counted: CountedRows, model: Model) -> HeldBack | None:
    if (validation := result.tuned.validation) is None:
        return None
    validation = validation.take(result.corpus.representative[validation.rows])
    if len(validation.rows) < MIN_SAMPLE_ROWS:
        return None
    classes = result.decision.classes
    predictions = result.decision.decide(validation.scores, validation.evidence, top=len(classes))
    outcomes = outcomes_of(predictions, classes, validation.labels)
    score = model.training.decision.validation
    return HeldBack(
        rows=counted.rows[validation.rows].tolist(),
        predictions=replace(predictions, top=CANDIDATES),
        outcomes=outcomes,
        coverage=score.routing.coverage if score and score.routing else float(validation.evidence.mean()),
    )


def _with_curve(database: Database, trained: Round) -> Round:
    classes, answers, held_back = trained.state.classes, trained.state.answers, trained.held_back
    answered = zip(held_back.rows, held_back.predictions, strict=True) if held_back else ()
    forecasts = {row: curves.Forecast.of(prediction, classes) for row, prediction in answered}
    latest = curves.Checkpoint(len(answers.labels), calibrated=held_back is not None, forecasts=forecasts)
    if curves.is_checkpoint_due(database, latest.labels):
        curves.save_checkpoint(database, latest._replace(forecasts=forecasts | _forecasts_ahead(trained)))
    if held_back is None:
        return trained
    sample = curves.RandomSample({row: answers.labels[row] for row in held_back.rows}, classes)
    earlier = curves.earlier_checkpoints(database, latest.labels)
    return replace(trained, curve=sample.curve([*earlier, latest]), outlook=sample.outlook(earlier, latest))


def _forecasts_ahead(trained: Round) -> dict[int, curves.Forecast]:
    """For the rows that will join the random sample next."""
    assert trained.predictions is not None
    places = {row: place for place, row in enumerate(trained.unlabelled)}
    count = max(FORECAST_ROWS, len(trained.state.answers.labels))
    ahead = islice((row for row in trained.counted.texts if row in places), count)
    return {row: curves.Forecast.of(trained.predictions[places[row]], trained.state.classes) for row in ahead}
