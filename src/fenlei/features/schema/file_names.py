"""When a file's name is the class of its rows, and when a file only lists the classes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from fenlei.core.cells import distinct
from fenlei.core.errors import AmbiguityError, InputError
from fenlei.core.headings import LABEL_NAMES, heading
from fenlei.core.messages import Message, listed
from fenlei.core.notes.reading import NAME_LISTS_PASSED_OVER
from fenlei.core.places import Place
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.core.sentences import sentences
from fenlei.formats.documents.names import decoded_names
from fenlei.formats.streams import COMPRESSIONS

if TYPE_CHECKING:
    from fenlei.formats.documents.walking import File
    from fenlei.formats.sources import Source

CLASS_SUFFIXES = (".pos", ".neg", ".neu")
MAX_LIST_BYTES = 1 << 18
LONGEST_CLASS_NAME = 100  # characters

_SPLIT = (
    r"train(?:ing)?|test(?:ing)?|dev|val(?:id|idation)?|eval|holdout"
    r"|(?:训练|测试|验证|开发)(?:集|数据|语料)|^训练$|^测试$"
)
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|[一二三四五六七八九十\d]+(?:月份?|日|季度)|q[1-4]|(?:19|20)\d\d[-_.年\d]*"
)
_PIECE = (
    r"(?:part|batch|chunk|shard|split|fold|file|data|sheet|export|page|数据|批次)[-_ ]?\d*|\d{4,}|\(\d+\)|copy|副本"
)
_SPLIT_WORD = re.compile(rf"(?<![a-z])(?:{_SPLIT})(?![a-z])")
_PART_WORD = re.compile(rf"(?<![a-z])(?:{_SPLIT}|{_MONTH}|{_PIECE})(?![a-z])")
_LIST_NAME = re.compile(
    r"(.*[-_.])?(class(es)?|labels?|categor(y|ies)|tags|intents|vocab|stop_?words)([-_]?(names?|list|map))?"
    r"|(类别|标签|分类|停用词)(表|列表|名称)?"
)

_FILES_WITHOUT_LABELS = Message(
    "Other files have a column of labels, but these have none: {files}. Give them labels, or leave them out."
)
_FILES_LIKE_PARTS = Message(
    "The rows have no labels, and the names {names} look like parts of the data, not classes. "
    "If something stands between a text and its class, name that with --separator."
)
_FOLDERS_LIKE_PARTS = Message(
    "{place}: the sub-folders {folders} look like parts of the data, not like classes. "
    "Name the one to learn from. If they are classes, give --label label."
)


def file_class(path: Path) -> str:
    """The class that a file's name stands for, if it does."""
    name = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else Path(path.name)
    return decoded_names([name.suffix[1:] if name.suffix.lower() in CLASS_SUFFIXES else name.stem])[0]


def hold_a_class_each(files: Sequence["File"]) -> bool:
    """Like pos.txt and neg.txt: no sub-folders, and no fewer lines to a file than there are files."""
    if not files or any("/" in file.name or file.suffix != ".txt" or file.problem for file in files):
        return False
    heads = (file.head(BATCH_BYTES) for file in files[:25])
    return median(sum(bool(line.strip()) for line in head.splitlines()) for head in heads) >= len(files)


def is_split_name(name: str) -> bool:
    """As train, dev and cnews.test are."""
    return bool(_SPLIT_WORD.search(heading(name)))


def is_part_name(name: str) -> bool:
    """Whether it says which split, month or piece of the data a file holds."""
    return bool(_PART_WORD.search(heading(name)))


def is_only_a_part_name(name: str) -> bool:
    """As test and 2024-03 are, but not `test equipment`."""
    return not _without_part_words(name)


def _without_part_words(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", _PART_WORD.sub("", heading(name)))


def check_file_classes(names: Collection[str], labels: Collection[object]) -> None:
    """For the files' `names` that were taken as classes unasked, beside the `labels` that other files have."""
    remedy = Message("If each of those names is a class, give --label 'file name'.")
    unknown = [name for name in names if name not in labels]
    if labels and (len(names) == len(unknown) == 1 or any(map(is_part_name, unknown))):
        cause = _FILES_WITHOUT_LABELS(files=listed(unknown))
        raise AmbiguityError(sentences(cause, remedy))
    by_rest = defaultdict(list)
    for name in names:
        by_rest[_without_part_words(name)].append(name)
    for rest, alike in by_rest.items():
        is_lone_split = not rest and is_split_name(alike[0])
        if (len(alike) > 1 and any(map(is_part_name, alike))) or is_lone_split:
            cause = _FILES_LIKE_PARTS(names=listed(alike))
            raise AmbiguityError(sentences(cause, remedy))


def check_folder_classes(labels: Collection[str], where: Place) -> None:
    """For the sub-folders of documents that were taken as classes unasked."""
    tops = sorted({label.partition("/")[0] for label in labels if label})
    splits = [name for name in tops if is_split_name(name) and is_only_a_part_name(name)]
    if 2 * len(splits) > len(tops) > 1:
        raise AmbiguityError(_FOLDERS_LIKE_PARTS(place=where, folders=listed(splits)))


def without_class_lists(sources: list["Source"]) -> list["Source"]:
    """A data set often keeps a list of its classes, such as class.txt, beside its labelled files."""
    sizes = {source.path: source.path.stat().st_size for source in sources if source.path.is_file() and source.is_table}
    small = [
        source
        for source in sources
        if sizes.get(source.path, MAX_LIST_BYTES) < MAX_LIST_BYTES and source.path.suffix.lower() in (".txt", "")
    ]
    named = [source for source in small if _LIST_NAME.fullmatch(heading(source.path.stem))]
    others = [source for source in sources if source not in named and source.path in sizes]
    if not small or not others:
        return sources
    data = _opening(max(others, key=lambda source: sizes[source.path]))
    if data is None or not (labels := _labels(data)):
        return sources
    lists = [source for source in small if _is_class_list(_opening(source), labels, named=source in named)]
    if not lists:
        return sources
    first, *rest = (source for source in sources if source not in lists)
    note = NAME_LISTS_PASSED_OVER(files=listed(source.path for source in lists))
    return [replace(first, notes=(*first.notes, note)), *rest]


def _opening(source: Iterable[Records]) -> Records | None:
    with suppress(InputError):  # it is reported when the file's turn comes
        return next(iter(source), None)
    return None


def _labels(records: Records) -> set[str]:
    name = next((name for name in records.table.column_names if heading(name) in LABEL_NAMES), None)
    return set(distinct(records.table[name])[1]) if name else set()


def _is_class_list(records: Records | None, labels: set[str], *, named: bool) -> bool:
    """Its lines differ; and it has such a name, or it holds the labels, or it has a line for each of their numbers."""
    if records is None or records.table.num_columns > 2:
        return False
    columns = [[cell.strip() for cell in distinct(cells)[1] if cell.strip()] for cells in records.table.columns]
    if any(len(cells) < len(records) - 1 or max(map(len, cells), default=0) > LONGEST_CLASS_NAME for cells in columns):
        return False
    lines = set(columns[0])
    numbers_them = all(map(str.isdecimal, labels)) and len(lines) == len(labels)
    return named or (len(columns) == 1 and (numbers_them or 2 * len(lines & labels) > len(lines)))
