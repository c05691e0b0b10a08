"""The rules of Windows, imitated."""

import mimetypes
import os
import shutil
from pathlib import Path

import pytest

pytest.importorskip("fastapi")
psutil = pytest.importorskip("psutil")

from fastapi.testclient import TestClient  # noqa: E402

from fenlei.server import create_app, uploads  # noqa: E402

MODEL = Path(__file__).parents[1] / "released" / "0.1.0" / "svm.fenlei"


@pytest.fixture(scope="module")
def http():
    return TestClient(create_app([MODEL]), base_url="http://127.0.0.1")


def test_the_page_has_its_types_whatever_the_registry_says(http, monkeypatch):
    mimetypes.init()
    for suffix in ".js", ".css", ".svg", ".html":
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    for path, media_type in {
        "/": "text/html",
        "/docs": "text/html",
        "/static/page.js": "text/javascript",
        "/static/icon.svg": "image/svg+xml",
        "/swagger/swagger-ui.css": "text/css",
    }.items():
        assert http.get(path).headers["content-type"].startswith(media_type)


def table(suffix, folder):
    """More batches than are read ahead, so that the reader is still at work when the file is refused."""
    pandas = pytest.importorskip("pandas")
    rows = pandas.DataFrame({"text": [f"{row} " + "x" * 2000 for row in range(12_000)]})
    path = folder / f"rows{suffix}"
    if suffix == ".jsonl":
        rows.to_json(path, orient="records", lines=True)
    elif suffix == ".parquet":
        rows.to_parquet(path)
    else:
        rows.to_csv(path, index=False)
    return path.read_bytes()


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".jsonl", ".parquet"])
def test_a_refused_upload_is_closed_before_it_is_deleted(http, tmp_path, monkeypatch, suffix):
    still_open, remove = [], shutil.rmtree

    def rmtree(folder, **options):
        process = psutil.Process()
        files = [*process.open_files(), *(process.memory_maps() if hasattr(process, "memory_maps") else ())]
        still_open.append([file.path for file in files if file.path.startswith(os.path.realpath(folder))])
        remove(folder, **options)

    monkeypatch.setenv("FENLEI_THREADS", "1")
    monkeypatch.setattr(uploads, "MAX_ROWS", 10)
    monkeypatch.setattr(shutil, "rmtree", rmtree)
    files = {"file": (f"a{suffix}", table(suffix, tmp_path))}
    assert http.post("/api/models/svm/classify-file", files=files).status_code == 413
    assert still_open == [[]]
