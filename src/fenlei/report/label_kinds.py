"""All that a report says differently of single-label and multi-label data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fenlei.core.messages import Message, tr
from fenlei.evaluation.examples import Example
from fenlei.evaluation.mistakes import Mistake
from fenlei.evaluation.results import MethodResult
from fenlei.metrics.labels import LabelMetrics
from fenlei.report.blocks import Row, Tile
from fenlei.report.wording import Words

RANK_NAMES = {"p": "P", "recall": Message("recall"), "f1": "F1", "ndcg": "nDCG"}


@dataclass(frozen=True)
class LabelKind(ABC):
    labels: LabelMetrics
    w: Words

    @abstractmethod
    def quality(self, routes: bool) -> list[str]:
        """The opening sentences. `routes` says whether the model sends some rows to review."""

    @abstractmethod
    def tiles(self) -> list[Tile]: ...

    @abstractmethod
    def overall_rows(self, ranking: dict[str, float]) -> list[Row]:
        """Each measure's name, value and interval."""

    @abstractmethod
    def ranking_columns(self) -> list[str]:
        """The measures that stand beside the main one where methods are ranked."""

    @abstractmethod
    def unanswered_notes(self, rows: float) -> list[str]: ...

    @abstractmethod
    def sample_note(self, rows: int) -> str:
        """What comes from a sample when there are too many rows."""

    @abstractmethod
    def example_caption(self, mistake: Mistake, example: Example) -> str: ...

    @abstractmethod
    def _missed(self, truth: str) -> str: ...

    def mistake_title(self, mistake: Mistake) -> str:
        w = self.w
        truth, answer = w.quoted(mistake.truth), w.quoted(mistake.predicted)
        if mistake.truth is None:
            return tr("{answer} wrongly added", answer=answer)
        if mistake.predicted is None:
            return self._missed(truth)
        return tr("{truth} taken for {answer}", truth=truth, answer=answer)

    def _tile(self, key: str, remark: str) -> Tile:
        return Tile(self.w.title(key), self.w.figure(key, self.labels.measures[key].value), remark)

    def _macro_tile(self) -> Tile:
        return self._tile("macro_f1", tr("every class counts the same"))

    def _tile_with_baseline(self, key: str) -> Tile:
        guess = self.w.share(self.labels.commonest_class.accuracy)
        return self._tile(key, tr("commonest class: {guess}", guess=guess))

    def _rows(self, *keys: str) -> list[Row]:
        return [(self.w.name(key), *self.w.cells(key, self.labels.measures[key])) for key in keys]

    def _baseline_row(self) -> Row:
        name = "  " + tr("always the commonest class")
        return name, self.w.share(self.labels.commonest_class.accuracy), ""


class SingleLabel(LabelKind):
    def quality(self, routes: bool) -> list[str]:
        w, rows, accuracy = self.w, self.labels.rows, self.labels.measures["accuracy"]
        assert accuracy.value is not None
        right = round(accuracy.value * rows)
        values = {"right": right, "rows": w.rows(rows), "shown": w.estimate("accuracy", accuracy)}
        if routes:
            return [tr("With no review, {right:,} of {rows} get the right class: an accuracy of {shown}.", **values)]
        return [tr("{right:,} of {rows} get the right class: an accuracy of {shown}.", **values)]

    def tiles(self) -> list[Tile]:
        return [self._tile_with_baseline("accuracy"), self._macro_tile()]

    def overall_rows(self, ranking: dict[str, float]) -> list[Row]:
        w = self.w
        rows = [*self._rows("accuracy"), self._baseline_row()]
        rows += self._rows("balanced_accuracy", "macro_f1", "weighted_f1", "mcc", "kappa")
        for depth in 3, 5:
            if ranking and depth < len(self.labels.classes):
                name = tr("true class in the top {depth}", depth=depth)
                rows.append((name, w.share(ranking[f"recall@{depth}"]), ""))
        return rows

    def ranking_columns(self) -> list[str]:
        return ["macro_f1"]

    def unanswered_notes(self, rows: float) -> list[str]:
        return [tr("With no predicted label, and counted as wrong: {rows}.", rows=self.w.rows(rows))]

    def sample_note(self, rows: int) -> str:
        return tr(
            "Curves, AUCs and examples come from a fixed sample of {rows:,} rows. Counts are of all rows.", rows=rows
        )

    def example_caption(self, mistake: Mistake, example: Example) -> str:
        name, confidence = f"#{example.id}", example.confidence
        return tr("{name} · {confidence:.0%} sure", name=name, confidence=confidence) if confidence else name

    def _missed(self, truth: str) -> str:
        return tr("{truth} unanswered", truth=truth)


class MultiLabel(LabelKind):
    def quality(self, routes: bool) -> list[str]:
        w, rows, measures = self.w, self.labels.rows, self.labels.measures
        score = w.estimate("micro_f1", measures["micro_f1"])
        precision, recall, exact = (
            w.share(measures[key].value) for key in ("micro_precision", "micro_recall", "accuracy")
        )
        return [
            tr("Micro-F1 is {score} on {rows}.", score=score, rows=w.rows(rows)),
            tr(
                "Of the labels given, {precision} are right; of the true labels, {recall} are found. "
                "{exact} of the rows get exactly their labels.",
                precision=precision,
                recall=recall,
                exact=exact,
            ),
        ]

    def tiles(self) -> list[Tile]:
        micro = self._tile("micro_f1", tr("every label counts the same"))
        return [micro, self._macro_tile(), self._tile_with_baseline("exact_match")]

    def overall_rows(self, ranking: dict[str, float]) -> list[Row]:
        rows = [*self._rows("micro_f1", "macro_f1", "weighted_f1", "document_f1", "exact_match"), self._baseline_row()]
        for key, value in ranking.items():
            measure, _, depth = key.partition("@")
            rows.append((f"{RANK_NAMES[measure]}@{depth}", self.w.share(value), ""))
        return rows

    def ranking_columns(self) -> list[str]:
        return ["macro_f1", "exact_match"]

    def unanswered_notes(self, rows: float) -> list[str]:
        return []  # no label can be the right answer

    def sample_note(self, rows: int) -> str:
        return tr(
            "Curves, AUCs, examples and common mistakes come from a fixed sample of {rows:,} rows. "
            "Counts are of all rows.",
            rows=rows,
        )

    def example_caption(self, mistake: Mistake, example: Example) -> str:
        w, parts = self.w, [f"#{example.id}"]
        for label, probability in (mistake.truth, example.truth_probability), (mistake.predicted, example.confidence):
            if probability is not None:
                name = w.quoted(label)
                parts.append(tr("{name} was given {probability:.0%}", name=name, probability=probability))
        return " · ".join(parts)

    def _missed(self, truth: str) -> str:
        return tr("{truth} missed", truth=truth)


def label_kind(result: MethodResult, w: Words) -> LabelKind:
    return MultiLabel(result.labels, w) if result.labels.multilabel else SingleLabel(result.labels, w)
