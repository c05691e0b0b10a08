"""Where to cut a score."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from fenlei.metrics.cutoffs import BestCutoffs, Cutoff
from fenlei.metrics.scores import ScoreMetrics
from fenlei.report.blocks import Line, Section, Table, Text
from fenlei.report.wording import Words

UNASKED = ("youden", "f_beta")  # the rules that every result has
MIN_DIGITS, ALL_DIGITS = 7, 17


def cutoff_advice(scores: ScoreMetrics, subject: str, w: Words) -> Iterator[Text]:
    """For the best score, which `subject` names: the answer to each cost or floor that was asked for."""
    for rule, found in scores.scores[scores.best].cutoffs.items():
        if rule in UNASKED:
            continue
        aim = w("the lowest cost", "总代价最低") if rule == "cost" else _rule(rule, found, w)
        if not found.best:
            yield Text(w(f"No cut-off of {subject} reaches {aim}.", f"{subject}没有截断值能满足{aim}。"), "warning")
            continue
        best = found.best[0]
        condition = _condition(best, scores.direction, w)
        advice = w(f"call a row positive when {subject} is {condition}", f"可在{subject} {condition} 时判为正类")
        if best.cut is None:
            advice = w("call no row positive", "应全不判为正类")
        shares = {"sensitivity": best.sensitivity, "specificity": best.specificity}
        if rule == "min_precision" and best.precision is not None:
            shares["precision"] = best.precision
        rates = w(", ", "，").join(f"{w.name(key)} {w.share(share)}" for key, share in shares.items())
        yield Text(w(f"For {aim}, {advice}: {rates}.", f"要使{aim}，{advice}：{rates}。"))


def cutoff_points(scores: ScoreMetrics, w: Words) -> Iterator[Line]:
    """On the best score's ROC curve: the cut-offs that were asked for, or else Youden's."""
    cutoffs = scores.scores[scores.best].cutoffs
    asked = [rule for rule, found in cutoffs.items() if rule not in UNASKED and found.best]
    if not asked and cutoffs["f_beta"].beta != 1:
        asked = ["f_beta"]
    for rule in asked or ["youden"]:
        best, basis = cutoffs[rule].best[0], _rule(rule, cutoffs[rule], w)
        condition = _condition(best, scores.direction, w)
        name = w(f"cut-off {condition} ({basis})", f"截断值 {condition}（{basis}）")
        name = f"{scores.best} · {name}" if len(scores.scores) > 1 else name
        yield Line(name, [1 - best.specificity], [best.sensitivity], style="point")


def cutoff_table(scores: ScoreMetrics, w: Words) -> Iterator[Section]:
    rows, remarks = [], []
    for name, own in scores.scores.items():
        for rule, found in own.cutoffs.items():
            title, cuts = _rule(rule, found, w), [_condition(best, scores.direction, w) for best in found.best]
            for cut, best in zip(cuts, found.best, strict=True):
                rates = map(w.share, (best.sensitivity, best.specificity, best.precision))
                rows.append([name, title, cut, *rates, *map(w.count, (best.tp, best.fp, best.fn, best.tn))])
            if not cuts:
                remarks.append(w(f"{name}: no cut-off reaches {title}.", f"{name}：没有截断值能满足{title}。"))
            elif len(cuts) > 1:
                ties, shown = found.ties, w.listed(cuts, 4)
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
        yield Section(
            w("Cut-offs", "最佳截断值"), [Table(header, rows, left=3), *map(Text, remarks), Text(caveat, "aside")]
        )


def point_tables(scores: ScoreMetrics, w: Words) -> Iterator[Section]:
    header = [
        w("positive at", "判为正类的条件"),
        "TP",
        "FP",
        "FN",
        "TN",
        *w.names("sensitivity", "false_positive_rate"),
    ]
    for name, own in scores.scores.items():
        rows = [
            [
                _condition(point, scores.direction, w),
                *map(w.count, (point.tp, point.fp, point.fn, point.tn)),
                *map(w.share, (point.sensitivity, 1 - point.specificity)),
            ]
            for point in own.points or ()
        ]
        if rows:
            yield Section(w(f"ROC points · {name}", f"ROC 曲线上的各点 · {name}"), [Table(header, rows)])


def _rule(rule: str, found: BestCutoffs, w: Words) -> str:
    if rule == "youden":
        return w("Youden's index ", "约登指数 ") + f"{found.value:.4g}"
    if rule == "f_beta":
        return f"F{found.beta:g} {found.value:.4g}"
    if rule == "cost":
        return w("cost ", "总代价 ") + f"{found.value:,.10g}"
    return f"{w.name(rule.removeprefix('min_'))} ≥ {found.floor:g}"


def _condition(best: Cutoff, direction: str, w: Words) -> str:
    if best.cut is None:
        return w("never", "全不判为正类")
    shown = _shortened(best.cut, best.next_score, direction == "higher")
    return w(f"{shown} or more", f"≥ {shown}") if direction == "higher" else w(f"{shown} or less", f"≤ {shown}")


def _shortened(cut: float, next_score: float | None, higher: bool) -> str:
    """Rounded towards the next score but short of it, so that it calls the same rows positive."""
    for digits in range(MIN_DIGITS, ALL_DIGITS):
        rounded = float(Context(digits, ROUND_FLOOR if higher else ROUND_CEILING).create_decimal(repr(cut)))
        if next_score is None or (rounded > next_score if higher else rounded < next_score):
            return f"{rounded:.{digits}g}"
    return repr(cut)
