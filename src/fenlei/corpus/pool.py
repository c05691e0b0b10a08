"""Rows that are read as unlabelled, whatever columns they have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import Expected, parts
from fenlei.formats import Data


@dataclass(frozen=True)
class _UnlabelledPart:
    """Unlike a generator, it can be sent to a worker."""

    part: Iterable[Records]

    def __iter__(self) -> Iterator[Records]:
        return (replace(records, unlabelled=True, file_class=None) for records in self.part)


def unlabelled_parts(
    data: Data | None, read_options: ReadOptions, columns: Columns | None, *, apart: bool
) -> Iterator[Iterable[Records]]:
    """`columns` are those of the labelled rows, if there are any."""
    expected = Expected(columns.names, columns.inputs) if columns else Expected()
    if data is not None:
        yield from map(_UnlabelledPart, parts(data, replace(read_options, label=()), expected, apart=apart))


def pool_columns(records: Records, read_options: ReadOptions) -> tuple[Columns, dict[str, str]]:
    """Where there are only unlabelled rows. The model still needs a name for its labels, to be evaluated by."""
    columns, roles = infer_columns(records, replace(read_options, label=()), labelled=False)
    require(
        columns.text,
        Message(
            "{source} has no column of text for the class names to match. Name one with --text.", source=records.source
        ),
    )
    label = read_options.label[:1] or columns.label[:1] or ("label",)
    return replace(columns, label=label), {name: "ignore" if role == "label" else role for name, role in roles.items()}
