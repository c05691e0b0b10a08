import re
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fenlei.cli.flags import PATH, classes_flag, flags_of, port_flag, token_flag
from fenlei.cli.help import NumberRange, command, option
from fenlei.cli.serving import announce, prepare_for_long_run
from fenlei.cli.terminal import say
from fenlei.core.messages import Message, listed, tr
from fenlei.core.options import ReadOptions

if TYPE_CHECKING:
    from fenlei.labelling.pool import Added
    from fenlei.labelling.project import Project

ADDRESS = re.compile(r"http://[!-~]+")


@command(
    Message(
        "Label texts on a web page, with active learning.\n\n"
        "A model learns as you label, and chooses the texts to show next. DATA is added to the project. "
        "With no DATA, the page carries on where it was left, or asks for a file."
    )
)
@click.argument("data", nargs=-1, type=PATH)
@option(
    "--project",
    "path",
    required=True,
    type=PATH,
    metavar="FILE",
    help=Message("The project's file. It is created if it does not exist."),
)
@classes_flag
@option("--labels", multiple=True, type=PATH, metavar="DATA", help=Message("Labelled rows to import."))
@option("--encoder", metavar="auto|NAME|FOLDER", help=Message("Add a pretrained encoder; 'none' removes it."))
@option(
    "--precision",
    type=NumberRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help=Message("The target precision of answers that are accepted without review."),
)
@port_flag
@token_flag
@option(
    "--browser/--no-browser",
    default=None,
    help=Message("Whether to open the page in a browser. By default it opens when run in a terminal."),
)
@flags_of(ReadOptions, without=("feature", "number", "category", "decimal"))
def label(
    *,
    data: tuple[Path, ...],
    path: Path,
    classes: Path | None,
    labels: tuple[Path, ...],
    encoder: str | None,
    precision: float | None,
    port: int,
    token: str | None,
    browser: bool | None,
    **options: Any,
) -> None:
    from fenlei.labelling.project import Project
    from fenlei.server.labelling import serve

    def fill(project: Project) -> None:
        if encoder:
            project.configure(encoder=None if encoder == "none" else encoder)
        if precision:
            project.configure(precision=precision)
        if classes:
            project.add_classes(classes)
        pool_options = options | {"label": ()} if labels else options
        for added in project.add(list(data), **pool_options) if data else ():
            _say_added(added)
        for added in project.import_labels(list(labels), **options) if labels else ():
            _say_added(added)

    def report(line: str) -> None:
        announce(line)
        if sys.stderr.isatty() if browser is None else browser:
            click.launch(ADDRESS.findall(line)[0])

    prepare_for_long_run()
    sys.setswitchinterval(0.0005)  # so that a key press need not wait its turn behind the training
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        serve(lambda: stack.enter_context(_opened(path, fill)), port=port, token=token, report=report)


def _opened(path: Path, fill: Callable[["Project"], None]) -> "Project":
    """A new project whose data cannot be read is not left behind."""
    from fenlei.labelling.project import Project

    is_new = not path.exists()
    project = Project.create(path) if is_new else Project.open(path)
    try:
        fill(project)
    except BaseException:
        project.close()
        if is_new:
            path.unlink()
        raise
    return project


def _say_added(added: "Added") -> None:
    say(
        tr(
            "{source}: the text is in {columns}. New rows: {rows:,}. New labels: {labels:,}.",
            source=added.source,
            columns=listed(added.text),
            rows=added.rows,
            labels=added.labels,
        )
    )
    if added.without_text:
        say(tr("{source}: rows with no text are not offered: {rows:,}.", source=added.source, rows=added.without_text))
    for note in added.notes:
        say(note)
