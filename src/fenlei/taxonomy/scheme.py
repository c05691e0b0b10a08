"""The user's own table of class numbers, names and parents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from fenlei.core.cells import stripped_cells
from fenlei.core.errors import InputError, require
from fenlei.core.headings import heading
from fenlei.core.messages import Message, listed
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.core.records import Records
from fenlei.taxonomy.notations import CLASS_NUMBERS, tidy
from fenlei.taxonomy.taxonomy import Taxonomy

Reader = Callable[[str, ReadOptions, Sequence[str]], Iterable[Records]]

HEADINGS = {
    "code": (
        *("uri", "code", "number", "notation", "类号", "类号id", "分类号", "中图分类号"),
        *("代码", "编号", "id", "class"),
    ),
    "name": ("name", "caption", "title", "类名", "类目", "类目名称", "名称", "分类名称", "label"),
    "parent": ("parent", "parent_code", "broader", "上位类", "上位类号", "上级", "上级类号", "父类", "父类号", "父级"),
    "level": ("level", "depth", "层级", "级别", "层次"),
    "notation": ("notation",),
    "printed": ("printed",),
}

_TWO_PARENTS = Message("{source}, rows {first} and {second}: {code!r} has two parents. Keep one of the rows.")
_CYCLE = Message("{source}, row {row}: {problem}. A scheme cannot have a cycle; mend the parents.")
_MISSING_COLUMNS = Message(
    "{source}: a scheme needs a column `code` (or 类号) with `name` (类名), `parent` (上位类) or both. "
    "It has: {columns}."
)
_BAD_LEVEL = Message("{source}, row {row}: the level {level!r} is not a whole number.")


def load_taxonomy(train_options: TrainOptions, read: Reader) -> Taxonomy | None:
    """`read` gives a file's rows. It is handed in, since finding a header belongs to the schema step above."""
    if not train_options.scheme:
        return Taxonomy(train_options.taxonomy, train_options.depth) if train_options.taxonomy else None
    kind, source = train_options.taxonomy or "listed", train_options.scheme
    columns = _columns(source, read)
    codes = [_bare(code, kind) for code in columns["code"]]
    parents = _parents(codes, columns, kind=kind, source=source)
    rows = _first_rows(codes)
    names = columns.get("name", [""] * len(codes))
    notations = columns["notation"] if columns.get("notation", columns["code"]) != columns["code"] else ()
    printed = columns.get("printed", columns["code"])
    bracketed = (code for code, row in rows.items() if _bare(printed[row], kind) != tidy(printed[row]))
    taxonomy = Taxonomy(
        kind,
        depth=train_options.depth,
        codes=tuple(rows),
        names=tuple(names[row] for row in rows.values()),
        parents=tuple(parents[row] for row in rows.values()),
        notations=tuple(notations[row] for row in rows.values()) if notations else (),
        withdrawn=tuple(bracketed) if kind in CLASS_NUMBERS else (),
    )
    for code, row in rows.items():
        try:
            taxonomy.path(code)
        except InputError as error:
            raise InputError(_CYCLE(source=source, row=row + 1, problem=error.message)) from None
    return taxonomy


def _first_rows(codes: list[str]) -> dict[str, int]:
    """Of each code that is not blank."""
    rows: dict[str, int] = {}
    for row, code in enumerate(codes):
        if code:
            rows.setdefault(code, row)
    return rows


def _parents(codes: list[str], columns: dict[str, list[str]], *, kind: str, source: str) -> Sequence[str | None]:
    """Of each row. None leaves it to the notation."""
    if "parent" not in columns:
        return _outline_parents(codes, columns["level"], source) if "level" in columns else [None] * len(codes)
    parents, first_rows = [_bare(code, kind) for code in columns["parent"]], _first_rows(codes)
    for row, code in enumerate(codes):
        if code and parents[first_rows[code]] != parents[row]:
            raise InputError(_TWO_PARENTS(source=source, first=first_rows[code] + 1, second=row + 1, code=code))
    return parents


def _columns(source: str, read: Reader) -> dict[str, list[str]]:
    known = [name for names in HEADINGS.values() for name in names]
    table: Any = pa.concat_tables(
        [batch.table for batch in read(source, ReadOptions(), known)], promote_options="permissive"
    )
    own = {heading(name): name for name in reversed(table.column_names)}
    found = {role: next((own[name] for name in names if name in own), None) for role, names in HEADINGS.items()}
    require(
        found["code"] and (found["name"] or found["parent"]),
        _MISSING_COLUMNS(source=source, columns=listed(table.column_names)),
    )
    return {role: stripped_cells(table[name]) for role, name in found.items() if name}


def _bare(code: str, kind: str) -> str:
    """A class number in plain characters, without the brackets that mark it as alternative or discontinued."""
    return tidy(code).strip("[]{}") if kind in CLASS_NUMBERS else code


def _outline_parents(codes: list[str], levels: list[str], source: str) -> list[str | None]:
    """In a table with levels, the parent is the last row above on a higher level, unless that is a stray range."""
    parents: list[str | None] = []
    above: list[tuple[int, str]] = []
    for row, (code, level) in enumerate(zip(codes, levels, strict=True), 1):
        digits = level.removesuffix(".0")  # as pandas saves a column that has blanks
        if code and not (digits.isdecimal() and len(digits) < 10):
            raise InputError(_BAD_LEVEL(source=source, row=row, level=level))
        depth = int(digits) if code else 0
        while code and above and above[-1][0] > depth:
            above.pop()
        higher = [other for other_depth, other in reversed(above) if other_depth < depth and other != code][:2]
        prefixes = [other for other in higher if code.startswith(other) and higher[0].startswith(other + "/")]
        parents.append((prefixes or higher or [""])[0])
        if code:
            above = [entry for entry in above if entry[0] < depth or ("/" in code and entry == above[-1])]
            above.append((depth, code))
    return parents
