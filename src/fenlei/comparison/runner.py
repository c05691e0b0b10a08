"""Which method is best on this data, and whether the difference is real. Terms are counted once for all of it."""

from collections.abc import Sequence
from itertools import chain, product
from typing import Any

import numpy as np

from fenlei.comparison.configs import MethodConfig, Range, method_configs, suitable
from fenlei.comparison.splits import Split, folded, held_out
from fenlei.comparison.trial import Trial, run_trial
from fenlei.core import progress
from fenlei.core.errors import require
from fenlei.core.json_values import to_json
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.engine.factory import open_engine
from fenlei.engine.threads import parallel_map
from fenlei.evaluation.aggregation import confusions, label_results, positive_results, probability_results
from fenlei.evaluation.evaluator import check_positive
from fenlei.evaluation.ground_truth import examples_at
from fenlei.evaluation.levels import lineages, paths_of
from fenlei.formats import Data, is_piped, labelled, paths_in, read
from fenlei.metrics.intervals import Result
from fenlei.metrics.labels import label_comparisons, label_measures, main_measure
from fenlei.metrics.options import EvalOptions
from fenlei.metrics.outcomes import Outcomes
from fenlei.store.atomic import AnyPath, check_output
from fenlei.training.fit_result import fit
from fenlei.training.plan import plan_training

FOLDS = 5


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
    positive: str | None = None,
    save: AnyPath | None = None,
    details: bool = False,
    **options: Any,
) -> Result:
    """The keywords are the options of `fenlei compare`, and the result is what that prints with `--json`.

    `details` adds what a report shows: curves, calibration and examples of the winner's mistakes.
    """
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    eval_options = EvalOptions(positive, train_options.beta)
    require(test is None or not (folds or group or time), "Give either --test, or --folds, --group and --time.")
    require(folds is None or folds > 1, "folds must be 2 or more.")
    data, varied = labelled(data, labels), Range.parse(vary) if vary else None
    named = method_configs([method] if isinstance(method, str) else method, train_options, varied)
    if save:
        check_output(save, [*paths_in(data), *paths_in(test), train_options.scheme])
    with open_engine(run_options) as engine:
        corpus = read_corpus(
            data,
            engine,
            read_options=read_options,
            train_options=train_options,
            held=test,
            keep=[name for name in (group, time) if name],
        )
        check_positive(eval_options, corpus.classes)
        field = {
            config.name: config for config in named or method_configs(suitable(corpus, varied), train_options, varied)
        }
        splits, design = (
            folded(corpus, folds or FOLDS, train_options.seed, group, time) if test is None else held_out(corpus)
        )
        trials = _run(corpus, list(field.values()), splits, eval_options.positive, details or positive is not None)
        result = _ranked(corpus, field, trials, eval_options, details)
        winner = result["methods"][0]
        if details:
            sources = [data] if test is None else [data, test]
            mistakes = confusions(trials[winner["method"]].tally, paths_of(corpus.labelling.taxonomy))
            winner["confusions"] = _with_examples(mistakes, corpus, sources, read_options)
        if save:
            fit(corpus, plan_training(corpus, field[winner["method"]].train_options)).model().save(save)
    about: Result = {"data": [str(path) for path in paths_in(data) + paths_in(test)], "design": design}
    about |= {"varied": varied and varied.option, "values": varied and varied.values}
    about |= {"target_precision": train_options.precision}
    return about | result | {"saved": str(save) if save else None} | to_json(corpus.summary)


def _run(
    corpus: Corpus, field: list[MethodConfig], splits: list[Split], positive: str | None, calibrate: bool
) -> dict[str, Trial]:
    """One fit at a time: each uses all the cores itself, and its time is then its own."""
    trials: dict[str, Trial] = {}
    for config, split in progress.track(product(field, splits), "Comparing", "fits", len(field) * len(splits)):
        trial = run_trial(corpus, config.train_options, split, positive, calibrate, weigh=split is splits[-1])
        trials[config.name] = trials[config.name] + trial if config.name in trials else trial
    return trials


def _ranked(
    corpus: Corpus, field: dict[str, MethodConfig], trials: dict[str, Trial], eval_options: EvalOptions, details: bool
) -> Result:
    """A class tree is ranked and tested by hierarchical F1, which is the micro-F1 of labels with their ancestors."""
    paths = paths_of(corpus.labelling.taxonomy)
    measure = "hierarchical_f1" if paths else main_measure(corpus.labelling.multilabel)
    outcomes = {name: Outcomes.stack(trial.outcomes) for name, trial in trials.items()}
    if paths:
        outcomes = {name: lineages(own, paths) for name, own in outcomes.items()}

    def judged(name: str) -> Result:
        config, trial = field[name], trials[name]
        result = {"method": name, "series": config.series, "value": config.value}
        result |= label_results(trial.tally, trial.classes, eval_options.beta, paths)
        if paths:
            result["hierarchical_f1_ci"] = label_measures(outcomes[name].confusion(), outcomes[name])["micro_f1_ci"]
        if details:
            result |= probability_results(trial.tally, trial.classes, eval_options.positive)
        train, predict = np.median(trial.seconds, axis=0).tolist()  # the first fits also load the kernels
        return result | {"train_seconds": train, "predict_seconds": predict, "model_bytes": trial.model_bytes}

    methods = sorted(
        parallel_map(judged, field), key=lambda result: (-(result[measure] or 0), -(result["macro_f1"] or 0))
    )
    order = [result["method"] for result in methods]
    tests = label_comparisons({name: outcomes[name] for name in order})
    if paths:
        tests = [test | {"measure": measure, "others": {}} for test in tests]
    result = {"rows": methods[0]["rows"], "measure": measure, "methods": methods, "comparisons": tests}
    if eval_options.positive is None:
        return result
    scored = positive_results({name: trials[name].tally.sample for name in order}, eval_options)
    return result | scored | {"comparisons": tests + scored["comparisons"]}


def _with_examples(
    mistakes: list[Result], corpus: Corpus, sources: list[Data], read_options: ReadOptions
) -> list[Result]:
    """A corpus keeps no text, so the few rows to show are read again, unless they came through a pipe."""
    columns, shown = corpus.columns, [example for mistake in mistakes for example in mistake["examples"]]
    rows = [example.pop("row") for example in shown]
    positions = (np.cumsum(~corpus.counts.row_index.named) - 1)[corpus.counts.positions[rows]].tolist()
    found = {}
    if not any(map(is_piped, sources)):
        found = examples_at(
            chain(*(read(source, read_options, columns.names) for source in sources)), columns, positions
        )
    for example, row, position in zip(shown, rows, positions, strict=True):
        example |= found.get(position, {"id": corpus.counts.ids[row], "text": ""})
    return mistakes
