"""The verdict on one set of labels, in plain words."""

from collections.abc import Iterator

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import Text, Tile, Tiles
from fenlei.report.wording import Words

MIN_TO_NAME = 5  # rows that a class needs to be called the weakest


def label_verdict(result: Result, w: Words) -> Iterator[Text]:
    """A model that was given a target precision is first judged by that."""
    quality = _by_level if result.get("levels") else _by_label if result["multilabel"] else _by_row
    texts, routing = [*map(Text, quality(result, w)), baseline(result, w)], list(_routing(result, w))
    first, *rest = routing + texts if result.get("target_precision") else texts + routing
    yield Text(first.text, "lead")
    yield from rest
    yield from _weak_spots(result, w)


def _by_row(result: Result, w: Words) -> Iterator[str]:
    rows, right = result["rows"], round(result["accuracy"] * result["rows"])
    accuracy = w.estimate(result, "accuracy")
    yield w("With no review, ", "若全部不经复核，") * _routes(result) + w(
        f"{right:,} of {w.rows(rows)} get the right class: an accuracy of {accuracy}.",
        f"{rows:,} 条记录中有 {right:,} 条分类正确，准确率为 {accuracy}。",
    )


def _by_label(result: Result, w: Words) -> Iterator[str]:
    rows, score = result["rows"], w.estimate(result, "micro_f1")
    precision, recall, exact = (w.share(result[key]) for key in ("micro_precision", "micro_recall", "accuracy"))
    yield w(f"Micro-F1 is {score} on {w.rows(rows)}.", f"在 {rows:,} 条记录上，微平均 F1 为 {score}。")
    yield w(
        f"Of the labels given, {precision} are right; of the true labels, {recall} are found. "
        f"{exact} of the rows get exactly their labels.",
        f"给出的标签中有 {precision} 正确，应有的标签中找出了 {recall}。标签完全正确的记录占 {exact}。",
    )


def _by_level(result: Result, w: Words) -> Iterator[str]:
    rows, top = result["rows"], w.share(result["levels"][0]["accuracy"])
    keys = "hierarchical_f1", "mean_depth", "mean_true_depth", "accuracy"
    score, depth, true_depth, exact = (w.figure(key, result[key]) for key in keys)
    yield w(
        f"Of {w.rows(rows)}, {top} get the right top-level class. Hierarchical F1 is {score}.",
        f"在 {rows:,} 条记录中，一级类目判对的占 {top}，层级 F1 为 {score}。",
    )
    yield w(
        f"Answers stop where the model is sure: on average at level {depth}, where the truth lies at "
        f"{true_depth}. {exact} are exactly the true class.",
        f"模型只答到有把握的层级：答案平均深 {depth} 级，真实类别平均深 {true_depth} 级。"
        f"与真实类别完全一致的占 {exact}。",
    )
    if "ranking" in result:
        offered = w.share(result["ranking"]["recall@5"])
        yield w(
            f"Five suggestions a row find {offered} of the true classes.",
            f"每条记录给出 5 个候选，可命中 {offered} 的真实类别。",
        )


def baseline(result: Result, w: Words) -> Text:
    commonest = result["commonest_class"]
    label, share = (
        w.quoted(commonest["label"]) if commonest["label"] else w.name("no answer"),
        w.share(commonest["accuracy"]),
    )
    flat = "levels" not in result  # in a tree, an answer that stops short is inexact on purpose
    if flat and not result["beats_commonest_class"]:
        return Text(
            w(
                f"This is no better than always guessing the commonest class, {label}, which gets {share}.",
                f"这并不比一律猜最常见的类别{label}更好：那样猜的准确率也有 {share}。",
            ),
            "warning",
        )
    if flat and result["accuracy_ci"][0] <= commonest["accuracy"]:
        return Text(
            w(
                f"Always guessing the commonest class, {label}, gets {share}. The lead over that may be chance.",
                f"一律猜最常见的类别{label}也有 {share} 的准确率，目前的领先可能只是偶然。",
            ),
            "warning",
        )
    return Text(
        w(
            f"Always guessing the commonest class, {label}, would get {share} right.",
            f"作为对照，一律猜最常见的类别{label}能答对 {share}。",
        )
    )


def _routes(result: Result) -> bool:
    """Whether thresholds part the accepted rows from those for review."""
    return bool(result.get("target_precision") or result.get("statuses", {}).get("review"))


def _routing(result: Result, w: Words) -> Iterator[Text]:
    if not _routes(result):
        return
    if result["accepted_precision"] is None:
        yield Text(w("No row goes through without review.", "没有记录能自动通过，全部需要人工复核。"), "warning")
        return
    coverage, precision = w.share(result["coverage"]), w.estimate(result, "accepted_precision")
    rest = result["rows"] - result["statuses"]["accepted"]
    yield Text(
        w(
            f"{coverage} of the rows go through without review, at a precision of {precision}."
            f" Left for a person: {w.rows(rest)}.",
            f"{coverage} 的记录无需复核即可通过，其精确率为 {precision}。另有 {rest:,} 条需要人工处理。",
        )
    )
    if target := result.get("target_precision"):
        yield _against_target(result, target, w)
    if "levels" in result:
        yield Text(
            w(
                "For this precision, an answer that stops above the true class counts as right.",
                "计算这一精确率时，答出真实类别的上位类也算正确。",
            )
        )


def _against_target(result: Result, target: float, w: Words) -> Text:
    (low, high), goal = result["accepted_precision_ci"], f"{100 * target:g}%"
    if high < target:
        return Text(
            w(
                f"The target of {goal} is missed by more than chance.",
                f"未达到 {goal} 的目标精确率，差距超出了抽样误差。",
            ),
            "warning",
        )
    met = result["accepted_precision"] >= target
    text = w(
        f"The target of {goal} is {'met' if met else 'missed'}", f"{'已' if met else '未'}达到 {goal} 的目标精确率"
    )
    doubt = w(", by a margin that may be chance", "，但差距在抽样误差之内") * (low < target)
    return Text(text + doubt + w(".", "。"), "plain" if met else "warning")


def _weak_spots(result: Result, w: Words) -> Iterator[Text]:
    classes = {name: own for name, own in result["classes"].items() if own["support"] >= MIN_TO_NAME}
    if len(classes) < 2 or result["accuracy"] == 1 or "levels" in result:
        return
    name = min(classes, key=lambda name: (classes[name]["recall"], -classes[name]["support"]))
    label, found, support = w.quoted(name), classes[name]["tp"], classes[name]["support"]
    text = w(
        f"The class most often missed is {label}: {found:,} of {support:,} found.",
        f"最容易漏掉的类别是{label}：{support:,} 条中找出了 {found:,} 条。",
    )
    for mistake in result.get("confusions", [])[:1]:
        text += w(
            f" The commonest mistake: {mistake_title(mistake, result['multilabel'], w)} ({w.rows(mistake['rows'])}).",
            f"最常见的错误是{mistake_title(mistake, result['multilabel'], w)}（{w.rows(mistake['rows'])}）。",
        )
    yield Text(text)


def mistake_title(mistake: Result, multilabel: bool, w: Words) -> str:
    truth, answer = w.quoted(mistake["truth"]), w.quoted(mistake["predicted"])
    if mistake["truth"] is None:
        return w(f"{answer} wrongly added", f"多标了{answer}")
    if mistake["predicted"] is None:
        return w(f"{truth} missed", f"漏标了{truth}") if multilabel else w(f"{truth} unanswered", f"{truth}未作答")
    return w(f"{truth} taken for {answer}", f"把{truth}判成{answer}")


def label_tiles(result: Result, w: Words) -> Tiles:
    def tile(key: str, remark: str) -> Tile:
        return Tile(w.title(key), w.figure(key, result[key]), remark)

    guess = w.share(result["commonest_class"]["accuracy"])
    against = w(f"commonest class: {guess}", f"一律猜最常见类别：{guess}")
    macro = tile("macro_f1", w("every class counts the same", "各类别同等看待"))
    if "levels" in result:
        tiles = [
            tile("hierarchical_f1", w("a near miss earns part credit", "答得接近也有部分得分")),
            tile("hierarchical_precision", w("of the levels answered", "所答层级中正确的比例")),
            tile("mean_depth", w("the truth's: ", "真实类别：") + w.figure("mean_depth", result["mean_true_depth"])),
        ]
    elif result["multilabel"]:
        tiles = [
            tile("micro_f1", w("every label counts the same", "各标签同等看待")),
            macro,
            tile("exact_match", against),
        ]
    else:
        tiles = [tile("accuracy", against), macro]
    if _routes(result):
        precision = w.share(result["accepted_precision"])
        routed = tile("coverage", w(f"at a precision of {precision}", f"精确率 {precision}"))
        tiles = [routed, *tiles] if result.get("target_precision") else [*tiles, routed]
    classes = len(result["classes"])
    counted = Tile(
        w("Rows judged", "评估记录数"), f"{result['rows']:,}", w(f"{classes:,} classes", f"{classes:,} 个类别")
    )
    return Tiles([*tiles, counted])
