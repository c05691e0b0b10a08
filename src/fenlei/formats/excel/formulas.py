"""Formulas with no saved result. A program that writes a workbook computes none, and leaves that to Excel."""

from collections.abc import Iterable
from contextlib import suppress

from fenlei.formats.excel.package import DAMAGE, MALFORMED, Package, open_package
from fenlei.formats.excel.sheet_xml import row_runs


def unsaved_formulas(content: bytes, sheet_names: Iterable[str]) -> dict[str, str]:
    """For each of these sheets that has such formulas, the cell of the first."""
    found = {}
    with suppress(*MALFORMED, *DAMAGE):
        if package := open_package(content):
            parts = package.sheets()
            for name in sheet_names:
                if (part := parts.get(name)) and (cell := _first_unsaved(package, part)):
                    found[name] = cell
    return found


def _first_unsaved(package: Package, part: str) -> str | None:
    """Some programs leave the results empty. Others save 0 for them all, and ask Excel to compute them."""
    if not package.may_hold(part, "f"):
        return None
    asks_to_compute = package.parse(package.workbook).find("{*}calcPr[@fullCalcOnLoad]") is not None
    first_zero = None
    for run in row_runs(package, part):
        for formula in run.iter("{*}f"):
            cell = formula.getparent()
            place, result = cell.get("r", "?"), cell.findtext("{*}v")
            if result is None or (not result and cell.get("t") != "str"):
                return str(place)
            if result != "0" or not asks_to_compute:
                return None
            first_zero = first_zero or place
    return first_zero
