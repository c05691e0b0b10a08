"""Why a row could not be read or used. Each is a clause, which follows the row's place."""

from fenlei.core.notes.note import Note

# Rows of tables
CELL_TOO_LARGE = Note("cell-too-large", "its cell in column {column} is over the limit of {megabytes} MB")
TOO_FEW_CELLS = Note("too-few-cells", "it has {cells} of the table's {width} cells")
UNSEEN_VALUES = Note("unseen-values", "not seen in training: {values}")

# Documents
DOCUMENT_TOO_LARGE = Note("document-too-large", "it is larger than {megabytes} MB, the limit for one document")
DOCUMENT_EXPANDS = Note("document-expands", "it expands to more than {megabytes} MB")
KIND_NOT_READ = Note("kind-not-read", "{suffix} files cannot be read; save it as {better}")
FILE_NOT_OPENED = Note("file-not-opened", "it cannot be opened: {cause}")
FOLDER_NOT_OPENED = Note("folder-not-opened", "the folder cannot be opened: {cause}")
NOT_PARSED = Note("not-parsed", "it cannot be parsed, and may be damaged ({error})")
PARSER_TOO_SLOW = Note("parser-too-slow", "reading it takes more than {seconds:g} seconds")
PARSER_CRASHED = Note("parser-crashed", "it crashes the parser, or needs more than {gigabytes:.2g} GB of memory")
ENCODING_NOT_TOLD = Note("encoding-not-told", "its encoding cannot be told; name it with --encoding")
NOT_IN_ENCODING = Note("not-in-encoding", "it is not {encoding}; name its encoding with --encoding")
PAGE_TOO_DEEP = Note("page-too-deep", "its elements are nested more than {depth:,} deep")
PDF_LOCKED = Note("pdf-locked", "it is locked with a password; save a copy without one")
PDF_DAMAGED = Note("pdf-damaged", "it is damaged, or is not a PDF file")
PDF_WITHOUT_TEXT = Note("pdf-without-text", "it holds no text; if it is a scan, run OCR on it first")
WORD_OLD_OR_LOCKED = Note("word-old-or-locked", "it is an old .doc file or has a password; save it as a plain .docx")
WORD_DAMAGED = Note("word-damaged", "it is damaged, or is not a Word file")
CRAWL_CUT_OFF = Note("crawl-cut-off", "the crawl is cut off or damaged here, and no more is read")
HTTP_DAMAGED = Note("http-damaged", "its HTTP message is damaged")

# MARC records
MARC_DAMAGED = Note("marc-damaged", "record {number:,} is damaged: {problem}")
MARC_WRONG_BYTES = Note("marc-wrong-bytes", "it has bytes that are not {encoding}")
MARC_BAD_LEADER = Note("marc-bad-leader", "its leader or directory cannot be read")
MARC_CUT_OFF = Note("marc-cut-off", "it is cut off")
MARC_FILE_CUT_OFF = Note("marc-file-cut-off", "the file is cut off before it")
MARC_WRONG_LENGTH = Note("marc-wrong-length", "its leader says {declared:,} bytes, but it has {size:,}")
MARC_NO_CODE = Note("marc-no-code", "a subfield has no code")
MARC_FIELD_MISPLACED = Note("marc-field-misplaced", "field {tag!r} is not where its directory says")
MARC_EMPTY = Note("marc-empty", "it is empty")
MARC_BAD_XML = Note("marc-bad-xml", "it is not sound MARCXML (the XML is not well-formed)")
MARC_BAD_PARTS = Note("marc-bad-parts", "it is not sound MARCXML (a leader, tag or code is wrong or missing)")

# Class numbers
NUMBER_TOO_LONG = Note("number-too-long", "{start!r}... is over {limit} characters long")
HOLDS_NO_NUMBER = Note("holds-no-number", "{cell!r} holds no number")
NOT_CLC = Note("not-clc", "{cell!r} is not a CLC number, such as TP311.13")
NOT_DDC = Note("not-ddc", "{cell!r} is not a Dewey number, which begins with three digits, as in 004.6")
NOT_LCC = Note("not-lcc", "{cell!r} is not an LCC number, such as QA76.73")
NOT_A_PATH = Note("not-a-path", "{cell!r} is not a path of 1 to {depth} levels, such as 工学/计算机")
OWN_ANCESTOR = Note("own-ancestor", "class {name!r} is its own ancestor ({path})")
CLASS_TOO_DEEP = Note("class-too-deep", "class {name!r} is over {depth} levels deep ({path})")
