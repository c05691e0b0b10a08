"""The same rows in each format, in and out."""

import csv
import gzip
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import xlsxwriter
from harness import RACE, Bench, Table, duration, race, read_jsonl

PANDAS_READ = "import sys, pandas; pandas.read_excel(sys.argv[1], dtype=str)"
PANDAS_COPY = (
    "import sys, pandas; pandas.read_excel(sys.argv[1])"
    ".assign(predicted='sports', confidence=0.9, status='accepted').to_excel(sys.argv[2], index=False)"
)


def run(bench: Bench) -> Iterator[Table]:
    yield reading(bench)
    yield writing(bench)
    yield workbooks(bench)


def reading(bench: Bench) -> Table:
    plain = bench.unpacked("text/sogou/train.jsonl")
    rows = read_jsonl(plain)
    gbk, parquet = bench.scratch / "sogou.csv", bench.scratch / "sogou.parquet"
    with gbk.open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *((row["text"], row["label"]) for row in rows)])
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), parquet)
    packed = bench.scratch / "sogou.jsonl.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes(), 1))
    table = Table(
        "Training from each format",
        "`fenlei train` on the 14,328 sogou articles, as a whole process.",
        ("Format", "Time", "Against JSON Lines", "Peak memory"),
    )
    files = {"JSON Lines": plain, "CSV in GBK": gbk, "Parquet": parquet, "JSON Lines, gzip": packed}
    runs = {name: bench.fenlei("train", path, "-o", bench.scratch / "sogou.fenlei") for name, path in files.items()}
    for name, done in runs.items():
        ratio = done.seconds / runs["JSON Lines"].seconds
        table.rows.append((name, duration(done.seconds), f"{ratio:.2f}x", f"{done.peak_mb:.0f} MB"))
    return table


def writing(bench: Bench) -> Table:
    model, headlines = _headlines(bench)
    source = bench.scratch / "million.jsonl"
    source.write_bytes(headlines.read_bytes() * 100)
    table = Table(
        "Writing a million answers",
        "`fenlei predict` on 1,000,000 headlines in JSON Lines, as a whole process.",
        ("Output", "Time", "Peak memory"),
    )
    for name in ("out.jsonl", "out.csv", "out.parquet"):
        done = bench.fenlei("predict", model, source, "-o", bench.scratch / name)
        table.rows.append((name, duration(done.seconds), f"{done.peak_mb:.0f} MB"))
    return table


def workbooks(bench: Bench) -> Table:
    model, headlines = _headlines(bench)
    source = bench.scratch / "in.xlsx"
    with xlsxwriter.Workbook(source) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("id", "text", "label"))
        for number, row in enumerate(islice(cycle(read_jsonl(headlines)), 200_000), 1):
            sheet.write_row(number, 0, (number, f"{row['text']} {number}", row["label"]))
    output = bench.scratch / "out.xlsx"
    table = Table(
        "A workbook of 200,000 rows",
        "Headlines with an id and a label, as whole processes. pandas, with its default engines, only reads the "
        "workbook, or reads it and writes it back with three more columns.",
        RACE,
    )
    for job, output_name, peer in [
        ("Read and classify", "out.jsonl", (PANDAS_READ, source)),
        ("Read, classify and write the workbook back", output.name, (PANDAS_COPY, source, output)),
    ]:
        ours = bench.fenlei("predict", model, source, "-o", bench.scratch / output_name, repeats=1)
        table.rows.append(
            race(job, ours=ours.seconds, peer="pandas", theirs=bench.python("-c", *peer, repeats=1).seconds)
        )
    return table


def _headlines(bench: Bench) -> tuple[Path, Path]:
    """A model, and 10,000 rows that it has not seen."""
    model = bench.scratch / "headlines.fenlei"
    if not model.exists():
        bench.fenlei("train", bench.unpacked("text/thucnews-titles/train.jsonl"), "-o", model, repeats=1)
    return model, bench.unpacked("text/thucnews-titles/test.jsonl")
