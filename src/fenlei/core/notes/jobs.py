"""Notes on predicting and other jobs."""

from fenlei.core.notes.note import Note

RESUMED = Note(
    "resumed",
    "An earlier run classified {done:,} of {count:,} part.",
    "An earlier run classified {done:,} of {count:,} parts.",
)
DRIFT_FROM_PRECISION = Note(
    "drift-from-precision",
    "These rows differ from those that the model was validated on, so its promised precision of {precision:g} may not "
    "hold. `fenlei drift` shows how.",
)
DRIFT_FROM_ACCURACY = Note(
    "drift-from-accuracy",
    "These rows differ from those that the model was validated on, so the accuracy measured in training may not hold. "
    "`fenlei drift` shows how.",
)

UNREADABLE_DOCUMENTS = Note("unreadable-documents", "{count:,} could not be read: {places}")
UNREADABLE_DOCUMENT = Note("unreadable-document", "{place} ({problem})")
BLANK_DOCUMENTS = Note("blank-documents", "{count:,} with no text, which no query will find: {ids}")
