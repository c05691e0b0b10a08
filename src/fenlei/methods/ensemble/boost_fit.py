"""Train gradient-boosted trees with LightGBM, for as many rounds as validation rows gain from."""

from dataclasses import dataclass
from functools import partial
from math import ceil
from operator import call
from typing import TYPE_CHECKING, Any, NamedTuple

import lightgbm
import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.features import MANY_CLASSES, Examples, Scores
from fenlei.core.messages import Message
from fenlei.core.method import SelfValidation
from fenlei.engine.threads import parallel_map, thread_count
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
        """The folds find the best number of rounds. Beside them, a booster of all the rows follows the best so far."""
        data = lightgbm.Dataset(
            self.matrix, labels, weight=self.weights, categorical_feature=list(self.categories), params=self.parameters
        )
        final, by_fold = _Run(data, self.parameters), [_Run(data, self.parameters, held=fold) for fold in self.folds]
        best = 0 if by_fold else min(self.max_rounds, UNCHECKED_ROUNDS)
        done = 0
        while by_fold and done < min(best + PATIENCE, self.max_rounds):
            done = min(best + PATIENCE, self.max_rounds)
            parallel_map(call, [*(partial(run.boost_to, done) for run in by_fold), partial(final.boost_to, best)])
            best = 1 + int(np.mean([run.losses for run in by_fold], axis=0).argmin())
        final.boost_to(best)
        threads = self.parameters["num_threads"]
        logits = [
            np.asarray(run.booster.predict(self.matrix[fold], num_iteration=best, raw_score=True, num_threads=threads))
            for run, fold in zip(by_fold, self.folds, strict=True)
        ]
        return Boosted(final.booster, logits)


class _Run:
    """A booster that can go on later, with its loss after each round on any rows that are `held` back."""

    def __init__(self, data: lightgbm.Dataset, parameters: dict[str, Any], held: Ints | None = None) -> None:
        if held is None:
            self.booster = lightgbm.Booster(parameters, data)
        else:
            others = np.delete(np.arange(data.num_data()), held)
            self.booster = lightgbm.Booster(parameters, data.subset(others.tolist()))
            self.booster.add_valid(data.subset(held.tolist()), "held")
        self.rounds, self.losses = 0, list[float]()

    def boost_to(self, rounds: int) -> None:
        self.booster.reset_parameter({"verbosity": -1})  # LightGBM keeps it for each thread
        while self.rounds < rounds:
            self.booster.update()
            self.losses += [result[2] for result in self.booster.eval_valid()]
            self.rounds += 1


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
    folds = _folds(examples, method.chosen_seed, wanted=MAX_ROWS if all_folds else ENOUGH_ROWS)
    boosting = Boosting(
        matrix=columns.matrix(examples.features),
        categories=columns.categories,
        weights=examples.weights,
        folds=folds,
        parameters=_parameters(method, targets.classes, rows=len(examples), columns=len(columns), runs=len(folds) + 1),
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


def _parameters(method: "Boost", classes: int, *, rows: int, columns: int, runs: int) -> dict[str, Any]:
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
        "num_threads": int(np.clip(rows * columns // CELLS_A_THREAD, 1, ceil(thread_count() / runs))),
        "verbosity": -1,
    }
