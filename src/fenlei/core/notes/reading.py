"""Notes on how files were read and written."""

from fenlei.core.notes.note import Note

# Tables
REPEATED_HEADING = Note(
    "repeated-heading", "{source} has several columns named {name!r}. The later ones are called {name}.1 and so on."
)
ROWS_ABOVE_HEADER = Note(
    "rows-above-header",
    "{source}: passed over {count:,} row above the header.",
    "{source}: passed over {count:,} rows above the header.",
)
HEADER_OF_TWO_ROWS = Note("header-of-two-rows", "{source}: the header takes two rows.")
NO_HEADER_SEEN = Note(
    "no-header-seen",
    "{source} seems to have no header, so its columns are called 1 to {width}. If it has one, give --header.",
)
TOTALS_PASSED_OVER = Note(
    "totals-passed-over", "{source}: passed over totals, units or remarks in these spreadsheet rows: {rows}."
)
ROW_WITH_CELL = Note("row-with-cell", "{row} ({cell})")
SHEETS_CHOSEN = Note("sheets-chosen", "{source}: read {read} and not {others}. Choose other sheets with --sheet.")
UNSAVED_FORMULAS = Note(
    "unsaved-formulas",
    "{source}, sheet {sheet}: its formulas, as in {cell}, have no saved result, so they read as blank or 0. "
    "Open the workbook in a spreadsheet program, and save it.",
)
FIRST_WORD_IS_LABEL = Note(
    "first-word-is-label",
    "{source}: the first word of each line is its label. To read whole lines, give --separator none.",
)
ARFF_WEIGHTS_UNUSED = Note("arff-weights-unused", "{source} gives its rows weights, which are not used.")
ANNOTATORS_DIVIDED = Note(
    "annotators-divided",
    "{source}: the annotators are evenly divided on {count:,} answer, left without a label.",
    "{source}: the annotators are evenly divided on {count:,} answers, left without a label.",
)
UNCHECKED_NUMBERS = Note(
    "unchecked-numbers",
    "{source}: left out the unchecked numbers that fenlei gave to {count:,} record. "
    "Once a number is checked, delete its field 883, or set that field's first indicator to 1.",
    "{source}: left out the unchecked numbers that fenlei gave to {count:,} records. "
    "Once a number is checked, delete its field 883, or set that field's first indicator to 1.",
)

# Folders, archives and crawls
LINES_ARE_ROWS = Note(
    "lines-are-rows", "Each line of the text files in {source} is a row. For whole files, use a sub-folder a class."
)
FILES_ARE_DOCUMENTS = Note(
    "files-are-documents", "Each file in {source} is one document. To read them by the line, give --label 'file name'."
)
NAME_LISTS_PASSED_OVER = Note(
    "name-lists-passed-over", "Passed over as lists of names, and not of labelled rows: {files}."
)
FILES_PASSED_OVER = Note("files-passed-over", "Passed over in {source}, {counts}.")
KIND_WITH_COUNT = Note("kind-with-count", "{kind}: {count:,}")
TABLES_BESIDE_DOCUMENTS = Note("tables-beside-documents", "tables beside the documents")
DOCUMENTS_BESIDE_TABLES = Note("documents-beside-tables", "documents beside the tables")
NOTES_ABOUT_FOLDER = Note("notes-about-folder", "notes about the folder")
FILES_WITH_SUFFIX = Note("files-with-suffix", "{suffix} files")
LINKS_ALREADY_READ = Note("links-already-read", "links to folders that are already read")
PIPES_AND_DEVICES = Note("pipes-and-devices", "pipes and devices")
HIDDEN_FILES = Note("hidden-files", "hidden and system files")
PICTURE_FOLDERS = Note("picture-folders", "folders of a saved page's pictures")
ERROR_PAGES = Note("error-pages", "redirects and error pages")
CRAWLER_FILES = Note("crawler-files", "crawlers' own files")

# Output files
FORMULAS_GUARDED = Note(
    "formulas-guarded",
    "Cells that a spreadsheet would run as formulas got an apostrophe in front, which keeps them text.",
)
TOO_SHORT_TO_SHELVE = Note(
    "too-short-to-shelve",
    "Wrote no number for {count:,} accepted answer too short to shelve by: {numbers}. "
    "Write an .xlsx file to see them all.",
    "Wrote no number for {count:,} accepted answers too short to shelve by: {numbers}. "
    "Write an .xlsx file to see them all.",
)
VALUES_ONLY = Note(
    "values-only",
    "The output has the workbook's values, but not its formulas, formats or charts. "
    "Those are kept only from a sound .xlsx file whose sheets have headers.",
)
