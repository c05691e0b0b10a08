"""Which language the user reads, and its gettext catalogue."""

import gettext
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")
DOMAIN = "fenlei"
LOCALE_FOLDER = Path(__file__).parents[1] / "locale"
SYSTEM_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def current_language() -> str:
    return _chosen.get() or forced_language() or _system_language()


def forced_language() -> str | None:
    """That of FENLEI_LANGUAGE, which overrides the system's and the browser's."""
    name = os.environ.get("FENLEI_LANGUAGE")
    return language_of(name) if name else None


def language_of(locale_name: str) -> str:
    """The language for a name such as zh_CN.GBK or en-GB. It is English where we have no translation."""
    code = locale_name.strip()[:2].lower()
    return code if code in LANGUAGES else "en"


@contextmanager
def using_language(language: str) -> Iterator[None]:
    """For one request, or one half of a report. Other threads are not affected."""
    token = _chosen.set(language)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    return gettext.translation(DOMAIN, LOCALE_FOLDER, [language])


def _system_language() -> str:
    for variable in SYSTEM_VARIABLES:
        if name := os.environ.get(variable):
            return language_of(name)
    if sys.platform == "win32":
        import ctypes
        import locale

        return language_of(locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en"))
    return "en"
