"""Where in the user's data something is. These are values of other notes, and so have codes too."""

from fenlei.core.notes.note import Note

STANDARD_INPUT = Note("standard-input", "standard input")
DATA_IN_MEMORY = Note("data-in-memory", "the data")
SCHEME_NAMES = Note("scheme-names", "the scheme's names")

IN_SHEET = Note("in-sheet", "{source}, sheet {sheet}")
IN_BYTES = Note("in-bytes", "{source}, bytes {start:,} to {stop:,}")
IN_ROW_GROUPS = Note("in-row-groups", "{source}, row groups {first} to {last}")
WHOLE_FILE = Note("whole-file", "{source}")
IN_FILE = Note("in-file", "{source}, {name}")
IN_ROW = Note("in-row", "{source}, row {row}")
IN_LINE = Note("in-line", "{source}, line {line}")
IN_COLUMN = Note("in-column", "{source}, column {column}")
WITH_SPREADSHEET_ROW = Note("with-spreadsheet-row", "{place} (spreadsheet row {row})")
PROBLEM_AT = Note("problem-at", "{place}: {problem}")
