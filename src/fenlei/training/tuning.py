"""Score rows that the method did not see, choose on them whatever the user left open, and fit the final scorer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import call, itemgetter
from typing import Any, NamedTuple

import numpy as np

from fenlei.core import progress
from fenlei.core.arrays import Bools, Floats
from fenlei.core.features import Features, Scores
from fenlei.core.messages import Message
from fenlei.core.method import BlendMember, Method, Scorer
from fenlei.core.protocols import Shards
from fenlei.corpus.corpus import Corpus
from fenlei.decision.validation import ValidationSet
from fenlei.engine.memory import release_freed
from fenlei.engine.threads import parallel_imap
from fenlei.features.text.weighting import TermStatistics, Weighting
from fenlei.methods.scoring import score
from fenlei.training.blending import NO_BLEND, Blend, member_scores
from fenlei.training.fitting import FitConfig, Vectors, evidence_of, select_rows, term_statistics
from fenlei.training.plan import TrainingPlan
from fenlei.training.sampling import representative_sample

MARGIN = 0.005  # the share by which another setting must beat the usual one's loss
CHOOSING_ROWS = 8000


class FoldScores(NamedTuple):
    by_config: list[list[Scores]]  # from each config's method, and then from each blend member
    evidence: Bools


class FinalFit(NamedTuple):
    weighting: Weighting
    scorer: Scorer


@dataclass(frozen=True, eq=False)
class TuningResult:
    config: FitConfig
    blend: Blend
    final_fit: Callable[[], FinalFit]  # runs at most once, so a result that loses on validation need not be fitted
    validation: ValidationSet | None

    @property
    def weighting(self) -> Weighting:
        return self.final_fit().weighting

    @property
    def scorer(self) -> Scorer:
        return self.final_fit().scorer


def tune(corpus: Corpus, plan: TrainingPlan) -> TuningResult:
    """Fit on the plan's rows, with the settings that do best on its folds."""
    usual = plan.configs[0]
    if plan.self_validated:
        return _tune_without_folds(corpus, plan)
    fit_all = partial(_fit, *plan.training_set(corpus, plan.rows))
    if not plan.folds:
        vectors, scorer = fit_all(usual)
        return TuningResult(usual, NO_BLEND, partial(FinalFit, vectors.weighting, scorer), validation=None)

    jobs: list[Callable[[], Any]] = [partial(_score_fold, corpus, plan, fold) for fold in plan.folds]
    is_settled = len(plan.configs) == 1 and not plan.has_rival
    if is_settled:  # then the final fit need not wait for the folds
        jobs.append(partial(fit_all, usual))
    results = list(progress.track(parallel_imap(call, jobs), Message("Training"), Message("fits"), total=len(jobs)))
    config, blend, validation = _choose(corpus, plan, results[: len(plan.folds)])
    del results[: len(plan.folds)]

    @cache
    def final_fit() -> FinalFit:
        return _blended(results.pop if is_settled else partial(fit_all, config), plan, config=config, blend=blend)

    if not plan.has_rival:
        final_fit()  # which frees its vectors before any later stage
    return TuningResult(config, blend, final_fit, validation=validation)


def _blended(
    fit: Callable[[], tuple[Vectors, Scorer]], plan: TrainingPlan, *, config: FitConfig, blend: Blend
) -> FinalFit:
    vectors, scorer = fit()

    def scorers(own: Scorer) -> Iterator[tuple[Scorer, float | Floats]]:
        """One at a time: at this size, each further set of weights would set the peak of memory."""
        yield own, blend.shares[0]
        del own
        for method, shares in blend.by_method(plan.blend_members, vectors.weighting.is_unit).items():
            yield method.train(vectors.shards), shares

    to_blend = scorers(scorer)
    del scorer
    return FinalFit(vectors.weighting, config.method.combine(to_blend))


def _tune_without_folds(corpus: Corpus, plan: TrainingPlan) -> TuningResult:
    """Each config is fitted once, and gives its own validation. Of many rows, a sample chooses among them."""
    if len(plan.configs) > 1 and plan.rows.sum() > 2 * CHOOSING_ROWS:
        drawn = np.random.default_rng(plan.options.seed).random(len(corpus)) < CHOOSING_ROWS / plan.rows.sum()
        chosen = _tune_without_folds(corpus, replace(plan, rows=plan.rows & drawn)).config
        plan = replace(plan, configs=[chosen])
    vectors = Vectors.fit(corpus, plan.rows, plan.configs[0], statistics=term_statistics(corpus, plan.rows))
    evidence = np.zeros(len(corpus), bool)
    evidence[plan.rows] = evidence_of(corpus, plan.rows, vectors.weighting)

    def fitted(config: FitConfig) -> TuningResult:
        scorer, own = config.method.train_and_validate(vectors.shards, all_rows=plan.all_folds)
        validation = None
        if own:
            order = np.argsort(own.rows)
            rows, scores = own.rows[order], own.scores.take(order)
            labels = corpus.labels.matrix.take(rows)
            validation = ValidationSet(rows=rows, scores=scores, evidence=evidence[rows], labels=labels)
        return TuningResult(config, NO_BLEND, partial(FinalFit, vectors.weighting, scorer), validation=validation)

    def loss(result: TuningResult) -> float:
        if result.validation is None:
            return np.inf
        margin = 0 if result.config == plan.configs[0] else MARGIN
        return Blend.fit([result.validation.scores], result.validation.labels).loss * (1 + margin)

    return min(map(fitted, plan.configs), key=loss) if len(plan.configs) > 1 else fitted(plan.configs[0])


def _fit(corpus: Corpus, rows: Bools, config: FitConfig) -> tuple[Vectors, Scorer]:
    vectors = Vectors.fit(corpus, rows, config, statistics=term_statistics(corpus, rows))
    release_freed()
    return vectors, config.method.train(vectors.shards)


def _score_fold(corpus: Corpus, plan: TrainingPlan, fold: Bools) -> FoldScores:
    corpus, rest = plan.training_set(corpus, plan.rows & ~fold)
    statistics = term_statistics(corpus, rest)
    one_of_each = {config.weighting: config for config in plan.configs}
    waiting = {name: _fold_vectors(corpus, rest, config, statistics=statistics) for name, config in one_of_each.items()}
    del statistics
    release_freed()
    found: dict[FitConfig, list[Scores]] = {}
    while waiting:  # each weighting's vectors are freed before the next are made
        name, vectors = waiting.popitem()
        held, evidence = _held_vectors(corpus, fold, vectors.weighting)
        of_members: dict[BlendMember, Scores] = {}
        for method in dict.fromkeys(member.method for member in plan.blend_members):
            of_members |= _score_members(method, plan, vectors, held=held)
        for config in plan.configs:
            if config.weighting == name:
                own = Scores.stack(list(held.each(partial(score, config.method.train(vectors.shards)))))
                found[config] = [own, *(of_members[member] for member in plan.blend_members)]
    return FoldScores([found[config] for config in plan.configs], evidence)


def _held_vectors(corpus: Corpus, fold: Bools, weighting: Weighting) -> tuple[Shards[Features], Bools]:
    """Weighed once for all the scorers. Also which rows hold any evidence."""
    both = corpus.shards.map(lambda examples: weighting.apply(select_rows(examples, fold, names=False).features))
    return both.view(itemgetter(0)), np.concatenate(list(both.each(itemgetter(1))))


def _score_members(
    method: Method, plan: TrainingPlan, vectors: Vectors, *, held: Shards[Features]
) -> dict[BlendMember, Scores]:
    """Of the blend members that use this method, which is trained once for them all."""
    scorer, is_unit = method.train(vectors.shards), vectors.weighting.is_unit
    return {
        member: Scores.stack(list(held.each(partial(member_scores, member, scorer, is_unit=is_unit))))
        for member in plan.blend_members
        if member.method == method
    }


def _fold_vectors(corpus: Corpus, rows: Bools, config: FitConfig, *, statistics: TermStatistics) -> Vectors:
    """A fold's scorer is never kept, so it may save memory by not renumbering its terms."""
    vectors = Vectors.fit(corpus, rows, config, statistics=statistics)
    if config.method.ignores_faint_terms and not config.selection and config.weighting != "counts":
        return replace(vectors, weighting=vectors.weighting.with_faint_terms())
    return vectors


def _choose(corpus: Corpus, plan: TrainingPlan, folds: Sequence[FoldScores]) -> tuple[FitConfig, Blend, ValidationSet]:
    """The best config, its blend, and the blend's scores for the rows that were held back."""
    rows = np.concatenate([np.flatnonzero(fold) for fold in plan.folds])
    labels = corpus.labels.matrix.take(rows)
    by_config = [_stacked([fold.by_config[at] for fold in folds]) for at in range(len(plan.configs))]
    if len(plan.configs) == 1 and not plan.blend_members:
        winner, blend, scores = 0, NO_BLEND, by_config[0][0]
    elif plan.blend_shares:
        winner, blend = 0, Blend(plan.blend_shares)
        scores = blend.apply(by_config[0])
    else:
        sample = representative_sample(corpus, rows)
        blends = [Blend.fit([own.take(sample) for own in members], labels.take(sample)) for members in by_config]
        usual, *others = blends
        winner = int(np.argmin([usual.loss, *(other.loss * (1 + MARGIN) for other in others)]))
        blend = blends[winner]
        scores = blend.apply(by_config[winner])
    evidence = np.concatenate([fold.evidence for fold in folds])
    return plan.configs[winner], blend, ValidationSet(rows=rows, scores=scores, evidence=evidence, labels=labels)


def _stacked(by_fold: Sequence[Sequence[Scores]]) -> list[Scores]:
    """Each member's scores through all the folds."""
    return [Scores.stack(parts) for parts in zip(*by_fold, strict=True)]
