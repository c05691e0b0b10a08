"""From no labels to a model through `fenlei.Project`, with the true labels as the person."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle, islice, pairwise
from urllib.request import Request, urlopen

import numpy as np
from harness import Table, duration

import fenlei
from fenlei.core.predictions import ACCEPTED

SEEDS = (0, 1, 2)
POOL_ROWS = 10_000
PRECISION = 0.94
BUDGETS = (0, 50, 200, 500)
ROUNDS = (50, 100, 200, 250, 310, 370, 435, 500)  # the labels after which it learns
NEWS_NAMES = {
    **{"finance": "财经", "realty": "房产", "stocks": "股票", "education": "教育", "science": "科技"},
    **{"society": "社会", "politics": "时政", "sports": "体育", "game": "游戏", "entertainment": "娱乐"},
}
SET_UPS = (
    ("thucnews-titles", None),
    ("thucnews-titles", "auto"),
    ("shopping", None),
    ("banking77", None),
    ("banking77", "auto"),
)
_numbers = count()


@dataclass(frozen=True)
class Task:
    corpus: str
    encoder: str | None
    pool: tuple[list[str], list[str]]
    test: tuple[list[str], list[str]]

    def start(self, folder, seed):
        names = NEWS_NAMES if self.corpus == "thucnews-titles" else {}
        classes = {label: names.get(label, label.replace("_", " ")) for label in sorted(set(self.pool[1]))}
        path = folder / f"{next(_numbers)}.project"
        return fenlei.Project.create(
            path, self.pool[0], classes=classes, encoder=self.encoder, precision=PRECISION, seed=seed
        )

    def label(self, project, ids):
        for row in ids:
            project.label(row, self.pool[1][int(row) - 1])

    def judge(self, model):
        answers = model.predict(self.test[0])
        right, accepted = np.array(answers.predicted) == self.test[1], answers.status == ACCEPTED
        return Score(right.mean(), accepted.mean(), right[accepted].mean() if accepted.any() else np.nan)


@dataclass(frozen=True)
class Score:
    accuracy: float
    coverage: float
    precision: float


@dataclass
class Sitting:
    """One seed's results, by the number of labels."""

    picked: dict
    random: dict
    statuses: dict
    distilled: dict


def simulate(task, folder, seed):
    sitting = Sitting({}, {}, {}, {})
    with task.start(folder, seed) as project:
        sitting.picked[0] = task.judge(project.model())
        for before, labels in pairwise((0, *ROUNDS)):
            task.label(project, [row.id for row in project.next(labels - before)])
            if labels in (*BUDGETS, 100, 250):
                sitting.picked[labels], sitting.statuses[labels] = task.judge(project.model()), project.status()
            if task.encoder and labels in BUDGETS[2:]:
                sitting.distilled[labels] = task.judge(project.model(distil=True))
    with task.start(folder, seed) as project:
        task.label(project, [row.id for row in project.next(500)])  # asked for at once, all are random
        sitting.random[500] = task.judge(project.model())
    return sitting


def task_for(bench, corpus, encoder):
    texts, labels = bench.texts(corpus, "train")
    return Task(corpus, encoder, (texts[:POOL_ROWS], labels[:POOL_ROWS]), bench.texts(corpus, "test"))


def run(bench):
    results = {}
    for corpus, encoder in SET_UPS:
        task = task_for(bench, corpus, encoder)
        results[corpus, encoder] = [simulate(task, bench.scratch, seed) for seed in SEEDS]
    yield from (curves(results), routing(results), honesty(results), distilled_speed(bench), waiting(bench))


def mean(scores, measure="accuracy"):
    return f"{100 * np.mean([getattr(score, measure) for score in scores]):.1f}"


def curves(results):
    table = Table(
        "Accuracy by the number of labels",
        f"Percent of the test rows, as the mean of {len(SEEDS)} seeds. The pool is the first {POOL_ROWS:,} training "
        f"rows, the classes are given by name, and the model learns {len(ROUNDS)} times on the way to 500 labels. "
        "The first 200 rows are random, and on banking77 with no encoder all 500. Staying random goes through the same "
        "training, with the names and the unlabelled rows.",
        ("Corpus", "Encoder", "Rows", *(f"{labels} labels" for labels in BUDGETS)),
    )
    for (corpus, encoder), sittings in results.items():
        for title, kind in ("As offered", "picked"), ("All random", "random"), ("As offered, distilled", "distilled"):
            by_seed = [getattr(sitting, kind) for sitting in sittings]
            cells = [mean([own[labels] for own in by_seed]) if labels in by_seed[0] else "" for labels in BUDGETS]
            if any(cells):
                table.rows.append((corpus, encoder or "none", title, *cells))
    return table


def routing(results):
    table = Table(
        "Routing after 500 labels",
        f"Percent of the test rows that are accepted with a wanted precision of {PRECISION}, and of those that are "
        "right, for each seed.",
        ("Corpus", "Encoder", "Accepted", "Precision"),
    )
    for (corpus, encoder), sittings in results.items():
        cells = (
            ", ".join(mean([one.picked[500]], measure) for one in sittings) for measure in ("coverage", "precision")
        )
        table.rows.append((corpus, encoder or "none", *(cell.replace("nan", "-") for cell in cells)))
    return table


def honesty(results):
    table = Table(
        "What the page shows, against the test rows",
        "Over all the runs above. The gain is in points of accuracy since half as many labels.",
        ("Labels", "Interval holds the accuracy", "Shown less true accuracy", "Shown gain", "True gain"),
    )
    sittings = [sitting for own in results.values() for sitting in own]
    for labels in 100, 200, 500:
        figures = defaultdict(list)
        for sitting in sittings:
            status, true = sitting.statuses[labels], sitting.picked[labels].accuracy
            if status.estimates:
                shown, (low, high) = status.estimates.accuracy
                figures["held"].append(low <= true <= high)
                figures["error"].append(shown - true)
            if status.outlook:
                figures["shown"].append(status.outlook.gain.value)
                figures["true"].append(true - sitting.picked[labels // 2].accuracy)
        points = (f"{100 * np.mean(figures[key]):+.1f}" if figures[key] else "" for key in ("error", "shown", "true"))
        table.rows.append((labels, f"{sum(figures['held'])} of {len(figures['held'])}", *points))
    return table


def distilled_speed(bench):
    task = task_for(bench, "thucnews-titles", "auto")
    with task.start(bench.scratch, seed=0) as project:
        task.label(project, [row.id for row in project.next(200)])
        models = project.model(distil=True), fenlei.train(*task.pool, precision=PRECISION)
    texts = task.test[0] * 10
    return Table(
        "Predicting with a distilled model",
        f"{len(texts):,} headlines, in process. The other model is trained on the pool's true labels, with no encoder.",
        ("Distilled from 200 labels", "Trained as usual"),
        rows=[[duration(bench.call(partial(model.predict, texts))[0]) for model in models]],
    )


def waiting(bench, encoders=(None, "auto"), rows=100):
    table = Table(
        "Waiting, with a pool of 100,000 rows",
        "`fenlei label` on thucnews-titles' headlines, ten times over. The first row is timed from the start of the "
        f"process. Then {rows} rows are labelled over HTTP, five a second, while the model trains. Each is timed from "
        "sending a label to having the next row. The encoder's vectors come from its cache, which the runs above fill.",
        ("Encoder", "First row", "Next row, median", "99th percentile"),
    )
    texts, labels = bench.texts("thucnews-titles", "train")
    pool, classes = bench.scratch / "pool.jsonl", bench.scratch / "classes.csv"
    pool.write_text("".join(json.dumps({"text": text}) + "\n" for text in islice(cycle(texts), 100_000)))
    classes.write_text("label,description\n" + "".join(f"{a},{b}\n" for a, b in NEWS_NAMES.items()), "utf-8")
    for encoder in encoders:
        options = "--project", bench.scratch / f"{next(_numbers)}.project", "--encoder", encoder or "none"
        first, *others = _waits([pool, "--classes", classes, *options], labels, rows)
        table.rows.append((encoder or "none", *map(duration, [first, *np.percentile(others, [50, 99])])))
    return table


def _waits(arguments, labels, rows):
    start = time.perf_counter()
    command = [sys.executable, "-m", "fenlei", "label", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Ready at")).split()[-1]

            def post(path, **body):
                content = json.dumps({"person": "one"} | body).encode()
                with urlopen(Request(f"{address}api/{path}", content, {"Content-Type": "application/json"})) as answer:
                    return json.load(answer)["row"]

            row, waits = post("next"), [time.perf_counter() - start]
            for _ in range(rows):
                time.sleep(0.2)
                start = time.perf_counter()
                row = post("answer", id=row["id"], action="label", labels=[labels[(int(row["id"]) - 1) % len(labels)]])
                waits.append(time.perf_counter() - start)
            return waits
        finally:
            server.kill()
