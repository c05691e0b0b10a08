"""Saved web pages, and a folder of many small files."""

import os
import tarfile
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from harness import RACE, Bench, Table, race, read_jsonl
from peer_commands import page_text

from fenlei.core.options import ReadOptions
from fenlei.features.schema import sniffer

COPIES = 100
FILES = 100_000


def run(bench: Bench) -> Iterator[Table]:
    with tarfile.open(bench.data / "pages.tar.gz") as archive:
        archive.extractall(bench.scratch / "saved", filter="data")
    pages = sorted((bench.scratch / "saved").rglob("*.html"))
    yield main_text(pages)
    yield Table(
        "Documents",
        f"Whole processes on all cores. The pages are {COPIES} copies of {len(pages)} saved ones, and the small files "
        "are reviews from `shopping`. `load_files` is always told the encoding.",
        header=RACE,
        rows=[classify_pages(bench, pages), *train_on_small_files(bench)],
    )


def main_text(pages: list[Path]) -> Table:
    marked = {page: page.with_suffix(".expected.txt") for page in pages if page.with_suffix(".expected.txt").exists()}
    extractors = {
        "fenlei": lambda page: next(sniffer.read(page, ReadOptions())).table["text"][0].as_py(),
        "trafilatura": page_text,
    }
    table = Table(
        "Main text of web pages",
        f"Character bigrams shared with the marked main text of {len(marked)} pages. fenlei's text includes the title.",
        ("Extractor", "Kept, mean", "Kept, worst page", "Precision, mean"),
    )
    for name, extract in extractors.items():
        pairs = [(bigrams(extract(page)), bigrams(text.read_text("utf-8"))) for page, text in marked.items()]
        kept = [(found & wanted).total() / wanted.total() for found, wanted in pairs]
        precision = mean((found & wanted).total() / max(found.total(), 1) for found, wanted in pairs)
        table.rows.append((name, f"{mean(kept):.1%}", f"{min(kept):.1%}", f"{precision:.1%}"))
    return table


def bigrams(text: str) -> Counter[str]:
    text = "".join(text.split())
    return Counter(text[at : at + 2] for at in range(len(text) - 1))


def classify_pages(bench: Bench, pages: list[Path]) -> tuple[str, ...]:
    folder, ours, theirs = (bench.scratch / name for name in ("pages", "titles.fenlei", "titles.pickle"))
    folder.mkdir()
    for copy in range(COPIES):
        for page in pages:
            os.link(page, folder / f"{copy}-{page.name}")
    titles, output = bench.unpacked("text/thucnews-titles/train.jsonl"), bench.scratch / "pages.jsonl"
    bench.fenlei("train", titles, "-o", ours, repeats=1)
    bench.text_peer("train", "sklearn-rjieba", titles, theirs, repeats=1)
    return race(
        f"Classify {COPIES * len(pages):,} web pages",
        ours=bench.fenlei("predict", ours, folder, "-o", output).seconds,
        peer="trafilatura and sklearn-rjieba",
        theirs=bench.peer("predict_pages", theirs, folder, output, repeats=1).seconds,
    )


def train_on_small_files(bench: Bench) -> Iterator[tuple[str, ...]]:
    folder, model = bench.scratch / "reviews", bench.scratch / "reviews.model"
    rows = read_jsonl(bench.unpacked("text/shopping/train.jsonl"))
    for label in {row["label"] for row in rows}:
        (folder / label).mkdir(parents=True)
    for number, row in enumerate(islice(cycle(rows), FILES)):
        (folder / row["label"] / f"{number}.txt").write_text(row["text"], "utf-8")
    theirs = bench.peer("train_folder", folder, model, repeats=1).seconds
    for how, options in ("detecting each one's encoding", ()), ("told the encoding", ("--encoding", "utf-8")):
        ours = bench.fenlei("train", folder, "-o", model, *options).seconds
        yield race(
            f"Train on {FILES:,} small files, {how}", ours=ours, peer="load_files and sklearn-rjieba", theirs=theirs
        )
