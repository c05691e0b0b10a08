"""A table whose format says what its columns are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fenlei.core.headings import unique
from fenlei.core.records import Records
from fenlei.formats.layout import Layout, typed_names


def _unchanged(records: Records) -> Records:
    return records


@dataclass(frozen=True)
class KnownTable:
    layout: Layout
    convert: Callable[[Records], Records] = _unchanged  # undoes the format's way of writing its cells


def column_names(header: Sequence[str]) -> list[str]:
    return unique(typed_names(header))


def headed(header: Sequence[str], roles: dict[str, str]) -> Layout:
    """The layout of a table whose first row is its header, with the roles of those columns that it has."""
    names = column_names(header)
    present = {name: role for name, role in roles.items() if name in names}
    return Layout(names, start=1, header=list(header), roles=present)
