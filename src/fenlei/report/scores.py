"""The sections on scores: those for one positive class, and those that are each for one class."""

from collections.abc import Iterator, Mapping

from fenlei.core.estimates import Estimate
from fenlei.core.messages import tr
from fenlei.evaluation.results import ClassScores, Evaluation
from fenlei.metrics.against_rest import ClassScore
from fenlei.metrics.scores import Score, ScoreMetrics
from fenlei.report.blocks import Section, Table, Text, Tile, Tiles
from fenlei.report.comparison import lead_over_others
from fenlei.report.cutoffs import cutoff_advice, cutoff_table, point_tables
from fenlei.report.summary import rows_tile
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


def score_summary(result: Evaluation, w: Words) -> Iterator[Text]:
    if scores := result.scores:
        yield from _positive_summary(result, scores, w)
        yield from _under_chance(scores.scores, w)
        yield from lead_over_others(scores.comparisons, scores.best, measure="auc", w=w)
        subject = tr("the probability") if result.is_of_one_model else w.quoted(scores.best)
        yield from cutoff_advice(scores, subject, w)
    elif by_class := result.class_scores:
        auc, classes = w.figure("auc", by_class.against_rest.macro_auc), len(by_class.scores)
        text = tr(
            "Each of {classes} classes against the rest, the mean AUC is {auc}, where 0.5 is chance.",
            classes=classes,
            auc=auc,
        )
        yield Text(text, "plain" if result.best else "lead")
        yield from _under_chance(by_class.scores, w)


def score_tiles(result: Evaluation, w: Words) -> Tiles:
    figures: dict[str, float | None] = {}
    column = positives = ""
    if scores := result.scores:
        column, best = scores.best, scores.scores[scores.best]
        figures = {"auc": best.roc.auc, "average_precision": best.measures["average_precision"].value}
        positives = tr("{label}: {rows}", label=result.positive, rows=w.rows(scores.positives))
    elif result.class_scores:
        pooled = result.class_scores.against_rest
        figures = {"macro_auc": pooled.macro_auc, "micro_auc": pooled.micro_auc}
    tiles = [Tile(w.title(key), w.figure(key, value), column) for key, value in figures.items()]
    return Tiles([*tiles, rows_tile(result.rows, positives)])


def score_sections(result: Evaluation, w: Words) -> Iterator[Section]:
    title = tr("Scores")
    if scores := result.scores:
        blocks: list[Text | Table] = [_table({name: _measures(own) for name, own in scores.scores.items()}, w)]
        if span := scores.partial:
            axis, low, high = w.name(span.axis), span.low, span.high
            text = tr("The partial AUC is over {axis} {low:g} to {high:g}.", axis=axis, low=low, high=high)
            blocks.append(Text(text))
        yield Section(title, blocks)
        yield from cutoff_table(scores, w)
        yield from point_tables(scores, w)
    elif result.class_scores:
        yield Section(title, [_table(_class_measures(result.class_scores), w)])


def _positive_summary(result: Evaluation, scores: ScoreMetrics, w: Words) -> Iterator[Text]:
    roc, label = scores.scores[scores.best].roc, w.quoted(result.positive)
    auc = w.estimate("auc", roc.estimate)
    if result.is_of_one_model:
        text = tr("The model tells {label} from the rest with an AUC of {auc}.", label=label, auc=auc)
    else:
        score = w.quoted(scores.best)
        text = tr("{score} tells {label} from the rest with an AUC of {auc}.", score=score, label=label, auc=auc)
    if len(scores.scores) > 1:
        text = w.sentences(text, tr("It is the highest of the scores."))
    if result.best:
        yield Text(text)
    else:
        yield Text(text, "lead")
        odds = w.share(roc.auc)
        yield Text(
            tr(
                "Given one row of {label} and one other, it ranks them rightly {odds} of the time; chance is 50%.",
                label=label,
                odds=odds,
            )
        )
    if roc.auc_ci and roc.auc_ci[0] <= 0.5 <= roc.auc_ci[1]:
        yield Text(tr("These rows do not show that it beats chance."), "warning")


def _under_chance(scores: Mapping[str, Score | ClassScore], w: Words) -> Iterator[Text]:
    for name, own in scores.items():
        if own.roc.auc < 0.5:
            auc, reverse = w.figure("auc", own.roc.auc), w.figure("auc", 1 - own.roc.auc)
            text = tr(
                "{name} has an AUC of {auc}, under chance. "
                "Reversing the scores gives {reverse}: check the positive class and the direction.",
                name=w.quoted(name),
                auc=auc,
                reverse=reverse,
            )
            yield Text(text, "warning")


def _measures(score: Score) -> dict[str, Estimate]:
    measures = {"auc": score.roc.estimate} | score.measures
    if score.calibration:
        measures["calibration_error"] = Estimate(score.calibration.calibration_error)
    return {key: measures[key] for key in MEASURES if key in measures}


def _class_measures(by_class: ClassScores) -> dict[str, dict[str, Estimate]]:
    return {
        name: {
            "auc": own.roc.estimate,
            "average_precision": Estimate(own.average_precision),
            "break_even": Estimate(own.break_even),
        }
        for name, own in by_class.scores.items()
    }


def _table(scores: dict[str, dict[str, Estimate]], w: Words) -> Table:
    rows = [
        (name if key == "auc" else "", w.name(key), *w.cells(key, estimate))
        for name, measures in scores.items()
        for key, estimate in measures.items()
    ]
    return Table([tr("score"), *w.names("measure", "value", "interval")], rows, left=2)
