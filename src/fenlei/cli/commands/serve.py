import gc
from contextlib import suppress
from pathlib import Path

import click

from fenlei.cli.flags import PATH
from fenlei.cli.terminal import say
from fenlei.core import progress


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="MODEL_OR_INDEX...")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token.")
@click.option("--token", envvar="FENLEI_TOKEN", show_envvar=True, help="A secret that every request must carry.")
def serve(files: tuple[Path, ...], port: int, host: str, token: str | None) -> None:
    """Serve models and indexes over HTTP, with a web page. A replaced file is picked up as it runs."""
    from fenlei import server

    def report(line: str) -> None:
        progress.listener = progress.Listener()  # once it is ready, requests draw no progress bars
        say(line)

    gc.set_threshold(2000)  # the command line puts off collecting, which suits only a short run
    with suppress(KeyboardInterrupt):
        server.serve(files, host=host, port=port, token=token, report=report)
