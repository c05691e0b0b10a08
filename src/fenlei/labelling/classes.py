"""A project's classes. Labels hold their numbers, so renaming or merging a class rewrites no label."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.features.schema.spelling import label_key, visible
from fenlei.labelling.database import Database

MAX_NAME_LENGTH = 200

NO_SUCH_CLASS = Message("There is no class {name!r}. The classes are: {classes}.")
NAME_TAKEN = Message("There is already a class {name!r}. Merge the two, or choose another name.")
NAME_TOO_LONG = Message("A class's name may have {limit} characters: {name}...")
HAS_ROWS = Message(
    "The class {label!r} has {count:,} row. Relabel it, or merge the class.",
    "The class {label!r} has {count:,} rows. Relabel them, or merge the class.",
)


@dataclass(frozen=True)
class Classes:
    """As they were at one moment. A name that was renamed or merged away still leads to its class."""

    descriptions: dict[str, str]  # of today's classes, in the order in which they were added
    labels: dict[int, str]  # today's class for every number
    numbers: dict[str, int]  # today's number for every name, old or new

    @classmethod
    def read(cls, database: Database) -> "Classes":
        shown = database.run(
            "SELECT label, description FROM classes WHERE merged_into IS NULL AND NOT removed ORDER BY number"
        )
        rows = database.run("SELECT number, label, coalesce(merged_into, number) FROM classes")
        own = {number: label for number, label, _ in rows}
        return cls(
            descriptions=dict(shown),
            labels={number: own[target] for number, _, target in rows},
            numbers={label: target for _, label, target in rows if label is not None},
        )

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {label_key(name): number for name, number in self.numbers.items()}

    def find(self, name: str) -> int | None:
        return self.numbers.get(name) or self._by_key.get(label_key(name))

    def number(self, name: str) -> int:
        if (number := self.find(name)) is None:
            raise InputError(NO_SUCH_CLASS(name=name[:100], classes=listed(self.descriptions, 20)))
        return number

    def named(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.labels[number] for number in numbers))


def class_sizes(database: Database, classes: Classes) -> dict[str, int]:
    sizes = dict.fromkeys(classes.descriptions, 0)
    by_cell = "SELECT classes, count(*) FROM answers JOIN labels ON labels.number = label WHERE classes NOT NULL"
    for numbers, count in database.run(f"{by_cell} GROUP BY classes"):
        for label in classes.named(json.loads(numbers)):
            sizes[label] += count
    return sizes


def add_classes(database: Database, descriptions: Mapping[str, str]) -> Classes:
    """Those that are new. An old one only gains a description that it lacked."""
    with database.transaction():
        known, added = Classes.read(database), set[str]()
        for name, description in descriptions.items():
            if (number := known.find(name)) is not None:
                if description and not known.descriptions.get(known.labels[number]):
                    describe_class(database, name, description)
            elif label_key(name) not in added:
                added.add(label_key(name))
                database.run(
                    "INSERT INTO classes (label, description) VALUES (?, ?)", _checked(name), description.strip()
                )
                database.mark_changed()
        return Classes.read(database)


def add_class(database: Database, name: str, description: str) -> None:
    """Also one that was removed, or whose name was renamed or merged away."""
    with database.transaction():
        _free_name(database, name)
        restore_classes(database, [add_classes(database, {name: description}).number(name)])
        database.mark_changed()


def describe_class(database: Database, name: str, description: str) -> None:
    with database.transaction():
        number = Classes.read(database).number(name)
        database.run("UPDATE classes SET description = ? WHERE number = ?", description.strip(), number)
        database.mark_changed()


def rename_class(database: Database, name: str, new_name: str) -> None:
    with database.transaction():
        known = Classes.read(database)
        number, new_name = known.number(name), _checked(new_name)
        _free_name(database, new_name)
        if new_name not in known.descriptions:  # a removed class gives way
            database.run("UPDATE classes SET label = label || ' (' || number || ')' WHERE label = ?", new_name)
        require(Classes.read(database).find(new_name) in (None, number), NAME_TAKEN(name=new_name))
        if new_name != known.labels[number]:
            database.run("UPDATE classes SET label = ? WHERE number = ?", new_name, number)
            database.run("INSERT INTO classes (label, merged_into) VALUES (?, ?)", known.labels[number], number)
            database.mark_changed()


def merge_class(database: Database, name: str, into: str) -> None:
    with database.transaction():
        known = Classes.read(database)
        number, target = known.number(name), known.number(into)
        require(number != target, Message("The class {name!r} cannot be merged into itself.", name=name))
        described = (known.descriptions.get(known.labels[own]) for own in (target, number))
        describe_class(database, into, " ".join(filter(None, described)))
        database.run("UPDATE classes SET merged_into = ?1 WHERE number = ?2 OR merged_into = ?2", target, number)
        restore_classes(database, [target])


def remove_class(database: Database, name: str) -> None:
    """It is only hidden, since the history may hold it."""
    with database.transaction():
        known = Classes.read(database)
        number = known.number(name)
        size = class_sizes(database, known).get(known.labels[number], 0)
        require(not size, HAS_ROWS(label=name, count=size))
        database.run("UPDATE classes SET removed = 1 WHERE number = ?", number)
        database.mark_changed()


def restore_classes(database: Database, numbers: Iterable[int]) -> None:
    """Show them again, if they were removed."""
    database.run_each(
        "UPDATE classes SET removed = 0"
        " WHERE removed AND number = (SELECT coalesce(merged_into, number) FROM classes WHERE number = ?)",
        ((number,) for number in numbers),
    )


def _free_name(database: Database, name: str) -> None:
    """So that a name which was renamed or merged away can be a class of its own again."""
    for old in database.column("SELECT label FROM classes WHERE merged_into NOT NULL AND label NOT NULL"):
        if label_key(old) == label_key(name):
            database.run("UPDATE classes SET label = NULL WHERE label = ?", old)


def _checked(name: str) -> str:
    name = " ".join(visible(name).split())
    require(name, Message("A class needs a name."))
    require(len(name) <= MAX_NAME_LENGTH, NAME_TOO_LONG(limit=MAX_NAME_LENGTH, name=name[:40]))
    return name
