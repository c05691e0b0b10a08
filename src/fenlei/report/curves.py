"""Which curves a result has, and what to say under each."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import Block, Chart, Charts, Line, Section, Table
from fenlei.report.wording import Words

MAX_LINES = 11


def curves(result: Result, labels: Result, w: Words) -> Iterator[Section]:
    """`labels` is the part of the result that judges labels, if any does."""
    charts = [*_roc_and_precision(result, w), *_calibration(result, labels, w), *_coverage(result, labels, w)]
    if charts:
        yield Section(w("Curves", "曲线"), [Charts(charts)])


def routing(labels: Result, w: Words) -> Iterator[Section]:
    if not (reached := labels.get("coverage_at")):
        return
    header = w("for a precision of", "要达到的精确率"), w("accept from confidence", "置信度下限"), w.name("coverage")
    rows = [(f"{own['precision']:.0%}", f"{own['confidence']:.4f}", w.share(own["coverage"])) for own in reached]
    blocks: list[Block] = [Table(header, rows)]
    yield Section(w("How much could go through unread, in hindsight", "有多少可以自动通过（按本批数据回看）"), blocks)


def _drawn(result: Result, w: Words) -> tuple[list[tuple[str, float, float, Result]], str]:
    """Each line's name, AUC, average precision and points; and what the lines are."""

    def pooled(name: str, own: Result) -> tuple[str, float, float, Result]:
        return name, own["micro_auc"], own["micro_average_precision"], own["curves"]

    if result.get("positive") is not None and "scores" in result:
        label = w.quoted(result["positive"])
        lines = [
            (result["positive"] if "statuses" in result else name, own["auc"], own["average_precision"], own["curves"])
            for name, own in result["scores"].items()
        ]
        return lines, w(f"{label} against the rest.", f"以{label}为正类。")
    if "against_rest" in result:
        classes = result["against_rest"]["classes"]
        lines = [
            (name, own["auc"], own["average_precision"], own["curves"])
            for name, own in classes.items()
            if "curves" in own
        ]
        if len(lines) == len(classes):
            return lines, w("Each class against the rest.", "每个类别分别与其余类别区分。")
        lines.insert(0, pooled(w("all classes", "全部类别"), result["against_rest"]))
        return lines, w("All classes pooled, and the largest.", "全部类别的汇总，以及最大的几个类别。")
    lines = [pooled(own["method"], own["against_rest"]) for own in result.get("methods", ()) if "against_rest" in own]
    return lines, w("Each method, with all classes pooled.", "每条线是一个方案在全部类别上的汇总。")


def _roc_and_precision(result: Result, w: Words) -> Iterator[Chart]:
    lines, about = _drawn(result, w)
    if not lines:
        return
    yield Chart(
        w("ROC", "ROC 曲线"),
        w.title("false_positive_rate"),
        w.title("sensitivity"),
        [Line(f"{name} · AUC {auc:.3f}", *points["roc"].values()) for name, auc, _, points in lines[:MAX_LINES]]
        + [Line(w("chance", "随机猜测"), [0, 1], [0, 1], "guide")],
        about + w(" The nearer the top left corner, the better.", "曲线越靠近左上角越好。"),
    )
    yield Chart(
        w("Precision and recall", "精确率与召回率"),
        w.title("recall"),
        w.title("precision"),
        [
            Line(f"{name} · AP {mean:.3f}", *points["precision_recall"].values())
            for name, _, mean, points in lines[:MAX_LINES]
        ],
        w(
            "Finding more brings more false alarms. The nearer the top right corner, the better.",
            "想找得更全，误报就会增多。曲线越靠近右上角越好。AP 为平均精确率。",
        ),
    )


def _calibration(result: Result, labels: Result, w: Words) -> Iterator[Chart]:
    sources = {labels["method"]: labels} if labels.get("calibration") else result.get("scores", {})
    lines = [
        Line(
            f"{name} · {w.name('calibration_error')} {own['calibration_error']:.3f}",
            [part["probability"] for part in own["calibration"]],
            [part["observed"] for part in own["calibration"]],
            "dots",
            [part["observed_ci"] for part in own["calibration"]],
        )
        for name, own in sources.items()
        if own.get("calibration")
    ]
    if lines:
        yield Chart(
            w("Can its confidence be trusted?", "置信度是否可信"),
            w("Stated probability", "给出的概率"),
            w("Share that came true", "实际成立的比例"),
            [*lines[:MAX_LINES], Line(w("perfect", "理想情况"), [0, 1], [0, 1], "guide")],
            w(
                "Under the diagonal it is too sure of itself; above, too modest. The band is the 95% interval.",
                "低于对角线为过于自信，高于则为过于保守。浅色带为 95% 置信区间。",
            ),
        )


def _coverage(result: Result, labels: Result, w: Words) -> Iterator[Chart]:
    lines = [
        Line(own["method"], own["coverage_curve"]["coverage"], own["coverage_curve"]["precision"])
        for own in result.get("methods", [labels])[:MAX_LINES]
        if "coverage_curve" in own
    ]
    if not lines:
        return
    if labels["accepted_precision"] is not None:
        lines.append(Line(w("as it is set", "当前设置"), [labels["coverage"]], [labels["accepted_precision"]], "point"))
    if target := result.get("target_precision"):
        lines.append(Line(w("target", "目标"), [0, 1], [target, target], "guide"))
    yield Chart(
        w("How much can go through unread?", "有多少可以自动通过"),
        w.title("coverage"),
        w("Precision of those rows", "通过部分的精确率"),
        lines,
        w(
            "Let the surest rows through first: the more that pass, the more mistakes are among them.",
            "按置信度从高到低放行：通过的记录越多，其中的错误也越多。",
        ),
        whole=False,
    )
