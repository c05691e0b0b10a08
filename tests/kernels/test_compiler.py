import errno
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = "from fenlei.kernels.compiler import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def compile_anew(tmp_path):
    (tmp_path / "module.py").write_text(SOURCE, "utf-8")
    return lambda: runpy.run_path(str(tmp_path / "module.py"), run_name=__name__.partition(".")[0])["double"]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_cache_that_cannot_be_written_is_done_without(compile_anew, monkeypatch, code):
    tries = []

    def fail(self, path):
        tries.append(path)
        raise OSError(code, "cannot write")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fail)
    assert compile_anew()(4) == 8
    assert tries


def test_a_cache_that_was_cut_short_is_done_without(compile_anew):
    double = compile_anew()
    double(4)
    (index,) = Path(double.stats.cache_path).glob("*.nbi")
    index.write_bytes(index.read_bytes()[:5])
    assert compile_anew()(4) == 8


KEPT = """
import numpy as np
from fenlei.kernels.compiler import kernel
@kernel
def squares(n):
    return (np.arange(n) ** 2)[1:].copy()
@kernel
def total(n):
    return squares(n).sum()
"""


def test_kept_kernels_run_without_the_compiler_and_serve_new_callers(tmp_path):
    (tmp_path / "kept.py").write_text(KEPT, "utf-8")

    def run(calls):
        script = f"import sys; from kept import *; print({calls}, 'numba.np.arrayobj' in sys.modules)"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    assert run("squares(4)") == "[1 4 9] True"
    assert run("squares(4), total(4)") == "[1 4 9] 14 True"
    assert run("total(4), squares(4)") == "14 [1 4 9] False"
