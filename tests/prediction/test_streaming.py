"""Input of any size in one process: pipes, flat memory and the memory budget."""

import gc
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading

import pytest
from news import make_news

import fenlei
from fenlei.corpus import sharding
from fenlei.engine.local import Budget

TEXTS, LABELS = make_news(600)
PEAK = """
import sys
from fenlei.cli import main
try:
    main()
finally:
    print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")), file=sys.stderr)
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "news.fenlei"
    fenlei.train(TEXTS, LABELS).save(path)
    return path


def test_each_line_of_a_pipe_is_answered_before_the_next_is_sent(model):
    command, lines = [sys.executable, "-m", "fenlei", "predict", model], queue.SimpleQueue()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()
        try:
            for number, (text, label) in enumerate([("足球比赛", "体育"), ("银行利率", "财经"), ("芯片", "科技")], 1):
                print(text, file=process.stdin, flush=True)
                assert lines.get(timeout=30).split("\t")[:2] == [str(number), label]
        finally:
            process.stdin.close()
        assert process.wait(30) == 0


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """A file of about 50 MB, to be named once or several times."""
    path = tmp_path_factory.mktemp("large") / "news.jsonl"
    rows = ({"text": text * 30, "label": label} for text, label in zip(TEXTS, LABELS, strict=True))
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows) * 50, "utf-8")
    yield path
    path.unlink()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("job", [("predict", "-o", "out.jsonl"), ("predict", "-o", "parts-{}/"), ("evaluate",)])
def test_memory_does_not_grow_with_the_input(model, copies, tmp_path, job):
    def peak(times):
        arguments = job[0], model, *[copies] * times, *(argument.format(times) for argument in job[1:])
        done = subprocess.run(
            [sys.executable, "-c", PEAK, *arguments],
            capture_output=True,
            check=True,
            cwd=tmp_path,
            env=os.environ | {"FENLEI_THREADS": "2"},
        )
        return 1024 * int(done.stderr.split()[-1])

    assert peak(8) - peak(2) < 2 * copies.stat().st_size


@pytest.mark.parametrize("method", ["svm", "knn", "cart"])
def test_a_tiny_budget_gives_the_same_model_and_leaves_no_files(monkeypatch, tmp_path, write_jsonl, method):
    data, spilled, spill = write_jsonl("a.jsonl", text=TEXTS, label=LABELS), [], Budget.spill
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(sharding, "SHARD_ENTRIES", 5_000)
    monkeypatch.setattr(
        Budget, "spill", lambda *arguments: (spill(*arguments), spilled.append(any(scratch.iterdir())))[0]
    )
    fenlei.train(data, method=method).save(tmp_path / "roomy.fenlei")
    assert not spilled
    fenlei.train(data, method=method, memory=1e-6).save(tmp_path / "tight.fenlei")
    assert len(spilled) > 3
    assert all(spilled)
    assert (tmp_path / "tight.fenlei").read_bytes() == (tmp_path / "roomy.fenlei").read_bytes()
    gc.collect()
    assert not list(scratch.iterdir())


def test_a_command_that_spills_cleans_up_even_if_the_disk_is_full(cli, tmp_path, write_jsonl):
    from clusters import limit_files

    data = write_jsonl("a.jsonl", text=TEXTS, label=LABELS)
    (scratch := tmp_path / "scratch").mkdir()
    arguments, env = ("train", data, "-o", "m.fenlei", "--memory", 1e-6), os.environ | {"TMPDIR": str(scratch)}
    done = cli(*arguments, env=env | {"PYTHONDONTWRITEBYTECODE": "1"}, status=2, preexec_fn=lambda: limit_files(2000))
    assert f"fenlei: Cannot move shards to {scratch}" in done.stderr
    assert sorted(tmp_path.rglob("*")) == [data, scratch]
    cli(*arguments, env=env)
    assert sorted(tmp_path.rglob("*")) == [data, tmp_path / "m.fenlei", scratch]
