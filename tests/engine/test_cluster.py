"""Against a real scheduler and two worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
from functools import partial

import distributed
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from click.testing import CliRunner
from clusters import killing, limit_files
from news import make_news

import fenlei
from fenlei import InputError
from fenlei.cli import fenlei as command
from fenlei.corpus import sharding
from fenlei.engine import connecting
from fenlei.engine.connecting import local_cluster
from fenlei.formats import sources
from fenlei.formats.documents import folder

TEXTS, LABELS = make_news(1200, noise=0.5)


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as run_options, distributed.Client(run_options, set_as_default=False) as connected:
        yield connected


@pytest.fixture(autouse=True)
def small_parts(monkeypatch, tmp_path):
    monkeypatch.setattr(sharding, "SHARD_ENTRIES", 12_000)
    monkeypatch.setattr(sources, "PART_BYTES", 25_000)
    monkeypatch.setattr(folder, "PART_BYTES", 1_000)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data(write_jsonl):
    return write_jsonl("news.jsonl", text=TEXTS, label=LABELS)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "news.fenlei"
    fenlei.train(TEXTS, LABELS, precision=0.9).save(path)
    return path


@pytest.fixture
def on_cluster(client):
    return "--cluster", client.scheduler.address


def run(*arguments):
    """In this process, where the parts are small."""
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def assert_alike(ours, theirs):
    assert ours.predicted == theirs.predicted
    assert [answer.id for answer in ours] == [answer.id for answer in theirs]
    np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-5)


@pytest.mark.parametrize("method", ["rocchio", "bayes", "knn", "cart", "svmtree"])
def test_a_method_predicts_as_in_one_process(client, data, method):
    new = make_news(300, seed=1, noise=0.5)[0]
    train = partial(fenlei.train, data, method=method, select="chi2:200")
    assert_alike(train(cluster=client).predict(new), train().predict(new))


def test_the_svm_on_a_table_predicts_as_in_one_process(client, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_ENTRIES", 1000)
    random = np.random.default_rng(0)
    numbers = random.normal(size=(900, 4))
    table, labels = dict(zip("abcd", numbers.T, strict=True)), (numbers + random.normal(size=(900, 4))).argmax(axis=1)
    here, there = (fenlei.train(table, labels, method="svm", **where) for where in ({}, {"cluster": client}))
    np.testing.assert_array_equal(here.predict(table).probabilities, there.predict(table).probabilities)


def test_the_svm_is_as_accurate(client, data):
    new = make_news(6000, seed=1, noise=0.5)
    train = partial(fenlei.train, data, method="svm:C=0.25", weighting="supervised")
    ours, theirs = train(cluster=client), train()
    assert ours.summary["rows"] == theirs.summary["rows"]
    assert fenlei.evaluate(ours, *new)["accuracy"] == pytest.approx(fenlei.evaluate(theirs, *new)["accuracy"], abs=3e-3)


@pytest.mark.parametrize("kind", ["several labels", "class tree", "table", "folder", "memory"])
def test_every_kind_of_data_trains(client, write_jsonl, tmp_path, kind):
    texts, labels, options = TEXTS[:600], LABELS[:600], {"method": "bayes"}
    if kind == "several labels":
        data = write_jsonl(
            "a.jsonl", text=texts, labels=[[y, *["球"] * ("球" in x)] for x, y in zip(texts, labels, strict=True)]
        )
    elif kind == "class tree":
        data = write_jsonl("a.jsonl", text=texts, label=[f"{label == '体育'}/{label}" for label in labels])
        options["taxonomy"] = "path"
    elif kind == "table":
        sizes = [len(text) + 3 * (label == "体育") for text, label in zip(texts, labels, strict=True)]
        data, options = write_jsonl("a.jsonl", size=sizes, first=[text[0] for text in texts], label=labels), {}
    elif kind == "folder":
        data = documents(tmp_path / "news")
    else:
        data = texts, labels
    ours, theirs = fenlei.train(data, cluster=client, **options), fenlei.train(data, **options)
    assert_alike(ours.predict(data, cluster=client), theirs.predict(data))


def documents(root):
    for number, (text, label) in enumerate(zip(TEXTS[:60], LABELS, strict=False)):
        (root / label).mkdir(parents=True, exist_ok=True)
        (root / label / f"{number}.txt").write_text(text, "utf-8")
    return root


def test_evaluate_compare_and_predict_take_an_address(client, data, model):
    loaded, address = fenlei.load(model), client.scheduler.address
    assert_alike(loaded.predict(data, cluster=address), loaded.predict(data))
    ours, theirs = fenlei.evaluate(loaded, data, cluster=address), fenlei.evaluate(loaded, data)
    assert (ours["rows"], ours["classes"]) == (theirs["rows"], theirs["classes"])
    compare = "compare", data, "--method", "bayes", "--method", "rocchio", "--folds", 2, "--json"
    ours, theirs = (json.loads(run(*compare, *where).stdout)["methods"] for where in (("--cluster", address), ()))
    assert [entry["accuracy"] for entry in ours] == [entry["accuracy"] for entry in theirs]


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "out.jsonl"),
        ("-o", "out.json", "--explain", "--top", 2),
        ("-o", "out.csv", "--top", 2),
        ("-o", "out.tsv.gz"),
        ("-o", "out.csv", "--review-only"),
        ("-o", "out.jsonl", "--review-only"),
    ],
)
def test_a_joined_file_is_the_same_file(on_cluster, data, model, tmp_path, options):
    (tmp_path / "more.csv").write_text("text,note\n足球比赛,a\n,\n。。。,b\n", "utf-8")
    arguments, output = (
        ("predict", model, data, "more.csv", documents(tmp_path / "news"), *options),
        tmp_path / options[1],
    )
    said, expected = run(*arguments).stderr, output.read_bytes()
    output.unlink()
    assert run(*arguments, *on_cluster).stderr.splitlines()[-1] == said.splitlines()[-1]
    assert output.read_bytes() == expected
    assert not list(tmp_path.glob(".*"))


def test_typed_formats_are_joined_too(on_cluster, model):
    import openpyxl

    pyarrow.parquet.write_table(pa.table({"text": TEXTS, "n": range(len(TEXTS))}), "a.parquet", row_group_size=200)
    book = openpyxl.Workbook()
    for row in [["title"], [], ["id", "text"], *enumerate(TEXTS[:20])]:
        book.active.append(row)
    book.save("a.xlsx")
    readers = {
        "parquet": pyarrow.parquet.read_table,
        "xlsx": lambda path: list(openpyxl.load_workbook(path).active.values),
    }
    for kind, read in readers.items():
        run("predict", model, f"a.{kind}", "-o", f"one.{kind}")
        run("predict", model, f"a.{kind}", "-o", f"many.{kind}", *on_cluster)
        assert read(f"many.{kind}") == read(f"one.{kind}")


@pytest.mark.parametrize("options", [(), ("--json",), ("--review-only",)])
def test_standard_output_is_the_same(on_cluster, data, model, options):
    expected = run("predict", model, data, *options).stdout
    assert len(expected) > 1000
    assert run("predict", model, data, *options, *on_cluster).stdout == expected


def parts_in(path):
    return sorted(path.glob("part-*"))


def joined(path):
    return b"".join(part.read_bytes() for part in parts_in(path))


def alone(model, *data):
    return run("predict", model, *data, "--json").stdout_bytes[2:-3].replace(b",\n", b"\n") + b"\n"


@pytest.mark.parametrize("apart", [False, True])
def test_a_folder_gets_parts_and_a_second_run_only_the_missing(on_cluster, data, model, tmp_path, apart):
    arguments, out = ("predict", model, data, "-o", "out", *on_cluster * apart), tmp_path / "out"
    first = run(*arguments, "--json").stdout
    assert len(parts_in(out)) == -(-data.stat().st_size // sources.PART_BYTES) > 3
    assert joined(out) == alone(model, data)
    before = {part: part.stat().st_mtime_ns for part in parts_in(out)}
    (lost := parts_in(out)[2]).unlink()
    assert run(*arguments, "--json").stdout == first
    assert [part for part in parts_in(out) if part.stat().st_mtime_ns != before[part]] == [lost]
    assert joined(out) == alone(model, data)
    assert (out / "_SUCCESS").exists()


def test_a_folders_extension_picks_the_format(data, model, tmp_path):
    run("predict", model, data, "-o", "out.parquet/")
    run("predict", model, data, "-o", "one.parquet")
    assert pyarrow.parquet.read_table("out.parquet") == pyarrow.parquet.read_table("one.parquet")


def test_a_folder_never_mixes_jobs(data, model, write_jsonl, tmp_path):
    run("predict", model, data, "-o", "out")
    before = joined(tmp_path / "out")
    fenlei.train(TEXTS[:99], LABELS[:99]).save("other.fenlei")
    for job in ("other.fenlei", data), (model, data, "--top", 1), (model, write_jsonl("b.jsonl", text=TEXTS)):
        with pytest.raises(InputError, match="holds parts from another model, other options or other inputs"):
            run("predict", *job, "-o", "out")
    assert joined(tmp_path / "out") == before

    status = data.stat()  # other rows under the same size and date
    data.write_bytes(b"".join(reversed(data.read_bytes().splitlines(keepends=True))))
    os.utime(data, ns=(status.st_atime_ns, status.st_mtime_ns))
    run("predict", model, data, "-o", "out")
    assert joined(tmp_path / "out") == alone(model, data) != before
    write_jsonl(data.name, text=TEXTS[:5])
    run("predict", model, data, "-o", "out")
    assert joined(tmp_path / "out") == alone(model, data)


@pytest.mark.parametrize("output", ["out", "out.jsonl"])
@pytest.mark.parametrize("top", [3, 1])
def test_a_run_after_a_failure_keeps_only_its_own_parts(on_cluster, data, model, tmp_path, output, top):
    (bad := tmp_path / "bad.jsonl").write_text('{"text": "足球"}\n{"text\n', "utf-8")
    with pytest.raises(InputError, match=r"bad\.jsonl, row 2"):
        run("predict", model, data, bad, "-o", output, "--top", 3, *on_cluster)
    assert not any(path.exists() for path in (tmp_path / "out.jsonl", tmp_path / "out" / "_SUCCESS"))
    bad.write_text('{"text": "足球"}\n', "utf-8")
    if output == "out":
        assert joined(tmp_path / "out") == alone(model, data)
        for part in parts_in(tmp_path / "out") * (top == 1):
            part.unlink()
    said = run("predict", model, data, bad, "-o", output, "--top", top, *on_cluster).stderr
    assert ("An earlier run classified 5 of 6 parts" in said) == (top == 3)
    written = joined(tmp_path / "out") if output == "out" else (tmp_path / output).read_bytes()
    assert written == alone(model, data, bad, "--top", top)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-o", "out"), "not standard input"),
        (("--cluster", "local"), "not standard input"),
        (("news.jsonl", "-o", "out", "--review-only"), "into one file"),
        ((".", "-o", "out"), "is in the input"),
    ],
)
def test_what_cannot_be_done_in_parts_is_refused(data, model, arguments, message):
    with pytest.raises(InputError, match=message):
        run("predict", model, *arguments)


def test_a_worker_killed_in_training_changes_nothing(client, data, tmp_path):
    train = partial(fenlei.train, data, method="svm:C=1", weighting="supervised", cluster=client)
    expected = train()
    with killing(client, tmp_path / "killed", after=60):
        survivor = train()
    assert survivor.summary["rows"] == len(TEXTS)
    assert_alike(survivor.predict(TEXTS), expected.predict(TEXTS))


def test_a_worker_killed_in_prediction_loses_no_row(client, on_cluster, data, model, tmp_path):
    with killing(client, tmp_path / "killed", after=12):
        run("predict", model, data, data, "-o", "out", *on_cluster)
    assert joined(tmp_path / "out") == alone(model, data, data)


def test_an_unreachable_scheduler(cli, data, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = cli("train", data, "-o", "m.fenlei", "--cluster", address, status=2)
    assert done.stderr.startswith(f"fenlei: Cannot reach a Dask scheduler at {address}")
    assert len(done.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [data]


def test_another_version(client, on_cluster, data, tmp_path):
    def become(version):
        __import__("fenlei").__version__ = version

    client.run(become, "0.0.1", workers=[worker := min(client.nthreads())])
    try:
        with pytest.raises(InputError, match=f"{worker} has fenlei 0.0.1, and this is fenlei {fenlei.__version__}"):
            run("train", data, "-o", "m.fenlei", *on_cluster)
    finally:
        client.run(become, fenlei.__version__)
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that only one process can see")
def test_a_path_that_workers_cannot_see(on_cluster, data, model, tmp_path):
    data = data.rename(tmp_path / "private.jsonl")
    private = f"/proc/self/cwd/{data.name}"
    for arguments in ("train", private, "-o", "m.fenlei"), ("predict", model, private, "-o", "out.csv"):
        with pytest.raises(InputError, match=f"cannot see {private}. Put the files on storage"):
            run(*arguments, *on_cluster)
    assert list(tmp_path.iterdir()) == [data]


def test_a_full_disk(client, on_cluster, cli, data, model, tmp_path):
    arguments = "train", data, "-o", "m.fenlei", "--method", "bayes", *on_cluster
    done = cli(*arguments, status=2, preexec_fn=partial(limit_files, 2000))
    assert done.stderr.splitlines()[-1].startswith("fenlei: Cannot write m.fenlei: File too large.")
    assert list(tmp_path.iterdir()) == [data]

    client.run(limit_files, 20_000)
    try:
        with pytest.raises(InputError, match=r"Cannot write .*part-00000\.jsonl: File too large"):
            run("predict", model, data, "-o", "out", *on_cluster)
    finally:
        client.run(limit_files)
    assert not (tmp_path / "out" / "part-00000.jsonl").exists()
    run("predict", model, data, "-o", "out", *on_cluster)
    assert joined(tmp_path / "out") == alone(model, data)


UNGUARDED = """
import json, psutil
from fenlei.engine.connecting import connect
print("started")
with connect("local") as engine:
    assert list(engine.load(abs, [-1, -2]).each(str)) == ["1", "2"]
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    links = [link for process in family for link in process.net_connections("inet")]
    print(json.dumps([(link.status, end.ip) for link in links for end in (link.laddr, link.raddr) if end]))
    engine.client.cluster.scale(0)
    import fenlei.engine.cluster
    fenlei.engine.cluster.WORKER_SECONDS = fenlei.engine.cluster.POLL_SECONDS = 0.2
    try:
        engine.result(engine.client.submit(abs, 1, resources={"that no worker has": 1}))
    except fenlei.InputError as error:
        print(error)
"""


def test_a_local_cluster_is_quiet_on_loopback_needs_no_guard_and_does_not_wait_for_ever(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    started, sockets, message = done.stdout.splitlines()
    assert started == "started"
    assert sum(status == "LISTEN" for status, _ in json.loads(sockets)) >= 3
    assert {address for _, address in json.loads(sockets)} == {"127.0.0.1"}
    assert "has had no worker" in message


def test_a_scheduler_that_goes_away(monkeypatch):
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.5)
    with local_cluster(1) as run_options, connecting.connect(run_options.scheduler_address) as engine:
        shards = engine.load(abs, [-1])
        assert list(shards.each(str)) == ["1"]
        run_options.close()
        with pytest.raises(InputError, match="The connection to the Dask scheduler was lost"):
            list(shards.each(str))
