"""Annif's tab-separated files: a corpus of texts with `<uri>`s, and a vocabulary of `<uri>`, name and notation."""

import re
from dataclasses import replace

from fenlei.core.records import Records
from fenlei.formats.layout import Layout, Rows
from fenlei.formats.values import column_of

_URIS = re.compile(r"\s*(<[A-Za-z][\w+.-]*:[^<>\s]+>\s*)+")


def layout(rows: Rows) -> Layout | None:
    rows = [row for row in rows if any(map(str.strip, row))]
    if rows and all(_URIS.fullmatch(row[0]) for row in rows):
        return Layout(["uri", "name", "notation"], roles={"name": "text"}, optional=1)
    subjects = [row[1] for row in rows if len(row) > 1 and row[1].strip()]
    if subjects and all(map(_URIS.fullmatch, subjects)):
        return Layout(["text", "labels"], roles={"text": "text", "labels": "label"})
    return None


def without_brackets(records: Records) -> Records:
    table = records.table
    name = "uri" if "uri" in table.column_names else "labels"
    uris = [re.findall(r"[^<>\s]+", cell) for cell in table[name].to_pylist()]
    cells = column_of([" ".join(found) for found in uris] if name == "uri" else uris)
    return replace(records, table=table.set_column(table.column_names.index(name), name, cells))
