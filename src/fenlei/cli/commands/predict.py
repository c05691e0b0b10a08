import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.terminal import printable, say
from fenlei.core.errors import require
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.store.atomic import check_output

if TYPE_CHECKING:
    from fenlei.core.predictions import Prediction
    from fenlei.core.write_options import Results


@click.command()
@click.argument("model_path", metavar="MODEL", type=PATH)
@click.argument("data", nargs=-1, type=PATH)
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False),
    metavar="OUT",
    help="A file to write, whose extension picks the format; or a folder, for a file for each part of the input.",
)
@click.option("--top", type=click.IntRange(1), metavar="K", help="How many candidates to list.")
@click.option("--explain", is_flag=True, help="Give the deciding terms, the neighbours or the path through the tree.")
@click.option("--review-only", is_flag=True, help="Only the rows that were not accepted, least sure first, to label.")
@click.option("--confidence", type=float, help="In a class tree, answer with the deepest class that is this probable.")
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
    as_json: bool,
    **options: Any,
) -> None:
    """Classify files or folders or, with no DATA, one text a line from standard input."""
    from fenlei import formats
    from fenlei.prediction.folder import is_folder
    from fenlei.prediction.resumable import Job
    from fenlei.prediction.review import review_pile
    from fenlei.prediction.summary import RunSummary
    from fenlei.store.loading import load_model

    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    folder, apart = bool(output and is_folder(output)), run_options.cluster is not None
    require(
        (data and formats.STDIN not in data) or not (folder or apart),
        f"{'An OUT that is a folder' if folder else '--cluster'} takes files, not standard input. Name them as DATA.",
    )
    require(not (folder and review_only), "--review-only sorts all the rows into one file. Name one, like review.csv.")
    if output:
        check_output(output, [model_path, *data])
        if not folder:
            formats.writer_for(output)
    model = load_model(model_path)
    if confidence is not None:
        model = model.requiring(confidence)
    job, total = Job(model, data, read_options, top or 3, explain), RunSummary()
    write_options = replace(model.write_options, candidates=top is not None, with_input=review_only)

    def hear(receipt: RunSummary) -> None:
        for remark in total.add(receipt):
            say(remark)

    def results() -> "Results":
        for result in job.answers(run_options) if apart else model.stream(data or "-", read_options, job.top, explain):
            hear(RunSummary.of(*result))
            yield result

    if output and (folder or apart):
        (job.write_folder if folder else job.write_file)(Path(output), write_options, run_options, hear)
    else:
        shown = review_pile(results(), model.columns.label) if review_only else results()
        if output:
            formats.write(shown, output, write_options)
        elif as_json:
            _print_json(shown)
        else:
            _print_lines(shown, write_options.candidates, explain)
    if output and as_json:
        print(json.dumps({"output": output, **total.counts}, ensure_ascii=False))
    if output or total.problems:
        say(total.summary() + f"; wrote {output}" * bool(output))


def _print_json(results: "Results") -> None:
    from fenlei.formats.json.writer import as_array, json_lines

    for piece in as_array(json_lines(answers) for _, answers in results):
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()


def _print_lines(results: "Results", candidates: bool, explain: bool) -> None:
    for _, answers in results:
        rows = (_cells(answer, bool(answers.class_names), candidates, explain) for answer in answers)
        sys.stdout.writelines("\t".join(map(printable, cells)) + "\n" for cells in rows)
        sys.stdout.flush()


def _cells(answer: "Prediction", named: bool, candidates: bool, explain: bool) -> list[str]:
    """A cell with nothing to say stays blank, so that each column means the same in every line."""
    labels, names = ([cell] if isinstance(cell, str) else cell or [] for cell in (answer.predicted, answer.name))
    cells = [answer.id, "|".join(map(str, labels)), f"{answer.confidence:.4f}", answer.status]
    if named:
        cells.append("|".join(name or "" for name in names))
    if candidates:
        cells.append("; ".join(f"{label} ({probability:.4f})" for label, probability, _ in answer.candidates))
    if explain:
        from fenlei.formats.answers import explanation_line

        cells.append(explanation_line(answer.explanation or {}))
    return [*cells, answer.problem] if answer.problem else cells
