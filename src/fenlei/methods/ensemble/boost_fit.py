"""Train gradient-boosted trees with LightGBM, for as many rounds as validation rows gain from."""

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

import lightgbm
import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.features import MANY_CLASSES, Examples, Scores
from fenlei.core.messages import Message
from fenlei.core.method import SelfValidation
from fenlei.engine.threads import thread_count
from fenlei.methods.ensemble.columns import DenseColumns
from fenlei.methods.ensemble.lightgbm_trees import convert
from fenlei.methods.ensemble.scorer import BoostScorer, as_shares, log_probabilities
from fenlei.methods.tree.targets import Targets
from fenlei.metrics.folds import stratified_folds

if TYPE_CHECKING:
    from fenlei.methods.ensemble.methods import Boost

FOLDS = 5
MIN_ROWS = 30  # to hold any back
ENOUGH_ROWS = 5000  # to hold back, over all the folds
MAX_ROWS = 200_000  # to hold back, where thresholds want them all
CELLS_A_THREAD = 2_000_000
PATIENCE = 30  # rounds without a gain
UNCHECKED_ROUNDS = 100  # where no rows can be held back


class Boosted(NamedTuple):
    booster: lightgbm.Booster
    logits: list[Floats]  # of each fold's rows, from a booster that did not see them


@dataclass(frozen=True, eq=False)
class Boosting:
    matrix: Floats
    categories: range
    weights: Floats | None
    folds: list[Ints]  # the rows to hold back in turn
    parameters: dict[str, Any]
    max_rounds: int

    def train(self, labels: Ints) -> Boosted:
        """Find the best number of rounds on the folds, and then train on all the rows."""
        data = lightgbm.Dataset(
            self.matrix, labels, weight=self.weights, categorical_feature=list(self.categories), params=self.parameters
        )
        rounds, logits = min(self.max_rounds, UNCHECKED_ROUNDS), []
        if self.folds:
            rows = np.arange(len(labels))
            history: dict[str, Any] = lightgbm.cv(
                self.parameters,
                data,
                num_boost_round=self.max_rounds,
                folds=[(np.delete(rows, fold), fold) for fold in self.folds],
                callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
                return_cvbooster=True,
            )
            by_fold = history["cvbooster"]
            rounds, threads = by_fold.best_iteration, self.parameters["num_threads"]
            logits = [
                booster.predict(self.matrix[fold], num_iteration=rounds, raw_score=True, num_threads=threads)
                for booster, fold in zip(by_fold.boosters, self.folds, strict=True)
            ]
        return Boosted(lightgbm.train(self.parameters, data, num_boost_round=rounds), logits)


def fit_boost(examples: Examples, method: "Boost", *, all_folds: bool) -> tuple[BoostScorer, SelfValidation | None]:
    classes = examples.labels.width
    require(
        classes <= MANY_CLASSES,
        Message(
            "{classes:,} classes are too many for boost, which grows a tree for each in every round. "
            "Use --method forest or --method svm.",
            classes=classes,
        ),
    )
    targets = Targets.of(examples.labels, multilabel=method.multilabel)
    columns = DenseColumns.fit(examples, method.terms)
    require(len(columns), Message("There is no column or term for boost to learn from."))
    boosting = Boosting(
        matrix=columns.matrix(examples.features),
        categories=columns.categories,
        weights=examples.weights,
        folds=_folds(examples, method.chosen_seed, wanted=MAX_ROWS if all_folds else ENOUGH_ROWS),
        parameters=_parameters(method, targets.classes, rows=len(examples), columns=len(columns)),
        max_rounds=method.rounds,
    )
    results = [
        boosting.train(labels)
        for labels in progress.track(targets, Message("Boosting"), Message("fits"), total=len(targets))
    ]
    boosters = [result.booster for result in results]
    binning, trees = convert(boosters, columns, classes=classes, one_a_label=targets.one_a_label)
    gains = np.sum([booster.feature_importance("gain") for booster in boosters], axis=0)
    scorer = BoostScorer(binning=binning, trees=trees, one_a_label=targets.one_a_label, importances=as_shares(gains))
    if not boosting.folds:
        return scorer, None
    logits = np.column_stack([np.concatenate(result.logits) for result in results])
    if logits.shape[1] < classes:  # two classes have one score
        logits = np.column_stack([np.zeros(len(logits)), logits])
    scores = Scores(log_probabilities(logits, targets.one_a_label))
    return scorer, SelfValidation(examples.rows[np.concatenate(boosting.folds)], scores)


def _folds(examples: Examples, seed: int, *, wanted: int) -> list[Ints]:
    rows = len(examples)
    if rows < MIN_ROWS:
        return []
    folds = stratified_folds(examples.labels.first(), np.arange(rows, dtype=np.uint64), FOLDS, seed=seed)
    needed = min(FOLDS, ceil(wanted * FOLDS / rows))
    return [np.flatnonzero(folds == fold) for fold in range(needed)]


def _parameters(method: "Boost", classes: int, *, rows: int, columns: int) -> dict[str, Any]:
    min_leaf = method.min_leaf or int(np.clip(rows // 50, 1, 20))
    objective = {"objective": "multiclass", "num_class": classes} if classes > 2 else {"objective": "binary"}
    return objective | {
        "learning_rate": method.rate,
        "num_leaves": method.leaves,
        "max_depth": method.max_depth or -1,
        "min_data_in_leaf": min_leaf,
        "min_data_in_bin": min(min_leaf, 3),
        "min_data_per_group": int(np.clip(rows // 50, 1, 100)),
        "cat_smooth": float(np.clip(rows / 100, 1, 10)),
        "lambda_l2": 1.0,  # with none, the leaves of a rare class take huge steps and training diverges
        "feature_pre_filter": False,
        "seed": method.chosen_seed,
        "deterministic": True,
        "force_col_wise": True,
        # Its threads wait for each other at every split, which on a busy machine makes a small job 100 times slower.
        "num_threads": int(np.clip(rows * columns // CELLS_A_THREAD, 1, thread_count())),
        "verbosity": -1,
    }
