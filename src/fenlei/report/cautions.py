"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

from fenlei.evaluation.results import Evaluation, ModelMetrics, WeightColumn
from fenlei.report.views import MethodView
from fenlei.report.wording import Words

MAX_PLACES = 3


def warnings(result: Evaluation, w: Words) -> Iterator[str]:
    """These stand with the summary."""
    if result.best and result.best.model and result.best.model.trained_on:
        yield _trained_on(result.best.model, result.rows, w)
    for reason, left_out in result.left_out.items():
        places = w("; ", "；").join(left_out.first[:MAX_PLACES])
        yield w(
            f"Left out, {w.name(reason)}: {w.rows(left_out.rows)} ({places}).",
            f"有 {left_out.rows:,} 条记录因{w.name(reason)}未计入（{places}）。",
        )


def notes(result: Evaluation, view: MethodView | None, w: Words) -> Iterator[str]:
    """These stand at the end."""
    if view:
        yield from _about_labels(view)
    design = result.experiment.design.folds if result.experiment else None
    if design and design.small_classes:
        names = w.listed(list(design.small_classes))
        yield w(
            f"Too few separate rows to be in each of the {design.folds} folds, so their figures are rough: {names}.",
            f"{names}类别的独立记录太少，无法分到全部 {design.folds} 折中，其指标仅供参考。",
        )
    if result.class_scores and result.class_scores.unscored:
        names = w.listed(result.class_scores.unscored)
        yield w(f"No score column, so only among the rest: {names}.", f"{names}类别没有得分列，只作为负例参与计算。")
    if result.weight:
        yield _about_weights(result.weight, w)
    yield from result.notes


def _about_weights(weight: WeightColumn, w: Words) -> str:
    name = w.quoted(weight.column)
    if weight.kind == "counts":
        return w(
            f"{name} holds whole numbers, so each row counts as that many rows, in the intervals too.",
            f"{name}列均为整数，按频数处理：每行代表相应条数的记录，置信区间也按此计算。",
        )
    return w(
        f"{name} is taken as sampling weights, scaled to a mean of 1. The intervals allow for their unevenness.",
        f"{name}列按抽样权重处理，并缩放至均值为 1；置信区间已考虑权重不均的影响。",
    )


def _trained_on(model: ModelMetrics, rows: int, w: Words) -> str:
    text = w(
        f"Also trained on, which can flatter the score: {model.trained_on:,} of the {w.rows(rows)}.",
        f"{rows:,} 条记录中有 {model.trained_on:,} 条也出现在训练数据里，可能使成绩偏高。",
    )
    if model.accuracy_on_new_rows is not None:
        others = w.share(model.accuracy_on_new_rows)
        text += w(f" Accuracy on the others is {others}.", f"其余记录的准确率为 {others}。")
    return text


def _about_labels(view: MethodView) -> Iterator[str]:
    w, model = view.w, view.result.model
    yield from _about_model(view, model) if model else _about_column(view)
    if never := view.never_predicted():
        names = w.listed(never)
        yield w(
            f"Never predicted, so precision is undefined and left out of its averages: {names}.",
            f"{names}类别从未被预测到，其精确率无定义，不计入精确率的平均值。",
        )
    if model and model.sampled:
        parts = view.kind.sampled_parts()
        yield w(
            f"{parts} come from a fixed sample of {model.sampled:,} rows. Counts are of all rows.",
            f"{parts}取自 {model.sampled:,} 条记录的固定样本；其余指标按全部记录计算。",
        )


def _about_model(view: MethodView, model: ModelMetrics) -> Iterator[str]:
    w = view.w
    if model.unseen:
        rows, names = sum(view.labels.classes[name].support for name in model.unseen), w.listed(model.unseen)
        yield w(
            f"Unseen in training, so never the answer ({w.rows(rows)}, all counted): {names}.",
            f"{names}类别在训练中从未出现，模型不可能答出；这 {rows:,} 条记录仍计入成绩。",
        )
    if rows := model.statuses["no-evidence"]:
        yield w(
            f"With nothing in them that the model knows, and counted as wrong: {w.rows(rows)}.",
            f"有 {rows:,} 条记录不含模型认识的内容，没有答案，按答错计。",
        )


def _about_column(view: MethodView) -> Iterator[str]:
    w, unanswered = view.w, view.result.unanswered
    if unanswered:
        yield from view.kind.unanswered_notes(unanswered)
    never_true = [name for name, own in view.labels.classes.items() if not own.support]
    if never_true and unanswered is not None:
        names = w.listed(never_true)
        yield w(
            f"Predicted but never true: {names}. Check that both columns spell the classes alike.",
            f"{names}类别只出现在预测列中，请核对两列的写法是否一致。",
        )
