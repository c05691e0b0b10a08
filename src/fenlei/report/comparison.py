"""The sections on several methods side by side."""

from collections.abc import Iterator

from fenlei.core.messages import Message, tr
from fenlei.evaluation.results import Design, Evaluation, MethodResult, Ranking
from fenlei.metrics.significance import AdjustedTest, PairComparison
from fenlei.report.blocks import Bar, Bars, Chart, Charts, Line, Section, Table, Text
from fenlei.report.views import MethodView, view_of
from fenlei.report.wording import Words

HOW_TESTED = Message(
    "Each pair is tested on the same rows. A difference is significant if its p is under 0.05 after Holm's "
    "correction for the {count:,} pair shown.",
    "Each pair is tested on the same rows. A difference is significant if its p is under 0.05 after Holm's "
    "correction for the {count:,} pairs shown.",
)
BY_PERIODS = Message(
    "In order of {column}, each of {folds} periods was judged by a model of the periods before it. "
    "Only trained on, being the earliest: {rows}."
)


def ranking_summary(result: Evaluation, ranked: Ranking, best: MethodView) -> Iterator[Text]:
    w, measure = best.w, ranked.measure
    name, score = w.quoted(best.result.method), w.estimate(measure, best.result.estimate(measure))
    values = {"name": name, "measure": w.name(measure), "score": score, "rows": w.rows(result.rows)}
    if (count := len(ranked.methods)) > 1:
        yield Text(tr("{name} is the best of {count}: {measure} {score} on {rows}.", count=count, **values), "lead")
    else:
        yield Text(tr("{name}: {measure} {score} on {rows}.", **values), "lead")
    yield from lead_over_others(result.comparisons or [], best.result.method, measure=measure, w=w)
    yield best.baseline()
    if result.experiment:
        yield Text(w.sentences(*_design(result.experiment.design, w)))


def lead_over_others(comparisons: list[PairComparison], best: str, *, measure: str, w: Words) -> Iterator[Text]:
    significant = _differs_from(comparisons, best, measure)
    if beaten := [name for name in significant if significant[name]]:
        yield Text(tr("Its lead over {names} is more than chance would give.", names=w.listed(beaten)))
    if close := [name for name in significant if not significant[name]]:
        yield Text(tr("These rows do not show it to be better than {names}.", names=w.listed(close)))


def ranking(result: Evaluation, ranked: Ranking, w: Words) -> Iterator[Section]:
    measure, best = ranked.measure, ranked.methods[0]
    is_worse = _differs_from(result.comparisons or [], best.method, measure)
    standings = {None: tr("best"), True: tr("worse"), False: tr("not clear")}
    rows, bars = [], []
    for own in ranked.methods:
        value, interval = own.estimate(measure)
        worse = is_worse.get(own.method)
        columns = _further_columns(own, result.target_precision, w)
        rows.append([own.method, w.share(value), w.interval(measure, interval), *columns.values(), standings[worse]])
        bars.append(Bar(own.method, value or 0, interval or (0, 0), text=w.share(value), strong=not worse))
    header = [*w.names("method", measure, "interval"), *_further_columns(best, result.target_precision, w)]
    how = tr("The black lines are 95% intervals. Blue marks the best and those that cannot be told from it.")
    if best.trial:
        how = w.sentences(how, tr("Times are for one fit."))
    table = Table([*header, tr("against the best")], rows)
    yield Section(tr("Ranking"), [Bars(bars), Text(how, "aside"), table])


def option_curve(result: Evaluation, ranked: Ranking, w: Words) -> Iterator[Section]:
    if not (result.experiment and result.experiment.varied and result.experiment.values):
        return
    measure, option, values = ranked.measure, result.experiment.varied, result.experiment.values
    estimates = {(own.trial.series, own.trial.value): own.estimate(measure) for own in ranked.methods if own.trial}
    lines = []
    for series in sorted({series for series, value in estimates if value is not None}):
        points = [estimates[series, value] for value in values if (series, value) in estimates]
        heights, band = [point.value or 0 for point in points], [point.interval or (0, 0) for point in points]
        lines.append(Line(series, range(len(points)), heights, style="dots", band=band))
    title = tr("{measure} by {option}", measure=w.title(measure), option=w.name(option))
    caption = tr("The band is the 95% interval.")
    chart = Chart(
        title, x_title=w.name(option), y_title=w.title(measure), lines=lines, caption=caption, whole=False, ticks=values
    )
    yield Section(tr("Over the option's range"), [Charts([chart])])


def differences(result: Evaluation, w: Words) -> Iterator[Section]:
    if not (pairs := result.comparisons):
        return
    rows = []
    for pair in pairs:
        rows.append([pair.a, pair.b, *w.names(pair.measure, pair.test), *_test_cells(pair.measure, pair.result, w)])
        if not result.experiment:
            rows += [
                ["", "", *w.names(measure, "bootstrap"), *_test_cells(measure, test, w)]
                for measure, test in pair.others.items()
                if measure != "micro_f1"
            ]
    header = ["A", "B", w.name("measure"), tr("tested by"), "A − B", w.name("interval"), "p"]
    header += [tr("corrected p"), tr("significant")]
    how = HOW_TESTED(count=sum(pair.measure == pairs[0].measure for pair in pairs))
    yield Section(tr("Are the differences real?"), [Text(str(how)), Table(header, rows, left=4)])


def _further_columns(result: MethodResult, target: float | None, w: Words) -> dict[str, str]:
    """A method's cells in the ranking, by their headings."""
    cells = view_of(result, w).ranking_cells()
    if target and result.model:
        cells[w.name("coverage")] = w.share(result.model.coverage)
        cells[w.name("precision")] = w.share(result.model.accepted_precision.value)
    if result.trial:
        cells[tr("training time")] = _time(result.trial.train_seconds)
        cells[tr("classifying time")] = _time(result.trial.predict_seconds)
        cells[tr("model size")] = _size(result.trial.model_bytes)
    return cells


def _differs_from(comparisons: list[PairComparison], best: str, measure: str) -> dict[str, bool]:
    """For each of the others, whether its difference from `best` is significant."""
    pairs = (pair for pair in comparisons if pair.measure == measure and best in (pair.a, pair.b))
    return {pair.b if pair.a == best else pair.a: pair.result.significant for pair in pairs}


def _test_cells(measure: str, test: AdjustedTest, w: Words) -> list[str]:
    difference, interval = test.unadjusted.difference
    significant = tr("yes") if test.significant else tr("no")
    p_values = w.p(test.unadjusted.p), w.p(test.p_adjusted)
    return [w.figure(measure, difference), w.interval(measure, interval), *p_values, significant]


def _design(design: Design, w: Words) -> Iterator[str]:
    if (folds := design.folds) is None:
        yield tr("Each was trained on the same rows and judged on the test rows.")
        return
    if folds.time:
        yield str(BY_PERIODS(column=w.quoted(folds.time), folds=folds.folds, rows=w.rows(folds.only_trained_on or 0)))
    else:
        yield tr("Every row was judged once, by a model that had not seen it ({folds} folds).", folds=folds.folds)
    if folds.copies:
        rows = w.rows(folds.copies)
        yield tr("Copies and near copies ({rows}) were never split between training and testing.", rows=rows)
    if folds.group:
        group = w.quoted(folds.group)
        yield tr("Rows with the same {group} were never split between training and testing.", group=group)


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{max(seconds * 1e3, 1):.0f} ms"


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"
