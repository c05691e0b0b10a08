"""Flags that several commands share, and their checks."""

from collections.abc import Callable, Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from fenlei.cli.help import Decorator, Integer, IntegerRange, Number, option
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import Options, kind_of
from fenlei.store.atomic import AnyPath, check_output

PATH = click.Path(path_type=Path, readable=False)
TYPES = {int: Integer(), float: Number()}

data_argument = click.argument("data", nargs=-1, required=True, type=PATH)
json_flag = option("--json", "as_json", is_flag=True, help=Message("Print the result as one JSON document."))
classes_flag = option(
    "--classes", type=PATH, metavar="FILE", help=Message("A table of classes, each with a description or keywords.")
)
port_flag = option(
    "--port",
    type=IntegerRange(0, 65535),
    default=8000,
    show_default=True,
    help=Message("The port to listen on; 0 takes any free one."),
)
token_flag = option(
    "--token", envvar="FENLEI_TOKEN", show_envvar=True, help=Message("A secret token that every request must carry.")
)


def check_file(output: Path, inputs: Iterable[AnyPath | None], example: str) -> None:
    """For an output that must be one file, before the work that it would waste."""
    check_output(output, inputs)
    require(
        not output.is_dir(),
        Message("{path} is a folder. Give a file name, such as {example}.", path=output, example=output / example),
    )


def flags_of(*kinds: type[Options], without: tuple[str, ...] = (), only: tuple[str, ...] = ()) -> Decorator:
    """A flag for each field. The command gets them as keywords, to pass to the library as they are."""
    wanted = [field for kind in kinds for field in fields(kind) if field.name not in without]
    flags = [_flag(field) for field in wanted if not only or field.name in only]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def _flag(field: Field[Any]) -> Decorator:
    name, about = field.name.replace("_", "-"), field.metadata
    kind = str if field.type is Any else kind_of(field)
    if kind is bool:
        switch = f"--{name}" if field.default is False else f"--{name}/--no-{name}"
        return option(switch, is_flag=True, default=field.default, help=about["help"])
    return option(
        f"--{name}",
        type=click.Choice(about["choices"]) if about["choices"] else TYPES.get(kind, kind),
        multiple=field.default == (),
        default=field.default,
        show_default=bool(field.default),
        metavar=about["metavar"],
        help=about["help"],
    )
