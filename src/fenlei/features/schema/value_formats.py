"""How a column writes its numbers or dates: learned once, and then applied."""

from functools import partial

from fenlei.core.arrays import Floats
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.features.schema.kinds import holds_dates
from fenlei.features.schema.matching import column
from fenlei.features.tabular.dates import DATE_FORMATS, date_order, read_dates
from fenlei.features.tabular.numbers import NUMBER_FORMATS, number_format, read_numbers


def infer_format(records: Records, name: str, read_options: ReadOptions) -> str:
    """An example of the format, such as 1.234,5 or 03/25/2024."""
    cells, place = column(records, name), partial(records.place, column=name)
    if holds_dates(cells):
        order = read_options.date_order or date_order(cells, place)
        return next(example for example, own in DATE_FORMATS.items() if own == order)
    found = number_format(cells, place, read_options.decimal)
    return next(example for example, own in NUMBER_FORMATS.items() if own == found)


def read_values(records: Records, name: str, *, example: str | None, read_options: ReadOptions) -> Floats:
    """A column in the format of the `example`, unless an option names another. The first release stored no formats."""
    cells, place = column(records, name), partial(records.place, column=name)
    if example in DATE_FORMATS or (example is None and holds_dates(cells)):
        return read_dates(cells, place, read_options.date_order or DATE_FORMATS.get(example or ""))
    return read_numbers(cells, place, read_options.decimal, trained=NUMBER_FORMATS.get(example or ""))
