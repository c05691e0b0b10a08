import csv
from importlib.resources import files
from pathlib import Path

import pytest
import xlsxwriter

import fenlei


@pytest.fixture(scope="session")
def faults():
    """Model-written and model-labelled files that the first release read wrongly."""
    return Path(__file__).with_name("faults")


@pytest.fixture(scope="session")
def router():
    """Its columns are id, text and label."""
    return fenlei.train(str(files("fenlei.demo") / "complaints.csv"), method="rocchio")


@pytest.fixture(scope="session")
def complaints():
    """30 different texts with their labels."""
    with (files("fenlei.demo") / "complaints.csv").open(encoding="utf-8-sig") as file:
        return [(text, label) for _, text, label in list(csv.reader(file))[1:31]]


@pytest.fixture
def save(tmp_path):
    """`save("a.csv", rows)` or `save("a.txt", text)`; and `save("a.xlsx", Sheet1=rows)`."""

    def write(name, content=None, **sheets):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if sheets:
            with xlsxwriter.Workbook(path) as book:
                for title, rows in sheets.items():
                    sheet = book.add_worksheet(title)
                    for at, row in enumerate(rows):
                        sheet.write_row(at, 0, row)
        elif isinstance(content, str):
            path.write_text(content, "utf-8")
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(content)
        return path

    return write
