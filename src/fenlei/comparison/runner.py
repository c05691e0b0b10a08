"""Which method is best on this data, and whether the difference is real. Terms are counted once for all of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Unpack

import numpy as np

from fenlei.comparison.configs import MethodConfig, Range, method_configs, suitable
from fenlei.comparison.splits import Split, folded, held_out
from fenlei.comparison.trial import Trial, run_trial
from fenlei.core import progress
from fenlei.core.arrays import Ints
from fenlei.core.errors import require
from fenlei.core.json_values import Json
from fenlei.core.keywords import FitKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.personal_ids import masked_id
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.engine.factory import open_engine
from fenlei.engine.threads import parallel_imap, parallel_map
from fenlei.evaluation.aggregation import method_result, model_mistakes, positive_scores
from fenlei.evaluation.class_structure import ClassStructure, structure_of
from fenlei.evaluation.examples import Example, examples_at
from fenlei.evaluation.notebook import ShownResult
from fenlei.evaluation.positive import check_positive, with_positive_spelled
from fenlei.evaluation.results import Experiment, MethodResult, ModelEvaluation, Ranking, TrialSummary
from fenlei.features.schema.sniffer import Expected, read
from fenlei.formats import Data, is_piped, labelled, paths_in
from fenlei.metrics.options import EvalOptions
from fenlei.store.atomic import AnyPath, check_output
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training

FOLDS = 5
FEW_SHARDS = 4  # with more, one fit keeps the cores busy, and several would take too much memory


@lists_keywords
def compare(
    data: Data,
    labels: Any = None,
    *,
    method: str | Sequence[str] = (),
    vary: str | None = None,
    test: Data | None = None,
    folds: int | None = None,
    group: str | None = None,
    time: str | None = None,
    positive: str | float | None = None,
    save: AnyPath | None = None,
    details: bool = False,
    **options: Unpack[FitKeywords],
) -> Json:
    """Rank methods or settings on the same rows. The result is what `fenlei compare --json` prints.

    Args:
        data: Files, folders, a data frame, or a list of texts.
        labels: The true labels, where `data` does not hold them.
        method: The methods to try, as in ["svm", "knn:k=5"]. By default, all that suit the data.
        vary: An option and its values, as in "k=1..9", "C=0.1,1,10" or "terms=500,5000".
        test: Rows to test on, in place of folds of `data`.
        folds: How many folds; 5 by default.
        group: A column. Rows with the same value in it share a fold.
        time: A column. Each period of it is tested with a model of those before.
        positive: A class whose AUCs against the rest are compared too.
        save: Where to save the best method, trained on all of `data`.
        details: Add what a report shows: curves, calibration and examples of the best method's mistakes.
        **options: The options of `train`, which apply to every method.

    >>> result = fenlei.compare("complaints.csv", method=["bayes", "rocchio"], folds=3)
    >>> result["measure"], sorted(own["method"] for own in result["methods"])
    ('accuracy', ['bayes', 'rocchio'])
    """
    keywords: dict[str, Any] = dict(options)
    read_options, run_options = ReadOptions.take(keywords), RunOptions.take(keywords)
    train_options = TrainOptions.only(keywords)
    eval_options = EvalOptions(None if positive is None else str(positive), train_options.beta)
    require(
        test is None or not (folds or group or time), Message("Give either --test, or --folds, --group and --time.")
    )
    require(folds is None or folds > 1, Message("folds must be 2 or more."))
    data, varied = labelled(data, labels), Range.parse(vary) if vary else None
    configs = method_configs([method] if isinstance(method, str) else method, train_options, varied)
    if save:
        check_output(save, [*paths_in(data), *paths_in(test), train_options.scheme])
    keep = [name for name in (group, time) if name]
    with open_engine(run_options) as engine:
        corpus = read_corpus(data, engine, read_options=read_options, train_options=train_options, held=test, keep=keep)
        eval_options = with_positive_spelled(eval_options, corpus.labelling)
        check_positive(eval_options, corpus.classes)
        structure = structure_of(corpus.labelling.taxonomy)
        configs = configs or method_configs(suitable(corpus, varied), train_options, varied)
        if test is None:
            splits, design = folded(corpus, folds or FOLDS, seed=train_options.seed, group=group, time=time)
        else:
            splits, design = held_out(corpus)
        calibrate = details or positive is not None or structure.needs_calibration
        trials = _run(corpus, configs, splits=splits, positive=eval_options.positive, calibrate=calibrate)
        ranking = _rank(trials, structure, eval_options=eval_options, details=details)
        ranked = {result.method: trials[result.method] for result in ranking.methods}
        best = trials[ranking.methods[0].method]
        tests = structure.comparisons({name: trial.outcomes for name, trial in ranked.items()})
        scores = positive_scores({name: trial.sums.sample for name, trial in ranked.items()}, eval_options)

        def describe(sample_rows: Ints) -> list[Example]:
            sources = [data] if test is None else [data, test]
            return _examples(
                corpus, best.sums.sample.positions[sample_rows], sources=sources, read_options=read_options
            )

        if details:
            ranking.methods[0] = replace(ranking.methods[0], confusions=model_mistakes(best.sums, structure, describe))
        if save:
            fit(corpus, plan_training(corpus, best.config.train_options)).model().save(save)
    result = ModelEvaluation(
        data=[str(path) for path in paths_in(data) + paths_in(test)],
        rows=ranking.methods[0].labels.rows,
        experiment=Experiment(
            design=design,
            varied=varied.option if varied else None,
            values=varied.values if varied else None,
            saved=str(save) if save else None,
        ),
        target_precision=train_options.precision,
        positive=eval_options.positive,
        ranking=ranking,
        scores=scores,
        comparisons=tests + scores.comparisons if scores else tests,
    )
    return ShownResult.of(result, corpus.summary)


def _run(
    corpus: Corpus, configs: list[MethodConfig], *, splits: list[Split], positive: str | None, calibrate: bool
) -> dict[str, Trial]:
    """A config's last split runs alone, so that its time is its own. The others share the cores, if memory allows."""
    distinct = {config.name: config for config in configs}.values()
    side_by_side = len(corpus.counts.spans) <= FEW_SHARDS and not any(own.train_options.encoder for own in distinct)

    def fits() -> Iterator[Trial]:
        for config in distinct:
            run = partial(run_trial, corpus, config, positive=positive, calibrate=calibrate)
            yield from parallel_imap(run, splits[:-1]) if side_by_side else map(run, splits[:-1])
            yield run(splits[-1], measure_size=True)

    trials: dict[str, Trial] = {}
    for trial in progress.track(fits(), Message("Comparing"), Message("fits"), total=len(distinct) * len(splits)):
        name = trial.config.name
        trials[name] = trials[name] + trial if name in trials else trial
    return trials


def _rank(trials: dict[str, Trial], structure: ClassStructure, *, eval_options: EvalOptions, details: bool) -> Ranking:
    def result_of(trial: Trial) -> MethodResult:
        result = method_result(
            trial.sums,
            method=trial.config.name,
            classes=trial.classes,
            structure=structure,
            eval_options=eval_options,
            calibrated=details,
        )
        summary = TrialSummary(
            series=trial.config.series,
            value=trial.config.value,
            hierarchical_f1_ci=structure.f1_interval(trial.outcomes),
            train_seconds=trial.train_seconds,
            predict_seconds=trial.predict_seconds,
            model_bytes=trial.model_bytes,
        )
        return replace(result, trial=summary)

    measure = structure.main_measure(next(iter(trials.values())).outcomes)
    methods = parallel_map(result_of, list(trials.values()))
    methods.sort(key=lambda result: [-(result.estimate(key).value or 0) for key in (measure, "macro_f1")])
    return Ranking(measure, methods)


def _examples(corpus: Corpus, rows: Ints, *, sources: list[Data], read_options: ReadOptions) -> list[Example]:
    """A corpus keeps no text, so the few rows to show are read again, unless they came through a pipe."""
    if any(map(is_piped, sources)):
        return [Example(masked_id(corpus.counts.ids[row]), text="") for row in rows.tolist()]
    positions = (np.cumsum(~corpus.counts.row_index.named) - 1)[corpus.counts.positions[rows]]
    data, *tests = sources
    expected = Expected(corpus.columns.names, corpus.columns.inputs)
    batches = chain(read(data, read_options), *(read(test, read_options, expected) for test in tests))
    return examples_at(batches, corpus.columns, positions)
