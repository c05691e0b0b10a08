"""Orange's tables: rows of types and flags under the names, or letters and `#` in front of each name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from fenlei.core.records import Records
from fenlei.formats.delimited.known_table import KnownTable, column_names
from fenlei.formats.layout import Layout, Rows
from fenlei.formats.values import with_cells

TYPES = {
    **dict.fromkeys(("continuous", "c"), "continuous"),
    **dict.fromkeys(("discrete", "d"), "discrete"),
    **dict.fromkeys(("string", "s", "text"), "string"),
    **dict.fromkeys(("time", "t"), "time"),
}
FLAGS = {spelling: flag for flag in ("class", "meta", "ignore", "weight") for spelling in (flag, flag[0])}
MAX_TOP_ROWS = 10
MISSING = ("?", "~")

_WORD = re.compile(r"(?:\\ |\S)+")
_PREFIXED = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(\S.*)")


@dataclass(frozen=True)
class Variable:
    kind: str  # a value of TYPES, or "" where Orange would infer it
    flags: set[str]  # values of FLAGS, and attributes such as include=True


def table(rows: Rows) -> KnownTable | None:
    for top, types in _header_places(rows):
        if variables := _from_three_rows([rows[top], *rows[types : types + 2]]):
            layout = Layout(column_names(rows[top]), start=types + 2, header=list(rows[top]), titles=rows[:top])
            return _with_roles(layout, variables)
    if variables := _from_prefixes(rows[0]):
        names = column_names([match[2] if (match := _PREFIXED.match(cell)) else cell for cell in rows[0]])
        return _with_roles(Layout(names, start=1, header=list(rows[0])), variables)
    return None


def _header_places(rows: Rows) -> Iterator[tuple[int, int]]:
    """Where the names and the types may be, below any titles. A blank row between them may stand for no types."""
    filled = [at for at, row in enumerate(rows[:MAX_TOP_ROWS]) if any(map(str.strip, row))]
    for top, following in pairwise(filled):
        if len(rows[top]) > 1:
            yield top, top + 1
            yield top, following


def _with_roles(layout: Layout, variables: list[Variable]) -> KnownTable:
    has_features = any(not (each.flags & set(FLAGS) or each.kind == "string") for each in variables)
    has_texts = any("include=True" in each.flags for each in variables)
    roles = {
        name: role
        for name, variable in zip(layout.names, variables, strict=True)
        if (role := _role(variable, strings_are_remarks=has_features or has_texts))
    }
    return KnownTable(replace(layout, roles=roles), _without_unknown_labels)


def _from_three_rows(rows: Rows) -> list[Variable] | None:
    if len(rows) < 3 or max(len(rows[1]), len(rows[2])) > len(rows[0]):
        return None
    variables, words = [], set()
    for _, kind, flags in zip_longest(*(map(str.strip, row) for row in rows[:3]), fillvalue=""):
        lists_values = " " in kind
        own = _WORD.findall(flags)
        if not (lists_values or not kind or kind in TYPES) or not all(flag in FLAGS or "=" in flag for flag in own):
            return None
        variables.append(
            Variable("discrete" if lists_values else TYPES.get(kind, ""), {FLAGS.get(flag, flag) for flag in own})
        )
        words |= {kind, *own}
    # Single letters may be values, and `text` or `time` a second row of names.
    spelled_out = words & {"continuous", "discrete", "class", "meta"}
    flagged = sum(bool(each.flags) for each in variables)
    abbreviated = all(cell.strip() in TYPES for cell in rows[1]) and words & {"c", "d"} and 0 < flagged < len(variables)
    return variables if spelled_out or abbreviated else None


def _from_prefixes(header: Sequence[str]) -> list[Variable] | None:
    prefixes = [match[1] if (match := _PREFIXED.match(cell)) else "" for cell in header]
    if not any(len(prefix) == 2 for prefix in prefixes) and sum(map(bool, prefixes)) < 2:  # `C#` is a language too
        return None
    return [
        Variable(TYPES.get(prefix.strip("cmi").lower(), ""), {FLAGS[letter] for letter in prefix.strip("CDST")})
        for prefix in prefixes
    ]


def _role(variable: Variable, *, strings_are_remarks: bool) -> str | None:
    """Orange learns from no string, unless the table is a corpus and the string its text."""
    if "class" in variable.flags:
        return "label"
    if "include=True" in variable.flags:
        return "text"
    if variable.kind == "string" and "ignore" not in variable.flags:
        return "ignore" if strings_are_remarks else None
    if variable.flags & {"meta", "ignore", "weight"}:
        return "ignore"
    return {"continuous": "number", "discrete": "category"}.get(variable.kind)


def _without_unknown_labels(records: Records) -> Records:
    for name, role in records.roles.items():
        if role == "label":
            records = with_cells(records, name=name, convert=lambda cell: "" if cell.strip() in MISSING else cell)
    return records
