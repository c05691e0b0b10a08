"""Format 1 saved a model's notes as English sentences. This gives them their codes."""

import re
from typing import Any

from fenlei.core.notes import training as notes
from fenlei.core.notes.note import stored

NUMBER = r"[\d.,e-]+"
SENTENCES = {
    r"Only one example, so seldom the answer: (?P<classes>.*)\.": notes.ONE_EXAMPLE,
    r"Too few rows to hold any back: .*": notes.NO_VALIDATION,
    rf"A precision of (?P<precision>{NUMBER}) cannot be shown, .*": notes.PRECISION_NOT_SHOWN,
    r"Not among the validation rows, so it has no cut of its own: (?P<classes>.*)\.": notes.NO_OWN_THRESHOLD,
    rf"Not shown to reach (?P<precision>{NUMBER}), so always for review: (?P<classes>.*)\.": notes.ALWAYS_FOR_REVIEW,
    r"With no --scheme, .*": notes.PARENT_IS_PREFIX,
    rf"Also among the training rows, .*: (?P<copies>{NUMBER}) of the (?P<rows>{NUMBER}) .*": notes.VALIDATION_OVERLAP,
}


def coded_note(note: Any) -> Any:
    """A saved note in today's form."""
    if not isinstance(note, str):
        return note
    for sentence, coded in SENTENCES.items():
        if found := re.fullmatch(sentence, note, re.DOTALL):
            return stored(coded(**{name: _value(name, text) for name, text in found.groupdict().items()}))
    return note


def _value(name: str, text: str) -> object:
    if name == "classes":
        return text
    return float(text) if name == "precision" else int(text.replace(",", ""))
