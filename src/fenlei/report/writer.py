"""A result of evaluate, compare or metrics, told so that anyone can read it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fenlei import __version__
from fenlei.core.errors import require
from fenlei.report.wording import Words
from fenlei.store.atomic import AnyPath, replacing

LANGUAGES = ("zh", "en")


def write(result: dict[str, Any], path: AnyPath, language: str | None = None) -> None:
    """One offline HTML file. It is in Chinese if the classes or the examples are, unless `language` says."""
    from fenlei.report.outline import outline
    from fenlei.report.page import page

    require(language in (None, *LANGUAGES), f"language cannot be {language!r}. Choose zh or en.")
    words = "".join(_users_words(result))
    w = Words(language or ("zh" if len(re.findall("[\u4e00-\u9fff]", words)) > len(words) / 5 else "en"))
    title = (
        w("Classifiers compared", "分类方案对比报告")
        if "methods" in result
        else w("Classifier report", "分类效果评估报告")
    )
    about = [w.listed([Path(name).name for name in result.get("data", ())], quote=False), f"fenlei {__version__}"]
    about.insert(1, "" if "methods" in result else result.get("method", ""))
    html = page(title, " · ".join(filter(None, about)), outline(result, w), w("en", "zh-CN"))
    with replacing(path) as draft:
        draft.write_text(html, "utf-8", "replace")


def _users_words(result: dict[str, Any]) -> Iterator[str]:
    main = result.get("methods", [result])[0]
    yield from main.get("classes") or [result.get("positive") or "", *result.get("scores", ())]
    yield from (example["text"] for mistake in main.get("confusions", ()) for example in mistake["examples"])
