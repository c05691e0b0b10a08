"""Which of the user's columns play which part, and how their values are written. A model remembers this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fenlei.core.cells import Column, Texts, scalar, strings, stripped_cells
from fenlei.core.headings import ID_NAMES
from fenlei.core.options import ReadOptions
from fenlei.core.records import FILE_NAME, Records, row_ids
from fenlei.core.stored import Stored, require_valid
from fenlei.features.schema import matching
from fenlei.features.schema.kinds import are_ids
from fenlei.features.tabular.dates import DATE_FORMATS
from fenlei.features.tabular.numbers import NUMBER_FORMATS

# Each role that a model remembers, and its field in Columns. A new role needs a line here, that field, and an option
# of the role's name whose metavar is COL.
ROLE_FIELDS = {"text": "text", "label": "label", "id": "id", "number": "numbers", "category": "categories"}
ID_SAMPLE = 2000  # rows


@dataclass(frozen=True)
class Columns(Stored, tag="columns"):
    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()  # several where each is a 0/1 column for one label, or one of the `levels`
    id: str | None = None
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()  # an example for each of the numbers; without them, each batch shows its own
    levels: bool = False  # whether the label columns are the levels of a class tree
    unique_ids: bool = False  # whether the id column was taken because its values differ, and so must go on differing
    strict: bool = False  # whether a text or label column must keep its name; the first release took any usual one
    sheets: tuple[str, ...] = ()  # that the training rows came from
    named: tuple[str, ...] = field(default=(), compare=False)  # the roles that this run's options name; not stored

    @classmethod
    def of(cls, roles: Mapping[str, str]) -> "Columns":
        """From each column's role."""
        parts: dict[str, Any] = {}
        for role, name in ROLE_FIELDS.items():
            if names := tuple(column for column, own in roles.items() if own == role):
                takes_one = getattr(cls, name) is None
                parts[name] = names[0] if takes_one else names
        return cls(**parts)

    def having(self, role: str) -> tuple[str, ...]:
        names = getattr(self, ROLE_FIELDS[role])
        return (names,) if isinstance(names, str) else names or ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for role in ROLE_FIELDS for name in self.having(role))

    @property
    def inputs(self) -> tuple[str, ...]:
        """Those that a prediction needs."""
        return (*self.text, *self.numbers, *self.categories)

    @property
    def attributes(self) -> int:
        return len(self.numbers) + len(self.categories)

    def given(self, read_options: ReadOptions) -> "Columns":
        """With the columns that a later command names in place of the remembered ones."""
        named = {role: names for role in ("text", "label", "id") if (names := getattr(read_options, role))}
        if not named:
            return self
        return replace(self, **named, named=tuple(named), unique_ids=self.unique_ids and "id" not in named)

    def read_from(self, records: Records, *, labelled: bool = False) -> dict[str, str]:
        """The table's own names of the columns that are read, each with its role."""
        roles = dict.fromkeys(self._text_names(records), "text")
        if labelled:
            roles |= dict.fromkeys(self.label_names(records) or [FILE_NAME], "label")
        if name := self._id_name(records):
            roles[name] = "id"
        for role in "number", "category":
            roles |= dict.fromkeys(matching.matched(records, self.having(role)), role)
        return roles

    def texts(self, records: Records) -> Texts:
        """Each row's text columns, joined."""
        parts = [Texts.from_arrow(records.table[name]) for name in self._text_names(records)]
        if len(parts) < 2:
            return parts[0] if parts else Texts.empty(len(records))
        import pyarrow.compute

        wide = [part.to_arrow() for part in parts]
        return Texts.from_arrow(pyarrow.compute.binary_join_element_wise(*wide, scalar("\n")))

    def label_names(self, records: Records) -> list[str]:
        """The table's own; or none, where the file's name is the class."""
        return matching.label_columns(records, self.label, named="label" in self.named, strict=self.strict)

    def label_columns(self, records: Records) -> list[Column]:
        found = [records.table[name] for name in self.label_names(records)]
        return found or [strings([records.file_class] * len(records))]

    def own_ids(self, records: Records) -> list[str] | None:
        """The ids in the user's id column, if there is one."""
        name = self._id_name(records)
        return stripped_cells(records.table[name]) if name else None

    def ids(self, records: Records) -> Sequence[str] | range:
        return row_ids(self.own_ids(records), records.names, records.numbers)

    def _text_names(self, records: Records) -> list[str]:
        return matching.text_columns(records, self.text, named="text" in self.named, strict=self.strict)

    def _id_name(self, records: Records) -> str | None:
        """An id is never needed, so a usual name serves in place of the remembered one."""
        if self.id and "id" in self.named and not matching.declared(records, "text"):
            return matching.resolve(records, self.id, "--id")
        own = matching.matched(records, self.having("id"))
        if own and (records.corrected or not self.unique_ids):  # a row may have been corrected twice
            return own[0]
        candidates = dict.fromkeys([*own, *matching.usual(records, "id", ID_NAMES)])
        return next((name for name in candidates if holds_ids(records, name)), None)

    def state(self) -> dict[str, Any]:
        return {name: part for name, part in super().state().items() if name != "named"}

    def check(self) -> None:
        known = all(example in NUMBER_FORMATS or example in DATE_FORMATS for example in self.formats)
        require_valid(known and len(self.formats) in (0, len(self.numbers)), "formats")


def holds_ids(records: Records, name: str) -> bool:
    """A format that names its own id or text, as a catalogue does, is believed."""
    is_declared = bool(matching.declared(records, "id") or matching.declared(records, "text"))
    return is_declared or are_ids(stripped_cells(records.table[name][:ID_SAMPLE]))
