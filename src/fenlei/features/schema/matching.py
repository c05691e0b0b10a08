"""Finding a remembered column in a table: by its name, or else by a stand-in that leaves no doubt, or a message."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from fenlei.core.cells import Column
from fenlei.core.errors import AmbiguityError, InputError, Question
from fenlei.core.headings import GENERIC_LABEL_NAMES, LABEL_NAMES, TEXT_NAMES, heading
from fenlei.core.messages import Message, listed
from fenlei.core.notes.places import IN_ROW
from fenlei.core.records import ADDED_COLUMNS, FILE_NAME, Records
from fenlei.core.sentences import sentences
from fenlei.features.schema.file_names import is_only_a_part_name
from fenlei.features.schema.kinds import is_wordy, kind_of, varies

_WHICH_TEXT = Message(
    "{source} has no column {missing!r}, and several could hold the text: {choices}. "
    "Name each that is to be read with --text."
)


def column(records: Records, name: str, option: str | None = None) -> Column:
    """`option` is the one that a message should name."""
    return records.table[resolve(records, name, option)]


def resolve(records: Records, name: str, option: str | None = None) -> str:
    """The table's own spelling of a name."""
    if (own := records.spelling(name)) is None:
        raise absent(records, name, option)
    return own


def matched(records: Records, names: Iterable[str]) -> list[str]:
    """The table's own spellings of those names that it has."""
    return [own for name in names if (own := records.spelling(name)) is not None]


def declared(records: Records, role: str) -> list[str]:
    """The columns that the format itself gives this role, as plain lines and folders do."""
    return [name for name, own in records.roles.items() if own == role]


def usual(records: Records, role: str, names: Iterable[str]) -> list[str]:
    return declared(records, role) or matched(records, names)


def nearest(name: str, names: Iterable[str]) -> str | None:
    """The name that this one was most likely changed to, if any is close."""
    wanted, by_heading = heading(name), {heading(other): other for other in names}
    holding = [
        other for other in by_heading if min(len(other), len(wanted)) > 1 and (wanted in other or other in wanted)
    ]
    close = get_close_matches(wanted, holding or by_heading, n=1, cutoff=0 if holding else 0.6)
    return by_heading[close[0]] if close and not wanted.isdecimal() else None


def absent(records: Records, name: str, option: str | None, likely: Sequence[str] = ()) -> InputError:
    """`likely` are columns to suggest if no name is close."""
    close = nearest(name, records.column_names) or next(iter(likely), None)
    place, columns = IN_ROW(source=records.source, row=records.first), listed(records.column_names, 30)
    parts = [
        Message("{place}: there is no column {name!r}. It has: {columns}.", place=place, name=name, columns=columns)
    ]
    if close:
        parts.append(Message("Did you mean {name!r}?", name=close))
    if option:
        parts.append(Message("Name the right one with {option}.", option=option))
    else:
        parts.append(Message("Rename it.") if close else Message("Add it; cells may be blank where unknown."))
    return InputError(sentences(*parts), Question(option.removeprefix("--"), records.column_names) if option else None)


def text_columns(records: Records, wanted: Sequence[str], *, named: bool, strict: bool) -> list[str]:
    """The table's columns for the `wanted` ones, which the user `named` for this run, or else a model remembers.

    `text` is what fenlei calls a text that has no name, so it stands for any name, and any usual name for it. If
    not `strict`, one usual name also stands for another.
    """
    present, own = matched(records, wanted), records.column_names
    if len(present) == len(wanted):
        return present
    if unnamed := declared(records, "text"):
        return unnamed
    missing = next(name for name in wanted if records.spelling(name) is None)
    if len(own) == 1 and not named and (not present or heading(own[0]) == "text"):
        return own
    stand_ins = matched(records, TEXT_NAMES)
    rivals = [name for name in _others(records, [*present, *stand_ins]) if kind_of(name, records.table[name]) == "text"]
    is_generic = "text" in map(heading, (*wanted, *stand_ins))
    is_renamed = nearest(missing, _others(records, stand_ins)) and heading(missing) != "text"
    if named or present or not stand_ins or is_renamed or (strict and not is_generic):
        raise absent(records, missing, "--text", [*rivals, *(name for name in stand_ins if name not in present)])
    if not any(varies(records.table[name]) for name in stand_ins):
        rivals += [name for name in _others(records, stand_ins) if is_wordy(records.table[name])]
    if rivals:
        choices = list(dict.fromkeys([*stand_ins, *rivals]))
        raise AmbiguityError(
            _WHICH_TEXT(source=records.source, missing=missing, choices=listed(choices)),
            Question("text", choices),
        )
    return stand_ins


def label_columns(records: Records, wanted: Sequence[str], *, named: bool, strict: bool) -> list[str]:
    """As `text_columns`. There are none where the file's name is the class."""
    if matched(records, wanted):
        return [resolve(records, name, "--label") for name in wanted]
    by_file = tuple(wanted) == (FILE_NAME,)
    stand_ins = usual(records, "label", LABEL_NAMES)
    offers_name = records.file_class and not records.corrected and (not stand_ins or (by_file and named))
    if offers_name and (by_file or not _may_hold_the_class(records)):
        return []
    if stand_ins and (declared(records, "label") or not named):
        is_generic = by_file or heading(wanted[0]) in GENERIC_LABEL_NAMES
        if declared(records, "label") or heading(stand_ins[0]) in GENERIC_LABEL_NAMES:
            return stand_ins[:1]
        if len(stand_ins) == 1 and (is_generic or not strict):
            return stand_ins
    raise absent(records, wanted[0], "--label", stand_ins)


def _may_hold_the_class(records: Records) -> bool:
    """Whether the class is more likely in a column under another name than in the file's name."""
    texts = usual(records, "text", TEXT_NAMES)
    kinds = (kind_of(name, records.table[name]) for name in _others(records, texts))
    return is_only_a_part_name(records.file_class or "") or (bool(texts) and "category" in kinds)


def _others(records: Records, names: Sequence[str]) -> list[str]:
    """The user's own columns but these."""
    return [name for name in records.column_names if name not in names and name.split(".")[0] not in ADDED_COLUMNS]
