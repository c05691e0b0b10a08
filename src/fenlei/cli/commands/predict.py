import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.cli.terminal import printable, say
from fenlei.core.options import Reading
from fenlei.store.atomic import check_output

if TYPE_CHECKING:
    from fenlei.core.predictions import Prediction
    from fenlei.core.writing import Results


@click.command()
@click.argument("model_path", metavar="MODEL", type=PATH)
@click.argument("data", nargs=-1, type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", help="A file to write; its extension picks the format.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="How many candidates to list.")
@click.option("--explain", is_flag=True, help="Give the deciding terms, the neighbours or the path through the tree.")
@click.option("--review-only", is_flag=True, help="Only the rows that were not accepted, least sure first, to label.")
@click.option("--confidence", type=float, help="In a class tree, answer with the deepest class that is this probable.")
@flags_of(Reading)
@json_flag
def predict(
    model_path: Path,
    data: tuple[Path, ...],
    output: Path | None,
    top: int | None,
    explain: bool,
    review_only: bool,
    confidence: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Classify files or folders or, with no DATA, one text a line from standard input."""
    from fenlei import formats
    from fenlei.loading import load_model
    from fenlei.review import review_pile

    if output:
        check_output(output, [model_path, *data])
        formats.writer_for(output)
    model = load_model(model_path)
    if confidence is not None:
        model = model.requiring(confidence)
    counts: Counter[str] = Counter()
    results = _counted(model.stream(data or "-", Reading.only(options), top or 3, explain), counts)
    if review_only:
        results = [review_pile(results, model.encoder.columns.label)]
    if output:
        formats.write(results, output, replace(model.writing, candidates=top is not None, with_input=review_only))
        if as_json:
            print(json.dumps({"output": str(output), **counts}, ensure_ascii=False))
    elif as_json:
        _print_json(results)
    else:
        _print_lines(results, candidates=top is not None)
    if output or counts["problems"]:
        say(
            ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
            + f"; wrote {output}" * bool(output)
        )


def _counted(results: "Results", counts: Counter[str]) -> "Results":
    from fenlei.core.predictions import STATUSES

    said = set()
    for records, answers in results:
        counts["rows"] += len(answers)
        counts.update({name: int((answers.status == code).sum()) for code, name in enumerate(STATUSES)})
        for row in list(answers.problems)[: max(0, 3 - counts["problems"])]:
            say(f"{records.place(row)}: {answers.problems[row]}")
        counts["problems"] += len(answers.problems)
        for note in (note for note in records.notes if note not in said):
            said.add(note)
            say(f"Note: {note}")
        yield records, answers


def _print_json(results: "Results") -> None:
    from fenlei.formats.answers import json_lines

    opening = b"[\n"
    for lines in filter(None, (json_lines(answers) for _, answers in results)):
        sys.stdout.buffer.write(opening + lines[:-1].replace(b"\n", b",\n"))
        sys.stdout.buffer.flush()
        opening = b",\n"
    print("\n]" if opening == b",\n" else "[]")


def _print_lines(results: "Results", candidates: bool) -> None:
    for _, answers in results:
        sys.stdout.writelines("\t".join(map(printable, _cells(answer, candidates))) + "\n" for answer in answers)
        sys.stdout.flush()


def _cells(answer: "Prediction", candidates: bool) -> list[str]:
    labels, names = ([cell] if isinstance(cell, str) else cell or [] for cell in (answer.predicted, answer.name))
    cells = [answer.id, "|".join(labels), f"{answer.confidence:.4f}", answer.status]
    if names:
        cells.append("|".join(name or "" for name in names))
    if candidates:
        cells.append("; ".join(f"{label} ({probability:.4f})" for label, probability, _ in answer.candidates))
    if answer.explanation:
        from fenlei.formats.answers import explanation_line

        cells.append(explanation_line(answer.explanation))
    return [*cells, answer.problem] if answer.problem else cells
