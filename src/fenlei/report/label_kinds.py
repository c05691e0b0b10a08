"""All that a report says differently of single-label and multi-label data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fenlei.evaluation.examples import Example
from fenlei.evaluation.mistakes import Mistake
from fenlei.evaluation.results import MethodResult
from fenlei.metrics.labels import LabelMetrics
from fenlei.report.blocks import Row, Tile
from fenlei.report.wording import Words

RANK_NAMES = {"p": "P", "recall": "recall", "f1": "F1", "ndcg": "nDCG"}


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
    def sampled_parts(self) -> str:
        """What comes from a sample when there are too many rows."""

    @abstractmethod
    def example_caption(self, mistake: Mistake, example: Example) -> str: ...

    @abstractmethod
    def _missed(self, truth: str) -> str: ...

    def mistake_title(self, mistake: Mistake) -> str:
        w = self.w
        truth, answer = w.quoted(mistake.truth), w.quoted(mistake.predicted)
        if mistake.truth is None:
            return w(f"{answer} wrongly added", f"多标了{answer}")
        if mistake.predicted is None:
            return self._missed(truth)
        return w(f"{truth} taken for {answer}", f"把{truth}判成{answer}")

    def _tile(self, key: str, remark: str) -> Tile:
        return Tile(self.w.title(key), self.w.figure(key, self.labels.measures[key].value), remark)

    def _macro_tile(self) -> Tile:
        return self._tile("macro_f1", self.w("every class counts the same", "各类别同等看待"))

    def _tile_with_baseline(self, key: str) -> Tile:
        guess = self.w.share(self.labels.commonest_class.accuracy)
        return self._tile(key, self.w(f"commonest class: {guess}", f"一律猜最常见类别：{guess}"))

    def _rows(self, *keys: str) -> list[Row]:
        return [(self.w.name(key), *self.w.cells(key, self.labels.measures[key])) for key in keys]

    def _baseline_row(self) -> Row:
        name = self.w("  always the commonest class", "　一律猜最常见类别")
        return name, self.w.share(self.labels.commonest_class.accuracy), ""


class SingleLabel(LabelKind):
    def quality(self, routes: bool) -> list[str]:
        w, rows, accuracy = self.w, self.labels.rows, self.labels.measures["accuracy"]
        assert accuracy.value is not None
        right, shown = round(accuracy.value * rows), w.estimate("accuracy", accuracy)
        condition = w("With no review, ", "若全部不经复核，") if routes else ""
        return [
            w(
                f"{condition}{right:,} of {w.rows(rows)} get the right class: an accuracy of {shown}.",
                f"{condition}{rows:,} 条记录中有 {right:,} 条分类正确，准确率为 {shown}。",
            )
        ]

    def tiles(self) -> list[Tile]:
        return [self._tile_with_baseline("accuracy"), self._macro_tile()]

    def overall_rows(self, ranking: dict[str, float]) -> list[Row]:
        w = self.w
        rows = [*self._rows("accuracy"), self._baseline_row()]
        rows += self._rows("balanced_accuracy", "macro_f1", "weighted_f1", "mcc", "kappa")
        for depth in 3, 5:
            if ranking and depth < len(self.labels.classes):
                name = w(f"true class in the top {depth}", f"前 {depth} 个候选的命中率")
                rows.append((name, w.share(ranking[f"recall@{depth}"]), ""))
        return rows

    def ranking_columns(self) -> list[str]:
        return ["macro_f1"]

    def unanswered_notes(self, rows: float) -> list[str]:
        w = self.w
        return [
            w(
                f"With no predicted label, and counted as wrong: {w.rows(rows)}.",
                f"有 {w.count(rows)} 条记录没有预测标签，按答错计。",
            )
        ]

    def sampled_parts(self) -> str:
        return self.w("Curves, AUCs, examples", "曲线、AUC、示例")

    def example_caption(self, mistake: Mistake, example: Example) -> str:
        name, confidence = f"#{example.id}", example.confidence
        return self.w(f"{name} · {confidence:.0%} sure", f"{name} · 置信度 {confidence:.0%}") if confidence else name

    def _missed(self, truth: str) -> str:
        return self.w(f"{truth} unanswered", f"{truth}未作答")


class MultiLabel(LabelKind):
    def quality(self, routes: bool) -> list[str]:
        w, rows, measures = self.w, self.labels.rows, self.labels.measures
        score = w.estimate("micro_f1", measures["micro_f1"])
        precision, recall, exact = (
            w.share(measures[key].value) for key in ("micro_precision", "micro_recall", "accuracy")
        )
        return [
            w(f"Micro-F1 is {score} on {w.rows(rows)}.", f"在 {rows:,} 条记录上，微平均 F1 为 {score}。"),
            w(
                f"Of the labels given, {precision} are right; of the true labels, {recall} are found. "
                f"{exact} of the rows get exactly their labels.",
                f"给出的标签中有 {precision} 正确，应有的标签中找出了 {recall}。标签完全正确的记录占 {exact}。",
            ),
        ]

    def tiles(self) -> list[Tile]:
        micro = self._tile("micro_f1", self.w("every label counts the same", "各标签同等看待"))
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

    def sampled_parts(self) -> str:
        return self.w("Curves, AUCs, examples and common mistakes", "曲线、AUC、示例和常见错误")

    def example_caption(self, mistake: Mistake, example: Example) -> str:
        w, parts = self.w, [f"#{example.id}"]
        for label, probability in (mistake.truth, example.truth_probability), (mistake.predicted, example.confidence):
            if probability is not None:
                name = w.quoted(label)
                parts.append(w(f"{name} was given {probability:.0%}", f"{name}的概率 {probability:.0%}"))
        return " · ".join(parts)

    def _missed(self, truth: str) -> str:
        return self.w(f"{truth} missed", f"漏标了{truth}")


def label_kind(result: MethodResult, w: Words) -> LabelKind:
    return MultiLabel(result.labels, w) if result.labels.multilabel else SingleLabel(result.labels, w)
