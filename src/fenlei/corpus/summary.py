"""What was read, what each column was taken as, and what was left out."""

from typing import Any

from fenlei.core.errors import listed
from fenlei.core.records import sources_read
from fenlei.corpus.row_index import RowIndex
from fenlei.features.labels import lookalikes


def summarise(row_index: RowIndex, taken: dict[str, str], classes: list[str]) -> dict[str, Any]:
    read, notes = sources_read((sheet.origin, len(sheet.sizes)) for sheet in row_index.sheets)
    notes += row_index.notes + [
        f"These labels differ only in case or width, and are kept apart: {listed(names)}."
        for names in lookalikes(classes)[:5]
    ]
    return {"read": read, "columns": taken, "left_out": row_index.left_out, "notes": notes}
