"""What was read, what each column was taken as, and what was left out."""

from typing import Any

from fenlei.core.errors import listed
from fenlei.core.records import sources_read
from fenlei.corpus.roster import Roster
from fenlei.features.labels import lookalikes


def summarise(roster: Roster, taken: dict[str, str], classes: list[str]) -> dict[str, Any]:
    read, notes = sources_read((sheet.origin, len(sheet.sizes)) for sheet in roster.sheets)
    notes += roster.notes + [
        f"These labels differ only in case or width, and are kept apart: {listed(names)}."
        for names in lookalikes(classes)[:5]
    ]
    return {"read": read, "columns": taken, "left_out": roster.left_out, "notes": notes}
