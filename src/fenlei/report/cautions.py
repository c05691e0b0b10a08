"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

from fenlei.core.messages import tr
from fenlei.evaluation.results import Evaluation, ModelMetrics, WeightColumn
from fenlei.report.views import MethodView
from fenlei.report.wording import Words

MAX_PLACES = 3


def warnings(result: Evaluation, w: Words) -> Iterator[str]:
    """These stand with the summary."""
    if result.best and result.best.model and result.best.model.trained_on:
        yield _trained_on(result.best.model, result.rows, w)
    for reason, left_out in result.left_out.items():
        places = tr("; ").join(map(str, left_out.first[:MAX_PLACES]))
        yield tr(
            "Left out, {reason}: {rows} ({places}).", reason=w.name(reason), rows=w.rows(left_out.rows), places=places
        )


def notes(result: Evaluation, view: MethodView | None, w: Words) -> Iterator[str]:
    """These stand at the end."""
    if view:
        yield from _about_labels(view)
    design = result.experiment.design.folds if result.experiment else None
    if design and design.small_classes:
        names = w.listed(list(design.small_classes))
        yield tr(
            "Too few separate rows to be in each of the {folds} folds, so their figures are rough: {names}.",
            folds=design.folds,
            names=names,
        )
    if result.class_scores and result.class_scores.unscored:
        yield tr("No score column, so only among the rest: {names}.", names=w.listed(result.class_scores.unscored))
    if result.weight:
        yield _about_weights(result.weight, w)
    yield from map(str, result.notes)


def _about_weights(weight: WeightColumn, w: Words) -> str:
    name = w.quoted(weight.column)
    if weight.kind == "counts":
        return tr("{name} holds whole numbers, so each row counts as that many rows, in the intervals too.", name=name)
    return tr(
        "{name} is taken as sampling weights, scaled to a mean of 1. The intervals allow for their unevenness.",
        name=name,
    )


def _trained_on(model: ModelMetrics, rows: int, w: Words) -> str:
    text = tr(
        "Also trained on, which can flatter the score: {trained_on:,} of the {rows}.",
        trained_on=model.trained_on,
        rows=w.rows(rows),
    )
    if model.accuracy_on_new_rows is not None:
        others = w.share(model.accuracy_on_new_rows)
        text = w.sentences(text, tr("Accuracy on the others is {others}.", others=others))
    return text


def _about_labels(view: MethodView) -> Iterator[str]:
    w, model = view.w, view.result.model
    yield from _about_model(view, model) if model else _about_column(view)
    if never := view.never_predicted():
        names = w.listed(never)
        yield tr("Never predicted, so precision is undefined and left out of its averages: {names}.", names=names)
    if model and model.sampled:
        yield view.kind.sample_note(model.sampled)


def _about_model(view: MethodView, model: ModelMetrics) -> Iterator[str]:
    w = view.w
    if model.unseen:
        rows, names = sum(view.labels.classes[name].support for name in model.unseen), w.listed(model.unseen)
        yield tr(
            "Unseen in training, so never the answer ({rows}, all counted): {names}.", rows=w.rows(rows), names=names
        )
    if rows := model.statuses["no-evidence"]:
        yield tr("With nothing in them that the model knows, and counted as wrong: {rows}.", rows=w.rows(rows))


def _about_column(view: MethodView) -> Iterator[str]:
    w, unanswered = view.w, view.result.unanswered
    if unanswered:
        yield from view.kind.unanswered_notes(unanswered)
    never_true = [name for name, own in view.labels.classes.items() if not own.support]
    if never_true and unanswered is not None:
        names = w.listed(never_true)
        yield tr("Predicted but never true: {names}. Check that both columns spell the classes alike.", names=names)
