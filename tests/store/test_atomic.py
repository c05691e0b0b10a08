"""The rules of Windows and macOS, imitated."""

from pathlib import Path

import pytest

from fenlei import InputError
from fenlei.core.messages import Message
from fenlei.store import atomic


@pytest.fixture
def held_open(monkeypatch):
    """`held_open(n)` has the next n renames refused."""

    def hold(times):
        rename, refusals = Path.replace, iter(range(times))

        def replace(path, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return rename(path, target)

        monkeypatch.setattr(Path, "replace", replace)
        monkeypatch.setattr(atomic.time, "sleep", lambda seconds: None)

    return hold


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path, held_open):
    held_open(2)
    with atomic.replacing(tmp_path / "a.csv") as temporary:
        temporary.write_bytes(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_file_that_stays_open_is_kept_and_the_user_told_to_close_it(tmp_path, held_open):
    (tmp_path / "a.xlsx").write_bytes(b"old")
    held_open(100)
    with pytest.raises(InputError, match="close it"), atomic.replacing(tmp_path / "a.xlsx") as temporary:
        temporary.write_bytes(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_temporary_file_that_cannot_be_deleted_hides_no_error(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "The file is being used by another process")

    monkeypatch.setattr(Path, "unlink", refuse)
    with pytest.raises(InputError, match="row 3"), atomic.replacing(tmp_path / "a.csv"):
        raise InputError(Message("row 3 is broken"))


def test_an_input_folder_is_known_under_another_case(tmp_path, monkeypatch):
    (tmp_path / "Data").mkdir()
    (tmp_path / "Data" / "a.csv").touch()
    if not (tmp_path / "data").exists():
        (tmp_path / "data").symlink_to("Data")
        monkeypatch.setattr(Path, "resolve", Path.absolute)  # macOS keeps the case that was typed
    with pytest.raises(InputError, match="in the input folder"):
        atomic.check_output(tmp_path / "data" / "a.csv", [tmp_path / "Data"])
