"""What a sheet of Excel can hold."""

from xlsxwriter.utility import xl_rowcol_to_cell

from fenlei.core.errors import InputError
from fenlei.core.messages import Message

MAX_ROWS = 1 << 20
MAX_COLUMNS = 1 << 14
MAX_CHARACTERS = 32_767  # in one cell


def cell_too_long(row: int, column: int, text: str) -> InputError:
    cell = xl_rowcol_to_cell(row, column)
    return InputError(
        Message(
            "Cell {cell} of the output would hold {count:,} characters, and Excel allows {limit:,}. "
            "Write .csv or .parquet instead.",
            cell=cell,
            count=len(text),
            limit=MAX_CHARACTERS,
        )
    )
