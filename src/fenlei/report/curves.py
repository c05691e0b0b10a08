"""Which curves a result has, and what to say under each."""

from collections.abc import Iterator
from typing import NamedTuple

from fenlei.core.messages import tr
from fenlei.evaluation.results import Evaluation
from fenlei.metrics.against_rest import AgainstRest
from fenlei.metrics.curves import Curves
from fenlei.metrics.reliability import Calibration
from fenlei.report.blocks import Chart, Charts, Line, Section, Table
from fenlei.report.cutoffs import cutoff_points
from fenlei.report.views import MethodView
from fenlei.report.wording import Words

MAX_LINES = 11


class NamedCurves(NamedTuple):
    name: str
    auc: float
    average_precision: float | None
    curves: Curves


def curves(result: Evaluation, w: Words) -> Iterator[Section]:
    charts = [*_roc_and_precision(result, w), *_calibration(result, w), *_coverage(result, w)]
    if charts:
        yield Section(tr("Curves"), [Charts(charts)])


def routing(view: MethodView) -> Iterator[Section]:
    w, trade_off = view.w, view.result.trade_off
    if not (trade_off and trade_off.coverage_at):
        return
    header = tr("for a precision of"), tr("accept from confidence"), w.name("coverage")
    rows = [(f"{own.precision:.0%}", f"{own.confidence:.4f}", w.share(own.coverage)) for own in trade_off.coverage_at]
    yield Section(tr("How much could go through unread, in hindsight"), [Table(header, rows)])


def _named_curves(result: Evaluation, w: Words) -> tuple[list[NamedCurves], str]:
    """The lines to draw, and a sentence on what they are."""
    if result.scores:
        lines = [
            NamedCurves(
                name=w.label(str(result.positive)) if result.is_of_one_model else name,
                auc=own.roc.auc,
                average_precision=own.measures["average_precision"].value,
                curves=own.curves,
            )
            for name, own in result.scores.scores.items()
        ]
        if len(lines) > MAX_LINES:  # the best must be among those drawn
            lines.sort(key=lambda line: -line.auc)
        return lines, tr("{label} against the rest.", label=w.quoted(result.positive))
    holder = result.class_scores or result.first
    if holder and (by_class := holder.against_rest):
        lines = [
            NamedCurves(w.label(name), own.roc.auc, own.average_precision, curves=own.curves)
            for name, own in by_class.classes.items()
            if own.curves
        ]
        if len(lines) == len(by_class.classes):
            return lines, tr("Each class against the rest.")
        lines.insert(0, _pooled(tr("all classes"), by_class))
        return lines, tr("All classes pooled, and the largest.")
    lines = [_pooled(own.method, own.against_rest) for own in result.methods if own.against_rest]
    return lines, tr("Each method, with all classes pooled.")


def _pooled(name: str, by_class: AgainstRest) -> NamedCurves:
    return NamedCurves(name, by_class.micro_auc, by_class.micro_average_precision, curves=by_class.curves)


def _roc_and_precision(result: Evaluation, w: Words) -> Iterator[Chart]:
    named, about = _named_curves(result, w)
    if not named:
        return
    roc_lines, precision_lines = [], []
    for name, auc, average_precision, points in named[:MAX_LINES]:
        roc, precision = points.roc, points.precision_recall
        roc_lines.append(Line(f"{name} · AUC {auc:.3f}", roc.false_positive_rate, roc.sensitivity))
        precision_lines.append(Line(f"{name} · AP {average_precision:.3f}", precision.recall, precision.precision))
    if result.scores:
        roc_lines += cutoff_points(result.scores, w)
    yield Chart(
        title=tr("ROC"),
        x_title=w.title("false_positive_rate"),
        y_title=w.title("sensitivity"),
        lines=[*roc_lines, _diagonal(tr("chance"))],
        caption=w.sentences(about, tr("The nearer the top left corner, the better.")),
    )
    yield Chart(
        title=tr("Precision and recall"),
        x_title=w.title("recall"),
        y_title=w.title("precision"),
        lines=precision_lines,
        caption=tr("Finding more brings more false alarms. The nearer the top right corner, the better."),
    )


def _calibrations(result: Evaluation) -> dict[str, Calibration]:
    """That of the best model, or else those of the scores that are probabilities."""
    best = result.best
    if best and best.calibration and best.calibration.calibration:
        return {best.method: best.calibration}
    scores = result.scores.scores if result.scores else {}
    return {name: own.calibration for name, own in scores.items() if own.calibration}


def _calibration(result: Evaluation, w: Words) -> Iterator[Chart]:
    lines = [
        Line(
            name=f"{name} · {w.name('calibration_error')} {own.calibration_error:.3f}",
            x=[part.probability for part in own.calibration],
            y=[part.observed.value or 0.0 for part in own.calibration],
            style="dots",
            band=[part.observed.interval or (0, 0) for part in own.calibration],
        )
        for name, own in _calibrations(result).items()
    ]
    if lines:
        yield Chart(
            title=tr("Can its confidence be trusted?"),
            x_title=tr("Stated probability"),
            y_title=tr("Share that came true"),
            lines=[*lines[:MAX_LINES], _diagonal(tr("perfect"))],
            caption=tr("Under the diagonal it is too sure of itself; above, too modest. The band is the 95% interval."),
        )


def _coverage(result: Evaluation, w: Words) -> Iterator[Chart]:
    drawn = {own.method: own.trade_off.coverage_curve for own in result.methods[:MAX_LINES] if own.trade_off}
    lines = [Line(name, curve.coverage, curve.precision) for name, curve in drawn.items()]
    if not lines:
        return
    model = result.methods[0].model
    if model and model.accepted_precision.value is not None:
        lines.append(Line(tr("as it is set"), [model.coverage], [model.accepted_precision.value], style="point"))
    if target := result.target_precision:
        lines.append(Line(tr("target"), [0, 1], [target, target], style="guide"))
    yield Chart(
        title=tr("How much can go through unread?"),
        x_title=w.title("coverage"),
        y_title=tr("Precision of those rows"),
        lines=lines,
        caption=tr("Let the surest rows through first: the more that pass, the more mistakes are among them."),
        whole=False,
    )


def _diagonal(name: str) -> Line:
    return Line(name, [0, 1], [0, 1], style="guide")
