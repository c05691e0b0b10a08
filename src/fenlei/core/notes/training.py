"""Notes on how a model was trained."""

from fenlei.core.notes.note import Note

MANY_CLASSES = Note("many-classes", "{classes} ({count:,} classes)")  # a list that was cut short

ONE_EXAMPLE = Note("one-example", "These classes have only one example, so they are seldom the answer: {classes}.")
NO_VALIDATION = Note(
    "no-validation",
    "Too few rows to hold any back: settings and probabilities are fixed defaults, and are unchecked.",
)
NO_OWN_THRESHOLD = Note(
    "no-own-threshold", "Not among the validation rows, so without a threshold of their own: {classes}."
)
NEVER_FOUND = Note(
    "never-found", "Never found among the validation rows: {classes}. More examples can help. So can --cost."
)
ALWAYS_FOR_REVIEW = Note("always-for-review", "Not shown to reach {precision:g}, so always for review: {classes}.")
PRECISION_NOT_PROMISED = Note(
    "precision-not-promised",
    "A precision of {precision:g} cannot be promised yet, so answers are always for review. "
    "It needs about {needed:,} more labels, on rows picked at random; or try a lower target.",
)
PRECISION_NOT_SHOWN = Note(  # only in models of format 1
    "precision-not-shown", "A precision of {precision:g} cannot be shown, so every answer is marked for review."
)

ERRORS = Note("errors", "Errors on {rows:,} validation rows: {forest:,} by a forest and {tree:,} by a C4.5 tree.")
ERRORS_BY_COST = Note(
    "errors-by-cost",
    "Errors, each counted as its cost, on {rows:,} validation rows: "
    "{forest:,} by a forest and {tree:,} by a C4.5 tree.",
)
FOREST_KEPT = Note(
    "forest-kept", "{errors} The forest is clearly better, so it was kept. For a tree to read, use --method c45."
)
TREE_KEPT = Note(
    "tree-kept", "{errors} The forest is not clearly better, so the tree was kept, which `fenlei show` prints."
)

PARENT_IS_PREFIX = Note(
    "parent-is-prefix",
    "A class number's parent is taken to be its prefix, which is not always so. Give the true parents with --scheme.",
)
NAMES_NOT_LEARNED = Note(
    "names-not-learned",
    "Learning from the scheme's names made the answers worse on the validation rows, so the model learned from the "
    "records alone. The scheme still gives the tree and the names.",
)
TRY_ENCODER = Note(
    "try-encoder", "With so few labels, a pretrained encoder usually makes far fewer errors. Try --encoder auto."
)
VALIDATION_OVERLAP = Note(
    "validation-overlap",
    "Also among the training rows, which flatters the score and the thresholds: "
    "{copies:,} of the {rows:,} validation rows.",
)
NEARLY_ALL_PICKED = Note(
    "nearly-all-picked",
    "Nearly all the rows were picked for review, so the estimates are too low. Label some at random.",
)
PICKED_ROWS = Note(
    "picked-rows", "Rows that were picked for review are trained on, but set no estimate or threshold: {rows:,}."
)
UNMATCHED_NAMES = Note(
    "unmatched-names",
    "Nothing is known of these classes, whose words no unlabelled row holds: {classes}. "
    "Describe them in words that the texts use. Or add --encoder auto.",
)
