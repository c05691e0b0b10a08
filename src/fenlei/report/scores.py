"""The sections on scores."""

from collections.abc import Iterator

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
        name, best = best_score(result)
        label, auc = w.quoted(result["positive"]), w.estimate(best, "auc")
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
            odds = w.share(best["auc"])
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
    name, best = best_score(result)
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


def best_score(result: Result) -> tuple[str, Result]:
    """The name and the measures of the score with the highest AUC."""
    return max(result["scores"].items(), key=lambda item: item[1]["auc"])
