"""Where to cut a score."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from fenlei.core.messages import listed, tr
from fenlei.metrics.cutoffs import BestCutoffs, Cutoff
from fenlei.metrics.scores import ScoreMetrics
from fenlei.report.blocks import Line, Section, Table, Text
from fenlei.report.wording import Words

STANDARD_RULES = ("youden", "f_beta")  # the rules that every result has
MIN_DIGITS, ALL_DIGITS = 7, 17


def cutoff_advice(scores: ScoreMetrics, subject: str, w: Words) -> Iterator[Text]:
    """For the best score, which `subject` names: the answer to each cost or floor that was asked for."""
    for rule, found in scores.scores[scores.best].cutoffs.items():
        if rule in STANDARD_RULES:
            continue
        aim = tr("the lowest cost") if rule == "cost" else _rule(rule, found, w)
        if not found.best:
            yield Text(tr("No cut-off of {subject} reaches {aim}.", subject=subject, aim=aim), "warning")
            continue
        best = found.best[0]
        shares = {"sensitivity": best.sensitivity, "specificity": best.specificity}
        if rule == "min_precision" and best.precision is not None:
            shares["precision"] = best.precision
        rates = listed(f"{w.name(key)} {w.share(share)}" for key, share in shares.items())
        if best.cut is None:
            yield Text(tr("For {aim}, call no row positive: {rates}.", aim=aim, rates=rates))
        else:
            values = {"aim": aim, "subject": subject, "condition": _condition(best, scores.direction), "rates": rates}
            yield Text(tr("For {aim}, call a row positive when {subject} is {condition}: {rates}.", **values))


def cutoff_points(scores: ScoreMetrics, w: Words) -> Iterator[Line]:
    """On the best score's ROC curve: the cut-offs that were asked for, or else Youden's."""
    cutoffs = scores.scores[scores.best].cutoffs
    asked = [rule for rule, found in cutoffs.items() if rule not in STANDARD_RULES and found.best]
    if not asked and cutoffs["f_beta"].beta != 1:
        asked = ["f_beta"]
    for rule in asked or ["youden"]:
        best, basis = cutoffs[rule].best[0], _rule(rule, cutoffs[rule], w)
        condition = _condition(best, scores.direction)
        name = tr("cut-off {condition} ({basis})", condition=condition, basis=basis)
        name = f"{scores.best} · {name}" if len(scores.scores) > 1 else name
        yield Line(name, [1 - best.specificity], [best.sensitivity], style="point")


def cutoff_table(scores: ScoreMetrics, w: Words) -> Iterator[Section]:
    rows, remarks = [], []
    for name, own in scores.scores.items():
        for rule, found in own.cutoffs.items():
            title, cuts = _rule(rule, found, w), [_condition(best, scores.direction) for best in found.best]
            for cut, best in zip(cuts, found.best, strict=True):
                rates = map(w.share, (best.sensitivity, best.specificity, best.precision))
                rows.append([name, title, cut, *rates, *map(w.count, (best.tp, best.fp, best.fn, best.tn))])
            if not cuts:
                remarks.append(tr("{name}: no cut-off reaches {title}.", name=name, title=title))
            elif len(cuts) > 1:
                tie = {"name": name, "ties": found.ties, "title": title, "shown": w.listed(cuts, 4)}
                remarks.append(tr("{name}: {ties} cut-offs tie at {title}: {shown}.", **tie))
    if rows:
        header = [tr("score"), tr("best by"), tr("positive at")]
        header += [*w.names("sensitivity", "specificity", "precision"), "TP", "FP", "FN", "TN"]
        caveat = tr("A cut-off that is chosen on these rows will do a little worse on new ones.")
        yield Section(tr("Cut-offs"), [Table(header, rows, left=3), *map(Text, remarks), Text(caveat, "aside")])


def point_tables(scores: ScoreMetrics, w: Words) -> Iterator[Section]:
    header = [tr("positive at"), "TP", "FP", "FN", "TN", *w.names("sensitivity", "false_positive_rate")]
    for name, own in scores.scores.items():
        rows = [
            [
                _condition(point, scores.direction),
                *map(w.count, (point.tp, point.fp, point.fn, point.tn)),
                *map(w.share, (point.sensitivity, 1 - point.specificity)),
            ]
            for point in own.points or ()
        ]
        if rows:
            yield Section(tr("ROC points · {name}", name=name), [Table(header, rows)])


def _rule(rule: str, found: BestCutoffs, w: Words) -> str:
    if rule == "youden":
        return tr("Youden's index {value:.4g}", value=found.value)
    if rule == "f_beta":
        return f"F{found.beta:g} {found.value:.4g}"
    if rule == "cost":
        return tr("cost {value:,.10g}", value=found.value)
    return f"{w.name(rule.removeprefix('min_'))} ≥ {found.floor:g}"


def _condition(best: Cutoff, direction: str) -> str:
    if best.cut is None:
        return tr("no row")
    shown = _shortened(best.cut, best.next_score, direction == "higher")
    return tr("{shown} or more", shown=shown) if direction == "higher" else tr("{shown} or less", shown=shown)


def _shortened(cut: float, next_score: float | None, higher: bool) -> str:
    """Rounded towards the next score but short of it, so that it calls the same rows positive."""
    for digits in range(MIN_DIGITS, ALL_DIGITS):
        rounded = float(Context(digits, ROUND_FLOOR if higher else ROUND_CEILING).create_decimal(repr(cut)))
        if next_score is None or (rounded > next_score if higher else rounded < next_score):
            return f"{rounded:.{digits}g}"
    return repr(cut)
