"""Text that a spreadsheet would run as a formula gets an apostrophe in a CSV, and loses it again when it is read."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute

from fenlei.core.cells import to_flags

# With any apostrophes, so that one can always be taken off; and any blank space, which a spreadsheet may trim.
_FORMULA = "'*[ \n\v\f\xa0\u3000]*[-=+@\t\r＝＋－＠]"
_HARMLESS = r"^([-+]+|[-+][0-9.,]*[0-9]([eE][-+]?[0-9]+)?%?)$"


def guard(cells: Any) -> Any:
    risky = pyarrow.compute.match_substring_regex(cells, f"^{_FORMULA}")
    if not to_flags(risky).any():
        return cells
    guarded = pyarrow.compute.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
    return pyarrow.compute.if_else(pyarrow.compute.match_substring_regex(cells, _HARMLESS), cells, guarded)


class FormulaGuard:
    """`guard`, remembering whether it has changed a cell."""

    used = False

    def __call__(self, cells: Any) -> Any:
        guarded = guard(cells)
        self.used = self.used or not (guarded is cells or guarded.equals(cells))
        return guarded


def unguard(cell: str) -> str:
    return cell[1:] if re.match(f"'{_FORMULA}", cell) else cell


def unguard_table(table: Any) -> Any:
    def unguarded(cells: Any) -> Any:
        if not to_flags(pyarrow.compute.starts_with(cells, "'")).any():
            return cells
        return pyarrow.compute.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")

    return pa.table(list(map(unguarded, table.columns)), table.column_names)
