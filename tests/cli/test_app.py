import os
import subprocess
import sys
from pathlib import Path

import pytest

MODEL = Path(__file__).parents[1] / "released" / "0.1.0" / "svm.fenlei"


def run(arguments, stdout):
    command = [sys.executable, "-m", "fenlei", *map(str, arguments)]
    return subprocess.run(command, input="宽带断了\n", stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("arguments", [["predict", MODEL], ["show", MODEL, "--json"], ["--version"]], ids=str)
def test_a_full_disk_is_one_message(arguments):
    with Path("/dev/full").open("wb") as full:
        done = run(arguments, full)
    said = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert (done.returncode, len(said)) == (1, 1)
    assert said[0].endswith("no space is left on the disk.")


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = run(["--help"], writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def test_so_does_one_that_is_closed_as_on_windows():
    script = """
import errno, io, os, stat, sys
from fenlei.cli import main
class Closed(io.FileIO):
    def write(self, data):
        if not stat.S_ISCHR(os.fstat(1).st_mode):  # the null device takes anything
            raise OSError(errno.EINVAL, "Invalid argument")
        return len(data)
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Closed(1, "w")))
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (1, "")


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fenlei", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded and not loaded & {"numpy", "pyarrow", "numba"}
