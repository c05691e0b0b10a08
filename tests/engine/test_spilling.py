import gc
from pathlib import Path

import numpy as np
import pytest

from fenlei.engine import spilling
from fenlei.engine.local import LocalEngine
from fenlei.engine.spilling import Spilled


@pytest.fixture
def few_open_files(monkeypatch):
    """As on macOS, with a large machine's threads."""
    resource = pytest.importorskip("resource")
    monkeypatch.setenv("FENLEI_THREADS", "16")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_more_pieces_are_joined_than_files_may_be_open(few_open_files):
    shards = LocalEngine(gigabytes=0).load(lambda at: np.arange(4 * at, 4 * at + 4), range(300))
    joined = shards.repartition(lambda values: [values[::2].copy(), values[1::2].copy()], np.concatenate, 2)
    assert list(joined.each(np.ndarray.tolist)) == [list(range(0, 1200, 2)), list(range(1, 1200, 2))]


def test_results_that_view_their_shards_do_not_run_out_of_files(few_open_files):
    shards = LocalEngine(gigabytes=0).load(lambda at: np.full(100, at), range(300))
    assert np.concatenate(list(shards.each(lambda values: values[:1]))).tolist() == list(range(300))


@pytest.mark.parametrize("mappings", [0, 1000])
def test_a_value_comes_back_aligned_and_writable(tmp_path, monkeypatch, mappings):
    monkeypatch.setattr(spilling, "MAX_MAPPINGS", mappings)
    spilled = Spilled(["name", np.arange(3, dtype=np.uint8), np.ones(5)], tmp_path)
    name, small, ones = spilled.get()
    ones += 1
    assert (name, small.tolist(), ones.ctypes.data % 64) == ("name", [0, 1, 2], 0)
    del small, ones
    assert spilled.get()[2].sum() == 5


def test_a_value_in_use_is_not_mapped_again(tmp_path):
    spilled = Spilled(np.ones(5), tmp_path)
    assert np.shares_memory(spilled.get(), spilled.get())


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_file_that_windows_will_not_delete_yet_is_left_quietly(tmp_path, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError(13, "The file is being used by another process")

    monkeypatch.setattr(Path, "unlink", refuse)
    Spilled(np.ones(5), tmp_path)
    gc.collect()
    assert len(list(tmp_path.iterdir())) == 1
