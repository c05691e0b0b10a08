"""The flat exports of Label Studio and doccano, which are CSV or JSON with a few columns of their own."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from fenlei.core.cells import as_text
from fenlei.core.records import Records
from fenlei.formats.values import one_or_list, with_cells

LABEL_STUDIO_COLUMNS = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")
DOCCANO_COLUMNS = ("id", "text", "label", "Comments")

_CHOICES = ('{"choices"', '[{"taxonomy"', '{"taxonomy"')
_BETWEEN_DOCCANO_LABELS = re.compile(r"#(?=[^#])")  # C# is one label


def is_label_studio(names: Collection[str]) -> bool:
    return "annotation_id" in names and "annotator" in names


def is_doccano(names: Collection[str]) -> bool:
    return all(name in names for name in DOCCANO_COLUMNS)


def from_label_studio(records: Records) -> Records:
    """One choice is written plainly, and several as JSON."""
    table = records.table
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if any(text and text.startswith(_CHOICES) for text in as_text(cells).to_pylist()):
            records = with_cells(records, name=name, convert=_flat_choices)
    bookkeeping = {name: "ignore" for name in LABEL_STUDIO_COLUMNS if name in table.column_names}
    return replace(records, roles={**records.roles, **bookkeeping})


def from_doccano_csv(records: Records) -> Records:
    return with_cells(records, name="label", convert=lambda cell: one_or_list(_BETWEEN_DOCCANO_LABELS.split(cell)))


def chosen(value: Any) -> list[str] | None:
    """The classes in one of Label Studio's results, with / between a taxonomy's levels. None if it is no choice."""
    if not isinstance(value, dict) or "start" in value:  # which is about a stretch of the text
        return None
    choices = value.get("choices", value.get("taxonomy"))
    if not isinstance(choices, list):
        return None
    return ["/".join(map(str, choice)) if isinstance(choice, list) else str(choice) for choice in choices]


def _flat_choices(cell: str) -> str | list[str]:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    labels = chosen(value[0] if isinstance(value, list) and len(value) == 1 else value)
    return cell if labels is None else one_or_list(labels)
