import subprocess
import sys

import pytest

import fenlei
from fenlei.core.language import using_language
from fenlei.prediction.folder import OutputFolder

HOLD_LOCK = """
import pathlib, sys
from fenlei.prediction.folder import OutputFolder
with OutputFolder(pathlib.Path(sys.argv[1]), parts=1).locked():
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def predict(news, write_jsonl, tmp_path):
    texts, labels = news(60)
    model, data = fenlei.train(texts, labels), write_jsonl("new.jsonl", text=texts)
    return lambda: fenlei.predict(model, data, tmp_path / "out")


def test_a_second_run_is_refused_until_the_first_is_killed(predict, tmp_path):
    command = [sys.executable, "-c", HOLD_LOCK, tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline()
        with pytest.raises(fenlei.InputError, match="Another run is writing"):
            predict()
        assert [path.name for path in (tmp_path / "out").iterdir()] == [".fenlei"]
        first.kill()
    assert predict().rows == 60


def test_the_folder_stays_locked_to_the_end_of_a_run_in_this_process_too(predict, tmp_path, monkeypatch):
    finish = OutputFolder.finish

    def start_another(folder):
        with pytest.raises(fenlei.InputError, match="Another run is writing"):
            predict()
        finish(folder)

    monkeypatch.setattr(OutputFolder, "finish", start_another)
    predict()
    assert (tmp_path / "out" / "_SUCCESS").exists()


def test_a_run_that_is_resumed_in_another_language_gives_its_remarks_in_that(write_jsonl, tmp_path, monkeypatch):
    model = fenlei.train([{"city": city} for city in "甲乙" * 5], list("ab" * 5), category="city")
    data = write_jsonl("new.jsonl", city=["甲", "丙"])
    with using_language("zh"):
        afresh = fenlei.predict(model, data, tmp_path / "afresh")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("fenlei.formats.write", lambda *_: 1 / 0)
        fenlei.predict(model, data, tmp_path / "resumed")
    with using_language("zh"):
        resumed = fenlei.predict(model, data, tmp_path / "resumed")
        assert "之前的运行" in str(resumed.notes[0])
        assert len(afresh.problems) == 1 and list(map(str, resumed.problems)) == list(map(str, afresh.problems))
    written = [(tmp_path / name / "part-00000.jsonl").read_text("utf-8") for name in ("afresh", "resumed")]
    assert written[0] == written[1] and '"problem"' in written[0]


def test_a_writers_note_reaches_the_summary_as_it_does_for_one_file(news, write_jsonl, tmp_path):
    model, data = fenlei.train(*news(60)), write_jsonl("new.jsonl", text=["=足球比赛", "股票上涨"])
    (note,) = fenlei.predict(model, data, tmp_path / "one.csv").notes
    assert fenlei.predict(model, data, f"{tmp_path}/parts.csv/").notes == [note]
    assert "apostrophe" in str(note)
