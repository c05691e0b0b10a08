"""Notes on the labels of the rows that were read."""

from fenlei.core.notes.note import Note

MEANS_NO_LABEL = Note(
    "means-no-label", "Taken to mean no label: {markers}. To keep them as classes, give --missing-label=."
)
SPELLINGS_MERGED = Note("spellings-merged", "These spellings are taken as the one label {label!r}: {spellings}.")
LOOKALIKE_LABELS = Note(
    "lookalike-labels", "These labels differ only in case, width or a full stop, and are kept apart: {labels}."
)
LABEL_MAY_BE_SLIP = Note(
    "label-may-be-slip",
    "The label {label!r} on {count:,} row may be a slip for {usual!r}, which {usual_rows:,} have. If so, correct it.",
    "The label {label!r} on {count:,} rows may be a slip for {usual!r}, which {usual_rows:,} have. If so, correct it.",
)
LABELS_LIKE_A_TREE = Note(
    "labels-like-a-tree",
    "There are {classes:,} classes for {rows:,} rows, and labels like {label!r} look like those of a class "
    "tree. With --taxonomy {kind}, a rare class learns from its neighbours.",
)
LABELS_HARDLY_RECUR = Note(
    "labels-hardly-recur", "There are {classes:,} classes for {rows:,} rows, so hardly a label recurs. Check --label."
)
CONFLICTING_LABELS = Note(
    "conflicting-labels",
    "Different labels were given to the same text, for {count:,} text. "
    "All were kept, so correct the wrong ones. The first is in {first}, and again in {again}.",
    "Different labels were given to the same text, for {count:,} texts. "
    "All were kept, so correct the wrong ones. The first is in {first}, and again in {again}.",
)
EMPTY_LABEL_LISTS = Note(
    "empty-label-lists",
    "An empty list of labels, in {count:,} row, is taken to mean that none of the labels applies. "
    "If those rows have not been labelled yet, give --missing-label '[]'.",
    "An empty list of labels, in {count:,} rows, is taken to mean that none of the labels applies. "
    "If those rows have not been labelled yet, give --missing-label '[]'.",
)
CORRECTIONS_SHARE_IDS = Note(
    "corrections-share-ids", "Corrected rows share ids with quite different rows, so both were kept: {place}."
)
COLUMN_LEAKS_CLASS = Note(
    "column-leaks-class",
    "Column {column!r} alone gives the class away. If it is not known beforehand, drop it with --ignore.",
)
