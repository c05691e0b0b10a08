"""Everything that is settled before the first fit: the task, the method, the folds, and what to try on them."""

from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from fenlei.core.arrays import Bools, sorted_distinct
from fenlei.core.errors import require
from fenlei.core.features import MANY_CLASSES
from fenlei.core.messages import Message
from fenlei.core.method import BlendMember, Method, Task
from fenlei.core.options import TrainOptions
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.described_classes import without_class_names
from fenlei.decision.factory import initial_decision
from fenlei.decision.learning import ThresholdGoal
from fenlei.decision.rule import Decision
from fenlei.features.text.selection import Selection
from fenlei.kernels.lanes import LANES
from fenlei.methods.registry import parse_method
from fenlei.metrics.folds import stratified_folds
from fenlei.training.fitting import FitConfig

if TYPE_CHECKING:
    from fenlei.features.embedding.encoder import Encoder
    from fenlei.training.pseudo_labels import Teacher

FOLDS = 5
MIN_ROWS = 30  # to hold any back
ENOUGH_ROWS = 1500  # to calibrate and to choose; thresholds for each class take all the rows, up to:
MAX_ROWS = 200_000
BUDGET = 6_000_000  # of entries x blocks of classes, to spend on further folds and on other settings
FORESTS = ("forest", "forest:columns=0.5", "forest:min_leaf=5")  # to set against the default tree


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    options: TrainOptions
    task: Task
    rows: Bools  # to learn from
    folds: list[Bools]  # to hold back in turn; none if the rows are too few, or if nothing depends on them
    configs: list[FitConfig]  # the usual one, then others to try on the folds
    blend_members: tuple[BlendMember, ...]
    decision: Decision  # before it has seen a validation row
    goal: ThresholdGoal
    encoder: "Encoder | None"
    pool: Bools  # the unlabelled rows to self-train on
    distil: bool = False  # whether the encoder only labels the pool, and is left out of the model
    blend_shares: tuple[float, ...] = ()  # of the method and each blend member, if they are not to be learned
    teacher: "Teacher | None" = None  # labels the pool, once self-training has begun
    self_validated: bool = False  # whether the method's own validation takes the place of folds
    all_folds: bool = False
    challenger: "TrainingPlan | None" = None  # a forest, which replaces the default tree if it is clearly better

    @property
    def has_rival(self) -> bool:
        """Whether validation may yet prefer another plan: a forest, or one without the scheme's names."""
        return bool(self.challenger or self.options.scheme)

    def training_set(self, corpus: Corpus, rows: Bools) -> tuple[Corpus, Bools]:
        """Some labelled rows, with the pseudo-labels that follow from them alone."""
        return self.teacher.label(rows).added_to(corpus, rows) if self.teacher else (corpus, rows)


def check_options(options: TrainOptions) -> None:
    """A typing slip should not have to wait for the data to be read."""
    if options.method:
        parse_method(options.method)
    if options.select:
        Selection.parse(options.select)


def default_method(corpus: Corpus) -> str:
    if not corpus.columns.text:
        return "c45"
    return "svmtree" if len(corpus.classes) > MANY_CLASSES else "svm"


def plan_training(
    corpus: Corpus,
    options: TrainOptions,
    *,
    rows: Bools | None = None,
    validation: Bools | None = None,
    calibrate: bool = True,
    all_folds: bool = False,
    pool: Bools | None = None,
    distil: bool = False,
) -> TrainingPlan:
    """The plan to learn from `rows`, by default all that can train. Without `validation` rows, folds of those serve.

    Without `calibrate`, folds are only fitted where they can change an answer. With `all_folds`, every row is held
    back once. The `pool` to self-train on is by default every unlabelled row.
    """
    rows = corpus.training_rows if rows is None else rows
    pool = corpus.unlabelled_rows if pool is None else corpus.unlabelled_rows & pool
    task = _task(corpus, rows, options.seed)
    method = parse_method(options.method or default_method(corpus)).for_task(task)
    tries_forest = not options.method and not task.has_text
    usual, *others = _configs(method, options, task)
    encoder = _encoder(corpus, options)
    logit_scale = (
        1.0 if encoder and not distil else method.default_logit_scale
    )  # a cascade's scores are log-odds already
    decision = initial_decision(
        corpus.labels.take(rows), options, logit_scale, votes=method.scores_are_votes and not encoder
    )
    goal = ThresholdGoal.of(options, decision, corpus.labelling)

    thresholds_asked = bool(options.thresholds or options.precision or goal.weighs_errors)
    has_choices = others or method.blend_members() or encoder or tries_forest or pool.any() or options.scheme
    folds_change_answers = has_choices or goal.strategy or goal.weighs_errors
    if validation is not None:
        folds = [validation] if validation.any() else []
    elif calibrate or folds_change_answers:
        cuts_for_few_labels = task.multilabel and task.classes <= MANY_CLASSES
        cheap_choice = tries_forest and FOLDS * _cost_of_a_fit(corpus) <= BUDGET
        all_folds = all_folds or thresholds_asked or cuts_for_few_labels or cheap_choice
        folds = _folds(corpus, rows, method, seed=options.seed, all_folds=all_folds)
    else:
        folds = []

    # Settings and blends are compared by a softmax loss, which needs one label a row and a score for every class.
    can_compare = bool(folds) and not task.multilabel and task.classes <= MANY_CLASSES
    affordable = max(BUDGET // (_cost_of_a_fit(corpus) * len(folds)) - 1, 0) if can_compare else 0
    plan = TrainingPlan(
        options=options,
        task=task,
        rows=rows,
        folds=folds,
        configs=[usual, *others[:affordable]],
        blend_members=tuple(method.blend_members()) if can_compare and usual.weighting != "counts" else (),
        decision=decision,
        goal=goal,
        all_folds=all_folds,
        encoder=encoder,
        pool=pool,
        distil=distil,
    )
    if not (tries_forest and folds):
        return _self_validated(plan) if validation is None else plan
    specs = FORESTS if can_compare and _cost_of_a_fit(corpus) <= BUDGET else FORESTS[:1]
    forests = replace(plan, configs=[replace(usual, method=parse_method(spec).for_task(task)) for spec in specs])
    return replace(plan, challenger=_self_validated(forests) if validation is None else forests)


def without_scheme_names(corpus: Corpus, plan: TrainingPlan) -> tuple[Corpus, TrainingPlan] | None:
    """The same job on the same folds, learning from the records alone. None if the two cannot be compared."""
    if not (plan.options.scheme and corpus.counts.name_ids and plan.folds):
        return None
    plain = without_class_names(corpus)
    if len(plain.classes) < 2:
        return None
    plain_plan = plan_training(plain, plan.options, rows=plan.rows, pool=plan.pool, distil=plan.distil)
    return plain, replace(plain_plan, folds=plan.folds, all_folds=plan.all_folds)


def _encoder(corpus: Corpus, options: TrainOptions) -> "Encoder | None":
    if not options.encoder:
        return None
    from fenlei.training.embedding import open_encoder

    return open_encoder(corpus, options.encoder)


def _self_validated(plan: TrainingPlan) -> TrainingPlan:
    """Texts keep their folds, which hold copies together and choose terms without the rows that are held back.

    So does self-training, whose pseudo-labels must not be validated on.
    """
    if plan.folds and plan.configs[0].method.validates_itself and not (plan.task.has_text or plan.pool.any()):
        return replace(plan, folds=[], self_validated=True)
    return plan


def _task(corpus: Corpus, rows: Bools, seed: int) -> Task:
    taxonomy, numbers = corpus.labelling.taxonomy, dict[str, int]()
    paths = map(taxonomy.path, corpus.classes) if taxonomy and taxonomy.is_tree else ()
    return Task(
        has_text=bool(corpus.columns.text),
        has_attributes=bool(corpus.columns.attributes),
        multilabel=corpus.labelling.multilabel,
        classes=len(corpus.classes),
        rows=int(rows.sum()),
        paths=tuple(tuple(numbers.setdefault(node, len(numbers)) for node in path) for path in paths),
        seed=seed,
    )


def _configs(method: Method, options: TrainOptions, task: Task) -> list[FitConfig]:
    """The usual one, then the most promising first, as there may be no time for all."""
    selection = Selection.parse(options.select) if options.select else None
    usual = FitConfig(method, options.weighting or method.weightings[0], selection, task=task)
    settings = [replace(usual, method=other) for other in method.search_space()]
    if not task.has_text:
        require(not selection, Message("--select chooses among the terms of a text, and there is none."))
        return [usual, *settings]
    weightings = () if options.weighting else method.weightings[1:]
    return [usual, *settings[:1], *(replace(usual, weighting=name) for name in weightings), *settings[1:]]


def _folds(corpus: Corpus, rows: Bools, method: Method, *, seed: int, all_folds: bool) -> list[Bools]:
    """The sets of rows to hold back in turn: no more than are needed."""
    numbers = np.flatnonzero(rows)
    groups, classes = corpus.counts.groups[numbers], corpus.labels.matrix.take(numbers).first()
    if len(sorted_distinct(groups)) < MIN_ROWS:
        return []
    fold_size = MAX_ROWS if all_folds else _max_fold_size(method, len(corpus.classes))
    count = max(FOLDS, len(numbers) // fold_size)
    folds = np.full(len(corpus), -1)
    folds[numbers] = stratified_folds(classes, groups, count, seed=seed)
    wanted = ceil((MAX_ROWS if all_folds else ENOUGH_ROWS) * count / len(numbers))
    affordable = count if all_folds else max(1, BUDGET // _cost_of_a_fit(corpus))
    return [folds == fold for fold in range(min(count, wanted, affordable))]


def _max_fold_size(method: Method, classes: int) -> int:
    """A fold is smaller where scoring a row costs as much as training on it, or more."""
    if method.lazy:
        return ENOUGH_ROWS
    return 2 * ENOUGH_ROWS if classes > MANY_CLASSES else MAX_ROWS


def _cost_of_a_fit(corpus: Corpus) -> int:
    size = corpus.counts.entries + 4 * len(corpus.counts.vectorizer.vocabulary)
    labelled_share = 1 - corpus.unlabelled_rows.mean()
    return max(1, round(size * labelled_share) * ceil(len(corpus.classes) / LANES))
