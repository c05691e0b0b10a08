"""Notes that a labelling project keeps."""

from fenlei.core.notes.note import Note

HOW_MEASURED = Note(
    "measured-on-random-sample",
    "These rows are the project's random sample. Each was answered by a model that was trained without it, on four "
    "fifths of the labels. The thresholds were set on the same rows. The model also sends unfamiliar rows to review, "
    "so it accepts a few in a hundred less than is shown here.",
)
