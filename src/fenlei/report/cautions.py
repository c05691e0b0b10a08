"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import Text
from fenlei.report.wording import Words


def cautions(result: Result, labels: Result, w: Words) -> Iterator[Text]:
    """`labels` is the part of the result that judges labels, if any does."""
    if copies := labels.get("trained_on"):
        others = labels["accuracy_on_new_rows"]
        rest = w(f" Accuracy on the others is {w.share(others)}.", f"其余记录的准确率为 {w.share(others)}。")
        yield Text(
            w(
                f"Also trained on, which can flatter the score: {copies:,} of the {w.rows(labels['rows'])}.",
                f"{labels['rows']:,} 条记录中有 {copies:,} 条也出现在训练数据里，可能使成绩偏高。",
            )
            + rest * (others is not None),
            "warning",
        )
    for reason, note in result.get("left_out", {}).items():
        places = w("; ", "；").join(note["first"][:3])
        yield Text(
            w(
                f"Left out, {w.name(reason)}: {w.rows(note['rows'])} ({places}).",
                f"有 {note['rows']:,} 条记录因{w.name(reason)}未计入（{places}）。",
            ),
            "warning",
        )
    yield from map(Text, _about_labels(labels, w) if "classes" in labels else ())
    if small := result.get("design", {}).get("small_classes"):
        folds, names = result["design"]["folds"], w.listed(list(small))
        yield Text(
            w(
                f"Too few separate rows to be in each of the {folds} folds, so their figures are rough: {names}.",
                f"{names}类别的独立记录太少，无法分到全部 {folds} 折中，其指标仅供参考。",
            )
        )
    if unscored := result.get("unscored"):
        names = w.listed(unscored)
        yield Text(
            w(f"No score column, so only among the rest: {names}.", f"{names}类别没有得分列，只作为负例参与计算。")
        )
    yield from map(Text, result.get("notes", ()))


def _about_labels(result: Result, w: Words) -> Iterator[str]:
    classes, unseen = result["classes"], result.get("unseen", [])
    if unseen:
        rows, names = sum(classes[name]["support"] for name in unseen), w.listed(unseen)
        yield w(
            f"Unseen in training, so never the answer ({w.rows(rows)}, all counted): {names}.",
            f"{names}类别在训练中从未出现，模型不可能答出；这 {rows:,} 条记录仍计入成绩。",
        )
    if silent := result.get("statuses", {}).get("no-evidence"):
        yield w(
            f"With nothing in them that the model knows, and counted as wrong: {w.rows(silent)}.",
            f"有 {silent:,} 条记录不含模型认识的内容，没有答案，按答错计。",
        )
    if result.get("unanswered") and not result["multilabel"]:
        blank = result["unanswered"]
        yield w(
            f"With no predicted label, and counted as wrong: {w.rows(blank)}.",
            f"有 {blank:,} 条记录没有预测标签，按答错计。",
        )
    if "unanswered" in result and (strays := [name for name, own in classes.items() if not own["support"]]):
        names = w.listed(strays)
        yield w(
            f"Predicted but never true: {names}. Check that both columns spell the classes alike.",
            f"{names}类别只出现在预测列中，请核对两列的写法是否一致。",
        )
    never = [name for name, own in classes.items() if own["precision"] is None and name not in unseen]
    if never and "levels" not in result:
        names = w.listed(never)
        yield w(
            f"Never predicted, so precision is undefined and left out of its averages: {names}.",
            f"{names}类别从未被预测到，其精确率无定义，不计入精确率的平均值。",
        )
    if sampled := result.get("sampled"):
        also = w(" and common mistakes", "和常见错误") * result["multilabel"]
        yield w(
            f"Curves, AUCs, examples{also} come from a fixed sample of {sampled:,} rows. Counts are of all rows.",
            f"曲线、AUC、示例{also}取自 {sampled:,} 条记录的固定样本；其余指标按全部记录计算。",
        )
