import json
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import mean

import pytest

import fenlei
from fenlei import InputError, Project
from fenlei.labelling import claims

RELEASED = sorted((Path(__file__).parent / "released").glob("*.project"))  # one of each format, never to be remade


def standing(project):
    return {row.id: row.labels for row in project.labelled()}


def test_a_pile_becomes_a_model(project, label_truly, news, tmp_path):
    assert project.next(2)[0].suggestion is None
    with pytest.raises(InputError, match="no model yet"):
        project.model()
    label_truly(project, 60)
    project.model().save(tmp_path / "news.fenlei")
    assert fenlei.evaluate(fenlei.load(tmp_path / "news.fenlei"), *news(90, seed=1))["accuracy"] > 0.85
    row = project.next(2)[0]
    assert row.suggestion == row.candidates[0].label
    assert row.marks and all(0 <= start < end <= len(row.text) for start, end in row.marks)


def test_names_alone_give_suggestions_and_those_that_tell_nothing_give_none(project, pile):
    project.add_classes(["sports", "money"])
    assert project.next(2)[0].suggestion is None
    project.describe_class("sports", "足球 比赛")
    project.describe_class("money", "股票 银行")
    assert project.model().predict(["球队教练", "基金利率"]).predicted == ["sports", "money"]


def test_groups_are_found_among_the_unlabelled_rows(tmp_path, news):
    texts, labels = news(90, noise=0)
    with Project.create(tmp_path / "a.project", texts) as project:
        project.import_labels((texts[::3], labels[::3]))
        groups = project.discover(2)
    commonest = [Counter(labels[int(row) - 1] for row in group.ids).most_common(1)[0][0] for group in groups]
    assert sorted(commonest) == ["科技", "财经"]
    assert all(set(group.examples) <= {texts[int(row) - 1] for row in group.ids} for group in groups)


def test_the_model_reads_the_users_own_columns(tmp_path, pile, write_jsonl):
    path = write_jsonl("a.jsonl", 工单=list(pile), 备注=["无"] * len(pile), 去向=list(pile.values()))
    with Project.create(tmp_path / "a.project", path, text="工单", label="去向") as project:
        assert fenlei.evaluate(project.model(), path)["accuracy"] > 0.8


def test_after_a_random_start_half_of_the_rows_are_random_and_the_others_are_harder(project, label_truly, pile):
    label_truly(project, 60)
    assert {row.chosen for row in project.labelled()} == {"random"}
    rows = label_truly(project, 90)
    chosen = {row.id: row.chosen for row in project.labelled()}
    assert Counter(chosen[row.id] for row in rows) == {"random": 45, "uncertain": 45}
    sureness = {"random": [], "uncertain": []}
    for row in rows:
        sureness[chosen[row.id]].append(row.candidates[0].probability)
    assert mean(sureness["uncertain"]) < mean(sureness["random"]) - 0.1


def test_the_same_seed_gives_the_same_rows(tmp_path, pile, label_truly):
    def ids(name, seed):
        with Project.create(tmp_path / name, list(pile), seed=seed) as project:
            return [row.id for row in label_truly(project, 70, batch=60)]

    assert ids("a", 0) == ids("b", 0) != ids("c", 1)


def test_a_single_row_comes_at_once_and_the_model_catches_up(project, label_truly):
    label_truly(project, 12, batch=12)
    assert project.next()[0].suggestion is None
    deadline = time.monotonic() + 120
    while project.status(wait=False).trained_on != 12 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert project.pending()[0].suggestion is not None


def test_people_never_get_the_same_row(tmp_path):
    Project.create(tmp_path / "a.project", [f"第{number}条" for number in range(90)]).close()

    def take_all(project):
        ids = []
        while rows := project.next(3):
            ids += [row.id for row in rows]
        return ids

    projects = [Project.open(tmp_path / "a.project") for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        taken = [row for ids in pool.map(take_all, projects) for row in ids]
    assert sorted(taken, key=int) == [str(number) for number in range(1, 91)]


def test_rows_come_back_from_someone_who_has_left(tmp_path, monkeypatch):
    first = Project.create(tmp_path / "a.project", ["甲", "乙"])
    second, third = first.as_person("second"), Project.open(first.path)
    assert len(third.next(2)) == 2
    assert second.next(2) == []
    third.close()
    assert len(second.next(2)) == 2
    later = time.time() + claims.CLAIM_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(first.next(2)) == 2
    assert second.pending() == []


def test_undo_takes_back_only_ones_own_steps_in_order(project):
    one, two, three = project.next(3)
    project.label(one.id, "甲")
    project.label(one.id, "甲")  # sent twice, as after a lost answer
    project.label(one.id, "乙")
    project.skip(two.id)
    project.as_person("other").label(three.id, "丙")
    assert project.undo().id == two.id
    assert [row.id for row in project.pending()] == [two.id]
    assert project.undo().id == one.id
    assert standing(project) == {one.id: ["甲"], three.id: ["丙"]}
    project.undo()
    assert [row.id for row in project.pending()] == [one.id, two.id]
    assert project.undo() is None
    assert standing(project) == {three.id: ["丙"]}


def test_a_skipped_row_stays_away_until_it_is_cleared(tmp_path):
    with Project.create(tmp_path / "a.project", ["甲", "乙"]) as project:
        project.skip(1)
        assert [row.id for row in project.next(5)] == ["2"]
        assert [row.text for row in project.labelled(skipped=True)] == ["甲"]
        project.clear(1)
        assert [row.id for row in project.next(5)] == ["1"]


def test_several_labels_make_a_multilabel_model(project, pile):
    for row in project.next(90):
        project.label(row.id, [pile[row.text], *(["记者"] if "记者" in row.text else [])])
    assert sorted(project.model().predict(["记者表示足球比赛球队进球"])[0].predicted) == ["体育", "记者"]
    assert project.status().estimates.rows == 90


def test_a_label_survives_a_killed_process_in_the_one_file(tmp_path):
    code = "import fenlei, os; p = fenlei.Project.create('a.project', ['甲', '乙']); p.label('2', 'x'); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    assert [path.name for path in tmp_path.iterdir()] == ["a.project"]
    (row,) = Project.open(tmp_path / "a.project").labelled()
    assert (row.id, row.labels, row.chosen) == ("2", ["x"], "searched")


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_project_opens_whole(path, tmp_path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    with Project.open(shutil.copy(path, tmp_path), person="first") as project:
        assert [vars(row) for row in project.labelled()] == expected["labelled"]
        assert project.classes == expected["classes"]
        status = project.status()
        assert [status.rows, status.skipped, status.sample, status.precision] == expected["status"]
        assert len(status.curve) > 1
        project.export(tmp_path / "out.csv")
        assert fenlei.train(tmp_path / "out.csv").training.rows == len(expected["labelled"])
        assert project.undo().id == expected["last"]


def test_other_files_are_refused_and_left_as_they_are(project, tmp_path):
    (tmp_path / "table.csv").write_text("text\n" + "甲\n" * 100, "utf-8")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE t (a)")
    with closing(sqlite3.connect(shutil.copy(project.path, tmp_path / "newer"))) as newer:
        newer.execute("PRAGMA user_version = 99")
    (tmp_path / "cut").write_bytes(project.path.read_bytes()[:9000])
    refusals = {"table.csv": "not a fenlei project", "other.db": "not a fenlei project", "newer": "newer", "cut": "cut"}
    for name, message in refusals.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=message):
            Project.open(tmp_path / name).status()
        with pytest.raises(InputError, match="already exists"):
            Project.create(tmp_path / name, ["甲"])
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(InputError, match="no such project"):
        Project.open(tmp_path / "absent")
    assert not (tmp_path / "absent").exists()


def test_slips_are_told(project):
    for call, message in [
        (lambda: project.label("nowhere", "甲"), "no row with the id"),
        (lambda: project.label("1", " "), "needs a name"),
        (lambda: project.label("1", None), "needs a name"),
        (lambda: project.label("1", "\ud800"), "surrogate"),
        (lambda: project.next(-1), "whole number"),
        (lambda: project.configure(precision=95), "between 0 and 1"),
        (lambda: project.add(project.path), "the project itself"),
        (lambda: project.evaluate(), "Label more"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert (project.labelled(), project.classes) == ([], {})


def test_search_finds_unlabelled_rows_in_any_script_and_takes_signs_as_they_are(tmp_path):
    texts = ["網絡很差", "网络 ＷｉＦｉ 断了", "wifi 100%", "a*b [c]", "网络好"]
    with Project.create(tmp_path / "a.project", texts) as project:
        project.label("5", "甲")
        wanted = {"网络": "12", "WIFI 網絡": "2", "%": "3", "*": "4", "[c]": "4", "?": ""}
        assert {query: "".join(sorted(row.id for row in project.search(query))) for query in wanted} == wanted


def test_the_likeliest_rows_of_a_class_are_found(project, label_truly, pile):
    labelled = {row.id for row in label_truly(project, 60)}
    rows = project.likely("财经", 10)
    assert [pile[row.text] for row in rows] == ["财经"] * 10
    assert labelled.isdisjoint(row.id for row in rows)


def test_a_project_with_no_rows_has_no_problem_and_says_why_it_has_no_model(tmp_path):
    with fenlei.Project.create(tmp_path / "empty.project", classes=["a", "b"]) as project:
        assert project.status().problem is None
        assert project.next(3) == project.likely("a") == []
        for call in project.model, project.evaluate, project.discover:
            with pytest.raises(fenlei.InputError, match="no rows yet"):
                call()
