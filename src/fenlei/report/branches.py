"""The tables on a class tree, where an answer above the true class is right as far as it goes."""

from collections.abc import Iterator

from fenlei.metrics.intervals import ratio
from fenlei.report.blocks import Row, Section, Table, Text
from fenlei.report.labels import MAX_CLASSES, order_of_classes
from fenlei.report.views import HierarchicalView


def by_class(view: HierarchicalView) -> Iterator[Section]:
    w, branches = view.w, view.metrics.branches
    header = [*w.names("class", "rows"), w("found", "找出"), w("stopped above", "止于上位类"), w("missed", "漏掉")]
    rows = []
    for name in view.weakest_first()[:MAX_CLASSES]:
        own = branches[name]
        shares = (w.share(count / own.rows) for count in (own.found, own.stopped_above, own.missed))
        rows.append([w.label(name), w.count(own.rows), *shares, w.share(own.precision)])
    how = w(
        "A class includes all that lies under it. Found: the answer is in the class. Stopped above: the answer is a "
        "class above it, which is no mistake. Missed: the answer is on another branch, or there is none. "
        "Precision: of the answers in the class, the share that belong there. "
        "The order allows for chance in small classes.",
        "每个类目都包含其下位类。找出：答案落在该类目内。止于上位类：答案是它的上位类，不算错。"
        "漏掉：答案在其他分支上，或没有答案。精确率：落在该类目内的答案中，确实属于该类目的比例。排序时已考虑小类目的偶然波动。",
    )
    if rows:
        about = Text(how + order_of_classes(len(branches), weakest_first=True, w=w), "aside")
        yield Section(w("By class", "各类别的表现"), [about, Table([*header, w.name("precision")], rows)])


def overall(view: HierarchicalView) -> Iterator[Section]:
    w, result, kinds = view.w, view.result, view.metrics.answers
    rows: list[Row] = []
    if kinds:
        counts = {
            w("answers that are the true class", "答案正是真实类别"): kinds.exact,
            w("answers that are right, but stop above it", "答案正确，但止于上位类"): kinds.above,
            w("wrong answers", "答案错误"): kinds.wrong,
        }
        rows += [(name, w.share(ratio(count, sum(counts.values())))) for name, count in counts.items()]
    if result.model and result.model.ranking:
        for depth in 3, 5:
            name = w(f"true class in the top {depth}", f"前 {depth} 个候选的命中率")
            rows.append((name, w.share(result.model.ranking[f"recall@{depth}"])))
    rows += [(w.name(key), shown) for key, shown in view.figures().items()]
    if result.calibration:
        rows.append((w.name("calibration_error"), w.figure("calibration_error", result.calibration.calibration_error)))
    yield Section(w("Overall", "总体指标"), [Table(w.names("measure", "value"), rows)])
