"""The tables on one set of labels."""

from collections.abc import Iterator

from fenlei.core.messages import tr
from fenlei.metrics.against_rest import AgainstRest
from fenlei.report.blocks import MistakeCard, Mistakes, Row, Section, Table, Text
from fenlei.report.views import MethodView

MAX_CLASSES = 500  # in the table
FEW_CLASSES = 16  # these are taken in at a glance; of more, the weakest come first
AVERAGES = ("micro", "macro", "weighted")
POOLED = ("macro_auc", "weighted_auc", "micro_auc", "macro_average_precision", "micro_break_even")
RATES = ("precision", "recall", "specificity", "false_positive_rate", "negative_predictive_value", "f1", "f_beta")


def overall(view: MethodView) -> Iterator[Section]:
    w, result = view.w, view.result
    ranking = result.model.ranking if result.model else None
    rows = view.kind.overall_rows(ranking or {})
    figures = {key: getattr(result.against_rest, key) for key in POOLED} if result.against_rest else {}
    if result.calibration:
        figures["calibration_error"] = result.calibration.calibration_error
    rows += [(w.name(key), w.figure(key, value), "") for key, value in figures.items()]
    yield Section(tr("Overall"), [Table(w.names("measure", "value", "interval"), rows)])


def positive_class(view: MethodView, label: str | None) -> Iterator[Section]:
    if label is None or label not in view.labels.classes:
        return
    w, own = view.w, view.labels.classes[label]
    counts = {"TP": own.tp, "FP": own.fp, "FN": own.fn, "TN": own.tn}
    rows: list[Row] = [(name, w.count(count), "") for name, count in counts.items()]
    rows += [(_rate_name(view, key), *w.cells(key, own.measures[key])) for key in RATES if key in own.measures]
    table = Table(w.names("measure", "value", "interval"), rows)
    yield Section(tr("{label} against the rest", label=w.quoted(label)), [table])


def mistakes(view: MethodView) -> Iterator[Section]:
    w = view.w
    cards = [
        MistakeCard(
            title=view.kind.mistake_title(mistake),
            size=w.rows(mistake.rows),
            examples=[(view.kind.example_caption(mistake, example), example.text) for example in mistake.examples],
        )
        for mistake in view.result.confusions or ()
    ]
    if cards:
        yield Section(tr("Commonest mistakes"), [Mistakes(cards)])


def by_class(view: MethodView) -> Iterator[Section]:
    w, classes, measures = view.w, view.labels.classes, view.labels.measures
    keys = [key for key in ("precision", "recall", "specificity", "f1", "f_beta") if f"micro_{key}" in measures]
    names, weakest_first = sorted(classes, key=lambda name: -classes[name].support), len(classes) > FEW_CLASSES
    if weakest_first:
        # A class with no rows of its own is only a wrong answer for others, and goes last.
        names.sort(key=lambda name: (not classes[name].support, classes[name].measures["f1"].value))
    names = names[:MAX_CLASSES]
    header = [*w.names("class", "rows"), *(_rate_name(view, key) for key in keys)]
    header.append(tr("95% interval of F1"))
    rows = []
    for kind in AVERAGES:
        shares = (w.share(measures[f"{kind}_{key}"].value) for key in keys)
        rows.append([w.name(kind), "", *shares, w.interval("f1", measures[f"{kind}_f1"].interval)])
    for name in names:
        own = classes[name]
        shares = (w.share(own.measures[key].value) for key in keys)
        rows.append([w.label(name), w.count(own.support), *shares, w.interval("f1", own.measures["f1"].interval)])
    if view.result.against_rest:
        header.append("AUC")
        for row, auc in zip(rows, _aucs(view.result.against_rest, names), strict=True):
            row.append(w.figure("auc", auc))
    how = tr(
        "Precision: of the rows given a class, the share that truly have it. "
        "Recall: of the rows that have it, the share found. "
        "Specificity: of the other rows, the share rightly not given it. F1 balances the first two."
    )
    how = w.sentences(how, order_of_classes(len(classes), weakest_first=weakest_first))
    yield Section(tr("By class"), [Text(how, "aside"), Table(header, rows)])


def order_of_classes(classes: int, *, weakest_first: bool) -> str:
    if not weakest_first:
        return tr("The largest classes come first.")
    if classes <= MAX_CLASSES:
        return tr("The weakest classes come first.")
    return tr(
        "These are the weakest {shown} of {classes:,} classes; the result's JSON has them all.",
        shown=MAX_CLASSES,
        classes=classes,
    )


def _aucs(scores: AgainstRest, names: list[str]) -> list[float | None]:
    """Of the three averages, and then of these classes."""
    of_classes = (scores.classes[name].roc.auc if name in scores.classes else None for name in names)
    return [scores.micro_auc, scores.macro_auc, scores.weighted_auc, *of_classes]


def _rate_name(view: MethodView, key: str) -> str:
    return f"F{view.labels.beta:g}" if key == "f_beta" else view.w.name(key)
