"""The opening sentences and figures on one set of labels. `target` is the precision that a model was trained for."""

from collections.abc import Iterator

from fenlei.evaluation.results import ModelMetrics
from fenlei.report.blocks import Text, Tile, Tiles
from fenlei.report.views import MethodView
from fenlei.report.wording import Words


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
        remark = w(f"at a precision of {precision}", f"精确率 {precision}")
        coverage = Tile(w.title("coverage"), w.share(router.coverage), remark)
        tiles = [coverage, *tiles] if target else [*tiles, coverage]
    classes = len(view.labels.classes)
    return Tiles([*tiles, rows_tile(view.labels.rows, w(f"{classes:,} classes", f"{classes:,} 个类别"), w)])


def rows_tile(rows: int, remark: str, w: Words) -> Tile:
    return Tile(w("Rows judged", "评估记录数"), f"{rows:,}", remark)


def _router(view: MethodView, target: float | None) -> ModelMetrics | None:
    """The model's measures, if it has thresholds that send rows to review."""
    model = view.result.model
    return model if model and (target or model.statuses["review"]) else None


def _routing(view: MethodView, router: ModelMetrics, target: float | None) -> Iterator[Text]:
    w, accepted = view.w, router.accepted_precision
    if accepted.value is None or accepted.interval is None:
        yield Text(w("No row goes through without review.", "没有记录能自动通过，全部需要人工复核。"), "warning")
        return
    coverage, precision = w.share(router.coverage), w.estimate("accepted_precision", accepted)
    rest = view.labels.rows - router.statuses["accepted"]
    yield Text(
        w(
            f"{coverage} of the rows go through without review, at a precision of {precision}."
            f" Left for a person: {w.rows(rest)}.",
            f"{coverage} 的记录无需复核即可通过，其精确率为 {precision}。另有 {rest:,} 条需要人工处理。",
        )
    )
    if target:
        yield _against_target(accepted.value, accepted.interval, target=target, w=w)
    if router.never_accepted and not view.result.hierarchical:  # in a tree, an answer may rightly stop above a class
        names = w.listed(router.never_accepted)
        text = w(
            f"No row of these classes is found and accepted, so each goes to review or to another class: {names}.",
            f"以下类别没有一条记录被正确识别并自动通过，它们要么进入复核，要么被分到了其他类别：{names}。",
        )
        yield Text(text, "warning")
    yield from view.precision_notes()


def _against_target(precision: float, interval: tuple[float, float], *, target: float, w: Words) -> Text:
    (low, high), goal = interval, f"{100 * target:g}%"
    if low >= target:
        text = w(f"The target of {goal} is met.", f"已达到 {goal} 的目标精确率。")
    elif precision >= target:
        text = w(
            f"The target of {goal} is met, by a margin that may be chance.",
            f"已达到 {goal} 的目标精确率，但差距在抽样误差之内。",
        )
    elif high >= target:
        text = w(
            f"The target of {goal} is missed, by a margin that may be chance.",
            f"未达到 {goal} 的目标精确率，但差距在抽样误差之内。",
        )
    else:
        text = w(
            f"The target of {goal} is missed by more than chance.", f"未达到 {goal} 的目标精确率，差距超出了抽样误差。"
        )
    return Text(text, "plain" if precision >= target else "warning")
