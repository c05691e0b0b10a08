"""Which of the user's columns play which part. A model remembers this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fenlei.core.cells import Column, Texts, as_text, distinct, is_list, scalar, strings
from fenlei.core.errors import InputError, listed, require
from fenlei.core.headings import ID_NAMES, LABEL_NAMES, TEXT_NAMES, heading
from fenlei.core.options import ReadOptions
from fenlei.core.records import ADDED_COLUMNS, FILE_NAME, Records, row_ids
from fenlei.core.stored import Stored
from fenlei.features.schema.kinds import kind_of
from fenlei.features.tabular.numbers import is_number


@dataclass(frozen=True)
class Columns(Stored, tag="columns"):
    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()  # several where each is a 0/1 column for one label
    id: str | None = None
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.text, *self.label, *filter(None, [self.id]), *self.numbers, *self.categories)

    @property
    def attributes(self) -> int:
        return len(self.numbers) + len(self.categories)

    def given(self, read_options: ReadOptions) -> "Columns":
        """With the columns that a later command names in place of the remembered ones."""
        if not (read_options.text or read_options.label or read_options.id):
            return self
        return replace(
            self,
            text=read_options.text or self.text,
            label=read_options.label or self.label,
            id=read_options.id or self.id,
        )

    def texts(self, records: Records) -> Texts:
        """Each row's text columns, joined."""
        if not self.text:
            return Texts.of([""] * len(records))
        present = _matched(records, self.text)
        if not present:
            present = _usual(records, "text", TEXT_NAMES) or (_all(records) if len(_all(records)) == 1 else [])
        elif len(present) < len(self.text):
            present = ["text"] if _all(records) == ["text"] else []
        parts = [records.table[name] for name in present] or [column(records, name, "--text") for name in self.text]
        if len(parts) == 1:
            return Texts.from_arrow(parts[0])
        import pyarrow.compute

        wide = [Texts.from_arrow(part).to_arrow() for part in parts]
        return Texts.from_arrow(pyarrow.compute.binary_join_element_wise(*wide, scalar("\n")))

    def label_columns(self, records: Records) -> list[Column]:
        names = self.label
        if not _matched(records, names):
            usual = _usual(records, "label", LABEL_NAMES)[:1]
            if records.file_class and not (usual or records.corrected):
                return [strings([records.file_class] * len(records))]
            names = tuple(usual) or names
        return [column(records, name, "--label") for name in names]

    def own_ids(self, records: Records) -> list[str] | None:
        """The ids in the user's id column, if there is one."""
        present = _matched(records, [self.id] if self.id else []) or _usual(records, "id", ID_NAMES)
        return [(cell or "").strip() for cell in as_text(records.table[present[0]]).to_pylist()] if present else None

    def ids(self, records: Records) -> Sequence[str] | range:
        return row_ids(self.own_ids(records), records.names, records.numbers)


def column(records: Records, name: str, option: str | None = None) -> Column:
    return records.table[_resolve(records, name, option)]


def infer_columns(records: Records, read_options: ReadOptions, labelled: bool = True) -> tuple[Columns, dict[str, str]]:
    """The columns' parts, from the options and the first batch; and for the summary, what each is taken as."""
    taken: dict[str, str] = {}
    by_file = (
        read_options.label == (FILE_NAME,) and bool(records.file_class) and not _matched(records, read_options.label)
    )
    asked = {
        "label": () if by_file else read_options.label,
        "id": filter(None, [read_options.id]),
        "ignore": read_options.ignore,
        "text": read_options.text,
    }
    for role, names in (asked | {"number": read_options.number, "category": read_options.category}).items():
        for name in (_resolve(records, name, f"--{role}") for name in names):
            require(
                taken.setdefault(name, role) == role, f"Column {name!r} is given to both --{taken[name]} and --{role}."
            )
    features = [_resolve(records, name, "--feature") for name in read_options.feature]

    def free(names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in taken and name not in features]

    if not read_options.label:
        taken |= dict.fromkeys(free(_usual(records, "label", LABEL_NAMES))[:1], "label")
    if not read_options.id:
        taken |= dict.fromkeys(free(_usual(records, "id", ID_NAMES))[:1], "id")
    if records.corrected:
        taken |= dict.fromkeys(free(_added(records)), "ignore")
    kinds = {
        name: role if (role := records.roles.get(name, "label")) != "label" else kind_of(name, records.table[name])
        for name in _all(records)
        if name not in taken
    }
    if not read_options.text:
        usual = [name for name in free(_usual(records, "text", TEXT_NAMES)) if kinds[name] in ("text", "empty")]
        named = [name for name in free(kinds) if heading(name) == "text"]
        lone = [name for name in free(kinds) if len(kinds) == 1 and kinds[name] == "identifier"]
        if lone and all(map(is_number, distinct(records.table[lone[0]][:100])[1])):
            kinds[lone.pop()] = "number"
        texts = named or usual or [name for name in free(kinds) if kinds[name] == "text"] or lone
        taken |= {name: "text" for name in _all(records) if name in texts}
    has_text = "text" in taken.values()
    if labelled and not by_file and "label" not in taken.values():
        # A column that could hold the class under some other name must not lose silently to the file's name.
        others = [name for name in free(kinds) if kinds[name] in ("category", "number")]
        by_file = bool(records.file_class) and has_text and not others
        taken |= {} if by_file else dict.fromkeys(_indicator_columns(records, free(kinds), has_text), "label")
    for name, kind in kinds.items():
        wanted = name in features
        taken.setdefault(
            name,
            "category"
            if wanted and kind == "identifier"
            else kind
            if wanted or not has_text or kind == "empty"
            else "unused",
        )

    def having(role: str) -> tuple[str, ...]:
        return tuple(name for name in (taken if role == "text" else _all(records)) if taken[name] == role)

    label = (FILE_NAME,) if by_file else having("label")
    columns = Columns(having("text"), label, next(iter(having("id")), None), having("number"), having("category"))
    require(
        columns.text or columns.attributes,
        f"{records.source} has no column to learn from in {listed(_all(records))}. Name one with --text or --feature.",
    )
    return columns, {name: taken[name] for name in _all(records)} | ({FILE_NAME: "label"} if by_file else {})


def _added(records: Records) -> list[str]:
    """The columns that `predict` wrote. The user's own `status` or `problem` stands before them."""
    names = _all(records)
    ours = [name for name in names[names.index("predicted") :] if name.split(".")[0] in ADDED_COLUMNS]
    return ours + [name for name in names if name in ("row", "file")]


def _indicator_columns(records: Records, names: list[str], has_text: bool) -> list[str]:
    """Beside a text and with no label named, two or more columns of 0 and 1 can only be the labels."""
    binary = [name for name in names if not is_list(records.table[name]) and _is_binary(records.table[name])]
    rest = (kind_of(name, records.table[name]) for name in names if name not in binary)
    if has_text and len(binary) > 1 and set(rest) <= {"identifier", "empty"}:
        return binary
    remedy = ""
    if records.file_class:
        remedy = f" If each file is a class, give --label {FILE_NAME!r}."
    elif len(_all(records)) == 1:
        remedy = " If something stands between a text and its class, name that with --separator."
    raise InputError(
        f"{records.source}: which column holds the class? Name it with --label. "
        f"It has: {listed(_all(records), 30)}.{remedy}"
    )


def _is_binary(cells: Column) -> bool:
    values = {cell.strip().lower() for cell in distinct(cells)[1]} - {""}
    return bool(values) and values <= {"0", "1", "0.0", "1.0", "true", "false"}


def _all(records: Records) -> list[str]:
    return list(records.table.column_names)


def _matched(records: Records, names: Iterable[str]) -> list[str]:
    """The table's own spellings of those names that it has."""
    own = _all(records)
    by_heading = {heading(name): name for name in reversed(own)}
    return [name if name in own else by_heading[heading(name)] for name in names if heading(name) in by_heading]


def _usual(records: Records, role: str, names: Iterable[str]) -> list[str]:
    return [name for name, declared in records.roles.items() if declared == role] or _matched(records, names)


def _resolve(records: Records, name: str, option: str | None) -> str:
    if found := _matched(records, [name]):
        return found[0]
    remedy = f"Name the right one with {option}." if option else "Add it; cells may be blank where unknown."
    raise InputError(
        f"{records.source}, row {records.first}: there is no column {name!r}. "
        f"It has: {listed(_all(records), 30)}. {remedy}"
    )
