"""What was read, what each column was taken as, and what was left out."""

from collections import Counter
from typing import Any

from fenlei.core.errors import listed
from fenlei.corpus.roster import Roster
from fenlei.features.labels import lookalikes


def summarise(roster: Roster, taken: dict[str, str], classes: list[str]) -> dict[str, Any]:
    rows: Counter[str] = Counter()
    encodings: dict[str, dict[str, None]] = {}
    for sheet in roster.sheets:
        rows[sheet.origin.source] += len(sheet.sizes)
        encodings.setdefault(sheet.origin.source, {}).update(dict.fromkeys(sheet.origin.encodings))
    notes = list(dict.fromkeys(note for sheet in roster.sheets for note in sheet.origin.notes)) + roster.notes
    notes += [
        f"These labels differ only in case or width, and are kept apart: {listed(names)}."
        for names in lookalikes(classes)[:5]
    ]
    read = [{"source": source, "rows": count, "encodings": list(encodings[source])} for source, count in rows.items()]
    return {"read": read, "columns": taken, "left_out": roster.left_out, "notes": notes}
