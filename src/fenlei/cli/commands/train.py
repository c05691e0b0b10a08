import sys
from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, check_file, classes_flag, flags_of, json_flag
from fenlei.cli.help import command, option
from fenlei.cli.summary import note_lines, reading_lines, training_lines
from fenlei.cli.terminal import present
from fenlei.core.messages import Message, tr
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions


@command(Message("Train a model on labelled files or folders, and save it."))
@click.argument("data", nargs=-1, type=PATH)
@option("-o", "--output", required=True, type=PATH, metavar="MODEL", help=Message("Where to save the model."))
@option(
    "--validation",
    type=PATH,
    metavar="DATA",
    help=Message("Validation rows, to calibrate on. By default, DATA is cross-validated."),
)
@option(
    "--unlabelled",
    multiple=True,
    type=PATH,
    metavar="DATA",
    help=Message("Unlabelled rows to learn from too, by self-training."),
)
@classes_flag
@option(
    "--distil",
    is_flag=True,
    help=Message("Distil the encoder: it only labels the unlabelled rows, and is left out of the model."),
)
@flags_of(TrainOptions, ReadOptions, RunOptions)
@json_flag
def train(data: tuple[Path, ...], output: Path, unlabelled: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    check_file(
        output, [*data, *unlabelled, options["validation"], options["classes"], options["scheme"]], "model.fenlei"
    )
    from fenlei.training import trainer

    shown_notes: list[str] = []

    def show_reading(summary: dict[str, Any]) -> None:
        present(summary, as_json=False, lines=lambda summary: [*reading_lines(summary), *note_lines(summary)])
        sys.stdout.flush()
        shown_notes.extend(summary["notes"])

    def closing_lines(summary: dict[str, Any]) -> list[str]:
        notes = [note for note in summary["notes"] if note not in shown_notes]
        return [*training_lines(summary | {"notes": notes}), tr("Saved {path}", path=output)]

    on_read = None if as_json else show_reading
    model = trainer.train(data or None, unlabelled=unlabelled or None, on_read=on_read, **options)
    model.save(output)
    present(model.summary, as_json, closing_lines)
