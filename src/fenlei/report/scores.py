"""The sections on scores."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from fenlei.metrics.intervals import Result
from fenlei.report.blocks import Section, Table, Text, Tile, Tiles
from fenlei.report.wording import Words

MEASURES = (
    "auc",
    "partial_auc",
    "partial_auc_corrected",
    "average_precision",
    "break_even",
    "brier",
    "calibration_error",
)


def score_verdict(result: Result, w: Words, style: str) -> Iterator[Text]:
    if result.get("positive") is None:
        auc, classes = w.figure("auc", result["against_rest"]["macro_auc"]), len(result["scores"])
        yield Text(
            w(
                f"Each of {classes} classes against the rest, the mean AUC is {auc}, where 0.5 is chance.",
                f"{classes} 个类别逐一与其余类别区分，平均 AUC 为 {auc}（0.5 相当于随机猜测）。",
            ),
            style,
        )
    else:
        name, best = _best(result)
        label, auc = w.quoted(result["positive"]), w.figure("auc", best["auc"]) + w.within("auc", best["auc_ci"])
        who = w("The model", "模型") if "statuses" in result else w.quoted(name)
        yield Text(
            w(
                f"{who} tells {label} from the rest with an AUC of {auc}.",
                f"{who}区分{label}与其余记录的 AUC 为 {auc}。",
            )
            + w(" It is the highest of the scores.", "这是各项得分中最高的。") * (len(result["scores"]) > 1),
            style,
        )
        if style == "lead":
            odds = f"{best['auc']:.1%}"
            yield Text(
                w(
                    f"Given one row of {label} and one other, it ranks them rightly {odds} of the time; chance is 50%.",
                    f"也就是说，任取一条{label}记录和一条其他记录，它排对先后的概率是 {odds}；随机猜测为 50%。",
                )
            )
        if best["auc_ci"] and best["auc_ci"][0] <= 0.5 <= best["auc_ci"][1]:
            yield Text(
                w("These rows do not show that it beats chance.", "这些数据还不足以说明它好于随机猜测。"), "warning"
            )
    for name, own in result["scores"].items():
        if own["auc"] < 0.5:
            auc, reverse = w.figure("auc", own["auc"]), w.figure("auc", 1 - own["auc"])
            yield Text(
                w(
                    f"{w.quoted(name)} has an AUC of {auc}, under chance. Reversing the scores gives {reverse}: "
                    "check the positive class and the direction.",
                    f"{w.quoted(name)}的 AUC 为 {auc}，低于随机猜测；把得分反过来则为 {reverse}。"
                    "请核对正类和得分的方向。",
                ),
                "warning",
            )


def score_tiles(result: Result, w: Words) -> Tiles:
    if result.get("positive") is None:
        tiles = [Tile(w.title(key), w.figure(key, result["against_rest"][key])) for key in ("macro_auc", "micro_auc")]
        return Tiles([*tiles, Tile(w("Rows judged", "评估记录数"), f"{result['rows']:,}")])
    name, best = _best(result)
    tiles = [Tile(w.title(key), w.figure(key, best[key]), name) for key in ("auc", "average_precision")]
    sides = f"{result['positive']}{w(': ', '：')}{w.rows(result['positives'])}"
    return Tiles([*tiles, Tile(w("Rows judged", "评估记录数"), f"{result['rows']:,}", sides)])


def score_table(result: Result, w: Words) -> Iterator[Section]:
    rows = []
    for name, own in result["scores"].items():
        for at, key in enumerate(key for key in MEASURES if key in own):
            bounds = own.get(f"{key}_ci")
            rows.append([name * (not at), w.name(key), w.figure(key, own[key]), w.interval(key, bounds) * bool(bounds)])
    blocks: list[Text | Table] = [Table([w("score", "得分"), *map(w.name, ("measure", "value", "interval"))], rows, 2)]
    if span := result.get("partial"):
        axis, low, high = w.name(span["axis"]), span["low"], span["high"]
        blocks.append(
            Text(
                w(
                    f"The partial AUC is over {axis} {low:g} to {high:g}.",
                    f"部分 AUC 取{axis} {low:g} 至 {high:g} 的区间。",
                )
            )
        )
    yield Section(w("Scores", "得分的区分能力"), blocks)


def cutoffs(result: Result, w: Words) -> Iterator[Section]:
    rows, remarks = [], []
    for name, own in result["scores"].items():
        for rule, found in own.get("cutoffs", {}).items():
            title, cuts = _rule(rule, found, w), [_cut(best["cut"], result["direction"], w) for best in found["best"]]
            for cut, best in zip(cuts, found["best"], strict=True):
                rates = (w.share(best[key]) for key in ("sensitivity", "specificity", "precision"))
                rows.append([name, title, cut, *rates, *(f"{best[key]:,}" for key in ("tp", "fp", "fn", "tn"))])
            if not cuts:
                remarks.append(w(f"{name}: no cut-off reaches {title}.", f"{name}：没有截断值能满足{title}。"))
            elif len(cuts) > 1:
                ties, shown = found["ties"], w.listed(cuts, 4)
                remarks.append(
                    w(
                        f"{name}: {ties} cut-offs tie at {title}: {shown}.",
                        f"{name}：{ties} 个截断值并列（{title}）：{shown}。",
                    )
                )
    if rows:
        header = [w("score", "得分"), w("best by", "依据"), w("positive at", "判为正类的条件")]
        header += [*map(w.name, ("sensitivity", "specificity", "precision")), "TP", "FP", "FN", "TN"]
        caveat = w(
            "A cut-off that is chosen on these rows will do a little worse on new ones.",
            "截断值是在这批数据上选出的，用于新数据时效果通常会略差。",
        )
        yield Section(w("Cut-offs", "最佳截断值"), [Table(header, rows, 3), *map(Text, remarks), Text(caveat, "aside")])


def _best(result: Result) -> tuple[str, Result]:
    return max(result["scores"].items(), key=lambda item: item[1]["auc"])


def _rule(rule: str, found: Result, w: Words) -> str:
    if rule == "youden":
        return w("Youden's index ", "约登指数 ") + f"{found['value']:.4g}"
    if rule == "f_beta":
        return f"F{found['beta']:g} {found['value']:.4g}"
    if rule == "cost":
        return w("cost ", "总代价 ") + f"{found['value']:,.10g}"
    return f"{w.name(rule.removeprefix('min_'))} ≥ {found['floor']:g}"


def _cut(cut: float | None, direction: str, w: Words) -> str:
    if cut is None:
        return w("never", "全不判为正类")
    # Rounded so that the row at the cut-off stays positive.
    shown = float(Context(7, ROUND_FLOOR if direction == "higher" else ROUND_CEILING).create_decimal(repr(cut)))
    if direction == "higher":
        return w(f"{shown:.7g} or more", f"≥ {shown:.7g}")
    return w(f"{shown:.7g} or less", f"≤ {shown:.7g}")
