import json
import shlex

import pytest

import fenlei
from fenlei.demo.samples import SAMPLES

FILES = [
    "answer-key.csv",
    "book-classes.csv",
    "books-test.csv",
    "books.csv",
    "buys-computer.csv",
    "classes.csv",
    "complaints-test.csv",
    "complaints.csv",
    "complaints.fenlei",
    "customers-test.csv",
    "customers.csv",
    "new-books.csv",
    "new-customers.csv",
    "new.csv",
    "next-month-test.csv",
    "next-month.csv",
    "pages.csv",
    "pile.csv",
    "scores.csv",
]


def test_the_demo_does_the_main_job(cli, tmp_path):
    result, folder = json.loads(cli("demo", "--json").stdout), tmp_path / "fenlei-demo"
    assert result["files"] == sorted(path.name for path in folder.iterdir()) == FILES
    assert (result["training"]["rows"], result["evaluation"]["rows"], result["kept"]) == (150, 40, [])
    assert result["evaluation"]["accuracy"] > 0.8
    saved = fenlei.load(folder / "complaints.fenlei")
    assert fenlei.evaluate(saved, folder / "complaints-test.csv")["accuracy"] == result["evaluation"]["accuracy"]
    assert saved.predict(folder / "new.csv").predicted == [row["predicted"] for row in result["predictions"]]


def test_the_commands_that_it_suggests_work(cli):
    said = cli("demo", ".").stdout
    assert "model-written and model-labelled" in said
    assert "age = middle_aged: yes (4.0)" in said
    *suggested, labelling = said.partition("Try next:\n")[2].splitlines()
    assert "fenlei label pile.csv" in labelling
    assert suggested[0] == "  cd ."
    assert len(suggested) > 3
    for line in suggested[1:]:
        cli(*shlex.split(line)[1:])


def test_nothing_of_the_users_is_overwritten(cli, tmp_path):
    folder = tmp_path / "我的 文件" / "demo"
    first = json.loads(cli("demo", folder, "--json").stdout)
    assert json.loads(cli("demo", folder, "--json").stdout) == first
    mine = ["complaints.csv", "complaints.fenlei", "notes.txt"]
    for name in mine:
        (folder / name).write_text("mine")
    (folder / "new.csv").unlink()
    (folder / "pages.csv").unlink()
    (folder / "pages.csv").symlink_to(tmp_path / "elsewhere")

    again = json.loads(cli("demo", folder, "--json").stdout)
    assert again["evaluation"] == first["evaluation"]
    assert sorted(again["kept"]) == ["complaints.csv", "complaints.fenlei", "pages.csv"]
    assert [(folder / name).read_text() for name in mine] == ["mine"] * 3
    assert (folder / "new.csv").read_bytes() == (SAMPLES / "new.csv").read_bytes()
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("folder", ["taken", "taken/below"])
def test_a_file_in_the_folders_place_is_refused(cli, tmp_path, folder):
    (tmp_path / "taken").write_text("mine")
    assert f"Cannot use {folder} as a folder" in cli("demo", folder, status=2).stderr
    assert (tmp_path / "taken").read_text() == "mine"
