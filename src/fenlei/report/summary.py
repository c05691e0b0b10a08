"""The opening sentences and figures on one set of labels. `target` is the precision that a model was trained for."""

from collections.abc import Iterator

from fenlei.core.messages import Message, tr
from fenlei.evaluation.results import ModelMetrics
from fenlei.report.blocks import Text, Tile, Tiles
from fenlei.report.views import MethodView

ROUTING = Message(
    "{coverage} of the rows go through without review, at a precision of {precision}. Left for a person: {rows}."
)
NEVER_ACCEPTED = Message(
    "No row of these classes is found and accepted, so each goes to review or to another class: {names}."
)


def label_summary(view: MethodView, target: float | None) -> Iterator[Text]:
    """A model that has a target is first judged by that."""
    router = _router(view, target)
    quality = [*map(Text, view.quality(routes=router is not None)), view.baseline()]
    routing = list(_routing(view, router, target)) if router else []
    first, *rest = routing + quality if target else quality + routing
    yield Text(first.text, "lead")
    yield from rest
    yield from view.weak_spots()


def label_tiles(view: MethodView, target: float | None) -> Tiles:
    w, tiles = view.w, view.tiles()
    if router := _router(view, target):
        precision = w.share(router.accepted_precision.value)
        remark = tr("at a precision of {precision}", precision=precision)
        coverage = Tile(w.title("coverage"), w.share(router.coverage), remark)
        tiles = [coverage, *tiles] if target else [*tiles, coverage]
    classes = len(view.labels.classes)
    return Tiles([*tiles, rows_tile(view.labels.rows, tr("{count:,} class", "{count:,} classes", count=classes))])


def rows_tile(rows: int, remark: str) -> Tile:
    return Tile(tr("Rows judged"), f"{rows:,}", remark)


def _router(view: MethodView, target: float | None) -> ModelMetrics | None:
    """The model's measures, if it has thresholds that send rows to review."""
    model = view.result.model
    return model if model and (target or model.statuses["review"]) else None


def _routing(view: MethodView, router: ModelMetrics, target: float | None) -> Iterator[Text]:
    w, accepted = view.w, router.accepted_precision
    if accepted.value is None or accepted.interval is None:
        yield Text(tr("No row goes through without review."), "warning")
        return
    coverage, precision = w.share(router.coverage), w.estimate("accepted_precision", accepted)
    rest = view.labels.rows - router.statuses["accepted"]
    yield Text(str(ROUTING(coverage=coverage, precision=precision, rows=w.rows(rest))))
    if target:
        yield _against_target(accepted.value, accepted.interval, target=target)
    if never := view.never_accepted():
        yield Text(str(NEVER_ACCEPTED(names=w.listed(never))), "warning")
    yield from view.precision_notes()


def _against_target(precision: float, interval: tuple[float, float], *, target: float) -> Text:
    (low, high), goal = interval, f"{100 * target:g}%"
    if low >= target:
        text = tr("The target of {goal} is met.", goal=goal)
    elif precision >= target:
        text = tr("The target of {goal} is met, by a margin that may be chance.", goal=goal)
    elif high >= target:
        text = tr("The target of {goal} is missed, by a margin that may be chance.", goal=goal)
    else:
        text = tr("The target of {goal} is missed by more than chance.", goal=goal)
    return Text(text, "plain" if precision >= target else "warning")
