"""What a sheet of Excel can hold."""

from xlsxwriter.utility import xl_rowcol_to_cell

from fenlei.core.errors import InputError

MAX_ROWS = 1 << 20
MAX_COLUMNS = 1 << 14
MAX_CHARACTERS = 32_767  # in one cell


def cell_too_long(row: int, column: int, text: str) -> InputError:
    return InputError(
        f"Cell {xl_rowcol_to_cell(row, column)} of the output would hold {len(text):,} characters, "
        f"and Excel allows {MAX_CHARACTERS:,}. Write .csv or .parquet instead."
    )
