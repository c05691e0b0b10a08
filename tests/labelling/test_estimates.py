from collections import Counter

import numpy as np
import pytest

import fenlei
from fenlei import report
from fenlei.labelling.classes import Classes
from fenlei.labelling.curve import Checkpoint, Forecast, RandomSample


def test_rows_that_were_looked_for_are_trained_on_but_not_judged(project, pile):
    drawn = project.next(60)
    for row in [*drawn, *project.search("记者", 150)[-30:]]:
        project.label(row.id, pile[row.text])
    supports = {label: scores["support"] for label, scores in project.evaluate()["classes"].items()}
    assert supports == Counter(pile[row.text] for row in drawn)
    assert project.model().training.rows == 90


def test_the_sample_is_the_start_of_one_shuffle_however_its_rows_were_labelled(tmp_path, pile, label_truly, project):
    label_truly(project, 150)
    status = project.status()
    with fenlei.Project.create(tmp_path / "twin.project", list(pile)) as twin:
        shuffled = [row.id for row in twin.next(len(pile))]
    chosen = {row.id: row.chosen for row in project.labelled()}
    start = shuffled[: status.sample]
    assert {chosen[row] for row in start} == {"random", "uncertain"}
    assert shuffled[status.sample] not in chosen


def test_the_status_and_the_report_agree_and_the_interval_holds_new_rows(project, label_truly, news, tmp_path):
    project.configure(precision=0.8)
    label_truly(project, 180)
    status, result = project.status(), project.evaluate()
    accuracy, coverage = status.estimates.accuracy, status.estimates.coverage
    assert (result["rows"], result["accuracy"]) == (status.sample, accuracy.value)
    assert result["coverage"] - 0.04 < coverage.value <= result["coverage"]  # less the unfamiliar rows
    low, high = accuracy.interval
    assert low < fenlei.evaluate(project.model(), *news(900, seed=9, noise=0.45))["accuracy"] < high
    assert [point.labels for point in status.curve][-3:] == [120, 150, 180]
    assert status.curve[-1].accuracy.value == accuracy.value
    report.write(result, tmp_path / "report.html", "en")
    assert "random sample" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("earlier", "pays"), [(0.8, True), (0.9, False)])
def test_the_outlook_compares_with_the_model_of_half_the_labels(earlier, pays):
    rows = np.arange(1000)

    def checkpoint(labels, accuracy):
        """Of a calibrated model with this accuracy, where every row is of class 1."""
        right, wrong = (Forecast([one], [(one, accuracy), (3 - one, 1 - accuracy)]) for one in (1, 2))
        return Checkpoint(labels, True, {row: right if row < 1000 * accuracy else wrong for row in rows})

    sample = RandomSample(dict.fromkeys(rows, ("a",)), Classes({}, {1: "a", 2: "b"}, {}))
    outlook = sample.outlook(
        [checkpoint(100, 0.5), checkpoint(200, earlier), checkpoint(350, 0.9)], checkpoint(400, 0.9)
    )
    assert outlook.pays is pays
    assert outlook.gain.value == pytest.approx(0.9 - earlier, abs=0.025)
