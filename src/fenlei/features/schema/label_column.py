"""Which column holds the class, where no option says."""

import re
from collections.abc import Mapping, Sequence

from fenlei.core.cells import Column, distinct, is_list
from fenlei.core.errors import AmbiguityError, Question
from fenlei.core.headings import GENERIC_LABEL_NAMES, LABEL_NAMES, heading
from fenlei.core.messages import Message, listed
from fenlei.core.records import FILE_NAME, Records
from fenlei.core.sentences import sentences
from fenlei.features.schema.file_names import is_only_a_part_name, is_split_name
from fenlei.features.schema.kinds import could_be_labels, kind_of
from fenlei.features.schema.matching import declared, matched

WEAK_NAMES = ("类型", "類型")  # beside another usual name, this is more likely an attribute
_LABEL_LIKE = re.compile(
    r"(.*[ _.-])?(labels?|class(es)?|categor(y|ies)|intents?|sentiment|polarity|topics?|tags?|genres?|emotions?)"
    r"([ _.-]?(name|id|\d))?|.*(分类|类别|类目|标签|大类|小类|意图|情感|情感倾向|分類|類別|標籤)(名称)?"
)


def label_by_name(records: Records, free: Sequence[str], *, needed: bool) -> list[str]:
    """The column with a usual name, if any. If the label is `needed`, two such names are a question."""
    available = set(free)
    names = [name for name in declared(records, "label") or matched(records, LABEL_NAMES) if name in available]
    if len(names) < 2 or declared(records, "label") or not needed or records.corrected:
        return names[:1]
    filled = [name for name in names if kind_of(name, records.table[name]) != "empty"] or names
    if heading(filled[0]) in GENERIC_LABEL_NAMES:
        return filled[:1]
    rivals = [name for name in filled if len(distinct(records.table[name])[1]) > 1] or filled
    rivals = [name for name in rivals if heading(name) not in WEAK_NAMES] or rivals
    if heading(rivals[0]) == "class":
        rivals = [name for name in rivals if heading(name) in ("class", "target")]
    if len(rivals) > 1:
        raise _which(records, rivals)
    return rivals


def label_by_values(records: Records, kinds: Mapping[str, str], *, has_text: bool) -> list[str]:
    """Of the free columns and their `kinds`, the only one that can be the label; or 0/1 columns; or the file's name."""
    table = records.table
    others = [name for name, kind in kinds.items() if kind in ("category", "number")]
    if records.file_class and has_text and not others:
        return [FILE_NAME]
    if has_text:
        binary = [name for name in others if is_binary(table[name])]
        if len(binary) == len(others) > 1 and "text" not in kinds.values():
            return binary
    candidates = [name for name in others if could_be_labels(table[name]) and not _names_splits(table[name])]
    like_labels = [name for name in candidates if _LABEL_LIKE.fullmatch(heading(name))]
    if has_text and len(like_labels) == 1:
        return like_labels
    name_competes = records.file_class and not is_split_name(records.file_class)
    # Without a text, the label is the one column of words after measurements, as in most published tables.
    stands_out = has_text or (candidates == others[-1:] and len(others) > 1 and kinds[others[-1]] == "category")
    if len(candidates) == 1 and stands_out and not name_competes:
        return candidates
    raise _which(records, candidates)


def _names_splits(cells: Column) -> bool:
    """Whether it says which rows are for training and which for testing."""
    return all(is_split_name(value) and is_only_a_part_name(value) for value in distinct(cells)[1] if value)


def is_binary(cells: Column) -> bool:
    if is_list(cells):
        return False
    values = {cell.strip().lower() for cell in distinct(cells)[1]} - {""}
    return bool(values) and values <= {"0", "1", "0.0", "1.0", "true", "false"}


def _which(records: Records, candidates: Sequence[str]) -> AmbiguityError:
    names = records.column_names
    parts = [
        Message(
            "{source}: which column holds the class? Name it with --label. It has: {columns}.",
            source=records.source,
            columns=listed(names, 30),
        )
    ]
    if 1 < len(candidates) < len(names) - 1:
        parts.append(Message("These could: {columns}.", columns=listed(candidates)))
    if sum(bool(_LABEL_LIKE.fullmatch(heading(name))) for name in candidates) > 1:
        parts.append(Message("If they are the levels of a class tree, name each in order, and give --taxonomy path."))
    if records.file_class:
        parts.append(Message("If each file is a class, give --label 'file name'."))
    elif len(names) == 1:
        parts.append(Message("If something stands between a text and its class, name that with --separator."))
    return AmbiguityError(sentences(*parts), Question("label", names))
