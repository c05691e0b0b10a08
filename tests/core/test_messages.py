import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fenlei.core.errors import InputError, cause_of
from fenlei.core.language import SYSTEM_VARIABLES, current_language, using_language
from fenlei.core.messages import Message, listed
from fenlei.core.notes.note import Note, restored, stored
from fenlei.engine.threads import parallel_imap, parallel_map


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_CN.GBK"}, "zh"),
        ({"LANG": "zh_TW.UTF-8"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_CN:en"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "FENLEI_LANGUAGE": "en"}, "en"),
        ({"LC_ALL": "en_GB", "FENLEI_LANGUAGE": "ZH-cn"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "FENLEI_LANGUAGE": ""}, "zh"),
    ],
)
def test_the_language_follows_the_system_unless_it_is_overridden(monkeypatch, variables, language):
    for name in SYSTEM_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert current_language() == language


def test_an_error_is_in_the_language_of_its_reader_wherever_it_was_raised():
    error = pickle.loads(pickle.dumps(InputError(cause_of(PermissionError(13, "Permission denied")))))
    with using_language("zh"), ThreadPoolExecutor() as other_thread:
        assert (str(error), other_thread.submit(str, error).result()) == ("没有访问权限", "permission denied")


def test_a_list_takes_the_comma_of_the_language():
    names = listed("abc", limit=2)
    with using_language("zh"):
        assert f"{names}" == "a、b、..."
    assert f"{names}" == "a, b, ..."


def test_braces_in_a_value_stay_text():
    assert str(Message("No column {name}.", name="{name.__class__}")) == "No column {name.__class__}."


def test_a_note_is_stored_as_its_code_and_values(monkeypatch):
    monkeypatch.setattr(Note, "by_code", dict(Note.by_code))
    place = Note("test-place", "line {line}")
    skipped = Note("test-skipped", "Skipped {count} row: {places}", "Skipped {count} rows: {places}")
    note = skipped(count=np.int64(2), places=listed([place(line=3), place(line=9)]))
    text = json.dumps(stored(note))
    assert "Skipped" not in text
    assert restored(json.loads(text)) == note
    assert str(note) == "Skipped 2 rows: line 3, line 9"


def test_parallel_jobs_speak_the_language_of_their_caller(monkeypatch):
    monkeypatch.setenv("FENLEI_THREADS", "2")
    with using_language("zh"):
        assert parallel_map(lambda _: current_language(), range(3)) == ["zh"] * 3
        drawn = (current_language() for _ in range(2))
        assert list(parallel_imap(lambda first: first + current_language(), drawn)) == ["zhzh"] * 2
