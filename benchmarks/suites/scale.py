"""Training on more than fits the memory budget."""

import json
import random

from harness import Table, duration, read_jsonl

COPIES = 10
HAN = range(0x4E00, 0x9FA6)


def run(bench):
    once, many = bench.unpacked("text/sogou/train.jsonl"), bench.scratch / "varied.jsonl"
    rows = read_jsonl(once)
    chance = random.Random(0)
    with many.open("w", encoding="utf-8") as file:
        for _ in range(COPIES):
            swapped = chance.sample(HAN, len(HAN) // 10)
            table = dict(zip(swapped, chance.sample(swapped, len(swapped)), strict=True))
            file.writelines(
                json.dumps(row | {"text": row["text"].translate(table)}, ensure_ascii=False) + "\n" for row in rows
            )
    small, large = (bench.fenlei("train", data, "-o", bench.scratch / "scale.fenlei") for data in (once, many))
    many.unlink()
    yield Table(
        "Training at scale",
        "Whole processes under the default budget of 2 GB. Each copy of sogou swaps another tenth of the characters, "
        "so that the vocabulary grows.",
        header=("Input", "Time", "Against once", "Peak memory, MB"),
        rows=[
            (name, duration(run.seconds), f"{run.seconds / small.seconds:.1f}x", f"{run.peak_mb:.0f}")
            for name, run in (("sogou", small), (f"{COPIES} varied copies", large))
        ],
    )
