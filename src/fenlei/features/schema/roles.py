"""Each column's role, from the options, the columns' names and the first batch of rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

from fenlei.core.cells import distinct
from fenlei.core.errors import AmbiguityError, Question, require
from fenlei.core.headings import ID_NAMES, TEXT_NAMES, TITLE_NAMES, heading
from fenlei.core.messages import Message, listed
from fenlei.core.options import ReadOptions
from fenlei.core.records import ADDED_COLUMNS, FILE_NAME, Records
from fenlei.features.schema.columns import Columns, holds_ids
from fenlei.features.schema.kinds import is_wordy, kind_of, mean_bytes, varies
from fenlei.features.schema.label_column import is_binary, label_by_name, label_by_values
from fenlei.features.schema.matching import declared, matched, resolve, usual
from fenlei.features.schema.value_formats import infer_format
from fenlei.features.tabular.numbers import is_number

_SIDE_TEXT = re.compile(
    r".*(备注|单位|部门|机构|来源|作者|答复|回复|结果|意见)|(.*[ _])?(authors?|source|journal|notes?)"
)

_NO_INPUT = Message("{source} has no column to learn from in {columns}. Name one with --text or --feature.")
_TWO_ROLES = Message("Column {name!r} is given to both --{earlier} and --{role}.")
_WHICH_TEXT = Message(
    "{source}: which columns hold the text? These could: {columns}. Name each that is to be read with --text."
)


def infer_columns(
    records: Records, read_options: ReadOptions, labelled: bool = True, *, notation: str | None = None
) -> tuple[Columns, dict[str, str]]:
    """The columns that are used; and for the summary, what each of the table's columns is taken as.

    `notation` is the kind of class tree that the labels form, if they do.
    """
    if notation in records.column_names and not read_options.label:  # a catalogue has a column for each notation
        read_options = replace(read_options, label=(str(notation),))
        records = replace(records, roles={name: role for name, role in records.roles.items() if role != "label"})
    roles = _Roles(records, read_options)
    roles.find_label_by_name(labelled)
    roles.find_id()
    roles.find_kinds()
    roles.find_text()
    if labelled:
        roles.find_label_by_values()
    taken = roles.finish()
    columns = Columns.of(taken)
    require(columns.inputs, _NO_INPUT(source=records.source, columns=listed(records.column_names)))
    may_be_levels = len(columns.label) > 1 and notation == "path"
    columns = replace(
        columns,
        text=roles.having("text"),
        label=roles.having("label"),
        formats=tuple(infer_format(records, name, read_options) for name in columns.numbers),
        levels=may_be_levels and not all(is_binary(records.table[name]) for name in columns.label),
        unique_ids=not read_options.id,
        named=("label",) if read_options.label == (FILE_NAME,) else (),
    )
    return columns, taken


class _Roles:
    """The roles that are settled so far. Each step takes some of the columns that are still free."""

    def __init__(self, records: Records, options: ReadOptions) -> None:
        self.records, self.options = records, options
        self.taken: dict[str, str] = {}
        self.kinds: dict[str, str] = {}
        stated = options.roles
        self.features = {resolve(records, name, "--feature") for name in stated.pop("feature")}
        if options.label == (FILE_NAME,) and records.file_class and not matched(records, options.label):
            self.taken[FILE_NAME], stated["label"] = "label", ()
        for role, names in stated.items():
            for name in (resolve(records, name, f"--{role}") for name in names):
                earlier = self.taken.setdefault(name, role)
                require(earlier == role, _TWO_ROLES(name=name, earlier=earlier, role=role))
        if records.corrected:
            self._take(self._free(_added(records)), "ignore")

    def find_label_by_name(self, needed: bool) -> None:
        if not self.options.label:
            self._take(label_by_name(self.records, self._free(self.records.column_names), needed=needed), "label")

    def find_id(self) -> None:
        """A column that is named like an id, but whose values are blank or repeat, is left out."""
        for name in [] if self.options.id else self._free(usual(self.records, "id", ID_NAMES)):
            if self.records.corrected or holds_ids(self.records, name):
                self.taken[name] = "id"
                return
            self.taken[name] = "not an id"

    def find_kinds(self) -> None:
        for name in self.records.column_names:
            if name not in self.taken:
                own = self.records.roles.get(name, "label")
                self.kinds[name] = kind_of(name, self.records.table[name]) if own == "label" else own

    def find_text(self) -> None:
        if self.options.text:
            return
        free = self._free(self.kinds)
        prose = [name for name in free if self.kinds[name] == "text"]
        named = self._free(usual(self.records, "text", TEXT_NAMES))
        by_name = [name for name in named if self.kinds.get(name) in ("text", "empty")]
        texts = [name for name in free if heading(name) == "text"]
        if not texts:
            texts = self._with_bodies(by_name, free) if by_name else prose or self._lone_text(free)
        self._take([name for name in free if name in texts], "text")

    def _with_bodies(self, by_name: list[str], free: list[str]) -> list[str]:
        """A title, or a text that never varies, must not be read in place of a longer text under an unknown name."""
        table = self.records.table
        varied = [name for name in by_name if varies(table[name])]
        if declared(self.records, "text") or any(heading(name) not in TITLE_NAMES for name in varied):
            return by_name
        others = [name for name in free if name not in by_name and not _SIDE_TEXT.fullmatch(heading(name))]
        title_bytes = max((mean_bytes(table[name]) for name in varied), default=0)
        bodies = [name for name in others if self.kinds[name] == "text" and mean_bytes(table[name]) > title_bytes]
        if not (varied or bodies):
            bodies = [name for name in others if self.kinds[name] == "identifier" and is_wordy(table[name])]
        if len(bodies) > 1:
            columns = [*by_name, *bodies]
            raise AmbiguityError(
                _WHICH_TEXT(source=self.records.source, columns=listed(columns)),
                Question("text", columns),
            )
        return by_name + bodies

    def _lone_text(self, free: list[str]) -> list[str]:
        """Short texts that all differ look like names, but the only column that there is to learn from is no name."""
        if len(self.kinds) != 1 or not free or self.kinds[free[0]] != "identifier":
            return []
        if all(map(is_number, distinct(self.records.table[free[0]][:100])[1])):
            self.kinds[free[0]] = "number"
            return []
        return free

    def find_label_by_values(self) -> None:
        if "label" not in self.taken.values():
            kinds = {name: self.kinds[name] for name in self._free(self.kinds)}
            self._take(label_by_values(self.records, kinds, has_text="text" in self.taken.values()), "label")

    def finish(self) -> dict[str, str]:
        """Beside a text, only the columns that were asked for are features."""
        has_text = "text" in self.taken.values()
        roles = {}
        for name in self.records.column_names:
            kind = self.kinds.get(name)
            if name in self.taken or kind is None:
                roles[name] = self.taken[name]
            elif name in self.features:
                roles[name] = "category" if kind == "identifier" else kind
            else:
                roles[name] = "unused" if has_text and kind != "empty" else kind
        return roles | self.taken

    def having(self, role: str) -> tuple[str, ...]:
        """In the order of the options, where they name the columns."""
        return tuple(name for name, own in self.taken.items() if own == role)

    def _free(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.taken and name not in self.features]

    def _take(self, names: Iterable[str], role: str) -> None:
        self.taken |= dict.fromkeys(names, role)


def _added(records: Records) -> list[str]:
    """The columns that `predict` wrote. The user's own `status` or `problem` stands before them."""
    names = records.column_names
    ours = [name for name in names[names.index("predicted") :] if name.split(".")[0] in ADDED_COLUMNS]
    return ours + [name for name in names if name in ("row", "file", records.sampling_column)]
