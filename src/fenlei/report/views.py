"""One method's result as a report shows it. All that is said differently of hierarchical classes is here."""

from collections.abc import Iterator

from fenlei.core.messages import Message, tr
from fenlei.evaluation.hierarchical import HierarchicalMetrics
from fenlei.evaluation.results import MethodResult
from fenlei.metrics.confusion import Matrix
from fenlei.metrics.intervals import Z
from fenlei.metrics.sweep import wilson
from fenlei.report.blocks import Section, Table, Text, Tile
from fenlei.report.label_kinds import label_kind
from fenlei.report.wording import Words

MIN_TO_NAME = 5  # rows that a class needs to be called the weakest

BASELINE = Message("Always guessing the commonest class, {label}, would get {share} right.")
NO_BETTER = Message("This is no better than always guessing the commonest class, {label}, which gets {share}.")
LEAD_MAY_BE_CHANCE = Message(
    "Always guessing the commonest class, {label}, gets {share}. The lead over that may be chance."
)


class MethodView:
    """Of flat classes."""

    def __init__(self, result: MethodResult, w: Words) -> None:
        self.result, self.labels, self.w = result, result.labels, w
        self.kind = label_kind(result, w)

    def quality(self, routes: bool) -> list[str]:
        return self.kind.quality(routes)

    def tiles(self) -> list[Tile]:
        return self.kind.tiles()

    def baseline(self) -> Text:
        interval = self.labels.measures["accuracy"].interval
        if not self.labels.beats_commonest_class:
            return self._against_commonest_class(NO_BETTER, "warning")
        if interval and interval[0] <= self.labels.commonest_class.accuracy:
            return self._against_commonest_class(LEAD_MAY_BE_CHANCE, "warning")
        return self._against_commonest_class(BASELINE)

    def weak_spots(self) -> Iterator[Text]:
        w = self.w
        classes = {name: own for name, own in self.labels.classes.items() if own.support >= MIN_TO_NAME}
        if len(classes) < 2 or self.labels.measures["accuracy"].value == 1:
            return
        name = min(classes, key=lambda name: (classes[name].measures["recall"].value, -classes[name].support))
        values = {
            "label": w.quoted(name),
            "found": w.count(classes[name].tp),
            "support": w.count(classes[name].support),
        }
        text = tr("The class most often missed is {label}: {found} of {support} found.", **values)
        yield Text(w.sentences(text, self._commonest_mistake()))

    def ranking_cells(self) -> dict[str, str]:
        """The measures that stand beside the main one where methods are ranked, by their headings."""
        return {self.w.name(key): self.w.share(self.result.estimate(key).value) for key in self.kind.ranking_columns()}

    def never_predicted(self) -> list[str]:
        """The classes that are worth a note for it."""
        unseen = self.result.model.unseen if self.result.model else []
        classes = self.labels.classes.items()
        return [name for name, own in classes if own.measures["precision"].value is None and name not in unseen]

    def never_accepted(self) -> list[str]:
        return self.result.model.never_accepted if self.result.model else []

    def precision_notes(self) -> list[Text]:
        return []

    def confusion(self) -> tuple[str, Matrix | None]:
        """The heat map's title and counts."""
        return tr("Confusion matrix"), self.labels.confusion

    def levels(self) -> list[Section]:
        return []

    def _commonest_mistake(self) -> str:
        if not (mistakes := self.result.confusions):
            return ""
        title, rows = self.kind.mistake_title(mistakes[0]), self.w.rows(mistakes[0].rows)
        return tr("The commonest mistake: {title} ({rows}).", title=title, rows=rows)

    def _against_commonest_class(self, sentence: Message, style: str = "plain") -> Text:
        w, commonest = self.w, self.labels.commonest_class
        label = w.quoted(commonest.label) if commonest.label else w.name("no answer")
        return Text(str(sentence(label=label, share=w.share(commonest.accuracy))), style)


class HierarchicalView(MethodView):
    """An answer that stops short is inexact on purpose, so nothing is warned of for that alone."""

    def __init__(self, result: MethodResult, w: Words, metrics: HierarchicalMetrics) -> None:
        super().__init__(result, w)
        self.metrics = metrics

    def quality(self, routes: bool) -> list[str]:
        w, metrics, rows = self.w, self.metrics, self.labels.rows
        if not metrics.levels:
            return super().quality(routes)
        top, score = w.share(metrics.levels[0].accuracy.value), w.share(metrics.hierarchical_f1)
        depth, true_depth = (w.figure("depth", value) for value in (metrics.mean_depth, metrics.mean_true_depth))
        exact = w.share(self.labels.measures["accuracy"].value)
        sentences = [
            tr(
                "Of {rows}, {top} get the right top-level class. Hierarchical F1 is {score}.",
                rows=w.rows(rows),
                top=top,
                score=score,
            ),
            tr(
                "Answers stop where the model is sure: on average at level {depth}, where the truth lies at "
                "{true_depth}. {exact} are exactly the true class.",
                depth=depth,
                true_depth=true_depth,
                exact=exact,
            ),
        ]
        if self.result.model and self.result.model.ranking:
            offered = w.share(self.result.model.ranking["recall@5"])
            sentences.append(tr("Five suggestions a row find {offered} of the true classes.", offered=offered))
        return sentences

    def tiles(self) -> list[Tile]:
        w, figures = self.w, self.figures()
        remarks = {
            "hierarchical_f1": tr("a near miss earns part credit"),
            "hierarchical_precision": tr("of the levels answered"),
            "mean_depth": tr("the truth's: {depth}", depth=figures["mean_true_depth"]),
        }
        return [Tile(w.title(key), figures[key], remark) for key, remark in remarks.items()]

    def baseline(self) -> Text:
        return self._against_commonest_class(BASELINE)

    def weak_spots(self) -> Iterator[Text]:
        w, branches = self.w, self.metrics.branches
        name = next((name for name in self.weakest_first() if branches[name].rows >= MIN_TO_NAME), None)
        if name is None or not branches[name].missed:
            return
        label, missed, rows = w.quoted(name), branches[name].missed, branches[name].rows
        text = tr(
            "The class most often missed is {label}: {missed:,} of its {rows:,} rows go to another branch or to none.",
            label=label,
            missed=missed,
            rows=rows,
        )
        yield Text(w.sentences(text, self._commonest_mistake()))

    def weakest_first(self) -> list[str]:
        """By the lower bound of the share missed, as a tree has many classes of one row, whose share says little."""
        bounds = {name: wilson(own.missed, own.rows, -Z) for name, own in self.metrics.branches.items()}
        return sorted(bounds, key=lambda name: -round(float(bounds[name]), 9))

    def ranking_cells(self) -> dict[str, str]:
        return {self.w.name(key): self.figures()[key] for key in ("hierarchical_precision", "hierarchical_recall")}

    def never_predicted(self) -> list[str]:
        return []

    def never_accepted(self) -> list[str]:
        return []

    def precision_notes(self) -> list[Text]:
        return [Text(tr("For this precision, an answer that stops above the true class counts as right."))]

    def confusion(self) -> tuple[str, Matrix | None]:
        return tr("Confusion at the top level"), self.metrics.top_level_confusion

    def levels(self) -> list[Section]:
        w = self.w
        header = tr("level"), w.name("rows"), w.name("accuracy"), w.name("interval")
        rows = [(str(own.level), f"{own.rows:,}", *w.cells("accuracy", own.accuracy)) for own in self.metrics.levels]
        how = tr(
            "A level's accuracy is that of its likeliest class, over the rows whose true class lies that deep. "
            "The hierarchical measures count every class on the way down to an answer."
        )
        return [Section(tr("By level"), [Text(how, "aside"), Table(header, rows)])]

    def figures(self) -> dict[str, str]:
        keys = "hierarchical_precision", "hierarchical_recall", "hierarchical_f1", "mean_depth", "mean_true_depth"
        return {key: self.w.figure(key, getattr(self.metrics, key)) for key in keys}


def view_of(result: MethodResult, w: Words) -> MethodView:
    return HierarchicalView(result, w, result.hierarchical) if result.hierarchical else MethodView(result, w)
