from contextlib import suppress
from pathlib import Path

import click

from fenlei.cli.flags import PATH, port_flag, token_flag
from fenlei.cli.help import command, option
from fenlei.cli.serving import announce, prepare_for_long_run
from fenlei.core.messages import Message


@command(
    Message(
        "Serve models and indexes over HTTP, with a web page.\n\n"
        "A file that is replaced is loaded again, with no restart."
    )
)
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="MODEL_OR_INDEX...")
@port_flag
@option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help=Message("The address to listen on. Any but loopback needs a token."),
)
@token_flag
def serve(files: tuple[Path, ...], port: int, host: str, token: str | None) -> None:
    from fenlei import server

    prepare_for_long_run()
    with suppress(KeyboardInterrupt):
        server.serve(files, host=host, port=port, token=token, report=announce)
