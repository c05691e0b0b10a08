"""The user's list of classes, each with the name or keywords that describe it."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike

from fenlei.core.cells import stripped_cells
from fenlei.core.errors import InputError, require
from fenlei.core.headings import GENERIC_LABEL_NAMES, ID_NAMES, LABEL_NAMES
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import PROBLEM_AT
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.features.schema.matching import matched
from fenlei.features.schema.sniffer import read

ClassList = str | PathLike[str] | Mapping[str, str | Iterable[str] | None] | Iterable[str]

DESCRIPTION_NAMES = (
    *("description", "keywords", "name"),
    *("描述", "说明", "关键词", "关键字", "名称", "說明", "關鍵詞", "關鍵字", "名稱"),
)

_NO_LABEL_COLUMN = Message(
    "{source}: a list of classes needs a column `label`, and may have a column `description`. It has: {names}."
)
_OTHER_COLUMNS = Message(
    "{source} has these columns beside the labels: {columns}. "
    "Name the column of keywords `description`, or remove them."
)
_DESCRIPTION_WITHOUT_LABEL = Message("{place}: this description has no label. Give it one, or remove the row.")


def read_class_list(classes: ClassList) -> dict[str, str]:
    """Each label's description, or else the label itself. A label that is listed twice gets both descriptions.

    >>> read_class_list({"sports": ["体育", "足球"], "游戏": None})
    {'sports': '体育, 足球', '游戏': '游戏'}
    """
    pairs: Iterable[tuple[object, object]]
    if isinstance(classes, str | PathLike):
        pairs = (pair for records in read(classes, ReadOptions(), ("label", "description")) for pair in _rows(records))
    else:
        pairs = classes.items() if isinstance(classes, Mapping) else ((label, None) for label in classes)
    described: dict[str, list[str]] = {}
    for label, description in pairs:
        require(
            str(label).strip(), Message("A class in the list of classes has a blank label. Give it one, or remove it.")
        )
        described.setdefault(str(label).strip(), []).extend(_parts(description))
    return {label: ", ".join(parts) or label for label, parts in described.items()}


def _parts(description: object) -> list[str]:
    if isinstance(description, Iterable) and not isinstance(description, str):
        return [part for item in description for part in _parts(item)]
    text = "" if description is None else str(description).strip()
    return [text] if text else []


def _rows(records: Records) -> Iterator[tuple[str, list[str]]]:
    """A file of one column is a plain list of labels."""
    names = records.column_names
    label = names if len(names) == 1 else matched(records, LABEL_NAMES)[:1]
    descriptions = [name for name in matched(records, DESCRIPTION_NAMES) if name not in label]
    if not label:
        raise InputError(_NO_LABEL_COLUMN(source=records.source, names=listed(names)))
    others = [name for name in names if name not in (*label, *matched(records, ID_NAMES))]
    if others and not descriptions:
        raise InputError(_OTHER_COLUMNS(source=records.source, columns=listed(others)))
    if records.problems:
        row = min(records.problems)
        raise InputError(PROBLEM_AT(place=records.place(row), problem=records.problems[row]))
    columns = [records.table[name].to_pylist() for name in descriptions]
    for row, (own, *cells) in enumerate(zip(stripped_cells(records.table[label[0]]), *columns, strict=True)):
        parts = _parts(cells)
        if own and not (row == 0 and len(names) == 1 and own in GENERIC_LABEL_NAMES):  # a plain list's heading
            yield own, parts
        elif parts:
            raise InputError(_DESCRIPTION_WITHOUT_LABEL(place=records.place(row)))
