"""The sections on several methods side by side."""

from collections.abc import Iterator

from fenlei.core.errors import counted
from fenlei.evaluation.results import Design, Evaluation, MethodResult, Ranking
from fenlei.metrics.significance import AdjustedTest, PairComparison
from fenlei.report.blocks import Bar, Bars, Chart, Charts, Line, Section, Table, Text
from fenlei.report.views import MethodView, view_of
from fenlei.report.wording import Words


def ranking_summary(result: Evaluation, ranked: Ranking, best: MethodView) -> Iterator[Text]:
    w, measure = best.w, ranked.measure
    name, score = w.quoted(best.result.method), w.estimate(measure, best.result.estimate(measure))
    count, rows = len(ranked.methods), result.rows
    who = w(f"{name} is the best of {count}", f"{count} 个方案中{name}最好") if count > 1 else name
    figure = w(f"{w.name(measure)} {score} on {w.rows(rows)}", f"在 {rows:,} 条记录上，{w.name(measure)}达到 {score}")
    yield Text(w(f"{who}: {figure}.", f"{who}：{figure}。"), "lead")
    yield from lead_over_others(result.comparisons or [], best.result.method, measure=measure, w=w)
    yield best.baseline()
    if result.experiment:
        yield Text(_design(result.experiment.design, w))


def lead_over_others(comparisons: list[PairComparison], best: str, *, measure: str, w: Words) -> Iterator[Text]:
    significant = _differs_from(comparisons, best, measure)
    if beaten := [name for name in significant if significant[name]]:
        names = w.listed(beaten)
        yield Text(
            w(f"Its lead over {names} is more than chance would give.", f"它显著优于{names}，差距超出了偶然波动。")
        )
    if close := [name for name in significant if not significant[name]]:
        names = w.listed(close)
        yield Text(
            w(
                f"These rows do not show it to be better than {names}.",
                f"它与{names}的差距不显著，这些数据还分不出高下。",
            )
        )


def ranking(result: Evaluation, ranked: Ranking, w: Words) -> Iterator[Section]:
    measure, best = ranked.measure, ranked.methods[0]
    is_worse = _differs_from(result.comparisons or [], best.method, measure)
    standings = {None: w("best", "最好"), True: w("worse", "显著较差"), False: w("not clear", "差距不显著")}
    rows, bars = [], []
    for own in ranked.methods:
        value, interval = own.estimate(measure)
        worse = is_worse.get(own.method)
        columns = _further_columns(own, result.target_precision, w)
        rows.append([own.method, w.share(value), w.interval(measure, interval), *columns.values(), standings[worse]])
        bars.append(Bar(own.method, value or 0, interval or (0, 0), text=w.share(value), strong=not worse))
    header = [*w.names("method", measure, "interval"), *_further_columns(best, result.target_precision, w)]
    how = w(
        "The black lines are 95% intervals. Blue marks the best and those that cannot be told from it.",
        "黑色细线为 95% 置信区间。蓝色表示最好的方案，以及与它差距不显著的方案。",
    )
    if best.trial:
        how += w(" Times are for one fit.", "用时按单次训练和分类计。")
    table = Table([*header, w("against the best", "与最好者相比")], rows)
    yield Section(w("Ranking", "排名"), [Bars(bars), Text(how, "aside"), table])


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
    title = w(f"{w.title(measure)} by {w.name(option)}", f"{w.name(measure)}随 {w.name(option)} 的变化")
    caption = w("The band is the 95% interval.", "浅色带为 95% 置信区间。")
    chart = Chart(
        title, x_title=w.name(option), y_title=w.title(measure), lines=lines, caption=caption, whole=False, ticks=values
    )
    yield Section(w("Over the option's range", "参数的影响"), [Charts([chart])])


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
    header = ["A", "B", w.name("measure"), w("test", "检验方法"), "A − B", w.name("interval"), "p"]
    header += [w("corrected p", "校正后 p"), w("significant", "是否显著")]
    count = sum(pair.measure == pairs[0].measure for pair in pairs)
    how = w(
        "Each pair is tested on the same rows. A difference is significant if its p is under 0.05 after Holm's "
        f"correction for the {counted(count, 'pair')} shown.",
        f"每一对都在相同的记录上作配对检验。p 值已按表中的 {count:,} 对比较作 Holm 校正，小于 0.05 即为显著。",
    )
    yield Section(w("Are the differences real?", "差异是否显著"), [Text(how), Table(header, rows, left=4)])


def _further_columns(result: MethodResult, target: float | None, w: Words) -> dict[str, str]:
    """A method's cells in the ranking, by their headings."""
    cells = view_of(result, w).ranking_cells()
    if target and result.model:
        cells[w.name("coverage")] = w.share(result.model.coverage)
        cells[w.name("precision")] = w.share(result.model.accepted_precision.value)
    if result.trial:
        cells[w("train", "训练用时")] = _time(result.trial.train_seconds)
        cells[w("classify", "分类用时")] = _time(result.trial.predict_seconds)
        cells[w("model", "模型大小")] = _size(result.trial.model_bytes)
    return cells


def _differs_from(comparisons: list[PairComparison], best: str, measure: str) -> dict[str, bool]:
    """For each of the others, whether its difference from `best` is significant."""
    pairs = (pair for pair in comparisons if pair.measure == measure and best in (pair.a, pair.b))
    return {pair.b if pair.a == best else pair.a: pair.result.significant for pair in pairs}


def _test_cells(measure: str, test: AdjustedTest, w: Words) -> list[str]:
    difference, interval = test.unadjusted.difference
    significant = w("yes", "是") if test.significant else w("no", "否")
    p_values = w.p(test.unadjusted.p), w.p(test.p_adjusted)
    return [w.figure(measure, difference), w.interval(measure, interval), *p_values, significant]


def _design(design: Design, w: Words) -> str:
    if design.folds is None:
        return w(
            "Each was trained on the same rows and judged on the test rows.", "各方案用同一批数据训练，在测试集上评估。"
        )
    folds, group, copies = design.folds.folds, design.folds.group, design.folds.copies
    if design.folds.time:
        column, first = w.quoted(design.folds.time), design.folds.only_trained_on or 0
        text = w(
            f"In order of {column}, each of {folds} periods was judged by a model of the periods before it. "
            f"Only trained on, being the earliest: {w.rows(first)}.",
            f"按{column}排序后分 {folds} 期评估，每期只用更早的记录训练；最早的 {first:,} 条只用于训练。",
        )
    else:
        text = w(
            f"Every row was judged once, by a model that had not seen it ({folds} folds).",
            f"采用 {folds} 折交叉验证，每条记录都由没见过它的模型评判一次。",
        )
    if copies:
        text += w(
            f" Copies and near copies ({w.rows(copies)}) were never split between training and testing.",
            f"重复或近似重复的记录（{copies:,} 条）不会分处训练集和测试集。",
        )
    if group:
        text += w(
            f" Rows with the same {w.quoted(group)} were never split between training and testing.",
            f"{w.quoted(group)}相同的记录不会分处训练集和测试集。",
        )
    return text


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{max(seconds * 1e3, 1):.0f} ms"


def _size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"
