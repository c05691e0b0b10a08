"""The class names that Hugging Face's `datasets` keeps in a Parquet file, whose cells hold only their numbers."""

import json
from dataclasses import replace
from typing import Any

import pyarrow as pa

from fenlei.core.cells import from_numpy, is_list, lists, strings, to_flags, to_numpy, whole
from fenlei.core.errors import InputError
from fenlei.core.headings import heading
from fenlei.core.messages import Message
from fenlei.core.notes.places import IN_COLUMN
from fenlei.core.places import Place
from fenlei.core.records import Records

METADATA_KEY = b"huggingface"
NO_LABEL = -1


def class_names(schema: Any) -> dict[str, list[str]]:
    """For each column that is declared to hold classes, one a row or a list of them."""
    try:
        features = json.loads((schema.metadata or {})[METADATA_KEY])["info"]["features"]
        declared = {column: _names(feature) for column, feature in features.items()}
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        return {}
    numbered = {field.name for field in schema if pa.types.is_integer(_item_type(field))}
    return {column: names for column, names in declared.items() if names and column in numbered}


def with_class_names(records: Records, names: dict[str, list[str]]) -> Records:
    if not names:
        return records
    table = records.table
    for column, classes in names.items():
        cells = _named(whole(table[column]), classes, where=IN_COLUMN(source=records.source, column=column))
        table = table.set_column(table.column_names.index(column), column, cells)
    # The metadata would now be false, and it is written out again with the answers.
    metadata = {key: value for key, value in table.schema.metadata.items() if key != METADATA_KEY}
    candidates = {*names, *(column for column in table.column_names if heading(column) in ("label", "labels"))}
    roles = dict.fromkeys(names, "label") if len(candidates) == 1 else {}
    return replace(records, table=table.replace_schema_metadata(metadata), roles=roles)


def _names(feature: Any) -> list[str]:
    if isinstance(feature, list):
        return _names(feature[0])
    if "feature" in feature:
        return _names(feature["feature"])
    return list(map(str, feature.get("names") or ())) if feature.get("_type") == "ClassLabel" else []


def _item_type(field: Any) -> Any:
    return field.type.value_type if is_list(field) else field.type


def _named(cells: Any, classes: list[str], *, where: Place) -> Any:
    if is_list(cells):
        items = _named(cells.flatten(), classes, where=where)
        return lists(items, to_numpy(cells.value_lengths(), 0), to_flags(cells.is_valid()))
    numbers = to_numpy(cells.cast(pa.int64()), NO_LABEL)
    unnamed = numbers[(numbers < NO_LABEL) | (numbers >= len(classes))]
    if len(unnamed):
        raise InputError(
            Message(
                "{place}: {number} is none of the file's {count} class numbers. Export it again.",
                place=where,
                number=unnamed[0],
                count=len(classes),
            )
        )
    return strings(classes).take(from_numpy(numbers, valid=numbers != NO_LABEL))
