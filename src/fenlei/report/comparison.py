"""The sections on several methods side by side."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import Bar, Bars, Chart, Charts, Line, Section, Table, Text
from fenlei.report.verdict import baseline
from fenlei.report.wording import Words

ALL_PAIRS = 15  # of more tests than this, those of the best method are listed


def contest_verdict(result: Result, w: Words) -> Iterator[Text]:
    best, measure = result["methods"][0], result["measure"]
    name, score = w.quoted(best["method"]), w.estimate(best, measure)
    count, rows = len(result["methods"]), result["rows"]
    who = w(f"{name} is the best of {count}", f"{count} 个方案中{name}最好") if count > 1 else name
    figure = w(f"{w.name(measure)} {score} on {w.rows(rows)}", f"在 {rows:,} 条记录上，{w.name(measure)}达到 {score}")
    yield Text(w(f"{who}: {figure}.", f"{who}：{figure}。"), "lead")
    yield from lead_over_others(result, best["method"], measure, w)
    yield baseline(best, w)
    if "design" in result:
        yield Text(_design(result["design"], w))


def lead_over_others(result: Result, best: str, measure: str, w: Words) -> Iterator[Text]:
    tests = _against(result, best, measure)
    if beaten := [name for name, test in tests.items() if test["significant"]]:
        names = w.listed(beaten)
        yield Text(
            w(f"Its lead over {names} is more than chance would give.", f"它显著优于{names}，差距超出了偶然波动。")
        )
    if close := [name for name, test in tests.items() if not test["significant"]]:
        names = w.listed(close)
        yield Text(
            w(
                f"These rows do not show it to be better than {names}.",
                f"它与{names}的差距不显著，这些数据还分不出高下。",
            )
        )


def ranking(result: Result, w: Words) -> Iterator[Section]:
    methods, measure = result["methods"], result["measure"]
    tests, timed = _against(result, methods[0]["method"], measure), "design" in result
    keys = ["macro_f1", *(["exact_match"] if methods[0]["multilabel"] else [])]
    keys += ["coverage", "accepted_precision"] if result.get("target_precision") else []
    header = [
        w.name("method"),
        w.name(measure),
        w.name("interval"),
        *(w.name(key.removeprefix("accepted_")) for key in keys),
    ]
    header += [w("train", "训练用时"), w("classify", "分类用时"), w("model", "模型大小")] * timed
    rows, bars = [], []
    for own in methods:
        behind = tests.get(own["method"], {}).get("significant")
        standing = (
            w("best", "最好") if behind is None else w("worse", "显著较差") if behind else w("not clear", "差距不显著")
        )
        score, bounds = w.share(own[measure]), own[f"{measure}_ci"]
        row = [own["method"], score, w.interval(measure, bounds), *(w.share(own[key]) for key in keys)]
        if timed:
            row += [_time(own["train_seconds"]), _time(own["predict_seconds"]), _size(own["model_bytes"])]
        rows.append([*row, standing])
        bars.append(Bar(own["method"], own[measure] or 0, bounds or (0, 0), score, not behind))
    how = w(
        "The black lines are 95% intervals. Blue marks the best and those that cannot be told from it.",
        "黑色细线为 95% 置信区间。蓝色表示最好的方案，以及与它差距不显著的方案。",
    )
    how += w(" Times are for one fit.", "用时按单次训练和分类计。") * timed
    table = Table([*header, w("against the best", "与最好者相比")], rows)
    yield Section(w("Ranking", "排名"), [Bars(bars), Text(how, "aside"), table])


def option_curve(result: Result, w: Words) -> Iterator[Section]:
    if not (option := result.get("varied")):
        return
    measure, varied = result["measure"], [own for own in result["methods"] if own["value"] is not None]
    values = result["values"]
    lines = []
    for series in sorted({own["series"] for own in varied}):
        points = sorted((own for own in varied if own["series"] == series), key=lambda own: values.index(own["value"]))
        bands = [own[f"{measure}_ci"] or (0, 0) for own in points]
        lines.append(Line(series, range(len(points)), [own[measure] or 0 for own in points], "dots", bands))
    title = w(f"{w.title(measure)} by {w.name(option)}", f"{w.name(measure)}随 {w.name(option)} 的变化")
    caption = w("The band is the 95% interval.", "浅色带为 95% 置信区间。")
    chart = Chart(title, w.name(option), w.title(measure), lines, caption, whole=False, ticks=values)
    yield Section(w("Over the option's range", "参数的影响"), [Charts([chart])])


def differences(result: Result, w: Words) -> Iterator[Section]:
    if not (tests := result.get("comparisons")):
        return
    if len(tests) > ALL_PAIRS and "methods" in result:
        tests = [test for test in tests if result["methods"][0]["method"] in (test["a"], test["b"])]
    rows = []
    for test in tests:
        rows.append([test["a"], test["b"], *_test(test["measure"], test["test"], test, w)])
        if "design" not in result:
            others = ((key, own) for key, own in test["others"].items() if key != "micro_f1")
            rows += [["", "", *_test(key, "bootstrap", own, w)] for key, own in others]
    header = ["A", "B", w.name("measure"), w("test", "检验方法"), "A − B", w.name("interval"), "p"]
    header += [w("corrected p", "校正后 p"), w("significant", "是否显著")]
    how = w(
        "Each pair is tested on the same rows. A difference is significant if its p, corrected for the number of "
        "pairs by Holm's method, is under 0.05.",
        "每一对都在相同的记录上作配对检验。p 值已按比较次数作 Holm 校正，小于 0.05 即为显著。",
    )
    yield Section(w("Are the differences real?", "差异是否显著"), [Text(how), Table(header, rows, 4)])


def _against(result: Result, best: str, measure: str) -> dict[str, Result]:
    tests = (test for test in result["comparisons"] if test["measure"] == measure and best in (test["a"], test["b"]))
    return {test["b"] if test["a"] == best else test["a"]: test for test in tests}


def _test(key: str, kind: str, test: Result, w: Words) -> list[str]:
    gap = w.figure(key, test["difference"]), w.interval(key, test["difference_ci"])
    verdict = w("yes", "是") if test["significant"] else w("no", "否")
    return [w.name(key), w.name(kind), *gap, w.p(test["p"]), w.p(test["p_adjusted"]), verdict]


def _design(design: Result, w: Words) -> str:
    if design["kind"] == "test":
        return w(
            "Each was trained on the same rows and judged on the test rows.", "各方案用同一批数据训练，在测试集上评估。"
        )
    folds, group = design["folds"], design["group"]
    if design["kind"] == "time":
        column, first = w.quoted(design["time"]), design["only_trained_on"]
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
    if copies := design["copies"]:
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
