"""The tables on a class tree, where an answer above the true class is right as far as it goes."""

from collections.abc import Iterator

from fenlei.core.messages import tr
from fenlei.metrics.intervals import ratio
from fenlei.report.blocks import Row, Section, Table, Text
from fenlei.report.labels import MAX_CLASSES, order_of_classes
from fenlei.report.views import HierarchicalView


def by_class(view: HierarchicalView) -> Iterator[Section]:
    w, branches = view.w, view.metrics.branches
    header = [*w.names("class", "rows"), tr("found"), tr("stopped above"), tr("missed")]
    rows = []
    for name in view.weakest_first()[:MAX_CLASSES]:
        own = branches[name]
        shares = (w.share(count / own.rows) for count in (own.found, own.stopped_above, own.missed))
        rows.append([w.label(name), w.count(own.rows), *shares, w.share(own.precision)])
    how = tr(
        "A class includes all that lies under it. Found: the answer is in the class. "
        "Stopped above: the answer is a class above it, which is no mistake. "
        "Missed: the answer is on another branch, or there is none. "
        "Precision: of the answers in the class, the share that belong there. "
        "The order allows for chance in small classes."
    )
    if rows:
        about = Text(w.sentences(how, order_of_classes(len(branches), weakest_first=True)), "aside")
        yield Section(tr("By class"), [about, Table([*header, w.name("precision")], rows)])


def overall(view: HierarchicalView) -> Iterator[Section]:
    w, result, kinds = view.w, view.result, view.metrics.answers
    rows: list[Row] = []
    if kinds:
        counts = {
            tr("answers that are the true class"): kinds.exact,
            tr("answers that are right, but stop above it"): kinds.above,
            tr("wrong answers"): kinds.wrong,
        }
        rows += [(name, w.share(ratio(count, sum(counts.values())))) for name, count in counts.items()]
    if result.model and result.model.ranking:
        for depth in 3, 5:
            name = tr("true class in the top {depth}", depth=depth)
            rows.append((name, w.share(result.model.ranking[f"recall@{depth}"])))
    rows += [(w.name(key), shown) for key, shown in view.figures().items()]
    if result.calibration:
        rows.append((w.name("calibration_error"), w.figure("calibration_error", result.calibration.calibration_error)))
    yield Section(tr("Overall"), [Table(w.names("measure", "value"), rows)])
