"""Prediction on much input: its memory in one process, and its speed on Dask workers."""

import os
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Run, Table, duration

from fenlei.engine.connecting import local_cluster

COPIES = 10
MANY_COPIES = 40
PAGE_COPIES = 200


def run(bench: Bench) -> Iterator[Table]:
    news, model = bench.unpacked("text/sogou/train.jsonl"), bench.scratch / "sogou.fenlei"
    bench.fenlei("train", news, "-o", model, repeats=1)
    tenfold = bench.scratch / "tenfold.jsonl"
    tenfold.write_bytes(news.read_bytes() * COPIES)
    yield memory(bench, model, news=news, tenfold=tenfold)
    yield scaling(bench, model, news=news, tenfold=tenfold)


def memory(bench: Bench, model: Path, *, news: Path, tenfold: Path) -> Table:
    table = Table(
        "Flat memory",
        f"The peak of a whole process on all cores, on `sogou`'s training rows and on {COPIES} copies in one file.",
        ("Job", "Once", f"{COPIES} times", "Ratio"),
    )
    jobs = {
        "predict to JSON Lines": ("predict", "-o", bench.scratch / "out.jsonl"),
        "predict to CSV": ("predict", "-o", bench.scratch / "out.csv"),
        "predict to a folder": ("predict", "-o", bench.scratch / "parts"),
        "evaluate": ("evaluate",),
    }
    for name, (command, *options) in jobs.items():
        once, many = (afresh(bench, command, model, data, *options).peak_mb for data in (news, tenfold))
        table.rows.append((name, f"{once:.0f} MB", f"{many:.0f} MB", f"{many / once:.2f}x"))
    return table


def scaling(bench: Bench, model: Path, *, news: Path, tenfold: Path) -> Table:
    rows = len(news.read_bytes().splitlines())
    jobs = {
        f"{COPIES} times `sogou`": ([tenfold], COPIES * rows),
        f"{MANY_COPIES} times `sogou`": ([tenfold] * (MANY_COPIES // COPIES), MANY_COPIES * rows),
        "Saved web pages": saved_pages(bench),
    }
    table = Table(
        "Prediction on a cluster",
        "The whole `predict` command into one JSON Lines file, against running workers of one thread each on loopback. "
        f"The scheduler and the command share the same cores. The pages are {PAGE_COPIES} copies of the saved ones.",
        ("Input", "One worker", "Two workers", "Ratio", "Rows a second a worker"),
    )
    inputs = [data for data, _ in jobs.values()]
    warm_up = [news]
    _, *alone = times(bench, model, [warm_up, *inputs], workers=1)
    _, *paired = times(bench, model, [warm_up, *inputs], workers=2)
    for (name, (_, count)), one, two in zip(jobs.items(), alone, paired, strict=True):
        table.rows.append((name, duration(one), duration(two), f"{one / two:.2f}x", f"{count / two / 2:,.0f}"))
    return table


def times(bench: Bench, model: Path, inputs: list[list[Path]], *, workers: int) -> list[float]:
    with local_cluster(workers) as cluster:
        options = "-o", bench.scratch / "out.jsonl", "--cluster", cluster.scheduler_address
        return [bench.fenlei("predict", model, *data, *options).seconds for data in inputs]


def saved_pages(bench: Bench) -> tuple[list[Path], int]:
    with tarfile.open(bench.data / "pages.tar.gz") as archive:
        archive.extractall(bench.scratch / "originals", filter="data")
    pages, folder = list((bench.scratch / "originals").rglob("*.html")), bench.scratch / "crawl"
    folder.mkdir()
    for copy in range(PAGE_COPIES):
        for page in pages:
            os.link(page, folder / f"{copy}-{page.name}")
    return [folder], PAGE_COPIES * len(pages)


def afresh(bench: Bench, *arguments: object) -> Run:
    """With no parts left from an earlier run."""
    shutil.rmtree(bench.scratch / "parts", ignore_errors=True)
    return bench.fenlei(*arguments, repeats=1)
