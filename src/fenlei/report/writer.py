"""A result of evaluate, compare, metrics or drift, written as a web page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fenlei import __version__
from fenlei.core.errors import require
from fenlei.core.json_values import Json, from_json
from fenlei.report.wording import Words
from fenlei.store.atomic import AnyPath, replacing

if TYPE_CHECKING:
    from fenlei.evaluation.results import Evaluation
    from fenlei.report.blocks import Report

LANGUAGES = ("zh", "en")
MIN_CHINESE = 1 / 5  # of the characters in the classes and examples


def write(result: Json, path: AnyPath, language: str | None = None) -> None:
    """Write a report with charts, as one HTML file that works offline.

    Args:
        result: From `evaluate` or `drift`, from `compare` with `details=True`, or what `--json` prints.
        path: The file to write.
        language: "zh" or "en". By default it is Chinese if the classes or the examples are.

    >>> from fenlei import report
    >>> result = fenlei.evaluate(fenlei.train("complaints.csv"), "complaints-test.csv")
    >>> report.write(result, "report.html", language="en")
    """
    from fenlei.evaluation.results import Evaluation

    if "drifted" in result:
        _save(_drift_report(result, language), path)
    else:
        write_page(from_json(Evaluation, result), path, language)


def write_page(result: "Evaluation", path: AnyPath, language: str | None) -> None:
    _save(_report(result, language), path)


def _save(report: "Report", path: AnyPath) -> None:
    from fenlei.report.page import page

    html = page(report)
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")


def notebook_html(result: Json) -> str:
    from fenlei.evaluation.results import Evaluation
    from fenlei.report.page import fragment

    return fragment(_report(from_json(Evaluation, result), language=None))


def _report(result: "Evaluation", language: str | None) -> "Report":
    from fenlei.report.blocks import Report
    from fenlei.report.outline import outline

    w = _words(language, _users_words(result))
    if result.ranking:
        title, method = w("Classifiers compared", "分类方案对比报告"), ""
    else:
        title, method = w("Classifier report", "分类效果评估报告"), result.first.method if result.first else ""
    return Report(title, _subtitle(result.data, method, w), language=w("en", "zh-CN"), sections=outline(result, w))


def _drift_report(values: Json, language: str | None) -> "Report":
    from fenlei.analysis.drift import DriftResult
    from fenlei.report.blocks import Report
    from fenlei.report.drift import drift_outline

    result = from_json(DriftResult, values)
    w = _words(language, [*(one.label for one in result.classes), *(one.term for one in result.new_terms)])
    title, subtitle = w("Drift report", "数据漂移报告"), _subtitle(result.data, "", w)
    return Report(title, subtitle, language=w("en", "zh-CN"), sections=drift_outline(result, w))


def _subtitle(data: Sequence[str], method: str, w: Words) -> str:
    files = w.listed([Path(name).name for name in data], quote=False)
    return " · ".join(filter(None, [files, method, f"fenlei {__version__}"]))


def _words(language: str | None, users_words: Iterable[str]) -> Words:
    require(language in (None, *LANGUAGES), f"language cannot be {language!r}. Choose zh or en.")
    words = "".join(users_words)
    is_chinese = len(re.findall("[\u4e00-\u9fff]", words)) > MIN_CHINESE * len(words)
    return Words(language or ("zh" if is_chinese else "en"))


def _users_words(result: "Evaluation") -> Iterator[str]:
    if result.best:
        yield from result.best.labels.classes
        yield from (example.text for mistake in result.best.confusions or () for example in mistake.examples)
    elif scores := result.scores or result.class_scores:
        yield from (result.positive or "", *scores.scores)
