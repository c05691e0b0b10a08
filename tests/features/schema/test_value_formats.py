"""Numbers and dates are read as they were in training."""

import numpy as np
import pytest

import fenlei
from fenlei import InputError
from fenlei.core.options import ReadOptions
from fenlei.features.schema.sniffer import read
from fenlei.features.tabular.attributes import Attributes


def trained_on(cells, **options):
    return fenlei.train({"x": cells, "label": [*"ab" * len(cells)][: len(cells)]}, method="bayes", **options)


def values(model, cells, **options):
    (records,) = read({"x": cells}, ReadOptions())
    return Attributes.read(records, model.columns, ReadOptions(**options)).numbers[:, 0].tolist()


def test_thousands_marks_are_remembered(faults, tmp_path):
    fenlei.train(faults / "number-format/amounts.csv").save(tmp_path / "model")
    model = fenlei.load(tmp_path / "model")
    assert model.schema.formats == {"amount": "1.234,5"}
    assert model.predict(faults / "number-format/amounts-new.csv").predicted == ["big", "big"]
    assert model.predict([{"amount": 4.5}]).predicted == ["small"]


@pytest.mark.parametrize(
    ("training", "later", "expected"),
    [
        (["1,200.5", "7"], ["4,500", "3.200"], [4500, 3.2]),
        (["1.200,5", "7"], ["4,500", "3.200"], [4.5, 3200]),
        (["1,5", "7"], ["4,500"], [4.5]),
        (["1,5", "7"], ["4.25"], [4.25]),
        (["1.5", "7"], ["4,25", "4,500"], [4.25, 4.5]),
        (["1.5", "7"], ["4,500"], None),
        (["1,5", "7"], ["4.500"], None),
        (["1.5", "7"], ["4.500", "3,5"], None),
        (["1.200,5", "7"], ["4.500", "3.25"], None),
    ],
)
def test_a_number_is_read_as_in_training_or_asked_about(training, later, expected):
    model = trained_on(training)
    if expected:
        assert values(model, later) == expected
    else:
        with pytest.raises(InputError, match=r"row 1, column x.*--decimal"):
            values(model, later)
        assert values(model, later[:1], decimal=",") in ([4.5], [4500])


def test_a_serial_date_is_no_small_number(faults):
    model = fenlei.train(faults / "number-format/dates.csv")
    with pytest.raises(InputError, match=r"row 1, column date.*'45444' is not a date.*day number"):
        model.predict(faults / "number-format/dates-new.csv")
    with pytest.raises(InputError, match="is not a number"):
        values(trained_on(["1", "2.5"]), ["2024-03-05"])


@pytest.mark.parametrize(
    ("training", "later", "expected"),
    [
        (["03/25/2024", "04/01/2024"], "03/05/2024", 20240305),
        (["25/03/2024", "01/04/2024"], "03/05/2024", 20240503),
        (["3/25/24 1:00 PM", "4/1/24"], "3/5/24 12:00 PM", 20240305.5),
        (["25/03/2024", "01/04/2024"], "2024-03-05", 20240305),
        (["01.03.2024", "01.04.2024"], "5 March 2024", 20240305),
        (["Mar 1, 2024", "1-Apr-24"], "20240305", 20240305),
        (["2024-03-01", "2024-04-01"], "03/25/2024", 20240325),
    ],
)
def test_a_date_is_read_as_in_training(training, later, expected):
    assert values(trained_on(training), [later, ""]) == pytest.approx([expected, np.nan], abs=1e-6, nan_ok=True)


def test_an_open_order_of_day_and_month_is_a_question():
    with pytest.raises(InputError, match=r"'03/05/2024' is the month\? Give --date-order mdy or dmy"):
        trained_on(["03/05/2024", "04/01/2024"])
    model = trained_on(["03/05/2024", "04/01/2024"], date_order="mdy")
    with pytest.raises(InputError, match=r"'25/03/2024' is not a date like 03/25/2024.*--date-order"):
        values(model, ["25/03/2024"])
    assert values(model, ["25/03/2024"], date_order="dmy") == [20240325]


@pytest.mark.parametrize("cell", ["2024-02-30", "2023-02-29", "31 Apr 2024", "2024-03-05 25:00", "2024-03-05 10:75"])
def test_a_day_or_a_time_that_does_not_exist_is_refused(cell):
    model = trained_on(["2024-02-29", "2024-03-05 23:59:60"])
    assert values(model, ["2024-02-29", "2024-03-05 24:00"]) == [20240229, 20240306]
    with pytest.raises(InputError, match="is not a date"):
        values(model, [cell])
