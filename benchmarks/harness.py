"""What every suite needs: the data, a clock, and a table to fill."""

import gzip
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


@dataclass
class Table:
    title: str
    method: str  # a sentence or two on how the figures were taken
    header: Sequence[str]
    rows: list[Sequence[object]] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return f"### {self.title}\n\n{self.method}\n\n" + "".join(
            f"| {' | '.join(map(str, line))} |\n" for line in lines
        )


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    repeats: int

    def unpacked(self, name: str) -> Path:
        """A gzipped data file, such as `text/sogou/train.jsonl`, as a plain one."""
        path = self.scratch / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.open(self.data / f"{name}.gz") as packed, path.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        return path

    def split(self, corpus: str) -> tuple[Path, Path]:
        """A text corpus's training file and its test file."""
        return self.unpacked(f"text/{corpus}/train.jsonl"), self.unpacked(f"text/{corpus}/test.jsonl")

    def texts(self, corpus: str, part: str) -> tuple[list[str], list[str]]:
        """With their labels."""
        rows = read_jsonl(self.unpacked(f"text/{corpus}/{part}.jsonl"))
        return [row["text"] for row in rows], [row["label"] for row in rows]

    def process(self, *command: object, repeats: int | None = None, stdin: str = "") -> Run:
        """The fastest of a few runs of a whole process."""
        runs = [self._once(command, stdin) for _ in range(repeats or self.repeats)]
        return min(runs, key=lambda run: run.seconds)

    def python(self, *arguments: object, repeats: int | None = None, stdin: str = "") -> Run:
        return self.process(sys.executable, *arguments, repeats=repeats, stdin=stdin)

    def fenlei(self, *arguments: object, repeats: int | None = None, stdin: str = "") -> Run:
        return self.python("-m", "fenlei", *arguments, repeats=repeats, stdin=stdin)

    def peer_command(self, *arguments: object) -> tuple[object, ...]:
        return sys.executable, Path(__file__).with_name("peer_commands.py"), *arguments

    def peer(self, *arguments: object, repeats: int | None = None) -> Run:
        return self.process(*self.peer_command(*arguments), repeats=repeats)

    def text_peer(self, *arguments: object, repeats: int | None = None) -> Run:
        return self.python(Path(__file__).with_name("peer_text.py"), *arguments, repeats=repeats)

    def call(self, function: Callable[[], Any], repeats: int | None = None) -> tuple[float, Any]:
        """The fastest of a few calls in this process, and the result."""
        times = []
        for _ in range(repeats or self.repeats):
            start = time.perf_counter()
            result = function()
            times.append(time.perf_counter() - start)
        return min(times), result

    def _once(self, command: Sequence[object], stdin: str) -> Run:
        # A child starts with its parent's peak memory, so a small process stands in between.
        report = self.scratch / "usage"
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, report, *map(str, command)],
            input=stdin,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        seconds, peak = map(float, report.read_text().split())
        units_a_megabyte = 2**20 if sys.platform == "darwin" else 2**10
        return Run(seconds, peak / units_a_megabyte, done.stdout)


_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_maxrss, file=report)
sys.exit(status != 0)
"""

SERVE = (sys.executable, "-m", "fenlei", "serve", "--port", "0")


@contextmanager
def serving(*command: object) -> Iterator[tuple[str, int]]:
    """The server's host and port, and its process id."""
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            ready = next(line for line in server.stderr if line.startswith("Ready at "))
            yield ready.split("/")[2], server.pid
        finally:
            server.terminate()


def read_jsonl(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.1 else f"{seconds:.2f} s"


RACE = ("Job", "fenlei", "Peer", "Peer's time", "Ratio")


def speedup(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x"


def race(job: str, ours: float, peer: str, theirs: float) -> tuple[str, ...]:
    """A row under the header RACE, from each side's seconds."""
    return job, duration(ours), peer, duration(theirs), speedup(ours, theirs)
