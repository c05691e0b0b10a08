"""Names and numbers in English and in Chinese. A sentence stands beside its translation, where it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fenlei.core.errors import counted
from fenlei.core.estimates import Estimate

NAMES = {
    "accuracy": ("accuracy", "准确率"),
    "exact_match": ("exact match", "完全匹配率"),
    "balanced_accuracy": ("balanced accuracy", "平衡准确率"),
    "precision": ("precision", "精确率"),
    "recall": ("recall", "召回率"),
    "sensitivity": ("sensitivity", "灵敏度"),
    "specificity": ("specificity", "特异度"),
    "false_positive_rate": ("false-positive rate", "假阳性率"),
    "negative_predictive_value": ("negative predictive value", "阴性预测值"),
    "f1": ("F1", "F1"),
    "micro_f1": ("micro-F1", "微平均 F1"),
    "macro_f1": ("macro-F1", "宏平均 F1"),
    "weighted_f1": ("weighted F1", "加权平均 F1"),
    "document_f1": ("per-document F1", "逐条平均 F1"),
    "micro": ("micro average", "微平均"),
    "macro": ("macro average", "宏平均"),
    "weighted": ("weighted average", "加权平均"),
    "mcc": ("MCC", "马修斯相关系数"),
    "kappa": ("kappa", "Kappa 系数"),
    "auc": ("AUC", "AUC"),
    "macro_auc": ("macro AUC", "宏平均 AUC"),
    "weighted_auc": ("weighted AUC", "加权平均 AUC"),
    "micro_auc": ("micro AUC", "微平均 AUC"),
    "partial_auc": ("partial AUC", "部分 AUC"),
    "partial_auc_corrected": ("partial AUC, McClish", "部分 AUC（McClish 校正）"),
    "average_precision": ("average precision", "平均精确率"),
    "macro_average_precision": ("macro average precision", "各类平均精确率的均值"),
    "break_even": ("break-even point", "平衡点"),
    "micro_break_even": ("micro break-even point", "微平均平衡点"),
    "brier": ("Brier score", "Brier 分数"),
    "calibration_error": ("calibration error", "校准误差"),
    "hierarchical_precision": ("hierarchical precision", "层级精确率"),
    "hierarchical_recall": ("hierarchical recall", "层级召回率"),
    "hierarchical_f1": ("hierarchical F1", "层级 F1"),
    "mean_depth": ("mean depth answered", "答案的平均层级"),
    "mean_true_depth": ("mean depth of the truth", "真实类别的平均层级"),
    "coverage": ("coverage", "自动通过率"),
    "class": ("class", "类别"),
    "rows": ("rows", "条数"),
    "measure": ("measure", "指标"),
    "value": ("value", "数值"),
    "interval": ("95% interval", "95% 置信区间"),
    "method": ("method", "方法"),
    "no answer": ("(no answer)", "（未作答）"),
    "others": ("(others)", "（其余类别）"),
    "no label": ("no label", "没有标签"),
    "no score": ("no score", "缺少得分"),
    "no weight": ("no weight", "缺少权重"),
    "no text": ("no text", "没有文本"),
    "unreadable": ("unreadable", "无法读取"),
    "not a class number": ("not a class number", "分类号无法识别"),
    "replaced by a corrected row with the same id": ("replaced by a corrected row", "已被编号相同的更正记录取代"),
    "terms": ("terms kept", "保留的特征词数"),
    "weighting": ("weighting", "加权方式"),
    "mcnemar": ("McNemar", "McNemar 检验"),
    "delong": ("DeLong", "DeLong 检验"),
    "bootstrap": ("bootstrap", "自助法"),
}
NOT_SHARES = ("auc", "auc_corrected", "mcc", "kappa", "brier", "calibration_error", "depth")


@dataclass(frozen=True)
class Words:
    language: str = "en"
    class_names: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, english: str, chinese: str) -> str:
        return chinese if self.language == "zh" else english

    def name(self, key: str) -> str:
        return self(*NAMES.get(key, (key, key)))

    def names(self, *keys: str) -> list[str]:
        return [self.name(key) for key in keys]

    def title(self, key: str) -> str:
        name = self.name(key)
        return name[0].upper() + name[1:] if key in NAMES else name

    def share(self, value: float | None) -> str:
        """Nothing short of perfect is rounded to 100%."""
        if value is None:
            return self("undefined", "无定义")
        return ">99.99%" if 0.9999 < value < 1 else f"{value:.2%}"

    def figure(self, key: str, value: float | None) -> str:
        if value is None or not key.endswith(NOT_SHARES):
            return self.share(value)
        return f"{value:.2f}" if key.endswith("depth") else f"{value:.4f}"

    def interval(self, key: str, bounds: Sequence[float] | None) -> str:
        return self(" to ", " 至 ").join(self.figure(key, bound) for bound in bounds) if bounds else self.share(None)

    def estimate(self, key: str, estimate: Estimate) -> str:
        """A figure in a sentence, with its interval if it has one."""
        figure, bounds = self.cells(key, estimate)
        if not bounds:
            return figure
        return self(f"{figure} (95% interval {bounds})", f"{figure}（95% 置信区间 {bounds}）")

    def cells(self, key: str, estimate: Estimate) -> tuple[str, str]:
        """A figure and its interval, for a table."""
        return self.figure(key, estimate.value), self.interval(key, estimate.interval) if estimate.interval else ""

    def count(self, count: float) -> str:
        """A sum of sampling weights is not whole."""
        return f"{count:,}" if isinstance(count, int) else f"{count:,.1f}"

    def rows(self, count: float) -> str:
        english = counted(count, "row") if isinstance(count, int) else f"{self.count(count)} rows"
        return self(english, f"{self.count(count)} 条")

    def label(self, label: str) -> str:
        """A class, with its name in the scheme if it has one."""
        return f"{label} {self.class_names[label]}" if label in self.class_names else label

    def quoted(self, label: object) -> str:
        return f"“{self.label(str(label))}”"

    def listed(self, labels: Sequence[str], most: int = 6, quote: bool = True) -> str:
        names = [self.quoted(label) if quote else label for label in labels[:most]]
        shown = self(", ", "" if quote else "、").join(names)
        if len(labels) <= most:
            return shown
        return self(f"{shown} and {len(labels) - most:,} more", f"{shown}等 {len(labels):,} 个")

    def p(self, p: float | None) -> str:
        if p is None:
            return self.share(None)
        return "<0.0001" if p < 0.0001 else f"{p:.4f}"
