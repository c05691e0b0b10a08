import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from news import make_news

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
# The tests read English, whatever the system's language. A browser or a test may still ask for Chinese.
os.environ["LANGUAGE"] = "en"
os.environ.pop("FENLEI_LANGUAGE", None)

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def news():
    """`news(count, seed, noise)` gives texts and labels."""
    return make_news


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def own_vector_cache(tmp_path_factory):
    """No test reads or fills the user's cache of embeddings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FENLEI_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a tiny BERT that knows the topics of `checkpoints.topical_texts`."""
    from checkpoints import write_checkpoint

    return write_checkpoint(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def write_jsonl(tmp_path):
    """`write_jsonl("a.jsonl", text=[...], label=[...])` gives the path."""

    def write(name, **columns):
        rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
        (tmp_path / name).write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and require its exit status."""

    def run(*arguments, status=0, stdin="", **options):
        command = [sys.executable, "-m", "fenlei", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=20_000)  # for a busy machine
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)
