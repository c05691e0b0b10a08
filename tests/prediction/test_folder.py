import subprocess
import sys

import pytest

import fenlei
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
