import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fenlei.cli import streams
from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.help import IntegerRange, Number, command, option
from fenlei.cli.terminal import printable, say
from fenlei.core.json_values import to_json
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.store.atomic import check_output

if TYPE_CHECKING:
    from fenlei.core.predictions import Candidate, Prediction
    from fenlei.core.write_options import Results


@command(
    Message("Classify files or folders with a model.\n\nWith no DATA, it reads one text a line from standard input.")
)
@click.argument("model_path", metavar="MODEL", type=PATH)
@click.argument("data", nargs=-1, type=PATH)
@option(
    "-o",
    "--output",
    type=click.Path(readable=False),
    metavar="OUT",
    help=Message(
        "A file to write, whose extension picks the format; or a folder, which gets a file for each part of the input."
    ),
)
@option("--top", type=IntegerRange(1), metavar="K", help=Message("List the K likeliest classes."))
@option(
    "--explain",
    is_flag=True,
    help=Message("Explain each answer by its deciding terms, its neighbours or its path through the tree."),
)
@option(
    "--review-only",
    is_flag=True,
    help=Message("Give only the rows to review: those not accepted, and a random sample of the rest."),
)
@option(
    "--confidence",
    type=Number(),
    help=Message("In hierarchical classification, answer with the deepest class that has at least this probability."),
)
@option("--scheme", type=PATH, metavar="FILE", help=Message("Take the classes' names from this classification scheme."))
@flags_of(ReadOptions, RunOptions, without=("memory",))
@json_flag
def predict(
    model_path: Path,
    data: tuple[Path, ...],
    output: str | None,
    top: int | None,
    explain: bool,
    review_only: bool,
    confidence: float | None,
    scheme: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    from fenlei.prediction.driver import Driver, check_destination
    from fenlei.prediction.job import PredictionJob
    from fenlei.store.loading import load_model

    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    if output:
        check_destination(output, data or "-", review_only=review_only)
        check_output(output, [model_path, scheme])
    model = load_model(model_path)
    if confidence is not None:
        model = model.requiring(confidence)
    if scheme:
        model = model.with_names(scheme)
    job = PredictionJob(model=model, data=data or "-", read_options=read_options, top=top or 3, explain=explain)
    driver = Driver(job, run_options, review_only=review_only, on_remark=say)

    if output:
        driver.write(output, candidates=top is not None)
        if as_json:
            result = {"output": output, **driver.summary.counts, "columns_read": to_json(driver.summary.columns_read)}
            streams.prepare_for_json()
            print(json.dumps(result | {"drifted": driver.summary.drifted}, ensure_ascii=False))
        say(tr("{summary}; wrote {path}", summary=driver.summary, path=output))
        return
    if as_json:
        _print_json(driver.results())
    else:
        _print_lines(driver.results(), candidates=top is not None, explain=explain)
    if driver.summary.problems:
        say(str(driver.summary))


def _print_json(results: "Results") -> None:
    from fenlei.formats.json.writer import as_array, json_lines

    streams.prepare_for_json()
    for piece in as_array(json_lines(answers) for _, answers in results):
        print(piece.decode(), end="", flush=True)


def _print_lines(results: "Results", candidates: bool, explain: bool) -> None:
    streams.prepare_for_rows()
    for _, answers in results:
        rows = (
            _cells(answer, named=bool(answers.class_names), candidates=candidates, explain=explain)
            for answer in answers
        )
        sys.stdout.writelines("\t".join(map(printable, cells)) + "\n" for cells in rows)
        sys.stdout.flush()


def _candidate_text(candidate: "Candidate") -> str:
    named = f"{candidate.label} {candidate.name}" if candidate.name else candidate.label
    return f"{named} ({candidate.probability:.4f})"


def _cells(answer: "Prediction", named: bool, candidates: bool, explain: bool) -> list[str]:
    """A cell with nothing to say stays blank, so that each column means the same in every line."""
    labels, names = ([cell] if isinstance(cell, str) else cell or [] for cell in (answer.predicted, answer.name))
    cells = [answer.id, "|".join(map(str, labels)), f"{answer.confidence:.4f}", answer.status]
    if named:
        cells.append("|".join(name or "" for name in names))
    if candidates:
        cells.append("; ".join(map(_candidate_text, answer.candidates)))
    if explain:
        from fenlei.formats.answers import explanation_line

        cells.append(explanation_line(answer.explanation or {}))
    if answer.problem:
        return [*cells, answer.reason or "", answer.problem]
    return [*cells, answer.reason] if answer.reason else cells
