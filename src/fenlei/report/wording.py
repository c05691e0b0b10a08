"""Names, numbers and lists, as the reader's language writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fenlei.core.estimates import Estimate
from fenlei.core.messages import Message, listed, tr
from fenlei.core.sentences import sentences
from fenlei.core.summaries import LEFT_OUT_REASONS

NAMES = {
    "accuracy": Message("accuracy"),
    "exact_match": Message("exact match"),
    "balanced_accuracy": Message("balanced accuracy"),
    "precision": Message("precision"),
    "recall": Message("recall"),
    "sensitivity": Message("sensitivity"),
    "specificity": Message("specificity"),
    "false_positive_rate": Message("false-positive rate"),
    "negative_predictive_value": Message("negative predictive value"),
    "f1": Message("F1"),
    "micro_f1": Message("micro-F1"),
    "macro_f1": Message("macro-F1"),
    "weighted_f1": Message("weighted F1"),
    "document_f1": Message("per-document F1"),
    "micro": Message("micro average"),
    "macro": Message("macro average"),
    "weighted": Message("weighted average"),
    "mcc": Message("MCC"),
    "kappa": Message("kappa"),
    "auc": Message("AUC"),
    "macro_auc": Message("macro AUC"),
    "weighted_auc": Message("weighted AUC"),
    "micro_auc": Message("micro AUC"),
    "partial_auc": Message("partial AUC"),
    "partial_auc_corrected": Message("partial AUC, McClish"),
    "average_precision": Message("average precision"),
    "macro_average_precision": Message("macro average precision"),
    "break_even": Message("break-even point"),
    "micro_break_even": Message("micro break-even point"),
    "brier": Message("Brier score"),
    "calibration_error": Message("calibration error"),
    "hierarchical_precision": Message("hierarchical precision"),
    "hierarchical_recall": Message("hierarchical recall"),
    "hierarchical_f1": Message("hierarchical F1"),
    "mean_depth": Message("mean depth answered"),
    "mean_true_depth": Message("mean depth of the truth"),
    "coverage": Message("coverage"),
    "class": Message("class"),
    "rows": Message("rows"),
    "measure": Message("measure"),
    "value": Message("value"),
    "interval": Message("95% interval"),
    "method": Message("method"),
    "no answer": Message("(no answer)"),
    "others": Message("(others)"),
    **LEFT_OUT_REASONS,
    "terms": Message("terms kept"),
    "weighting": Message("weighting"),
    "mcnemar": Message("McNemar"),
    "delong": Message("DeLong"),
    "bootstrap": Message("bootstrap"),
}
NOT_SHARES = ("auc", "auc_corrected", "mcc", "kappa", "brier", "calibration_error", "depth")


@dataclass(frozen=True)
class Words:
    class_names: Mapping[str, str] = field(default_factory=dict)

    def name(self, key: str) -> str:
        return str(NAMES.get(key, key))

    def names(self, *keys: str) -> list[str]:
        return [self.name(key) for key in keys]

    def title(self, key: str) -> str:
        name = self.name(key)
        return name[0].upper() + name[1:] if key in NAMES else name

    def sentences(self, *parts: str) -> str:
        """Without those that are empty."""
        return str(sentences(*filter(None, parts)))

    def share(self, value: float | None) -> str:
        """Nothing short of perfect is rounded to 100%."""
        if value is None:
            return tr("undefined")
        return ">99.99%" if 0.9999 < value < 1 else f"{value:.2%}"

    def figure(self, key: str, value: float | None) -> str:
        if value is None or not key.endswith(NOT_SHARES):
            return self.share(value)
        return f"{value:.2f}" if key.endswith("depth") else f"{value:.4f}"

    def interval(self, key: str, bounds: Sequence[float] | None) -> str:
        if not bounds:
            return self.share(None)
        low, high = (self.figure(key, bound) for bound in bounds)
        return tr("{low} to {high}", low=low, high=high)

    def estimate(self, key: str, estimate: Estimate) -> str:
        """A figure in a sentence, with its interval if it has one."""
        figure, bounds = self.cells(key, estimate)
        if not bounds:
            return figure
        return tr("{figure} (95% interval {bounds})", figure=figure, bounds=bounds)

    def cells(self, key: str, estimate: Estimate) -> tuple[str, str]:
        """A figure and its interval, for a table."""
        return self.figure(key, estimate.value), self.interval(key, estimate.interval) if estimate.interval else ""

    def count(self, count: float) -> str:
        """A sum of sampling weights is not whole."""
        return f"{count:,}" if isinstance(count, int) else f"{count:,.1f}"

    def rows(self, count: float) -> str:
        if isinstance(count, int):
            return tr("{count:,} row", "{count:,} rows", count=count)
        return tr("{count:,.1f} rows", count=count)

    def label(self, label: str) -> str:
        """A class, with its name in the scheme if it has one."""
        return f"{label} {self.class_names[label]}" if label in self.class_names else label

    def quoted(self, label: object) -> str:
        return f"“{self.label(str(label))}”"

    def listed(self, labels: Sequence[str], most: int = 6, quote: bool = True) -> str:
        shown = listed(map(self.quoted, labels[:most]) if quote else labels[:most], most)
        if len(labels) <= most:
            return str(shown)
        return tr("{names} and {more:,} more", names=shown, more=len(labels) - most)

    def p(self, p: float | None) -> str:
        if p is None:
            return self.share(None)
        return "<0.0001" if p < 0.0001 else f"{p:.4f}"
