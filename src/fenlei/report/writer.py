"""A result of evaluate, compare, metrics or drift, written as a web page."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fenlei import __version__
from fenlei.core.errors import require
from fenlei.core.json_values import Json, from_json
from fenlei.core.language import current_language, using_language
from fenlei.core.messages import Message, tr
from fenlei.evaluation.notebook import ShownResult
from fenlei.report.wording import Words
from fenlei.store.atomic import AnyPath, replacing

if TYPE_CHECKING:
    from fenlei.evaluation.results import Evaluation
    from fenlei.report.blocks import Report

LANGUAGES = ("zh", "en")
HTML_LANGUAGES = {"zh": "zh-CN", "en": "en"}


def write(result: Json, path: AnyPath, language: str | None = None) -> None:
    """Write a report with charts, as one HTML file that works offline.

    Args:
        result: From `evaluate` or `drift`, from `compare` with `details=True`, or what `--json` prints.
        path: The file to write.
        language: "zh" or "en". By default it is that of FENLEI_LANGUAGE, or else the system's.

    >>> from fenlei import report
    >>> result = fenlei.evaluate(fenlei.train("complaints.csv"), "complaints-test.csv")
    >>> report.write(result, "report.html", language="en")
    """
    from fenlei.report.page import page

    require(
        language in (None, *LANGUAGES), Message("language cannot be {language!r}. Choose zh or en.", language=language)
    )
    with using_language(language or current_language()):
        report = _drift_report(result) if "drifted" in result else _report(_evaluation(result))
    html = page(report)
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")


def notebook_html(result: Json) -> str:
    from fenlei.report.page import fragment

    return fragment(_report(_evaluation(result)))


def _evaluation(result: Json) -> "Evaluation":
    """Plain JSON, as from a file, has its notes only in the language that they were printed in."""
    from fenlei.evaluation.results import Evaluation

    return from_json(Evaluation, result.translated() if isinstance(result, ShownResult) else result)


def _report(result: "Evaluation") -> "Report":
    from fenlei.report.blocks import Report
    from fenlei.report.outline import outline

    if result.ranking:
        title, method = tr("Classifiers compared"), ""
    else:
        title, method = tr("Classifier report"), result.first.method if result.first else ""
    language = HTML_LANGUAGES[current_language()]
    return Report(title, _subtitle(result.data, method), language=language, sections=outline(result, Words()))


def _drift_report(values: Json) -> "Report":
    from fenlei.analysis.drift import DriftResult
    from fenlei.report.blocks import Report
    from fenlei.report.drift import drift_outline

    result, language = from_json(DriftResult, values), HTML_LANGUAGES[current_language()]
    sections = drift_outline(result, Words())
    return Report(tr("Drift report"), _subtitle(result.data, ""), language=language, sections=sections)


def _subtitle(data: Sequence[str], method: str) -> str:
    files = Words().listed([Path(name).name for name in data], quote=False)
    return " · ".join(filter(None, [files, method, f"fenlei {__version__}"]))
