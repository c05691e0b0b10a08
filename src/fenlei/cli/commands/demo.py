import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fenlei.cli import tree_text
from fenlei.cli.flags import PATH, json_flag
from fenlei.cli.help import command
from fenlei.cli.summary import percent, training_lines
from fenlei.cli.terminal import present, table
from fenlei.core.json_values import to_json
from fenlei.core.messages import Message, listed, tr

MODEL = "complaints.fenlei"
TREE_LABEL = "class_buy_computer"
TREE_COMMAND = f"fenlei train buys-computer.csv --label {TREE_LABEL} -o buys.fenlei"
LABEL_COMMAND = "fenlei label pile.csv --project pile.project --classes classes.csv --precision 0.9"
NEXT_COMMANDS = (
    f"fenlei predict {MODEL} new.csv -o answers.xlsx --explain",
    f"fenlei evaluate {MODEL} complaints-test.csv --report report.html",
    "fenlei train complaints.csv --precision 0.95 -o careful.fenlei",
    "fenlei compare complaints.csv",
    "fenlei metrics scores.csv --truth outcome --score a --score b --positive 阳性",
    "fenlei train books.csv --taxonomy clc -o books.fenlei",
    "fenlei index pages.csv -o pages.index",
    "fenlei search pages.index 苹果 --relevant 1 --irrelevant 7",
)


@command(
    Message(
        "Train, evaluate and classify on a small Chinese sample.\n\n"
        "The sample and the model are left in DIR (fenlei-demo) to try further commands on. No file is overwritten."
    )
)
@click.argument("folder", metavar="[DIR]", default="fenlei-demo", type=PATH)
@json_flag
def demo(folder: Path, as_json: bool) -> None:
    from fenlei.demo.samples import sample_files, write_missing
    from fenlei.store.container import to_bytes

    files = sample_files()
    kept = write_missing(files, folder)
    model, result = _run()
    kept += write_missing({MODEL: to_bytes(model)}, folder)
    about = {"folder": str(folder), "files": sorted([*files, MODEL]), "kept": kept, "next": NEXT_COMMANDS}
    present(result | about, as_json, _lines)


def _run() -> tuple[Any, dict[str, Any]]:
    import csv

    from fenlei import evaluate, train
    from fenlei.demo.samples import SAMPLES

    model = train(SAMPLES / "complaints.csv")
    evaluation = evaluate(model, SAMPLES / "complaints-test.csv")
    rows = list(csv.DictReader((SAMPLES / "new.csv").read_text("utf-8-sig").splitlines()))
    return model, {
        "training": to_json(model.training),
        "evaluation": {key: evaluation[key] for key in ("rows", "accuracy", "macro_f1", "classes")},
        "predictions": [answer.to_json() | row for answer, row in zip(model.predict(rows), rows, strict=True)],
        "tree": train(SAMPLES / "buys-computer.csv", label=TREE_LABEL).describe()["trees"][0]["outline"],
    }


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield tr("The telecom complaints in this sample are model-written and model-labelled.")
    yield from ["", tr("1. Train: {command}", command=f"fenlei train complaints.csv -o {MODEL}")]
    yield from training_lines(result["training"])

    evaluation, measures = result["evaluation"], ("precision", "recall", "f1")
    yield from ["", tr("2. Evaluate: {command}", command=f"fenlei evaluate {MODEL} complaints-test.csv")]
    accuracy = percent(evaluation["accuracy"])
    yield tr("Accuracy on {rows} other complaints: {accuracy}", rows=evaluation["rows"], accuracy=accuracy)
    rows = ([name, *(percent(scores[key]) for key in measures)] for name, scores in evaluation["classes"].items())
    yield from table([tr("class"), tr("precision"), tr("recall"), "F1"], rows)

    yield from ["", tr("3. Classify: {command}", command=f"fenlei predict {MODEL} new.csv")]
    answers = ([row["predicted"], f"{row['confidence']:.2f}", row["text"]] for row in result["predictions"])
    yield from table([tr("class"), tr("confidence"), tr("text")], answers, left=3)

    yield from ["", tr("4. Grow a tree on a table: {command}", command=TREE_COMMAND)]
    yield from tree_text.indented(result["tree"])

    yield from ["", tr("The files are in {folder}.", folder=result["folder"])]
    if result["kept"]:
        yield tr("These differ from the demo's own, and were left as they are: {files}", files=listed(result["kept"]))
    yield tr("Try next:")
    yield from (f"  {line}" for line in (f"cd {_quoted(result['folder'])}", *result["next"]))
    yield tr("To start from texts with no labels, on a web page: {command}", command=LABEL_COMMAND)


def _quoted(path: str) -> str:
    """Windows' Command Prompt knows only double quotes, which no path there can hold."""
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(path)
