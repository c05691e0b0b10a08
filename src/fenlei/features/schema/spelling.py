"""When two spellings are one label, and which cells stand for no label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping

from fenlei.core.errors import AmbiguityError, Question
from fenlei.core.messages import Message
from fenlei.core.places import Place
from fenlei.features.text.simplified import simplified_forms

EMPTY_LIST = "[]"
UNLABELLED_NUMBER = "-1"
# What spreadsheets, databases and people write for a label that is not there. NA, None and 无 are often classes.
MISSING_LABELS = (
    *("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#SPILL!", "#CALC!"),
    *("nan", "NaN", "<NA>", "null", "NULL", "(null)", "\\N", "N/A", "n/a", "?", "？", "-", "--", "—", "——", "/"),
    *("unlabeled", "unlabelled", "Unlabeled", "Unlabelled", "未标注", "待标注", "待分类", "(空白)", "(blank)"),
)

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_JOINERS = re.compile(r"[\u200c\u200d\ufe0e\ufe0f]")  # these shape emoji and Persian words, so they stay in a name


def visible(label: str) -> str:
    """A label as it looks: without invisible characters or spaces around it, and with accents composed."""
    if label.isascii() and label.isprintable():
        return label.strip()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).strip()


def label_key(label: str) -> str:
    """The same for all the spellings of one label: 1 and 1.0, TRUE and True, 网络 and 網絡. But 001 is not 1."""
    key = " ".join(visible(label).split())
    if not key.isascii():
        return _JOINERS.sub("", key).strip().translate(simplified_forms())
    if key.lower() in ("true", "false"):
        return key.lower()
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key


def spelling_groups(counts: Mapping[str, int]) -> list[list[str]]:
    """The spellings of each label, led by the one that names its class: the commonest, but 1 before 1.0."""
    groups = defaultdict(list)
    for label in counts:
        groups[label_key(label)].append(label)

    def rank(label: str) -> tuple[bool, int, bool, str]:
        return bool(_WHOLE_NUMBER.fullmatch(label)), -counts[label], label != label_key(label), label

    return [sorted(labels, key=rank) if len(labels) > 1 else labels for _, labels in sorted(groups.items())]


def missing_labels(labels: Collection[str], stated: tuple[str, ...]) -> tuple[str, ...]:
    """The cells that stand for no label. `stated` are the user's own, and a blank among them drops the usual ones."""
    own = tuple(filter(None, map(visible, stated)))
    if "" in stated:
        return own
    others = set(labels) - {*MISSING_LABELS, *own}
    if len(others) < 2 and not own:  # then a marker is one of two classes, as - is beside +
        return tuple(marker for marker in MISSING_LABELS if marker.startswith("#") or marker not in labels)
    usual = tuple(marker for marker in MISSING_LABELS if marker != "-" or "+" not in labels)
    keys = set(map(label_key, others)) if len(others) < 10_000 else set()
    # A model of the classes 0, 1, 2 is often judged on rows of which some are not labelled yet.
    counts_from_zero = (UNLABELLED_NUMBER,) if keys and _count_from_zero(keys) else ()
    return tuple(dict.fromkeys((*own, *usual, *counts_from_zero)))


def ask_about_minus_one(cells: Collection[object], stated: tuple[str, ...], where: Place) -> None:
    """-1, 0 and 1 are a scale. Beside 0, 1, 2 and so on, -1 is as likely to mark a row that has no label."""
    if not {UNLABELLED_NUMBER, "-1.0"}.intersection(cells):
        return
    keys = {label_key(cell) for cell in cells if isinstance(cell, str) and cell}
    settled = "" in stated or UNLABELLED_NUMBER in map(label_key, stated)
    others = keys - {UNLABELLED_NUMBER, *MISSING_LABELS}
    if not settled and len(others) > 2 and _count_from_zero(others):
        raise AmbiguityError(
            Message(
                "{place}: is -1 a class, or does it mark the rows that have no label? Give --missing-label=-1 to "
                "leave those rows out, or --missing-label= to keep -1 as a class.",
                place=where,
            ),
            Question("missing_label", [UNLABELLED_NUMBER, ""]),
        )


def _count_from_zero(keys: set[str]) -> bool:
    return keys == set(map(str, range(len(keys))))
